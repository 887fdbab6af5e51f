"""A house from a seed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from vln_robot.sim.houses.furnish import Item, furnish
from vln_robot.sim.houses.plan import Door, Rect, Room, draw_plan


@dataclass(frozen=True)
class House:
    seed: int
    rooms: tuple[Room, ...]
    doors: tuple[Door, ...]
    items: tuple[Item, ...]
    drop_offs: tuple[Rect, ...] = ()  # stairwells; each lies inside one room

    def __hash__(self) -> int:
        return self.seed

    @classmethod
    def generate(cls, seed: int) -> House:
        rng = Random(f"house {seed}")
        while True:
            rooms, doors = draw_plan(rng)
            contents = [furnish(*pair, doors, rng) for pair in enumerate(rooms)]
            if all(contents):
                items = tuple(item for items in contents for item in items)
                return cls(seed, tuple(rooms), tuple(doors), items)

    def room_at(self, point: Sequence[float]) -> int | None:
        x, y = point[:2]
        for index, room in enumerate(self.rooms):
            if room.rect.x0 <= x < room.rect.x1 and room.rect.y0 <= y < room.rect.y1:
                return index
        return None

    def same_room(self, a: Sequence[float], b: Sequence[float]) -> bool:
        """Both arms of an L-shaped room are one room; an open plan's kitchen and lounge are two."""
        here, there = self.room_at(a), self.room_at(b)
        if here is None or there is None or here == there:
            return here == there
        one, other = self.rooms[here], self.rooms[there]
        return one.space >= 0 and (one.space, one.type) == (other.space, other.type)

    def whereabouts(self, point: Sequence[float]) -> str:
        """Such as "in the kitchen, by the fridge"."""
        room = self.room_at(point) or 0
        near = [item for item in self.items_in(room) if item.rect.distance(point) < 1]
        nearest = min(near, key=lambda item: item.rect.distance(point), default=None)
        beside = f", by the {nearest.kind}" if nearest else ""
        return f"in the {self.rooms[room].type}{beside}"

    def doors_of(self, room: int) -> list[Door]:
        return [door for door in self.doors if room in door.rooms]

    def door_between(self, room: int, other: int) -> Door:
        return next(door for door in self.doors_of(room) if other in door.rooms)

    def items_in(self, room: int) -> list[Item]:
        return [item for item in self.items if item.room == room]
