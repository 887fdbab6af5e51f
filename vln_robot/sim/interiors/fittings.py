"""The things that generator 2 adds to the furniture, drawn as in `houses.furniture`."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np

from vln_robot.sim.houses import furniture
from vln_robot.sim.houses.furniture import Design, Model, assembled
from vln_robot.sim.rendering.shapes import ball, box, lathe, rod


def _stairs() -> Design:
    treads = [
        box((0.25 * k, 0.25 * (k + 1)), (0, 0.85), (max(0, 0.2 * k - 0.2), 0.2 * (k + 1)))
        for k in range(10)
    ]
    posts = [
        rod((x, 0.83, 0.8 * x + 0.1), (x, 0.83, 0.8 * x + 0.95), 0.015, 4)
        for x in np.arange(0.12, 2, 0.25).tolist()
    ]
    under = box((0.75, 2.5), (0, 0.85), (0, 0.45))
    return treads, [*posts, rod((0.1, 0.83, 1.03), (2, 0.83, 2.55), 0.03, 4)], [under]


def _radiator() -> Design:
    ribs = [box((0.075 * k, 0.075 * k + 0.05), (0.02, 0.11), (0.12, 0.72)) for k in range(12)]
    return ribs, [box((0, 0.87), (0, 0.06), (0.16, 0.68))], []


def _crib() -> Design:
    bars = [
        box((0.12 * k, 0.12 * k + 0.025), (y, y + 0.025), (0, 0.9))
        for k in range(11)
        for y in (0, 0.62)
    ]
    rails = [box((0, 1.22), (y, y + 0.03), (0.88, 0.93)) for y in (0, 0.62)]
    ends = [box((x, x + 0.03), (0, 0.65), (0.2, 0.95)) for x in (0, 1.2)]
    return bars + rails + ends, [], [box((0, 1.2), (0.02, 0.62), (0.28, 0.42))]


def _door() -> Design:
    panels = [box((0.16, 0.74), (0.04, 0.05), z) for z in ((0.2, 0.85), (1.05, 1.85))]
    frame = box((-0.06, 0.96), (0, 0.025), (0, 2.1))
    handle = box((0.72, 0.85), (0.04, 0.08), (0.96, 1.0))
    return [box((0, 0.9), (0, 0.04), (0, 2.04)), *panels], [frame], [handle]


def _vase() -> Design:
    tips = [(0.11, 0, 0.5), (-0.08, 0.08, 0.46), (-0.04, -0.1, 0.52), (0, 0, 0.58)]
    pot = lathe((0, 0, 0), (0, 0, 0.28), [(0, 0.05), (0.4, 0.09), (0.8, 0.04), (1, 0.06)], 6)
    stems = [rod((0, 0, 0.25), tip, 0.008, 3) for tip in tips]
    return [pot], stems, [ball(tip, 0.05, 0.04) for tip in tips]


def _island() -> Design:
    top = box((-0.04, 1.54), (-0.04, 0.84), (0.87, 0.92))
    return [box((0, 1.5), (0, 0.8), (0, 0.87))], [], [top]


def _table() -> Design:
    top = rod((0, 0, 0.7), (0, 0, 0.74), 0.45, 12)
    return [top], [rod((0, 0, 0), (0, 0, 0.7), 0.05), rod((0, 0, 0), (0, 0, 0.04), 0.25, 8)], []


_DESIGNS: dict[str, Callable[[], Design]] = {
    "stairs": _stairs,
    "radiator": _radiator,
    "crib": _crib,
    "door": _door,
    "vase": _vase,
    "island": _island,
    "table": _table,
    "pillar": lambda: ([box((0, 0.3), (0, 0.3), (0, 2.9))], [], []),
    "box": lambda: ([box((0, 0.45), (0, 0.35), (0, 0.35))], [], []),
}
FITTINGS = tuple(_DESIGNS)


@cache
def model(kind: str) -> Model:
    """Of a fitting, or of any of generator 1's furniture."""
    return assembled(_DESIGNS[kind]()) if kind in _DESIGNS else furniture.model(kind)
