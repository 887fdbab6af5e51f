"""A software rasteriser for `Mesh`: no GPU, screen or system library."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from vln_robot.camera.model import Intrinsics, Pinhole
from vln_robot.sim.rendering.mesh import Mesh, Textures

NEAR_M = 0.01
AMBIENT = 0.35


class Picture(NamedTuple):
    rgb: np.ndarray  # (H, W, 3) uint8
    depth: np.ndarray  # (H, W) float32, metres along the optical axis; 0 where nothing is hit
    triangle: np.ndarray  # (H, W) index into the mesh; -1 where nothing is hit


def render(
    mesh: Mesh, textures: Textures, lens: Intrinsics, camera_to_world: np.ndarray
) -> Picture:
    pose = np.ascontiguousarray(camera_to_world, np.float64)
    pinhole = lens.pinhole
    inverse_depth, triangle = _rasterise(
        mesh.corners, mesh.part_starts, mesh.part_bounds, pose, pinhole, lens.width, lens.height
    )
    surface = (mesh.corners, mesh.uv, mesh.texture, mesh.tint, mesh.lamp)
    packed = (textures.texels, textures.offsets, textures.sides)
    return Picture(*_shade(inverse_depth, triangle, surface, packed, pose, pinhole), triangle)


Vector = tuple[float, float, float]


@njit(inline="always")
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@njit(inline="always")
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(inline="always")
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@njit(cache=True)
def _seen_from(pose: np.ndarray, x: float, y: float, z: float) -> Vector:
    offset = (x - pose[0, 3], y - pose[1, 3], z - pose[2, 3])
    return (
        _dot(offset, (pose[0, 0], pose[1, 0], pose[2, 0])),
        _dot(offset, (pose[0, 1], pose[1, 1], pose[2, 1])),
        _dot(offset, (pose[0, 2], pose[1, 2], pose[2, 2])),
    )


@njit(cache=True)
def _triangle(pose: np.ndarray, corners: np.ndarray, t: int) -> tuple[Vector, Vector, Vector]:
    return (
        _seen_from(pose, corners[t, 0, 0], corners[t, 0, 1], corners[t, 0, 2]),
        _seen_from(pose, corners[t, 1, 0], corners[t, 1, 1], corners[t, 1, 2]),
        _seen_from(pose, corners[t, 2, 0], corners[t, 2, 1], corners[t, 2, 2]),
    )


@njit(cache=True)
def _screen_boxes(bounds: np.ndarray, pose: np.ndarray, pinhole: Pinhole) -> np.ndarray:
    """(P, 6) for each part: nearest and farthest z, then the least and greatest column and row."""
    fx, fy, cx, cy = pinhole
    boxes = np.empty((len(bounds), 6))
    for part in range(len(bounds)):
        boxes[part, 0::2], boxes[part, 1::2] = np.inf, -np.inf
        for k in range(8):
            x, y, z = _seen_from(
                pose, bounds[part, k & 1, 0], bounds[part, k >> 1 & 1, 1], bounds[part, k >> 2, 2]
            )
            scale = 1 / max(z, NEAR_M)
            for axis, value in enumerate((z, fx * x * scale + cx, fy * y * scale + cy)):
                boxes[part, 2 * axis] = min(boxes[part, 2 * axis], value)
                boxes[part, 2 * axis + 1] = max(boxes[part, 2 * axis + 1], value)
        if boxes[part, 0] < NEAR_M:  # a box that reaches behind the lens may cover any pixel
            boxes[part, 2::2], boxes[part, 3::2] = -1e6, 1e6
    return boxes


@njit(cache=True)
def _hidden(box: np.ndarray, inverse_depth: np.ndarray) -> bool:
    """Whether a part is behind the camera, off the screen or behind what is drawn already."""
    if box[1] < NEAR_M:
        return True
    height, width = inverse_depth.shape
    nearest = 1 / max(box[0], NEAR_M)
    for row in range(max(0, math.ceil(box[4])), min(height, math.floor(box[5]) + 1)):
        for column in range(max(0, math.ceil(box[2])), min(width, math.floor(box[3]) + 1)):
            if inverse_depth[row, column] < nearest:
                return False
    return True


@njit(cache=True, error_model="numpy")
def _rasterise(
    corners: np.ndarray,
    starts: np.ndarray,
    bounds: np.ndarray,
    pose: np.ndarray,
    pinhole: Pinhole,
    width: int,
    height: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's nearest triangle and 1/z.

    A ray hits a triangle when it is inside the three planes through the eye and an edge. That test
    is linear in the pixel, so it gives each row's span directly and needs no clipping.
    """
    fx, fy, cx, cy = pinhole
    inverse_depth = np.zeros((height, width), np.float32)
    triangle = np.full((height, width), -1, np.int32)
    boxes = _screen_boxes(bounds, pose, pinhole)
    for part in np.argsort(boxes[:, 0]):
        if _hidden(boxes[part], inverse_depth):
            continue
        for t in range(starts[part], starts[part + 1]):
            a, b, c = _triangle(pose, corners, t)
            normal = _cross(_minus(b, a), _minus(c, a))
            offset = _dot(normal, a)
            if offset >= 0 or max(a[2], b[2], c[2]) < NEAR_M:
                continue
            top, bottom = 0, height
            if min(a[2], b[2], c[2]) > NEAR_M:
                slopes = (a[1] / a[2], b[1] / b[2], c[1] / c[2])
                top = max(top, math.ceil(fy * min(slopes) + cy - 1e-4))
                bottom = min(bottom, math.floor(fy * max(slopes) + cy + 1e-4) + 1)
            edges = (_cross(b, a), _cross(c, b), _cross(a, c))
            per_column = normal[0] / (fx * offset)
            for row in range(top, bottom):
                y = (row - cy) / fy
                left, right = 0.0, width - 1.0
                for edge in edges:
                    rest = edge[1] * y + edge[2]
                    if edge[0] > 0:
                        left = max(left, cx - fx * rest / edge[0] - 1e-4)
                    elif edge[0] < 0:
                        right = min(right, cx - fx * rest / edge[0] + 1e-4)
                    elif rest < 0:
                        right = -1.0
                if left > right:
                    continue
                at_zero = (normal[1] * y + normal[2]) / offset - per_column * cx
                for column in range(math.ceil(left), math.floor(right) + 1):
                    nearness = at_zero + per_column * column
                    if nearness > inverse_depth[row, column]:
                        inverse_depth[row, column] = nearness
                        triangle[row, column] = t
    return inverse_depth, triangle


