"""A camera's height, pitch and roll, from the floor in its depth images."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vln_robot.camera.model import Camera
from vln_robot.camera.rectify import undistorted
from vln_robot.camera.resize import resize_depth
from vln_robot.core.pose import Pose

FARTHEST_M = 5.0
POINTS, TRIES = 4000, 1500
MOST_TILT_RAD = math.radians(40)  # from the stated mount; beyond 45° a wall would do as well
LEAST_SHARE = 0.02  # of the points, that the floor must have
AGREES_M, AGREES_DEG = 0.02, 1.0


def measure_mount(
    camera: Camera, depths: Sequence[np.ndarray], poses: Sequence[np.ndarray]
) -> Camera | None:
    """None if no floor is seen. The poses are the base's, of which only the tilt counts.

    As the robot turns, walls move in the base's frame and the floor doesn't, so it stands out.
    """
    points = np.concatenate([_level(camera, *frame) for frame in zip(depths, poses, strict=True)])
    if len(points) < POINTS / 10:
        return None
    rng = np.random.default_rng(0)
    points = points[rng.choice(len(points), min(POINTS, len(points)), replace=False)]
    slack = 0.01 + 0.006 * np.linalg.norm(points, axis=1)
    low = points[points[:, 2] <= np.median(points[:, 2])]
    a, b, c = low[rng.integers(len(low), size=(3, TRIES))]
    normals = np.cross(b - a, c - a)
    normals /= np.copysign(np.linalg.norm(normals, axis=1) + 1e-12, normals[:, 2])[:, None]
    heights = -(normals * a).sum(1)
    possible = (normals[:, 2] > math.cos(MOST_TILT_RAD)) & (heights > 0.02)
    if not possible.any():
        return None
    above = (normals[possible] @ points.T + heights[possible, None]) / slack
    # Nothing is under a floor, which tells it from a bed or a table.
    scores = (np.abs(above) < 1).sum(1) - 5 * (above < -3).sum(1)
    if scores.max() < LEAST_SHARE * len(points):
        return None
    errors = above[scores.argmax()]
    for width in (1, 0.5, 0.3):  # narrowing leaves out the feet of walls
        on, weights = points[np.abs(errors) < width], 1 / slack[np.abs(errors) < width]
        centre = np.average(on, 0, weights**2)
        normal = np.linalg.svd((on - centre) * weights[:, None], full_matrices=False)[2][2]
        normal *= np.sign(normal[2])
        errors = (points - centre) @ normal / slack
    axis = np.cross(normal, (0, 0, 1))
    righting = cv2.Rodrigues(axis * math.acos(min(1, normal[2])) / (np.linalg.norm(axis) or 1))[0]
    mount = camera.camera_to_base.copy()
    mount[:3, :3], mount[2, 3] = righting @ mount[:3, :3], -centre @ normal
    return camera.mounted_at(mount)


def disagreement(stated: Camera, measured: Camera) -> str:
    """Empty if they agree."""
    tilt_deg = math.degrees(
        math.acos(min(1, stated.camera_to_base[2, :3] @ measured.camera_to_base[2, :3]))
    )
    if abs(stated.height - measured.height) <= AGREES_M and tilt_deg <= AGREES_DEG:
        return ""
    return (
        f"by the floor the camera is at {mount_spec(measured)}, "
        f"but TF or the parameters say {mount_spec(stated)}"
    )


def mount_spec(camera: Camera) -> str:
    return f"height={camera.height:.3f},pitch={camera.pitch:.1f},roll={camera.roll:.1f}"


def _level(camera: Camera, depth: np.ndarray, base_to_odom: np.ndarray) -> np.ndarray:
    """(N, 3) readings, from the colour sensor, along the axes of the base if it stood level."""
    lens = camera.depth_intrinsics(*depth.shape[::-1]).resized(80, 60)
    depth = undistorted(resize_depth(depth, (80, 60)), lens)
    rows, columns = np.nonzero((depth > 0) & (depth < FARTHEST_M))
    points = lens.unproject(columns, rows, depth[rows, columns]) @ camera.depth_to_base[:3, :3].T
    points += (camera.depth_to_base - camera.camera_to_base)[:3, 3]
    return points @ base_to_odom[:3, :3].T @ Pose.of_matrix(base_to_odom).matrix()[:3, :3]
