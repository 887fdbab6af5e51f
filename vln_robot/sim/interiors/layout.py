"""Floor plans that grow room by room from a hallway or a living room."""

from __future__ import annotations

import itertools
from dataclasses import replace
from random import Random
from typing import NamedTuple

from vln_robot.sim.houses.furnish import WALL_M
from vln_robot.sim.houses.plan import HALLWAY, CutCorner, Door, Rect, Room
from vln_robot.sim.interiors.colours import wall_colour

LIVING, EMPTY, PORCH = "living room", "empty room", "porch"
MORE_ROOM_TYPES = (EMPTY, PORCH)
_TOUCHING_M = 1e-6
_JAMB_M = 0.14  # of wall beside a doorway, at least


class _Kind(NamedTuple):
    sides_m: tuple[float, float]
    parents: dict[str, float]  # the odds of what it opens from


_USUAL = {HALLWAY: 6.0, LIVING: 1.0}
_KINDS = {
    LIVING: _Kind((3.2, 6.8), {HALLWAY: 1}),
    "kitchen": _Kind((2.2, 4.5), {HALLWAY: 2, LIVING: 2, "dining room": 2}),
    "dining room": _Kind((2.8, 4.6), {HALLWAY: 1, LIVING: 3, "kitchen": 2}),
    "bedroom": _Kind((2.6, 4.8), _USUAL),
    "bathroom": _Kind((1.1, 3.2), {HALLWAY: 6, LIVING: 0.4, "bedroom": 0.8}),
    "office": _Kind((2.2, 4.0), _USUAL),
    "laundry room": _Kind((1.6, 3.0), {HALLWAY: 2, "kitchen": 2}),
    "gym": _Kind((2.8, 4.5), _USUAL),
    EMPTY: _Kind((1.0, 3.6), {HALLWAY: 3, LIVING: 0.5, "bedroom": 1, "kitchen": 0.5}),
    PORCH: _Kind((1.4, 4.0), {HALLWAY: 1, LIVING: 2}),
}
# Of the first such room, of a second one, and so on.
_CHANCES = {
    "kitchen": [0.95],
    "dining room": [0.45],
    "bedroom": [1, 0.8, 0.5, 0.2],
    "bathroom": [1, 0.6, 0.15],
    "office": [0.35],
    "laundry room": [0.25],
    "gym": [0.08],
    EMPTY: [0.45, 0.15],
    PORCH: [0.25],
}


def draw_layout(rng: Random) -> tuple[list[Room], list[Door]]:
    """Narrow, bent hallways, small and L-shaped rooms, open plans, and slanted or curved walls."""
    while True:
        layout = _Layout(rng)
        layout.grow()
        if len(layout.rooms) >= 5:
            return layout.rooms, layout.doors


