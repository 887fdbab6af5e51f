"""Light that is worked into a mesh's colours, for scenes that have no lamps."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from vln_robot.sim.rendering.mesh import Mesh
from vln_robot.sim.rendering.render import AMBIENT
from vln_robot.sim.rendering.shapes import normals

_NO_LAMP = 1e5  # metres away


def daylight(corners: np.ndarray, azimuth_rad: float = 0.4) -> np.ndarray:
    """(N,) how bright each of (N, 3, 3) triangles is; no two sides of a room are alike."""
    facing = normals(corners)
    facing /= np.linalg.norm(facing, axis=1, keepdims=True).clip(1e-12)
    sun = facing @ np.array([math.cos(azimuth_rad), math.sin(azimuth_rad), 0.6])
    return (0.7 + 0.06 * sun + 0.2 * sun**2).clip(max=1).astype(np.float32)


def evenly_lit(mesh: Mesh, azimuth_rad: float) -> Mesh:
    return without_lamps(mesh, daylight(mesh.corners, azimuth_rad))


def without_lamps(mesh: Mesh, brightness: np.ndarray) -> Mesh:
    """Each triangle is drawn in its own colour, times its brightness."""
    tint = (mesh.tint * brightness[:, None] / AMBIENT).astype(np.float32)
    return replace(mesh, tint=tint, lamp=np.full((len(tint), 3), _NO_LAMP, np.float32))
