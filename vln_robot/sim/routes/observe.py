"""Reads an itinerary off a path, as someone who walked it would."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import cv2
import numpy as np

from vln_robot.core.pose import Pose, wrap
from vln_robot.sim.houses.furnish import Item
from vln_robot.sim.houses.house import House
from vln_robot.sim.houses.plan import HALLWAY, Door
from vln_robot.sim.routes.goals import Goal
from vln_robot.sim.routes.itinerary import Doorway, Ending, Itinerary, Landmark, Passage, Stretch

MOST_PASSAGES = 5
_DOOR_ZONE_M = 0.45  # the path's curve within this of a door belongs to the turn at that door
_LEAST_BEND_RAD = math.radians(38)
_UNREMARKABLE = {"box", "mirror", "clock", "vase", "nightstand"}
_TELLS_ROOM = "crib bed bathtub shower toilet sofa desk stove fridge piano stairs pillar".split()


def observe(house: House, start: Pose, goal: Goal) -> tuple[Itinerary, list[Door]] | None:
    """With the doorways on the way. None if the path has too many, or enters a room twice."""
    cells = [house.room_at(point) for point in goal.path.tolist()]
    if None in cells:
        return None
    spaces = [house.rooms[cell or 0].space for cell in cells]
    runs = [(space, len(list(run))) for space, run in itertools.groupby(spaces)]
    if len({space for space, _ in runs}) != len(runs) or len(runs) > MOST_PASSAGES:
        return None
    parts = np.split(goal.path, np.cumsum([count for _, count in runs])[:-1])
    openings = [door for door in house.doors if not door.open_plan]
    doors = [min(openings, key=lambda d: math.dist(d.centre, part[0])) for part in parts[1:]]
    passages, pose = [], start
    for k, ((space, _), points) in enumerate(zip(runs, parts, strict=True)):
        entry, way_out = doors[k - 1] if k else None, doors[k] if k < len(doors) else None
        observer = _Observer(house, space, entry, way_out)
        passages.append(observer.passage(pose, points, goal))
        pose = observer.leaving
    facing = _facing(house, start, runs[0][0])
    return Itinerary(tuple(passages), _ending(house, goal, observer.end), facing), doors


def _thing(house: House, item: Item, side: int = 0) -> Landmark:
    on_top = any(o.kind == "vase" and o.rect.gap(item.rect) == 0 for o in house.items_in(item.room))
    return Landmark(item.kind, item.colour, side, holds="vase" if on_top else "")


def _room(house: House, index: int, side: int = 0) -> Landmark:
    room, kinds = house.rooms[index], {item.kind for item in house.items_in(index)}
    holds = next((kind for kind in _TELLS_ROOM if kind in kinds), "")
    return Landmark(room.type, room.colour, side, True, holds)


def _side(pose: Pose, point: Sequence[float]) -> int:
    return 1 if pose.local(point)[1] > 0 else -1


def _items_in(house: House, space: int) -> list[Item]:
    return [item for item in house.items if house.rooms[item.room].space == space]


def _facing(house: House, start: Pose, space: int) -> Landmark | None:
    items = [item for item in _items_in(house, space) if item.kind not in _UNREMARKABLE]
    for reach_m in (0.6, 1.2, 1.8):
        for item in items:
            if item.rect.distance(start.ahead(reach_m).xy) < 0.3:
                return _thing(house, item)
    return None


def _ending(house: House, goal: Goal, end: Pose) -> Ending:
    index = house.room_at(end.xy) or 0
    near = sorted(
        (item for item in _items_in(house, house.rooms[index].space) if item is not goal.item),
        key=lambda item: item.rect.distance(end.xy),
    )
    other = near[0] if near and near[0].rect.distance(end.xy) < 0.9 else None
    at, between = None, False
    if goal.item:
        ahead = abs(end.bearing(goal.item.rect.centre)) < 0.5
        at = _thing(house, goal.item, 0 if ahead else _side(end, goal.item.rect.centre))
        if other:
            apart = end.bearing(goal.item.rect.centre) - end.bearing(other.rect.centre)
            between = abs(wrap(apart)) > 2.0
    elif goal.kind == "outside" and goal.door:
        at = _room(house, goal.door.other(index), _side(end, goal.door.centre))
    also = _thing(house, other, _side(end, other.rect.centre)) if other else None
    return Ending(goal.kind, _room(house, index), at, also, between)


class _Observer:
    """Of one space, from the doorway `entry` to the doorway `way_out`."""

    end: Pose  # at the last point, facing along the last stretch
    leaving: Pose

    def __init__(self, house: House, space: int, entry: Door | None, way_out: Door | None) -> None:
        self.house, self.space, self.entry, self.way_out = house, space, entry, way_out
        self.items = _items_in(house, space)
        self.side_doors = [
            door
            for door in house.doors
            if not door.open_plan
            and door not in (entry, way_out)
            and any(house.rooms[k].space == space for k in door.rooms)
        ]

    def passage(self, pose: Pose, points: np.ndarray, goal: Goal) -> Passage:
        room = _room(self.house, self.house.room_at(points[0].tolist()) or 0)
        stretches, walker, yaw = [], pose, pose.yaw
        for here, there, heading in self._segments(points):
            walker, length_m = Pose(here[0], here[1], heading), math.dist(here, there)
            types = [self.house.rooms[self.house.room_at(p) or 0].type for p in (here, there)]
            stretches.append(
                Stretch(
                    wrap(heading - yaw),
                    length_m,
                    self._passed(walker, length_m, goal),
                    not self._is_inside(walker._replace(x=there[0], y=there[1]).ahead(1.4).xy),
                    types[1] if types[0] != types[1] else "",
                )
            )
            yaw = heading
        self.end = self.leaving = Pose(points[-1, 0], points[-1, 1], yaw)
        doorway = self._doorway(self.way_out, pose, walker) if self.way_out else None
        return Passage(room, tuple(stretches), doorway)

    def _is_inside(self, point: Sequence[float]) -> bool:
        index = self.house.room_at(point)
        return index is not None and self.house.rooms[index].space == self.space

    def _beyond(self, door: Door) -> int:
        return next(k for k in door.rooms if self.house.rooms[k].space != self.space)

    def _segments(self, points: np.ndarray) -> list[tuple[list[float], list[float], float]]:
        """Each straight part's ends and heading. In a hallway, people walk along its walls."""
        for door in filter(None, (self.entry, self.way_out)):
            points = points[np.hypot(*(points - door.centre).T) > _DOOR_ZONE_M]
        if len(points) < 2 or math.dist(points[0], points[-1]) < 0.35:
            return []
        corners = cv2.approxPolyDP(points.astype(np.float32), 0.38, False)[:, 0].tolist()
        segments: list[tuple[list[float], list[float], float]] = []
        for here, there in itertools.pairwise(corners):
            heading = self._heading(here, there)
            if segments and (
                abs(wrap(heading - segments[-1][2])) < _LEAST_BEND_RAD
                or math.dist(here, there) < 0.55
            ):
                here = segments.pop()[0]
                heading = self._heading(here, there)
            segments.append((here, there, heading))
        return segments

    def _heading(self, here: list[float], there: list[float]) -> float:
        heading = math.atan2(there[1] - here[1], there[0] - here[0])
        middle = (here[0] + there[0]) / 2, (here[1] + there[1]) / 2
        hallway = self.house.rooms[self.house.room_at(middle) or 0].type == HALLWAY
        off = math.remainder(heading, math.pi / 2)
        return heading - off if abs(off) < (0.6 if hallway else 0.25) else heading

    def _passed(self, walker: Pose, length_m: float, goal: Goal) -> tuple[Landmark, ...]:
        found = []
        for item in self.items:
            along = walker.local(item.rect.centre)[0]
            if (
                0.2 < along < length_m + 0.1
                and item.kind not in _UNREMARKABLE
                and (item is not goal.item or goal.kind == "past")
                and item.rect.distance(walker.ahead(along).xy) < 1.1
            ):
                found.append((along, _thing(self.house, item, _side(walker, item.rect.centre))))
        for door in self.side_doors:
            along, left = walker.local(door.centre)
            if 0.3 < along < length_m - 0.2 and abs(left) < 1.5 and door is not goal.door:
                found.append((along, _room(self.house, self._beyond(door), 1 if left > 0 else -1)))
        return tuple(mark for _, mark in sorted(found, key=lambda pair: pair[0]))

    def _doorway(self, door: Door, entered: Pose, walker: Pose) -> Doorway:
        house, into = self.house, self._beyond(door)
        self.leaving = Pose(*door.centre, door.yaw_into(into)).ahead(0.3)
        turn, (reach, left) = wrap(self.leaving.yaw - walker.yaw), walker.local(door.centre)
        others = [(*walker.local(one.centre), self._beyond(one), one) for one in self.side_doors]
        same_wall = [
            along
            for along, _, beyond, one in others
            if abs(wrap(one.yaw_into(beyond) - self.leaving.yaw)) < 0.1
            and abs(self.leaving.local(one.centre)[0] + 0.3) < 0.8
            and 0 < along < reach
        ]
        shut = any(
            item.kind == "door" and 0 < (at := walker.local(item.rect.centre))[0] < reach
            and at[1] * left > 0
            for item in self.items
        )  # fmt: skip
        countable = abs(turn) > 0.9 and not shut and min(same_wall, default=1) > 0.4
        nearest = min(self.items, key=lambda item: item.rect.distance(door.centre), default=None)
        if nearest and nearest.rect.distance(door.centre) > 1.3:
            nearest = None
        onward = [k for along, off, k, _ in others if 0.6 < along - reach < 1.8 and abs(off) < 1.5]
        across = [k for along, off, k, _ in others if abs(along - reach) < 0.6 and off * left < 0]
        return Doorway(
            turn_rad=turn,
            bearing_rad=entered.bearing(door.centre),
            wide=door.width > 1.1,
            into=_room(house, into),
            ordinal=len(same_wall) + 1 if countable and len(same_wall) < 4 else 0,
            only_way=not others,
            only_such_room=all(
                house.rooms[k].type != house.rooms[into].type for *_, k, _ in others
            ),
            beside=_thing(house, nearest) if nearest else None,
            before=_room(house, onward[0]) if onward and abs(turn) > 0.9 else None,
            opposite=_room(house, across[0]) if across and abs(turn) > 0.9 else None,
        )