@njit(cache=True, fastmath=True, error_model="numpy")
def _shade(
    inverse_depth: np.ndarray,
    triangle: np.ndarray,
    surface: tuple[np.ndarray, ...],
    packed: tuple[np.ndarray, ...],
    pose: np.ndarray,
    pinhole: Pinhole,
) -> tuple[np.ndarray, np.ndarray]:
    """Colour and depth: a mip-mapped texture, lit by ambient light and the triangle's lamp."""
    corners, uv, texture, tint, lamps = surface
    texels, offsets, sides = packed
    fx, fy, cx, cy = pinhole
    height, width = triangle.shape
    rgb = np.zeros((height, width, 3), np.uint8)
    depth = np.zeros((height, width), np.float32)
    for row in range(height):
        column = 0
        while column < width:
            t = triangle[row, column]
            if t < 0:
                column += 1
                continue
            a, b, c = _triangle(pose, corners, t)
            ab, ac = _minus(b, a), _minus(c, a)
            normal = _cross(ab, ac)
            area = math.sqrt(_dot(normal, normal))
            toward_b, toward_c = _cross(ac, normal), _cross(normal, ab)
            ub, uc = uv[t, 1, 0] - uv[t, 0, 0], uv[t, 2, 0] - uv[t, 0, 0]
            vb, vc = uv[t, 1, 1] - uv[t, 0, 1], uv[t, 2, 1] - uv[t, 0, 1]
            side = sides[texture[t]]
            # A pixel spans this many texels at z = 1; it grows as z**1.5 on a receding surface.
            spread = side * math.sqrt(abs((ub * vc - uc * vb) / _dot(normal, a))) / fx
            lamp = _seen_from(pose, lamps[t, 0], lamps[t, 1], lamps[t, 2])
            while column < width and triangle[row, column] == t:
                z = 1.0 / inverse_depth[row, column]
                point = ((column - cx) / fx * z, (row - cy) / fy * z, z)
                share_b = _dot(_minus(point, a), toward_b) / (area * area)
                share_c = _dot(_minus(point, a), toward_c) / (area * area)
                level, span = 0, spread * z * math.sqrt(z)
                while span > 1 << level and side >> level > 1:
                    level += 1
                size = side >> level
                u = math.floor((uv[t, 0, 0] + share_b * ub + share_c * uc) * size) & (size - 1)
                v = math.floor((uv[t, 0, 1] + share_b * vb + share_c * vc) * size) & (size - 1)
                texel = offsets[texture[t], level] + v * size + u
                to_lamp = _minus(lamp, point)
                squared = _dot(to_lamp, to_lamp)
                facing = _dot(to_lamp, normal) / (area * math.sqrt(squared))
                light = AMBIENT + 0.45 * (1 + facing) / (1 + 0.04 * squared)
                for k in range(3):
                    rgb[row, column, k] = min(255.0, texels[texel, k] * tint[t, k] * light)
                depth[row, column] = z
                column += 1
    return rgb, depth
