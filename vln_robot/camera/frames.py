"""Checks on the frames and poses that callers pass in."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from vln_robot.camera.model import MAX_IMAGE_SIDE, Camera
from vln_robot.core.errors import InputError
from vln_robot.core.pose import Pose

MIN_IMAGE_SIDE = 16


def checked_frame(
    rgb: np.ndarray, depth: np.ndarray, camera: Camera
) -> tuple[np.ndarray, np.ndarray]:
    """H×W×3 uint8 and H×W float32."""
    rgb, depth = np.asarray(rgb), np.asarray(depth)
    if depth.ndim == 3 and depth.shape[2] == 1:
        depth = depth[..., 0]
    if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8:
        raise InputError(
            f"the colour image is {rgb.dtype} of shape {rgb.shape}: expected H×W×3 uint8"
        )
    if depth.ndim != 2 or depth.dtype.kind != "f":
        raise InputError(
            f"the depth image is {depth.dtype} of shape {depth.shape}: "
            "expected H×W float32 in metres"
        )
    for name, image, lens in (("colour", rgb, camera.color), ("depth", depth, camera.depth)):
        height, width = image.shape[:2]
        if not MIN_IMAGE_SIDE <= min(width, height) <= max(width, height) <= MAX_IMAGE_SIDE:
            raise InputError(
                f"the {name} image is {width}x{height}: "
                f"each side must be {MIN_IMAGE_SIDE} to {MAX_IMAGE_SIDE} pixels"
            )
        if lens and (lens.width, lens.height) != (width, height):
            raise InputError(
                f"the {name} image is {width}x{height}, but the camera's intrinsics are for "
                f"{lens.width}x{lens.height}: use those of this resolution"
            )
    return rgb, depth.astype(np.float32, copy=False)


def checked_pose(pose: Sequence[float] | np.ndarray) -> np.ndarray:
    """(x, y, yaw) or a transform, as a 4×4 transform."""
    flat = np.shape(pose) == (3,) and np.isfinite(pose).all()
    return checked_transform(Pose(*pose).matrix() if flat else np.asarray(pose))


def checked_transform(pose: np.ndarray) -> np.ndarray:
    """A float64 copy."""
    pose = np.array(pose, np.float64)
    rigid = pose.shape == (4, 4) and np.isfinite(pose).all() and abs(np.linalg.det(pose) - 1) < 0.01
    if not rigid:
        raise InputError(f"the pose is {pose.tolist()}: expected a finite, rigid transform")
    return pose
