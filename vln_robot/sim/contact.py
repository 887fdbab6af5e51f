"""Whether a body touches a scene, by the true distance to its triangles."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from vln_robot.core.pose import Pose
from vln_robot.sim.ground import CELL_M, CLIMB_M, Ground
from vln_robot.sim.scene import Place
from vln_robot.sim.scene_file import PATCH_M

SPACING_M = 0.004  # between the points that stand for an edge; a gap is too large by half at most
TILE_M = 0.25
FAR_M = 0.1  # a larger gap is reported as this


class ContactModel:
    """Only the part of a triangle that is at the body's height counts.

    `Ground`'s grid holds the whole of it, as of a hanging leaf, and so is too careful to judge by.
    """

    def __init__(self, place: Place) -> None:
        self.place, self._footprint = place, place.body.footprint
        self._outline = self._footprint.outline(CELL_M / 2)
        self._tiles: dict[complex, np.ndarray] = {}

    def gap_m(self, pose: Pose) -> float:
        """From the body's outline to the nearest surface between the floor and its top."""
        if self.place.ground.clearance(self._rim(pose)).min() > FAR_M + CELL_M:
            return FAR_M
        centre = complex(*pose.xy)
        tile = complex(round(pose.x / TILE_M), round(pose.y / TILE_M)) * TILE_M
        if tile not in self._tiles:
            self._tiles[tile] = self._surface_near(tile)
        local = (self._tiles[tile] - centre) * np.exp(-1j * pose.yaw)
        return float(self._footprint.gap(local).min(initial=FAR_M))

    def overhangs(self, pose: Pose) -> bool:
        """Whether any of the outline is over a drop. There may be no floor under a wall, either."""
        rim = self._rim(pose)
        if self.place.ground.clearance(rim).all() or self._floor.clearance(rim).all():
            return False
        return self.gap_m(pose) > CELL_M

    def _rim(self, pose: Pose) -> np.ndarray:
        return pose.placed(self._outline).view(float).reshape(-1, 2)

    @cached_property
    def _floor(self) -> Ground:
        return Ground(self.place.mesh, replace(self.place.body, height_m=-math.inf), PATCH_M)

    def _surface_near(self, centre: complex) -> np.ndarray:
        """Points, as x + 1j * y, along the edges of what the body's height cuts from triangles."""
        mesh, top_m = self.place.mesh, self.place.body.height_m
        reach_m = self._footprint.reach_m + FAR_M + TILE_M
        low, high = mesh.heights
        least, most = np.moveaxis(mesh.part_bounds[..., :2] - (centre.real, centre.imag), 1, 0)
        near = np.repeat(((least < reach_m) & (most > -reach_m)).all(1), mesh.parts)
        corners = mesh.corners[near & (high >= CLIMB_M) & (low < top_m)].astype(float)
        points = _along(_clipped_edges(corners, CLIMB_M, top_m), centre, reach_m)
        return np.unique(np.round(points, 3))


def _clipped_edges(corners: np.ndarray, bottom_m: float, top_m: float) -> np.ndarray:
    """(N, 2) complex: from above, the outlines of (T, 3, 3) triangles between two heights."""
    flat, z = corners[..., 0] + 1j * corners[..., 1], corners[..., 2]
    run, rise = np.roll(flat, 1, 1) - flat, np.roll(z, 1, 1) - z
    ends, cuts = [], []
    for level in (bottom_m, top_m):
        share = (level - z) / np.where(rise == 0, 1e-12, rise)
        ends.append(flat + run * share.clip(0, 1))
        crosses = (z < level) != (np.roll(z, 1, 1) < level)
        cuts.append(ends[-1][crosses].reshape(-1, 2))
    inside = (np.maximum(z, z + rise) >= bottom_m) & (np.minimum(z, z + rise) < top_m)
    return np.concatenate([np.stack(ends, -1)[inside], *cuts])


def _along(edges: np.ndarray, centre: complex, reach_m: float) -> np.ndarray:
    """Points on the parts of (N, 2) edges that lie within a circle."""
    run = edges[:, 1] - edges[:, 0]
    direction = np.exp(1j * np.angle(run))
    local = (centre - edges[:, 0]) / direction
    half_chord = np.sqrt(np.maximum(reach_m**2 - local.imag**2, 0))
    first = np.maximum(local.real - half_chord, 0)
    last = np.minimum(local.real + half_chord, np.abs(run))
    counts = np.where(
        (half_chord > 0) & (last >= first), np.ceil((last - first) / SPACING_M) + 1, 0
    )
    counts = counts.astype(int)
    edge = np.repeat(np.arange(len(edges)), counts)
    index = np.arange(len(edge)) - (counts.cumsum() - counts)[edge]
    along_m = np.minimum(first[edge] + SPACING_M * index, last[edge])
    return edges[edge, 0] + direction[edge] * along_m
