"""Floor plans: rooms, what they are for, and the doorways between them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

HALLWAY = "hallway"
ROOM_TYPES = (
    HALLWAY,
    "living room",
    "kitchen",
    "dining room",
    "bedroom",
    "bathroom",
    "office",
    "laundry room",
    "gym",
)
MIN_SIDE_M = 2.7


class Rect(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    @classmethod
    def around(cls, centre: Sequence[float], size_x: float, size_y: float) -> Rect:
        x, y = centre
        return cls(x - size_x / 2, y - size_y / 2, x + size_x / 2, y + size_y / 2)

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.y0 + self.y1) / 2

    @property
    def size(self) -> tuple[float, float]:
        return self.x1 - self.x0, self.y1 - self.y0

    def grown(self, by: float) -> Rect:
        return Rect(self.x0 - by, self.y0 - by, self.x1 + by, self.y1 + by)

    def gap(self, other: Rect) -> float:
        """The distance between two rectangles; 0 where they touch or overlap."""
        return math.hypot(
            max(0, self.x0 - other.x1, other.x0 - self.x1),
            max(0, self.y0 - other.y1, other.y0 - self.y1),
        )

    def distance(self, point: Sequence[float]) -> float:
        return self.gap(Rect.around(point, 0, 0))

    def cut(self, axis: int, at: float) -> tuple[Rect, Rect]:
        if axis == 0:
            return self._replace(x1=at), self._replace(x0=at)
        return self._replace(y1=at), self._replace(y0=at)


class CutCorner(NamedTuple):
    """A slanted or a curved wall across a corner of a room."""

    corner: tuple[float, float]
    reach: tuple[float, float]  # from the corner, along x and along y
    curved: bool

    @property
    def rect(self) -> Rect:
        (x, y), (dx, dy) = self.corner, self.reach
        return Rect.around((x + dx / 2, y + dy / 2), abs(dx), abs(dy))


@dataclass(frozen=True)
class Room:
    type: str
    rect: Rect  # to the middle of its walls
    space: int = -1  # rooms that share this number have no wall between them; -1 for none
    colour: str = ""  # what people would call it, where that was chosen
    cut_corner: CutCorner | None = None


@dataclass(frozen=True)
class Door:
    rooms: tuple[int, int]  # on its lower and its higher side
    axis: int  # that one walks along to go through
    centre: tuple[float, float]
    width: float
    open_plan: bool = False  # there is no wall at all

    def other(self, room: int) -> int:
        return self.rooms[self.rooms[0] == room]

    def yaw_into(self, room: int) -> float:
        return self.axis * math.pi / 2 + (math.pi if room == self.rooms[0] else 0)

    def rect(self, depth: float, margin: float = 0.0) -> Rect:
        """The opening, `depth` thick and wider by `margin` on each side."""
        size = (depth, self.width + 2 * margin)
        return Rect.around(self.centre, size[self.axis], size[1 - self.axis])


def draw_plan(rng: Random) -> tuple[list[Room], list[Door]]:
    """5 to 12 connected rooms, with a hallway, at least one loop and at least one dead end."""
    while True:
        halls, others = _partition(rng)
        if not 5 <= len(halls) + len(others) <= 12:
            continue
        rooms = [Room(HALLWAY, rect) for rect in halls] + _assign_types(others, rng)
        if doors := _connect(rooms, rng):
            return rooms, doors


def _partition(rng: Random) -> tuple[list[Rect], list[Rect]]:
    rest = Rect(0, 0, rng.uniform(8, 17), rng.uniform(7.6, 12.5))
    blocks = []
    if rest.x1 > 10 and rng.random() < 0.6:  # rooms across the end of the hallway
        end, rest = rest.cut(0, rng.uniform(3.2, 4.8))
        blocks.append(end)
    width = rng.uniform(1.5, 2.0)
    below, hall, above = _strip(
        rest, 1, rng.uniform(3, rest.y1 - 3 - width) if rest.y1 > 6 + width else 3, width
    )
    halls = [hall]
    blocks.append(below)
    if above.size[0] > 9 and above.size[1] > 4 and rng.random() < 0.6:  # a side hallway
        left, side, right = _strip(above, 0, rng.uniform(above.x0 + 3, above.x1 - 4.6), 1.6)
        halls.append(side)
        blocks += [left, right]
    else:
        blocks.append(above)
    return halls, [room for block in blocks for room in _subdivide(block, rng)]


def _strip(rect: Rect, axis: int, at: float, width: float) -> tuple[Rect, Rect, Rect]:
    before, rest = rect.cut(axis, at)
    return before, *rest.cut(axis, at + width)


def _subdivide(rect: Rect, rng: Random) -> list[Rect]:
    axis = int(rect.size[1] > rect.size[0])
    if rect.size[axis] < rng.uniform(2 * MIN_SIDE_M, 6.8):
        return [rect]
    at = rng.uniform(rect[axis] + MIN_SIDE_M, rect[axis + 2] - MIN_SIDE_M)
    return [room for half in rect.cut(axis, at) for room in _subdivide(half, rng)]


def _assign_types(rects: list[Rect], rng: Random) -> list[Room]:
    """Larger rooms tend to get the types that come first, but only tend to."""
    by_size = [
        "living room",
        "dining room",
        "bedroom",
        "kitchen",
        "gym",
        "office",
        "laundry room",
        "bathroom",
    ]
    usual = ["living room", "kitchen", "bedroom", "bathroom"]
    extra = ["dining room", "office", "laundry room", "gym", "bedroom", "bedroom", "bathroom"]
    types = (usual + rng.sample(extra, len(extra)))[: len(rects)]
    types.sort(key=lambda name: by_size.index(name) + rng.gauss(0, 1.5))
    rects = sorted(rects, key=lambda rect: -math.prod(rect.size))
    return [Room(*pair) for pair in zip(types, rects, strict=True)]


def _connect(rooms: list[Room], rng: Random) -> list[Door]:
    """A random spanning tree that favours hallways, and a few doors more; none if that is dull."""
    candidates = []
    for (a, low), (b, high) in itertools.permutations(enumerate(rooms), 2):
        for axis, along in ((0, 1), (1, 0)):
            start = max(low.rect[along], high.rect[along])
            end = min(low.rect[along + 2], high.rect[along + 2])
            if low.rect[axis + 2] == high.rect[axis] and end - start >= 1.49:
                width = min(rng.uniform(1.0, 1.35), end - start - 0.4)
                at = rng.uniform(start + 0.2 + width / 2, end - 0.2 - width / 2)
                centre = (high.rect[0], at) if axis == 0 else (at, high.rect[1])
                halls = (low.type, high.type).count(HALLWAY)
                candidates.append((rng.random() - 0.55 * halls, Door((a, b), axis, centre, width)))
    joined, doors, spare = DisjointSet(range(len(rooms))), [], []
    for _, door in sorted(candidates, key=lambda pair: pair[0]):
        if joined.merge(*door.rooms):
            doors.append(door)
        elif all(rooms[index].type != "bathroom" for index in door.rooms):
            spare.append(door)
    doors += rng.sample(spare, min(len(spare), rng.randint(1, 3)))
    ends = [index for door in doors for index in door.rooms]
    dead_end = any(ends.count(index) == 1 for index in ends)
    return doors if joined.n_subsets == 1 and spare and dead_end else []
