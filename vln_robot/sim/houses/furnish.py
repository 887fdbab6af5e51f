"""Which furniture goes into a room, and where, so that every doorway stays reachable."""

from __future__ import annotations

import math
from dataclasses import dataclass
from random import Random

from vln_robot.sim.houses.furniture import FREESTANDING, HANGING, model
from vln_robot.sim.houses.plan import HALLWAY, Door, Rect, Room

WALL_M = 0.06  # each room's half of a wall
AISLE_M = 0.8

# For each type of room: what it always has, and what it may have.
_CONTENTS = {
    HALLWAY: ([], ["plant", "coat rack", "bench", "lamp", "cabinet"]),
    "living room": (
        ["sofa", "television"],
        ["coffee table", "armchair", "lamp", "piano", "fireplace", "bookshelf", "plant", "rug"],
    ),
    "kitchen": (["counter", "fridge", "stove"], ["stool", "sink", "plant", "cabinet", "chair"]),
    "dining room": (["dining table"], ["cabinet", "plant", "lamp", "fireplace", "piano", "bench"]),
    "bedroom": (
        ["bed"],
        ["nightstand", "wardrobe", "dresser", "armchair", "lamp", "television", "rug"],
    ),
    "bathroom": (["toilet", "sink"], ["bathtub", "shower", "basket", "plant"]),
    "office": (["desk", "bookshelf"], ["chair", "armchair", "cabinet", "plant", "lamp", "rug"]),
    "laundry room": (
        ["washing machine", "ironing board"],
        ["basket", "sink", "cabinet", "bicycle"],
    ),
    "gym": (["treadmill", "weights"], ["bicycle", "bench", "television", "stool"]),
}


@dataclass(frozen=True)
class Item:
    kind: str
    room: int
    rect: Rect
    quarter_turns: int  # 0 faces +y; anticlockwise
    scale: tuple[float, float, float]
    colour: str = ""  # what people would call it, where that was chosen
    elevation_m: float = 0.0


def furnish(index: int, room: Room, doors: list[Door], rng: Random) -> list[Item]:
    """The room's furniture; none if what makes it such a room doesn't fit."""
    usual, optional = _CONTENTS[room.type]
    chance = 0.3 if room.type == HALLWAY else 0.65
    kinds = usual + [kind for kind in rng.sample(optional, len(optional)) if rng.random() < chance]
    kinds += rng.sample(sorted(HANGING), rng.randint(1, 2))
    floor = room.rect.grown(-WALL_M)
    doors = [door for door in doors if index in door.rooms]
    items: list[Item] = []
    for kind in kinds:
        for _ in range(150 if kind in usual else 12):
            item = _propose(kind, index, floor, rng)
            if item and _fits(item, items, doors):
                items.append(item)
                break
        else:
            if kind in usual:
                return []
    return items


def _propose(kind: str, room: int, floor: Rect, rng: Random) -> Item | None:
    scale = (rng.uniform(0.85, 1.15), rng.uniform(0.9, 1.1), rng.uniform(0.9, 1.1))
    turns = rng.randrange(4)
    size = [model(kind).width * scale[0], model(kind).depth * scale[1]][:: -1 if turns % 2 else 1]
    facing = 1 - turns % 2
    margin = (0.3 if kind == "rug" else 0.72) if kind in FREESTANDING else 0.03
    low = [floor[axis] + margin + size[axis] / 2 for axis in (0, 1)]
    high = [floor[axis + 2] - margin - size[axis] / 2 for axis in (0, 1)]
    if low[0] > high[0] or low[1] > high[1] or floor.size[facing] - size[facing] < AISLE_M + 0.2:
        return None
    centre = [rng.uniform(low[axis], high[axis]) for axis in (0, 1)]
    if kind not in FREESTANDING:
        centre[facing] = low[facing] - 0.025 if turns in (0, 3) else high[facing] + 0.025
    return Item(kind, room, Rect.around(centre, *size), turns, scale)


def _fits(item: Item, others: list[Item], doors: list[Door]) -> bool:
    depth = {"rug": 0.0, "dining table": 1.4}.get(item.kind, 0.3 if item.kind in HANGING else 2.0)
    if any(item.rect.gap(door.rect(depth, margin=0.15)) == 0 for door in doors):
        return False
    return all(item.rect.gap(other.rect) >= _spacing(item, other) for other in others)


def _spacing(a: Item, b: Item) -> float:
    kinds = {a.kind, b.kind}
    if "rug" in kinds:
        return -math.inf
    side_by_side = a.quarter_turns == b.quarter_turns and not kinds & FREESTANDING
    return 0.1 if side_by_side or kinds & HANGING else AISLE_M
