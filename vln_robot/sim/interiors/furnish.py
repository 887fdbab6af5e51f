"""Furniture as people arrange it: in groups, along the walls, and with clutter between."""

from __future__ import annotations

import math
from random import Random

from vln_robot.core.pose import Pose
from vln_robot.sim.houses.furnish import WALL_M, Item
from vln_robot.sim.houses.furniture import HANGING
from vln_robot.sim.houses.plan import HALLWAY, Door, Rect, Room
from vln_robot.sim.interiors.colours import furniture_colour
from vln_robot.sim.interiors.fittings import model
from vln_robot.sim.interiors.layout import EMPTY, LIVING, PORCH

ON_THE_WALL = HANGING | {"door"}
AISLE_M = 0.62
_FREESTANDING = {"dining table", "table", "island", "pillar", "rug"}
_WIDTHS = {"bed": (0.6, 1.25), "wardrobe": (0.6, 1.7), "window": (0.6, 1.7), "counter": (0.4, 1.3)}
_WIDTHS |= {"painting": (0.5, 1.4), "rug": (0.5, 1.5), "box": (0.5, 1.5), "door": (0.9, 1.1)}

# For each type of room, what it may have and how likely that is, the most important first.
_CONTENTS = {
    HALLWAY: "door .7, stairs .35, dresser .3, cabinet .3, wardrobe .2, coat rack .3, bench .2, "
    "plant .3, bookshelf .2, radiator .2, mirror .3, painting .5, door .3, rug .2, box .15",
    LIVING: "sofa 1, television .8, dining table .45, sofa .3, armchair .6, bookshelf .6, "
    "fireplace .25, piano .15, stairs .15, armchair .3, cabinet .5, lamp .6, plant .7, table .25, "
    "desk .15, rug .5, radiator .3, pillar .1, window 1, window .6, painting .8, painting .4, "
    "door .3, plant .3, box .15, clock .15",
    "kitchen": "counter 1, counter .6, fridge .7, stove .7, island .3, dining table .35, "
    "table .25, cabinet .4, washing machine .15, stool .3, basket .3, window .8, plant .2, "
    "clock .2, door .1",
    "dining room": "dining table 1, cabinet .7, plant .5, lamp .3, bookshelf .2, fireplace .1, "
    "piano .1, rug .3, window .9, painting .7, radiator .2, mirror .2",
    "bedroom": "bed .97, wardrobe .8, desk .4, dresser .5, crib .15, bookshelf .3, bed .1, "
    "armchair .25, television .15, chair .2, lamp .25, rug .4, radiator .3, window .95, "
    "painting .5, mirror .25, box .2, plant .15",
    "bathroom": "toilet .85, sink .95, bathtub .65, shower .5, washing machine .15, sink .2, "
    "cabinet .2, basket .2, radiator .2, rug .25, window .4",
    "office": "desk 1, bookshelf .8, cabinet .5, desk .2, armchair .3, sofa .15, bookshelf .3, "
    "plant .4, lamp .3, rug .3, window .9, painting .5, box .3, clock .2",
    "laundry room": "washing machine 1, washing machine .5, sink .4, ironing board .5, basket .6, "
    "cabinet .5, bookshelf .3, box .4, window .4",
    "gym": "treadmill .9, weights .8, bicycle .6, bench .5, television .3, mirror .6, window .8",
    EMPTY: "window .5, box .3, wardrobe .2, radiator .2, stairs .1",
    PORCH: "table .4, bench .4, plant .6, chair .4, plant .3, bicycle .15",
}


def furnish(index: int, room: Room, doors: list[Door], rng: Random, *, sparse: bool) -> list[Item]:
    """A `sparse` home has little more than what makes each room what it is."""
    furnisher = _Furnisher(index, room, [door for door in doors if index in door.rooms], rng)
    repeats = 2 if math.prod(room.rect.size) > 30 else 1
    for rank, entry in enumerate(_CONTENTS[room.type].split(", ") * repeats):
        kind, _, chance = entry.rpartition(" ")
        thinned = sparse and rank > 1 and kind != "window"
        if rng.random() < float(chance) * (0.35 if thinned else 1):
            furnisher.add(kind)
    return furnisher.items


