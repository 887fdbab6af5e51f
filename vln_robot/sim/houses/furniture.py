"""What furniture looks like.

Each piece stands on z = 0, centred on x, with its back at y = 0 and its front towards +y. It is
three lists of solids, one for each of its materials: the body, a trim, and a contrasting detail.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from vln_robot.sim.rendering.shapes import Span, ball, box, lathe, rod

Solids = list[np.ndarray]
Design = tuple[Solids, Solids, Solids]


def _slab(width: float, y: Span, z: Span, x: float = 0.0) -> np.ndarray:
    return box((x - width / 2, x + width / 2), y, z)


def _legs(width: float, y: Span, height: float, thick: float = 0.05) -> Solids:
    return [
        _slab(thick, (at, at + thick), (0, height), side * (width - thick) / 2)
        for side in (-1, 1)
        for at in (y[0], y[1] - thick)
    ]


def _upright(y: float, z: Span, *profile: Span, x: float = 0.0) -> np.ndarray:
    return lathe((x, y, z[0]), (x, y, z[1]), profile)


def _fronts(width: float, y: float, z: Span, columns: int, rows: int) -> tuple[Solids, Solids]:
    """Doors or drawers, and their handles."""
    wide, high = width / columns, (z[1] - z[0]) / rows
    panels, handles = [], []
    for column in range(columns):
        for row in range(rows):
            x, mid = (column + 0.5) * wide - width / 2, z[0] + (row + 0.5) * high
            panels.append(
                _slab(
                    wide - 0.05, (y, y + 0.015), (mid - high / 2 + 0.03, mid + high / 2 - 0.03), x
                )
            )
            if high > wide:
                edge = x + (wide / 2 - 0.09) * (-1 if column % 2 else 1)
                handles.append(_slab(0.04, (y, y + 0.04), (mid - high / 8, mid + high / 8), edge))
            else:
                handles.append(_slab(wide / 3, (y, y + 0.04), (mid - 0.02, mid + 0.02), x))
    return panels, handles


def _chest(width: float, depth: float, height: float, columns: int, rows: int) -> Design:
    body = [_slab(width, (0, depth), (0.1, height)), *_legs(width, (0, depth), 0.1)]
    return body, *_fronts(width, depth, (0.1, height), columns, rows)


def _seat(width: float, cushions: int) -> Design:
    arms = [_slab(0.18, (0, 0.85), (0.12, 0.62), side * (width / 2 - 0.09)) for side in (-1, 1)]
    inner = width - 0.36
    pads = []
    for index in range(cushions):
        x = (index + 0.5) * inner / cushions - inner / 2
        pads.append(_slab(inner / cushions - 0.04, (0.2, 0.88), (0.3, 0.45), x))
        pads.append(_slab(inner / cushions - 0.06, (0.18, 0.33), (0.45, 0.9), x))
    frame = [_slab(inner, (0, 0.85), (0.12, 0.3)), _slab(inner, (0, 0.18), (0.3, 0.82))]
    return frame + arms, pads, _legs(width, (0, 0.85), 0.12)


def _table(width: float, y: Span, height: float) -> Design:
    legs = _legs(width - 0.08, (y[0] + 0.04, y[1] - 0.04), height - 0.05, 0.07)
    return [_slab(width, y, (height - 0.05, height))], legs, []


def _chair() -> Design:
    top, legs, _ = _table(0.45, (0, 0.45), 0.47)
    posts = [_slab(0.05, (0, 0.04), (0.47, 0.95), x) for x in (-0.2, 0, 0.2)]
    return top, legs + posts, [_slab(0.46, (0, 0.05), (0.8, 0.97))]


def _dining_table() -> Design:
    top, legs, _ = _table(1.5, (0.25, 1.15), 0.76)
    chair = np.concatenate([solid for solids in _chair() for solid in solids])
    opposite = chair * (-1, -1, 1) + (0, 1.4, 0)
    return top, legs, [one + (x, 0, 0) for one in (chair, opposite) for x in (-0.35, 0.35)]


def _television() -> Design:
    top, legs, _ = _table(1.3, (0, 0.4), 0.5)
    frame = [_slab(1.2, (0.15, 0.2), (0.62, 1.34)), _slab(0.2, (0.1, 0.25), (0.5, 0.62))]
    shelf = _slab(1.2, (0.02, 0.38), (0.2, 0.23))
    return frame, [*top, *legs, shelf], [_slab(1.12, (0.2, 0.21), (0.66, 1.3))]


def _lamp() -> Design:
    stand = [
        rod((0, 0.25, 0), (0, 0.25, 1.4), 0.025),
        _upright(0.25, (0, 0.05), (0, 0.2), (1, 0.18)),
    ]
    return [], stand, [_upright(0.25, (1.3, 1.7), (0, 0.26), (1, 0.14))]


def _bookshelf() -> Design:
    case = [_slab(0.04, (0, 0.32), (0, 1.9), x) for x in (-0.55, 0.55)]
    case += [_slab(1.06, (0, 0.02), (0, 1.9))]
    case += [_slab(1.06, (0.02, 0.32), (z, z + 0.04)) for z in np.linspace(0.06, 1.86, 6)]
    books = [
        _slab(0.1, (0.05, 0.28), (z, z + 0.18 + 0.03 * ((3 * shelf + 5 * k) % 4)), 0.14 * k - 0.42)
        for shelf, z in enumerate(np.linspace(0.1, 1.54, 5))
        for k in range(7)
        if (shelf + 2 * k) % 6
    ]
    return case, books[::3], books[1::3] + books[2::3]


def _plant() -> Design:
    leaves = []
    for k in range(11):
        reach, angle = 0.33 - 0.02 * k, 2.4 * k
        tip = (reach * math.cos(angle), 0.33 + reach * math.sin(angle), 0.85 + 0.06 * k)
        leaves.append(
            lathe((0, 0.33, 0.35 + 0.03 * k), tip, [(0, 0.01), (0.65, 0.08), (1, 0.01)], 4)
        )
    return leaves, [_upright(0.33, (0, 0.4), (0, 0.14), (1, 0.22))], []


def _piano() -> Design:
    case = [_slab(1.45, (0, 0.35), (0, 1.25)), _slab(1.45, (0.35, 0.62), (0.62, 0.72))]
    case += [_slab(0.08, (0.52, 0.6), (0, 0.62), x) for x in (-0.66, 0.66)]
    sharps = [
        _slab(0.04, (0.36, 0.52), (0.76, 0.79), 0.085 * k - 0.6) for k in range(15) if k % 4 < 3
    ]
    score = _slab(0.45, (0.35, 0.37), (0.88, 1.15))
    return case + sharps, [], [_slab(1.35, (0.36, 0.63), (0.72, 0.76)), score]


def _fireplace() -> Design:
    piers = [_slab(0.3, (0, 0.4), (0, 0.75), x) for x in (-0.55, 0.55)]
    breast = [_slab(1.4, (0, 0.4), (0.75, 1.1)), _slab(0.9, (0, 0.28), (1.18, 2.1))]
    logs = [
        rod((-0.3, y, z), (0.3, y, z), 0.07) for y, z in ((0.15, 0.07), (0.3, 0.07), (0.22, 0.2))
    ]
    mantel = _slab(1.55, (0, 0.48), (1.1, 1.18))
    return piers + breast, [mantel, *logs], [_slab(0.8, (0, 0.04), (0, 0.75))]


def _fridge() -> Design:
    doors = [_slab(0.74, (0.62, 0.68), z) for z in ((0.06, 1.18), (1.23, 1.8))]
    handles = [_slab(0.05, (0.68, 0.73), z, 0.28) for z in ((0.7, 1.12), (1.28, 1.6))]
    return (
        [_slab(0.74, (0, 0.6), (0.04, 1.8)), *doors],
        [],
        [*handles, _slab(0.7, (0.6, 0.63), (0, 1.78))],
    )


def _stove() -> Design:
    rings = [rod((x, y, 0.9), (x, y, 0.93), 0.11, 8) for x in (-0.18, 0.18) for y in (0.17, 0.45)]
    knobs = [_slab(0.06, (0.6, 0.64), (0.77, 0.83), x) for x in (-0.24, -0.08, 0.08, 0.24)]
    hood = lathe((0, 0.3, 1.55), (0, 0.3, 2.1), [(0, 0.36), (0.4, 0.12), (1, 0.12)], 8)
    oven = _slab(0.55, (0.6, 0.62), (0.22, 0.62))
    return [_slab(0.75, (0, 0.6), (0, 0.9))], [hood], [*rings, *knobs, oven]


def _tap(z: float) -> Solids:
    return [
        rod((0, 0.07, z), (0, 0.07, z + 0.25), 0.025),
        rod((0, 0.05, z + 0.25), (0, 0.26, z + 0.22), 0.025),
    ]


def _counter() -> Design:
    body, panels, handles = _chest(1.6, 0.58, 0.86, 3, 1)
    doors, knobs = _fronts(1.6, 0.32, (1.5, 2.1), 3, 1)
    worktop = _slab(1.64, (0, 0.63), (0.86, 0.91))
    return [*body, _slab(1.6, (0, 0.32), (1.5, 2.1))], panels + doors, [*handles, *knobs, worktop]


def _stool() -> Design:
    legs = [
        rod((x, 0.22 + y, 0), (x / 2, 0.22 + y / 2, 0.7), 0.025)
        for x in (-0.19, 0.19)
        for y in (-0.19, 0.19)
    ]
    return [rod((0, 0.22, 0.7), (0, 0.22, 0.77), 0.2, 10)], legs, []


def _bed() -> Design:
    frame = [
        _slab(1.5, (0, 0.08), (0, 1.1)),
        _slab(1.5, (0.08, 2.0), (0.2, 0.32)),
        *_legs(1.5, (0, 2.0), 0.2, 0.08),
    ]
    pillows = [_slab(0.55, (0.14, 0.52), (0.5, 0.64), x) for x in (-0.35, 0.35)]
    return (
        [_slab(1.52, (0.68, 2.02), (0.3, 0.56))],
        frame,
        [_slab(1.44, (0.08, 0.7), (0.32, 0.5)), *pillows],
    )


def _nightstand() -> Design:
    body, panels, handles = _chest(0.45, 0.4, 0.55, 1, 2)
    return (
        body,
        panels,
        [*handles, _upright(0.2, (0.55, 0.95), (0, 0.04), (0.5, 0.03), (0.5, 0.14), (1, 0.08))],
    )


def _desk() -> Design:
    top, legs, _ = _table(1.4, (0, 0.68), 0.75)
    drawers, handles = _fronts(0.4, 0.62, (0.2, 0.7), 1, 3)
    pedestal = [solid + (0.42, 0, 0) for solid in (_slab(0.4, (0.05, 0.62), (0.2, 0.7)), *drawers)]
    computer = [_slab(0.55, (0.15, 0.19), (0.87, 1.22)), _slab(0.08, (0.1, 0.16), (0.75, 0.95))]
    keyboard = _slab(0.42, (0.38, 0.53), (0.75, 0.78))
    return (
        top + pedestal,
        legs,
        [*computer, keyboard, *(handle + (0.42, 0, 0) for handle in handles)],
    )


def _toilet() -> Design:
    bowl = _upright(0.45, (0, 0.42), (0, 0.15), (0.45, 0.13), (1, 0.24))
    return (
        [bowl, _slab(0.44, (0, 0.2), (0.35, 0.85))],
        [],
        [rod((0, 0.45, 0.42), (0, 0.45, 0.44), 0.17, 10)],
    )


def _bathtub() -> Design:
    sides = [_slab(1.7, y, (0.12, 0.58)) for y in ((0, 0.08), (0.7, 0.78))]
    ends = [_slab(0.08, (0.08, 0.7), (0.12, 0.58), x) for x in (-0.81, 0.81)]
    water = _slab(1.54, (0.08, 0.7), (0.12, 0.35))
    return sides + ends, [*_legs(1.5, (0.05, 0.73), 0.12, 0.1), *_tap(0.58)], [water]


def _sink() -> Design:
    basin = _upright(0.3, (0, 0.86), (0, 0.14), (0.1, 0.08), (0.75, 0.08), (0.9, 0.27), (1, 0.3))
    return [basin], _tap(0.86), [rod((0, 0.32, 0.86), (0, 0.32, 0.87), 0.21, 10)]


def _shower() -> Design:
    rails = [_slab(0.9, (0.86, 0.9), (1.96, 2.0)), *_legs(0.9, (0, 0.9), 2.0, 0.04)]
    curtain = [rod((x, 0.85, 0.25), (x, 0.85, 1.96), 0.05, 4) for x in (0.12, 0.2, 0.28, 0.36)]
    head = [
        rod((0, 0.05, 1.0), (0, 0.05, 1.9), 0.025),
        _upright(0.2, (1.8, 1.92), (0, 0.15), (1, 0.03)),
    ]
    return (
        [_slab(0.9, (0, 0.9), (0, 0.12)), _slab(0.9, (0, 0.02), (0.12, 2.0))],
        curtain,
        rails + head,
    )


def _washing_machine() -> Design:
    drum = [rod((0, 0.6, 0.42), (0, 0.64, 0.42), 0.23, 12), _slab(0.56, (0.6, 0.62), (0.74, 0.83))]
    return (
        [_slab(0.65, (0, 0.6), (0.02, 0.88))],
        [rod((0, 0.6, 0.42), (0, 0.65, 0.42), 0.15, 12)],
        drum,
    )


def _ironing_board() -> Design:
    legs = [rod((s * 0.45, y, 0), (-s * 0.3, y, 0.85), 0.022) for s in (-1, 1) for y in (0.08, 0.3)]
    board = [
        _slab(1.1, (0, 0.38), (0.85, 0.89)),
        rod((0.55, 0.19, 0.85), (0.55, 0.19, 0.888), 0.19, 8),
    ]
    return board, legs, [lathe((-0.4, 0.19, 0.89), (-0.4, 0.19, 1.12), [(0, 0.09), (1, 0.02)], 4)]


def _basket() -> Design:
    clothes = [ball((x, 0.27, 0.58), 0.14, 0.1) for x in (-0.09, 0.1)]
    return [_upright(0.27, (0, 0.55), (0, 0.2), (0.9, 0.25), (1, 0.28))], [], clothes


def _treadmill() -> Design:
    posts = [rod((x, 0.25, 0.1), (x, 0.1, 1.2), 0.04) for x in (-0.35, 0.35)]
    rails = [rod((x, 0.12, 1.0), (x, 0.7, 0.95), 0.03) for x in (-0.35, 0.35)]
    deck = [_slab(0.78, (0, 1.6), (0.04, 0.17)), _slab(0.76, (0.02, 0.2), (1.12, 1.38))]
    return (
        deck,
        posts + rails,
        [_slab(0.55, (0.25, 1.56), (0.17, 0.18)), _slab(0.4, (0.2, 0.21), (1.17, 1.33))],
    )


def _bicycle() -> Design:
    wheels = [rod((x, 0.22, 0.33), (x, 0.28, 0.33), 0.33, 12) for x in (-0.52, 0.52)]
    joints = [(-0.52, 0.33), (-0.2, 0.92), (-0.05, 0.3), (0.38, 0.85), (0.52, 0.33), (0.35, 1.05)]
    frame = [
        rod((joints[a][0], 0.3, joints[a][1]), (joints[b][0], 0.3, joints[b][1]), 0.03)
        for a, b in ((0, 1), (0, 2), (1, 2), (2, 3), (1, 3), (4, 5))
    ]
    return (
        wheels,
        [_slab(0.26, (0.23, 0.37), (0.93, 0.99), -0.22)],
        [*frame, rod((0.35, 0.02, 1.05), (0.35, 0.5, 1.05), 0.025)],
    )


def _weights() -> Design:
    rack = [_slab(0.06, (0.15, 0.25), (0, 1.1), x) for x in (-0.4, 0.4)]
    rack += [_slab(0.08, (0, 0.5), (0, 0.06), x) for x in (-0.4, 0.4)]
    plates = [rod((s * 0.52, 0.25, 1.12), (s * 0.66, 0.25, 1.12), 0.23, 10) for s in (-1, 1)]
    return plates, rack, [rod((-0.75, 0.25, 1.12), (0.75, 0.25, 1.12), 0.025)]


def _coat_rack() -> Design:
    hooks = [
        rod((0, 0.22, 1.55), (x, 0.22 + y, 1.8), 0.02)
        for x, y in ((0.2, 0), (-0.2, 0), (0, 0.2), (0, -0.2))
    ]
    pole = [rod((0, 0.22, 0), (0, 0.22, 1.75), 0.03), rod((0, 0.22, 0), (0, 0.22, 0.04), 0.2, 8)]
    return [_upright(0.24, (0.7, 1.6), (0, 0.15), (0.8, 0.13), (1, 0.04), x=0.1)], pole + hooks, []


def _painting() -> Design:
    hills = [
        rod((x, 0.03, z), (x, 0.04 + r / 50, z), r, 3)
        for x, z, r in ((-0.15, 1.5, 0.22), (0.12, 1.45, 0.16))
    ]
    sun = rod((0.22, 0.03, 1.7), (0.22, 0.04, 1.7), 0.08, 8)
    return (
        [_slab(0.9, (0, 0.03), (1.2, 1.9))],
        [*hills, sun],
        [_slab(0.78, (0.03, 0.035), (1.26, 1.84))],
    )


def _mirror() -> Design:
    glints = [rod((-0.15, 0.04, z), (0.15, 0.04, z + 0.3), 0.012, 4) for z in (1.2, 1.35)]
    return (
        [_slab(0.6, (0, 0.03), (0.45, 1.9)), *glints],
        [],
        [_slab(0.5, (0.03, 0.04), (0.5, 1.85))],
    )


def _clock() -> Design:
    hands = [rod((0, 0.06, 1.75), tip, 0.018, 4) for tip in ((0, 0.06, 1.95), (0.14, 0.06, 1.7))]
    return (
        [rod((0, 0, 1.75), (0, 0.04, 1.75), 0.3, 14), *hands],
        [],
        [rod((0, 0, 1.75), (0, 0.05, 1.75), 0.25, 14)],
    )


def _window() -> Design:
    panes = [
        _slab(0.46, (0.03, 0.035), (z, z + 0.5), x) for x in (-0.26, 0.26) for z in (0.96, 1.52)
    ]
    curtains = [_slab(0.2, (0, 0.06), (0.75, 2.15), x) for x in (-0.65, 0.65)]
    return [_slab(1.1, (0, 0.03), (0.9, 2.08))], curtains, panes


def _rug() -> Design:
    return (
        [_slab(1.8, (0, 1.2), (0, 0.01))],
        [_slab(0.9, (0.4, 0.8), (0, 0.02))],
        [_slab(1.5, (0.15, 1.05), (0, 0.015))],
    )


_DESIGNS: dict[str, Callable[[], Design]] = {
    "sofa": lambda: _seat(2.0, 3),
    "armchair": lambda: _seat(0.9, 1),
    "coffee table": lambda: _table(1.0, (0, 0.55), 0.42),
    "television": _television,
    "lamp": _lamp,
    "bookshelf": _bookshelf,
    "plant": _plant,
    "piano": _piano,
    "fireplace": _fireplace,
    "dining table": _dining_table,
    "chair": _chair,
    "cabinet": lambda: _chest(1.0, 0.42, 1.0, 2, 1),
    "fridge": _fridge,
    "stove": _stove,
    "counter": _counter,
    "stool": _stool,
    "bed": _bed,
    "nightstand": _nightstand,
    "wardrobe": lambda: _chest(1.25, 0.58, 2.0, 2, 1),
    "dresser": lambda: _chest(1.2, 0.46, 0.95, 2, 4),
    "desk": _desk,
    "toilet": _toilet,
    "bathtub": _bathtub,
    "sink": _sink,
    "shower": _shower,
    "washing machine": _washing_machine,
    "ironing board": _ironing_board,
    "basket": _basket,
    "treadmill": _treadmill,
    "bicycle": _bicycle,
    "weights": _weights,
    "bench": lambda: _table(1.3, (0, 0.36), 0.46),
    "coat rack": _coat_rack,
    "painting": _painting,
    "mirror": _mirror,
    "clock": _clock,
    "window": _window,
    "rug": _rug,
}
KINDS = tuple(_DESIGNS)
HANGING = frozenset({"painting", "mirror", "clock", "window"})
FREESTANDING = frozenset({"coffee table", "dining table", "rug"})


@dataclass(frozen=True, eq=False)
class Model:
    """A piece's triangles for each material, with its footprint centred on the origin."""

    layers: tuple[np.ndarray, ...]
    width: float
    depth: float


@cache
def model(kind: str) -> Model:
    return assembled(_DESIGNS[kind]())


def assembled(design: Design) -> Model:
    layers = [np.concatenate([np.empty((0, 3, 3)), *solids]) for solids in design]
    footprint = np.concatenate(layers).reshape(-1, 3) * (1, 1, 0)
    low, high = footprint.min(0), footprint.max(0)
    return Model(tuple(layer - (low + high) / 2 for layer in layers), *(high - low)[:2])