class _Layout:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.rooms: list[Room] = []
        self.doors: list[Door] = []
        self._painted = rng.choice([0.0, 0.4, 0.9, 1.0])  # the share of rooms that aren't white
        self._door_m = rng.uniform(0.72, 0.98)
        self._loft = rng.random() < 0.15  # one large space holds most of the home

    def grow(self) -> None:
        rng = self.rng
        if self._loft or rng.random() < 0.12:
            size = rng.uniform(4.5, 8.5), rng.uniform(4, 7)
            self.rooms.append(Room(LIVING, Rect(0, 0, *size), 0, self._colour()))
            if rng.random() < 0.5:
                self._add_hallway(0, joined=False)
        else:
            size = rng.uniform(3, 9), self._hallway_width()
            self.rooms.append(Room(HALLWAY, Rect(0, 0, *size), 0, self._colour()))
            for _ in range(rng.choice([0, 1, 1, 2])):
                self._add_hallway(rng.randrange(len(self.rooms)), joined=True)
            self._add_room(LIVING)
        wanted = [kind for kind, odds in _CHANCES.items() for one in odds if rng.random() < one]
        for kind in wanted[:2] + rng.sample(wanted[2:], len(wanted[2:])):
            self._add_room(kind)
        for index, room in enumerate(list(self.rooms)):
            if room.type in (LIVING, "bedroom", "kitchen") and rng.random() < 0.2:
                size = rng.uniform(1.6, 3.5), rng.uniform(1, 3)
                self._attach(index, room.type, size, (1.4, 0.9), None)
        self._join_neighbours()
        self.rooms = [self._with_cut_corner(*pair) for pair in enumerate(self.rooms)]

    def _colour(self) -> str:
        return wall_colour(self.rng) if self.rng.random() < self._painted else "white"

    def _hallway_width(self) -> float:
        narrow = self.rng.random() < 0.7
        return self.rng.uniform(0.98, 1.5) if narrow else self.rng.uniform(1.5, 2.8)

    def _add_hallway(self, parent: int, *, joined: bool) -> None:
        width = self._hallway_width()
        size, opening = (width, self.rng.uniform(1.8, 6)), None if joined else width - 2.1 * _JAMB_M
        self._attach(parent, HALLWAY, size, (width, 1.5), opening)

    def _add_room(self, kind: str) -> None:
        rng, ((least, most), parents) = self.rng, _KINDS[kind]
        odds = [parents.get(room.type, 1e-3) for room in self.rooms]
        for _ in range(6):
            (parent,) = rng.choices(range(len(self.rooms)), odds)
            size = rng.uniform(least, most), rng.uniform(max(least, 1.5), most)
            opening: float | None = self._door_m + rng.uniform(-0.03, 0.08)
            if kind in (LIVING, "kitchen", "dining room") or (self._loft and kind != "bathroom"):
                merges = 0.8 if self._loft else 0.15 if self.rooms[parent].type == HALLWAY else 0.55
                if rng.random() < merges and kind not in (EMPTY, PORCH):
                    opening, size = None, (size[0] + self._loft, size[1] + self._loft)
                elif rng.random() < 0.4:
                    opening = rng.uniform(1.1, 2.0)
            if self._attach(parent, kind, size, (least, max(least, 1.3)), opening):
                return

    def _attach(
        self,
        parent: int,
        kind: str,
        size: tuple[float, float],
        least: tuple[float, float],
        opening_m: float | None,
    ) -> bool:
        """Sizes are along the shared wall, then away from it. No opening means no wall."""
        rng, host = self.rng, self.rooms[parent]
        for _ in range(8):
            (axis,) = rng.choices((0, 1), [side + 2 for side in host.rect.size[::-1]])
            along, outward = 1 - axis, rng.choice((-1, 1))
            need = opening_m + 2 * _JAMB_M if opening_m else min(least[0], host.rect.size[along])
            low, high = host.rect[along] + need / 2, host.rect[along + 2] - need / 2
            if low > high + _TOUCHING_M:
                continue
            at = rng.choice([low, high, rng.uniform(low, high), rng.uniform(low, high)])
            wall = host.rect[axis + 2 * (outward > 0)]
            seed = Rect.around(_point(axis, wall + outward * 0.45, at), *_point(axis, 0.9, need))
            if any(_overlap(seed, room.rect) for room in self.rooms):
                continue
            rect = self._stretched(seed, axis, outward, size[1] - 0.9)
            side, first = rng.choice((-1, 1)), rng.choice([0, 0, rng.random()])
            for sign, share in ((side, first), (-side, 1), (side, 1)):
                rect = self._stretched(rect, along, sign, share * (size[0] - rect.size[along]))
            if rect.size[along] < least[0] - _TOUCHING_M or rect.size[axis] < least[1]:
                continue
            index = len(self.rooms)
            if opening_m is None:
                self.rooms.append(Room(kind, rect, host.space, host.colour))
            else:
                self.rooms.append(Room(kind, rect, index, self._colour()))
                pair = (parent, index) if outward > 0 else (index, parent)
                self.doors.append(Door(pair, axis, _point(axis, wall, at), opening_m))
            return True
        return False

    def _stretched(self, rect: Rect, axis: int, sign: int, by_m: float) -> Rect:
        """With one side moved outwards, as far as the other rooms allow."""
        edge, by_m = axis + 2 * (sign > 0), max(0.0, by_m)

        def moved(distance_m: float) -> Rect:
            return rect._replace(**{rect._fields[edge]: rect[edge] + sign * distance_m})

        met = [room.rect for room in self.rooms if _overlap(moved(by_m), room.rect)]
        gaps = [sign * (other[(edge + 2) % 4] - rect[edge]) for other in met]
        return moved(min([by_m, *gaps]))

    def _join_neighbours(self) -> None:
        """Takes out the walls inside each space, and adds a few doors that make loops."""
        linked = {frozenset(self.rooms[k].space for k in door.rooms) for door in self.doors}
        for (a, low), (b, high) in itertools.permutations(enumerate(self.rooms), 2):
            for axis, along in ((0, 1), (1, 0)):
                start = max(low.rect[along], high.rect[along])
                end = min(low.rect[along + 2], high.rect[along + 2])
                if abs(low.rect[axis + 2] - high.rect[axis]) > _TOUCHING_M or end - start < 0.5:
                    continue
                spaces, wall = frozenset((low.space, high.space)), high.rect[axis]
                public = {low.type, high.type} <= {HALLWAY, LIVING, "kitchen", "dining room", PORCH}
                if low.space == high.space:
                    centre = _point(axis, wall, (start + end) / 2)
                    self.doors.append(Door((a, b), axis, centre, end - start - 2 * WALL_M, True))
                elif (
                    spaces not in linked
                    and (spare := end - start - self._door_m - 2 * _JAMB_M) > 0
                    and self.rng.random() < (0.45 if public else 0.06)
                ):
                    at = (start + end) / 2 + spare * self.rng.uniform(-0.5, 0.5)
                    self.doors.append(Door((a, b), axis, _point(axis, wall, at), self._door_m))
                    linked.add(spaces)

    def _with_cut_corner(self, index: int, room: Room) -> Room:
        rng, floor = self.rng, room.rect.grown(-WALL_M)
        if min(floor.size) < 1.8 or rng.random() > 0.22:
            return room
        sx, sy = rng.choice((-1, 1)), rng.choice((-1, 1))
        corner = floor[2 * (sx < 0)], floor[1 + 2 * (sy < 0)]
        dx, dy = (side * rng.uniform(0.2, 0.6) for side in floor.size)
        cut = CutCorner(corner, (sx * dx, sy * dy), rng.random() < 0.4)
        doors = (door for door in self.doors if index in door.rooms)
        clear = all(cut.rect.gap(door.rect(0.5)) > 0.05 for door in doors)
        return replace(room, cut_corner=cut) if clear else room


def _point(axis: int, on_axis: float, across: float) -> tuple[float, float]:
    return (on_axis, across) if axis == 0 else (across, on_axis)


def _overlap(a: Rect, b: Rect) -> bool:
    return a.grown(-_TOUCHING_M).gap(b) == 0