def front_of(item: Item) -> Pose:
    """Its centre, facing the way that it does."""
    return Pose(*item.rect.centre, (item.quarter_turns + 1) * math.pi / 2)


def extent(item: Item) -> tuple[float, float]:
    """Its width and its depth."""
    x, y = item.rect.size
    return (y, x) if item.quarter_turns % 2 else (x, y)


class _Furnisher:
    def __init__(self, index: int, room: Room, doors: list[Door], rng: Random) -> None:
        self.index, self.room, self.doors, self.rng = index, room, doors, rng
        self.floor = room.rect.grown(-WALL_M)
        self.items: list[Item] = []
        self._aisles: list[Rect] = []

    def add(self, kind: str) -> None:
        rng = self.rng
        if kind in ("fridge", "stove") and any(item.kind == kind for item in self.items):
            return
        roomy = min(self.floor.size) > 3.8 and kind in ("sofa", "armchair", "plant", "box")
        for _ in range(30 if len(self.items) < 3 else 8):
            free = kind in _FREESTANDING or (roomy and rng.random() < 0.4)
            item = self._anywhere(kind) if free else self._at_a_wall(kind)
            if self._fits(item, free=free):
                self._keep(item, free=free)
                self._add_companions(item)
                return

    def _add_companions(self, item: Item) -> None:
        rng, kind = self.rng, item.kind
        if kind == "counter":
            last, side = item, rng.choice((-1, 1))
            missing = sorted({"stove", "sink", "fridge"} - {one.kind for one in self.items})
            for other in rng.sample([*missing, "counter"], len(missing) + 1):
                if not (placed := self._beside(last, other, side)):
                    last, side = item, -side
                last = placed or self._beside(last, other, side) or last
        elif kind == "bed":
            for side in (-1, 1):
                if rng.random() < 0.6:
                    self._beside(item, "nightstand", side)
        elif kind == "sofa" and rng.random() < 0.7:
            self._facing(item, "coffee table", rng.uniform(0.3, 0.6))
        elif kind in ("desk", "table", "island") and rng.random() < 0.8:
            self._facing(item, "stool" if kind == "island" else "chair", 0.02)
        elif kind == "sink" and self.room.type == "bathroom" and rng.random() < 0.7:
            wall = front_of(item).ahead(0.02 - extent(item)[1] / 2)
            self.items.append(self._item("mirror", wall.xy, item.quarter_turns, (1, 1, 0.55), 0.85))
        elif kind in ("dresser", "cabinet", "dining table", "table") and rng.random() < 0.35:
            top = item.scale[2] * (0.97 if kind in ("dresser", "cabinet") else 0.75)
            self.items.append(self._item("vase", item.rect.centre, 0, (1, 1, 1), top))

    def _item(
        self,
        kind: str,
        centre: tuple[float, float],
        turns: int,
        scale: tuple[float, float, float],
        elevation_m: float = 0.0,
    ) -> Item:
        size = [model(kind).width * scale[0], model(kind).depth * scale[1]]
        rect = Rect.around(centre, *(size[::-1] if turns % 2 else size))
        colour = furniture_colour(self.rng)
        if kind in ("toilet", "sink", "bathtub", "fridge", "washing machine", "radiator", "window"):
            colour = "white" if self.rng.random() < 0.8 else colour
        return Item(kind, self.index, rect, turns, scale, colour, elevation_m)

    def _scale(self, kind: str) -> tuple[float, float, float]:
        uniform = self.rng.uniform
        return uniform(*_WIDTHS.get(kind, (0.75, 1.2))), uniform(0.85, 1.1), uniform(0.88, 1.1)

    def _anywhere(self, kind: str) -> Item:
        x, y = (self.rng.uniform(self.floor[k] + 0.4, self.floor[k + 2] - 0.4) for k in (0, 1))
        return self._item(kind, (x, y), self.rng.randrange(4), self._scale(kind))

    def _at_a_wall(self, kind: str) -> Item:
        rng, floor, scale, turns = self.rng, self.floor, self._scale(kind), self.rng.randrange(4)
        width, depth = model(kind).width * scale[0], model(kind).depth * scale[1]
        along, facing = turns % 2, 1 - turns % 2
        low, high = floor[along] + width / 2 + 0.01, floor[along + 2] - width / 2 - 0.01
        at = rng.uniform(low, high)
        if kind not in ON_THE_WALL and rng.random() < 0.45:
            at = rng.choice((low, high))
        off = depth / 2 + 0.005
        wall = floor[facing] + off if turns in (0, 3) else floor[facing + 2] - off
        return self._item(kind, (wall, at) if facing == 0 else (at, wall), turns, scale)

    def _beside(self, item: Item, kind: str, side: int) -> Item | None:
        scale, (width, depth) = self._scale(kind), extent(item)
        own = model(kind).width * scale[0], model(kind).depth * scale[1]
        place = front_of(item).ahead((own[1] - depth) / 2).turned(side * math.pi / 2)
        centre = place.ahead((width + own[0]) / 2 + 0.015).xy
        return self._companion(self._item(kind, centre, item.quarter_turns, scale))

    def _facing(self, item: Item, kind: str, gap_m: float) -> Item | None:
        scale = self._scale(kind)
        centre = front_of(item).ahead((extent(item)[1] + model(kind).depth * scale[1]) / 2 + gap_m)
        return self._companion(self._item(kind, centre.xy, (item.quarter_turns + 2) % 4, scale))

    def _companion(self, item: Item) -> Item | None:
        if not self._has_room(item):
            return None
        self.items.append(item)
        return item

    def _keep(self, item: Item, *, free: bool) -> None:
        self.items.append(item)
        if _stands(item):
            self._aisles.append(self._aisle(item, free=free))

    def _aisle(self, item: Item, *, free: bool) -> Rect:
        if free:
            return item.rect.grown(0.45)
        width, depth = extent(item)
        size = (AISLE_M, width) if item.quarter_turns % 2 else (width, AISLE_M)
        return Rect.around(front_of(item).ahead((depth + AISLE_M) / 2 + 0.01).xy, *size)

    def _fits(self, item: Item, *, free: bool) -> bool:
        if not self._has_room(item):
            return False
        if not free and any(item.rect.gap(door.rect(0.3)) == 0 for door in self.doors):
            return False  # there is no wall behind it
        if not _stands(item):
            return True
        aisle = self._aisle(item, free=free)
        others = [other.rect for other in self.items if _stands(other)]
        beside_m = min(self.floor.size) - extent(item)[1]
        return (
            (free or _inside(aisle.grown(-0.02), self.floor))
            and (beside_m > AISLE_M + 0.2 or self.room.type != HALLWAY)
            and all(aisle.gap(other) > 0 for other in others)
            and all(item.rect.gap(other) > 0 for other in self._aisles)
        )

    def _has_room(self, item: Item) -> bool:
        rect, cut = item.rect, self.room.cut_corner
        if not _inside(rect, self.floor) or (cut and rect.gap(cut.rect) == 0):
            return False
        if item.kind == "rug":
            return True
        for door in self.doors:
            passage = door.rect(1.4 if _stands(item) else 0.4, margin=0.03)
            if not (door.open_plan and door.width > 2.6) and rect.gap(passage) == 0:
                return False
        return all(rect.gap(other.rect) > 0.01 for other in self.items if _clash(item, other))


def _stands(item: Item) -> bool:
    return item.kind not in ON_THE_WALL and item.kind != "rug" and not item.elevation_m


def _clash(a: Item, b: Item) -> bool:
    """A picture or a window may be above something low."""
    kinds = {a.kind, b.kind}
    low = {"sofa", "bed", "radiator", "dresser", "bathtub", "bench", "crib", "box", "nightstand"}
    return "rug" not in kinds and not (kinds & {"painting", "window", "clock"} and kinds & low)


def _inside(rect: Rect, floor: Rect) -> bool:
    return all(floor[k] <= rect[k] and rect[k + 2] <= floor[k + 2] for k in (0, 1))
