"""The inner loops of the reference view. A patch is the piece of surface that one pixel saw."""

from __future__ import annotations

import math

import numpy as np
from numba import njit

from vln_robot.camera.model import Pinhole

# A patch's columns: its centre, its two half-sides, its colour, and the frame that saw it.
CENTRE, ACROSS, DOWN, COLOUR, FRAME, WIDTH = 0, 3, 6, 9, 12, 13
NEAR_M = 0.1
OVERLAP = 1.3  # patches are drawn this much too large, which closes the cracks between them
STEEPEST = 0.25  # the most that 1/z changes from pixel to pixel on one surface, as a share of it


@njit(inline="always")
def _turned(
    pose: np.ndarray, patches: np.ndarray, row: int, column: int, shift: float
) -> tuple[float, float, float]:
    """Three of a patch's columns through `pose`; `shift` is 1 for a point and 0 for a direction."""
    x, y, z = patches[row, column], patches[row, column + 1], patches[row, column + 2]
    return (
        pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z + pose[0, 3] * shift,
        pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z + pose[1, 3] * shift,
        pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z + pose[2, 3] * shift,
    )


@njit(inline="always")
def _slope(before: float, here: float, after: float) -> float:
    """Of 1/z, which is linear on a plane; from the gentler side, so that no patch spans an edge."""
    back = 1 / here - 1 / before if before > 0 else math.inf
    forth = 1 / after - 1 / here if after > 0 else math.inf
    slope = back if abs(back) < abs(forth) else forth
    return slope if abs(slope) * here < STEEPEST else 0.0


@njit(cache=True, error_model="numpy")
def cut(
    rgb: np.ndarray, depth: np.ndarray, lens: Pinhole, to_world: np.ndarray, frame: int
) -> np.ndarray:
    """(N, WIDTH): a patch for each pixel that has a depth."""
    fx, fy, cx, cy = lens
    height, width = depth.shape
    patches, count = np.empty((height * width, WIDTH), np.float32), 0
    for v in range(height):
        for u in range(width):
            z = depth[v, u]
            if z < NEAR_M:
                continue
            x, y = (u - cx) / fx * z, (v - cy) / fy * z
            a = (
                -z
                / 2
                * _slope(depth[v, u - 1] if u else 0, z, depth[v, u + 1] if u + 1 < width else 0)
            )
            d = (
                -z
                / 2
                * _slope(depth[v - 1, u] if v else 0, z, depth[v + 1, u] if v + 1 < height else 0)
            )
            local = (
                x,
                y,
                1.0 * z,
                a * x + z / fx / 2,
                a * y,
                a * z,
                d * x,
                d * y + z / fy / 2,
                d * z,
            )
            for k in range(9):
                patches[count, k] = local[k]
            for column in (CENTRE, ACROSS, DOWN):
                turned = _turned(to_world, patches, count, column, 1.0 if column == CENTRE else 0.0)
                for k in range(3):
                    patches[count, column + k] = turned[k]
            for k in range(3):
                patches[count, COLOUR + k] = rgb[v, u, k]
            patches[count, FRAME] = frame
            count += 1
    return patches[:count]


@njit(cache=True, error_model="numpy")
def prune(
    patches: np.ndarray, depth: np.ndarray, lens: Pinhole, to_camera: np.ndarray, oldest: int
) -> int:
    """Drops patches that are too old, or that a new frame sees again or sees through.

    Those that stay move to the front, in order; returns how many they are.
    """
    fx, fy, cx, cy = lens
    height, width = depth.shape
    count = 0
    for row in range(len(patches)):
        if patches[row, FRAME] < oldest:
            continue
        x, y, z = _turned(to_camera, patches, row, CENTRE, 1.0)
        if z > NEAR_M:
            u, v = fx * x / z + cx + 0.5, fy * y / z + cy + 0.5
            if 0 <= u < width and 0 <= v < height and z < 1.03 * depth[int(v), int(u)] + 0.03:
                continue
        for k in range(WIDTH):
            patches[count, k] = patches[row, k]
        count += 1
    return count


@njit(cache=True, error_model="numpy", fastmath=True)
def draw(
    patches: np.ndarray, lens: Pinhole, to_camera: np.ndarray, width: int, height: int
) -> tuple[np.ndarray, np.ndarray]:
    """The nearest patch at each pixel: its colour and its depth; zeros where there is none."""
    fx, fy, cx, cy = lens
    rgb, depth = np.zeros((height, width, 3), np.uint8), np.zeros((height, width), np.float32)
    for row in range(len(patches)):
        x, y, z = _turned(to_camera, patches, row, CENTRE, 1.0)
        if z < NEAR_M:
            continue
        x, y = x / z, y / z
        u, v = fx * x + cx, fy * y + cy
        if not (-0.1 * width < u < 1.1 * width and -0.1 * height < v < 1.1 * height):
            continue
        ax, ay, az = _turned(to_camera, patches, row, ACROSS, 0.0)
        dx, dy, dz = _turned(to_camera, patches, row, DOWN, 0.0)
        au, av = fx * (ax - x * az) / z, fy * (ay - y * az) / z
        du, dv = fx * (dx - x * dz) / z, fy * (dy - y * dz) / z
        area = au * dv - av * du
        if abs(area) < 1e-9:
            continue
        reach_u, reach_v = OVERLAP * (abs(au) + abs(du)), OVERLAP * (abs(av) + abs(dv))
        for j in range(max(0, math.ceil(v - reach_v)), min(height, math.floor(v + reach_v) + 1)):
            for i in range(max(0, math.ceil(u - reach_u)), min(width, math.floor(u + reach_u) + 1)):
                a, d = ((i - u) * dv - (j - v) * du) / area, ((j - v) * au - (i - u) * av) / area
                here = max(NEAR_M, z + a * az + d * dz)
                if max(abs(a), abs(d)) <= OVERLAP and (depth[j, i] == 0 or here < depth[j, i]):
                    depth[j, i] = here
                    for k in range(3):
                        rgb[j, i, k] = patches[row, COLOUR + k]
    return rgb, depth
