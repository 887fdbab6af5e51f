"""A planar laser scan of a mesh."""

from functools import lru_cache

import numpy as np

from vln_robot.core.pose import Pose
from vln_robot.sim.rendering.mesh import Mesh


@lru_cache(maxsize=4)
def _section(mesh: Mesh, height_m: float) -> np.ndarray:
    """(N, 2) complex: the ends of the segments in which a level plane cuts the mesh."""
    start = mesh.corners.astype(float)
    end = np.roll(start, 1, axis=1)
    cut = (start[..., 2] < height_m) != (end[..., 2] < height_m)
    start, end = start[cut], end[cut]
    points = start + (end - start) * ((height_m - start[:, 2]) / (end[:, 2] - start[:, 2]))[:, None]
    return (points[:, 0] + 1j * points[:, 1]).reshape(-1, 2)


def scan(mesh: Mesh, pose: Pose, beams: int, height_m: float) -> np.ndarray:
    """(beams,) float32 ranges at -pi, -pi + 2 pi / beams, ...; inf where nothing is hit."""
    a, b = ((_section(mesh, height_m) - complex(*pose.xy)) * -np.exp(-1j * pose.yaw)).T
    # Each segment meets only the few beams between its ends' bearings.
    pitch, sweep = 2 * np.pi / beams, np.angle(b * a.conj())
    low = np.where(sweep > 0, np.angle(a), np.angle(b)) / pitch
    first = np.ceil(low).astype(int)
    counts = np.ceil(low + np.abs(sweep) / pitch).astype(int) - first
    segment = np.repeat(np.arange(len(a)), counts)
    beam = np.arange(counts.sum()) + (first - counts.cumsum() + counts)[segment]
    along = (b - a)[segment].conj()
    hits = (a[segment] * along).imag / (np.exp(1j * pitch * beam) * along).imag
    ranges = np.full(beams, np.inf)
    np.minimum.at(ranges, beam % beams, hits)
    return ranges.astype(np.float32)
