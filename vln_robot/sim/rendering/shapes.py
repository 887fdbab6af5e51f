"""Solids as (N, 3, 3) triangles, and the way to paint them into a `Mesh`."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vln_robot.sim.rendering.mesh import Mesh

Span = tuple[float, float]
Point = Sequence[float]

_BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
_QUAD = np.array([[0, 1, 2], [0, 2, 3]])
_BOX = np.array(_BOX_FACES)[:, _QUAD].reshape(-1, 3)


class Material(NamedTuple):
    texture: int
    tint: Sequence[float]
    tile_m: float = 1.0  # the texture repeats at this distance


def quad(*corners: Point) -> np.ndarray:
    """One face; its corners go anticlockwise as seen from the front."""
    return np.array(corners, np.float32)[_QUAD]


def box(x: Span, y: Span, z: Span) -> np.ndarray:
    corners = [(a, b, c) for a in sorted(x) for b in sorted(y) for c in sorted(z)]
    return np.array(corners, np.float32)[_BOX]


def lathe(start: Point, end: Point, profile: Sequence[Span], sides: int = 10) -> np.ndarray:
    """A closed solid round the axis from start to end; `profile` is (share of the way, radius)."""
    axis = np.subtract(end, start)
    across = np.cross(axis, (1, 0, 0) if abs(axis[0]) < 0.9 * np.linalg.norm(axis) else (0, 1, 0))
    across = across / np.linalg.norm(across)
    angles = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    circle = np.cos(angles) * across + np.sin(angles) * np.cross(
        axis / np.linalg.norm(axis), across
    )
    rings = [
        start + share * axis + radius * circle
        for share, radius in [(profile[0][0], 0), *profile, (profile[-1][0], 0)]
    ]
    faces = np.concatenate(
        [
            np.stack([low[:-1], low[1:], high[1:], high[:-1]], 1)[:, _QUAD].reshape(-1, 3, 3)
            for low, high in itertools.pairwise(rings)
        ]
    )
    return faces[np.linalg.norm(normals(faces), axis=1) > 1e-9].astype(np.float32)


def rod(start: Point, end: Point, radius: float, sides: int = 6) -> np.ndarray:
    return lathe(start, end, [(0, radius), (1, radius)], sides)


def ball(centre: Point, radius: float, half_height: float) -> np.ndarray:
    x, y, z = centre
    profile = [(0, 0.3 * radius), (0.25, 0.9 * radius), (0.7, 0.95 * radius), (1, 0.35 * radius)]
    return lathe((x, y, z - half_height), (x, y, z + half_height), profile, 7)


def normals(triangles: np.ndarray) -> np.ndarray:
    """(N, 3), as long as twice the area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


class Solid(NamedTuple):
    triangles: np.ndarray
    material: Material
    lamp: Point
    label: int = 0


def paint(solids: Sequence[Solid]) -> Mesh:
    """A mesh with one part for each solid, its texture projected along each face's main axis."""
    counts = np.array([len(solid.triangles) for solid in solids])

    def per_triangle(values: Sequence[object], dtype: type) -> np.ndarray:
        return np.repeat(np.array(values, dtype), counts, axis=0)

    corners = np.concatenate([solid.triangles for solid in solids]).astype(np.float32)
    in_plane = np.array([[1, 2], [0, 2], [0, 1]])[np.abs(normals(corners)).argmax(1)]
    textures, tints, tiles = zip(*(solid.material for solid in solids), strict=True)
    return Mesh(
        corners=corners,
        uv=np.take_along_axis(corners, in_plane[:, None], 2)
        / per_triangle(tiles, np.float32)[:, None, None],
        texture=per_triangle(textures, np.int32),
        tint=per_triangle(tints, np.float32),
        lamp=per_triangle([solid.lamp for solid in solids], np.float32),
        label=per_triangle([solid.label for solid in solids], np.int16),
        parts=counts,
    )
