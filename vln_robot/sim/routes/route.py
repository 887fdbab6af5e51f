"""What there is to say about a way through a house, room by room."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from vln_robot.core.pose import Pose, wrap
from vln_robot.sim.houses.house import House
from vln_robot.sim.houses.plan import HALLWAY, Door

# The words for a turn: its usual angle, and the least and the most that it may mean, in degrees.
TURNS = {
    "straight": (0, 0, 30),
    "slight": (40, 20, 60),
    "turn": (90, 45, 140),
    "around": (180, 135, 180),
}


@dataclass(frozen=True)
class Leg:
    """The part of a route inside one room. A side is +1 for left and -1 for right."""

    room: str
    bearing: float  # on coming in, to the way out or the goal; in a corridor, to the way along it
    passes: tuple[tuple[str, int], ...] = ()  # furniture on the way, and its side
    next_room: str | None = None  # None on the last leg
    next_room_is_clear: bool = False  # no other way out leads to such a room
    rivals: tuple[float, ...] = ()  # the bearings of the other ways out
    beside: str | None = None  # furniture that marks the way out
    corridor: bool = False  # the way out lies along a hallway
    side: int = 0  # of the corridor; 0 is its end
    ordinal: int = 0  # among the doors on that side; 0 where people would count differently
    last_on_side: bool = False

    def turns(self) -> list[str]:
        """The keys of `TURNS` that are true of this leg."""
        angle = abs(math.degrees(self.bearing))
        return [name for name, (_, least, most) in TURNS.items() if least <= angle <= most]

    def telling_turns(self) -> list[str]:
        """Those that also point to this way out more than to any other."""

        def tells(name: str) -> bool:
            meant = math.copysign(math.radians(TURNS[name][0]), self.bearing)
            error = abs(wrap(self.bearing - meant))
            return all(abs(wrap(rival - meant)) > error + 0.35 for rival in self.rivals)

        return [name for name in self.turns() if tells(name)]

    def cues(self) -> list[str]:
        """The facts of which any one is enough to find the way out."""
        by_direction = (
            bool(self.ordinal or not self.side) if self.corridor else self.telling_turns()
        )
        usable = {"turns": by_direction, "rooms": self.next_room_is_clear, "landmarks": self.beside}
        return [name for name, works in usable.items() if works]

    def mirrored(self) -> Leg:
        return replace(
            self,
            bearing=-self.bearing,
            passes=tuple((kind, -side) for kind, side in self.passes),
            rivals=tuple(-rival for rival in self.rivals),
            side=-self.side,
        )


@dataclass(frozen=True)
class Route:
    rooms: tuple[int, ...]
    legs: tuple[Leg, ...]
    target: str | None  # the furniture at the goal; None for just inside the last room
    goal_room_is_unique: bool  # in the whole house

    def mirrored(self) -> Route:
        return replace(self, legs=tuple(leg.mirrored() for leg in self.legs))


def survey(house: House, start: Pose, path: np.ndarray, target: str | None) -> Route | None:
    """The facts of a path; None unless it has 2 to 5 rooms and each way out can be told apart."""
    stretches = [
        (room, np.array(list(points)))
        for room, points in itertools.groupby(path.tolist(), key=house.room_at)
        if room is not None
    ]
    rooms = [room for room, _ in stretches]
    if not 2 <= len(set(rooms)) == len(rooms) <= 5:
        return None
    legs, pose, entry = [], start, None
    for (room, points), onward in zip(stretches, rooms[1:], strict=False):
        way_out = house.door_between(room, onward)
        others = [door for door in house.doors_of(room) if door not in (way_out, entry)]
        leg = _leg_to_door(house, room, pose, way_out, others)
        if not leg.cues():
            return None
        legs.append(replace(leg, passes=_passed(house, room, points, leg.beside)))
        pose, entry = Pose(*way_out.centre, way_out.yaw_into(onward)).ahead(0.3), way_out
    room, points = stretches[-1]
    name = house.rooms[room].type
    aim = next(
        (item.rect.centre for item in house.items_in(room) if item.kind == target), points[-1]
    )
    legs.append(Leg(name, pose.bearing(aim), _passed(house, room, points, target)))
    unique = sum(other.type == name for other in house.rooms) == 1
    return Route(tuple(rooms), tuple(legs), target, unique)


def _leg_to_door(house: House, room: int, pose: Pose, way_out: Door, others: list[Door]) -> Leg:
    next_room = house.rooms[way_out.other(room)].type
    leg = Leg(
        room=house.rooms[room].type,
        bearing=pose.bearing(way_out.centre),
        next_room=next_room,
        next_room_is_clear=all(house.rooms[door.other(room)].type != next_room for door in others),
        rivals=tuple(pose.bearing(door.centre) for door in others),
        beside=_landmark(house, room, way_out, others),
    )
    size = house.rooms[room].rect.size
    axis = int(size[1] > size[0])
    along = way_out.centre[axis] - pose[axis]
    if leg.room != HALLWAY or abs(along) < 1.0:
        return leg
    walker = Pose(pose.x, pose.y, axis * math.pi / 2 + (math.pi if along < 0 else 0))
    leg = replace(leg, corridor=True, bearing=wrap(walker.yaw - pose.yaw), rivals=())
    if way_out.axis == axis:
        return leg

    def side_of(door: Door) -> int:
        return 1 if wrap(door.yaw_into(door.other(room)) - walker.yaw) > 0 else -1

    side = side_of(way_out)
    ahead = [walker.local(d.centre)[0] for d in others if d.axis != axis and side_of(d) == side]
    level_with_one = any(0 < distance < 0.7 for distance in ahead)
    ordinal = 0 if level_with_one else 1 + sum(0 < distance < abs(along) for distance in ahead)
    last = all(distance < abs(along) for distance in ahead)
    return replace(leg, side=side, ordinal=ordinal if ordinal <= 4 else 0, last_on_side=last)


def _landmark(house: House, room: int, door: Door, others: list[Door]) -> str | None:
    for item in sorted(house.items_in(room), key=lambda item: item.rect.distance(door.centre)):
        distance = item.rect.distance(door.centre)
        if distance < 1.6 and all(item.rect.distance(d.centre) > distance + 0.7 for d in others):
            return item.kind
    return None


def _passed(
    house: House, room: int, points: np.ndarray, skip: str | None
) -> tuple[tuple[str, int], ...]:
    """The furniture that the path draws level with, in order."""
    passed = []
    for item in house.items_in(room):
        nearest = int(np.hypot(*(points - item.rect.centre).T).argmin())
        if (
            item.kind != skip
            and 3 <= nearest < len(points) - 3
            and item.rect.distance(points[nearest]) < 1.3
        ):
            dx, dy = points[nearest + 2] - points[nearest - 2]
            x, y = points[nearest]
            left = Pose(x, y, math.atan2(dy, dx)).local(item.rect.centre)[1]
            passed.append((nearest, item.kind, 1 if left > 0 else -1))
    return tuple((kind, side) for _, kind, side in sorted(passed))
