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
POINTS, TRIES = 2000, 200
MOST_TILT_RAD = math.radians(40)  # from the stated mount; beyond 45° a wall would do as well
LEAST_SHARE = 0.02  # of the points, that the floor must have
LEAST_SPREAD_M = 0.08  # the standard deviation across it; a narrower strip has no sure tilt
AGREES_M, AGREES_DEG = 0.02, 1.0
ONE_VIEW_M = 0.025  # a slack for one image, in which a rug or a small patch of floor can mislead


def measure_mount(
    camera: Camera, depths: Sequence[np.ndarray], poses: Sequence[np.ndarray], slack_m: float = 0
) -> Camera | None:
    """None if no floor is seen. The poses are the base's, of which only the tilt counts.

    As the robot turns, walls move in the base's frame and the floor doesn't, so it stands out.
    If `camera` puts the floor within `slack_m` of its level, it is returned as it is.
    """
    frames = [_level(camera, *frame) for frame in zip(depths, poses, strict=True)]
    points, flat = map(np.concatenate, zip(*frames, strict=True))
    if len(points) < POINTS / 10:
        return None
    rng = np.random.default_rng(0)
    chosen = rng.choice(len(points), min(POINTS, len(points)), replace=False)
    points, flat = points[chosen], flat[chosen]
    if flat.mean() < LEAST_SHARE:
        return None
    slack = 0.01 + 0.006 * np.linalg.norm(points, axis=1)
    low = points[flat & (points[:, 2] <= np.quantile(points[flat, 2], 0.75))]
    a, b, c = low[rng.integers(len(low), size=(3, TRIES))]
    normals = np.cross(b - a, c - a)
    normals /= np.copysign(np.linalg.norm(normals, axis=1) + 1e-12, normals[:, 2])[:, None]
    heights = -(normals * a).sum(1)
    possible = (normals[:, 2] > math.cos(MOST_TILT_RAD)) & (heights > 0.02)
    if not possible.any():
        return None
    above = (normals[possible] @ points.T + heights[possible, None]) / slack
    # Nothing is under a floor, which tells it from a bed or a table.
    scores = (flat & (np.abs(above) < 1)).sum(1) - 5 * (above < -3).sum(1)
    if scores.max() < LEAST_SHARE * len(points):
        return None
    errors = above[scores.argmax()]
    for width in (1, 0.5, 0.3):  # narrowing leaves out the feet of walls
        inliers = flat & (np.abs(errors) < width)
        if inliers.sum() < 10:
            return None
        on, weights = points[inliers], 1 / slack[inliers]
        centre = np.average(on, 0, weights**2)
        normal = np.linalg.svd((on - centre) * weights[:, None], full_matrices=False)[2][2]
        normal *= np.sign(normal[2])
        errors = (points - centre) @ normal / slack
    spread_m = math.sqrt(np.linalg.eigvalsh(np.cov(on.T))[1])
    if spread_m < LEAST_SPREAD_M or not 0.02 < -centre @ normal < FARTHEST_M:
        return None
    if np.quantile(np.abs(on[:, 2] + camera.height), 0.9) < slack_m:
        return camera
    axis = np.cross(normal, (0, 0, 1))
    righting = cv2.Rodrigues(axis * math.acos(min(1, normal[2])) / (np.linalg.norm(axis) or 1))[0]
    mount = camera.camera_to_base.copy()
    mount[:3, :3], mount[2, 3] = righting @ mount[:3, :3], -centre @ normal
    return camera.mounted_at(mount)


def disagreement(stated: Camera, measured: Camera) -> str:
    """Empty if they agree."""
    if (
        abs(stated.height - measured.height) <= AGREES_M
        and tilt_deg(stated, measured) <= AGREES_DEG
    ):
        return ""
    return (
        f"by the floor the camera is at {mount_spec(measured)}, "
        f"but TF or the parameters say {mount_spec(stated)}"
    )


def tilt_deg(one: Camera, other: Camera) -> float:
    """The angle between what the two mounts take to be up."""
    return math.degrees(math.acos(min(1, one.camera_to_base[2, :3] @ other.camera_to_base[2, :3])))


def mount_spec(camera: Camera) -> str:
    return f"height={camera.height:.3f},pitch={camera.pitch:.1f},roll={camera.roll:.1f}"


def _level(
    camera: Camera, depth: np.ndarray, base_to_odom: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(N, 3) readings, from the colour sensor, along the axes of the base if it stood level.

    Also which of them are on a surface that faces up, since a band across walls is a plane too.
    """
    lens = camera.depth_intrinsics(*depth.shape[::-1]).resized(80, 60)
    depth = undistorted(resize_depth(depth, (80, 60)), lens)
    rows, columns = np.mgrid[:60, :80]
    points = lens.unproject(columns, rows, depth) @ camera.depth_to_base[:3, :3].T
    points += (camera.depth_to_base - camera.camera_to_base)[:3, 3]
    points = points @ base_to_odom[:3, :3].T @ Pose.of_matrix(base_to_odom).matrix()[:3, :3]
    normals = np.cross(*np.gradient(points, axis=(0, 1)))
    flat = np.abs(normals[..., 2]) > math.cos(MOST_TILT_RAD) * np.linalg.norm(normals, axis=-1)
    read = (depth > 0) & (depth < FARTHEST_M)
    flat &= cv2.erode(read.astype(np.uint8), np.ones((3, 3))) > 0
    return points[read], flat[read]
