"""Images as a perfect, upright pinhole would have taken them."""

from __future__ import annotations

from functools import lru_cache

import cv2
import numpy as np

from vln_robot.camera.model import Intrinsics


def undistorted(image: np.ndarray, lens: Intrinsics | None) -> np.ndarray:
    """Colour or depth, at any size, through the lens's own pinhole."""
    if not (lens and lens.distortion):
        return image
    return remapped(image, *_sources(lens.resized(*image.shape[1::-1])))


def upright(image: np.ndarray, lens: Intrinsics | None, roll_deg: float) -> np.ndarray:
    """Undistorted, and turned by the quarter turns nearest to the camera's roll."""
    return np.ascontiguousarray(np.rot90(undistorted(image, lens), -round(roll_deg / 90)))


def remapped(image: np.ndarray, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Colour is blended and runs on past its edge. Depth is picked, and unknown past its edge."""
    if image.ndim == 3:
        return cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.remap(image, columns, rows, cv2.INTER_NEAREST, borderMode=cv2.BORDER_CONSTANT)


@lru_cache(maxsize=8)
def _sources(lens: Intrinsics) -> tuple[np.ndarray, np.ndarray]:
    model = cv2.fisheye if lens.model == "equidistant" else cv2
    size = lens.width, lens.height
    return model.initUndistortRectifyMap(
        lens.matrix, np.array(lens.distortion), np.eye(3), lens.matrix, size, cv2.CV_32FC1
    )


def distorted(image: np.ndarray, lens: Intrinsics) -> np.ndarray:
    """The reverse of `undistorted`, for simulators."""
    return remapped(image, *_pinhole_sources(lens)) if lens.distortion else image


@lru_cache(maxsize=8)
def _pinhole_sources(lens: Intrinsics) -> tuple[np.ndarray, np.ndarray]:
    model = cv2.fisheye if lens.model == "equidistant" else cv2
    pixels = (
        np.indices((lens.height, lens.width), np.float32)[::-1].reshape(2, -1).T[:, None].copy()
    )
    points = model.undistortPoints(pixels, lens.matrix, np.array(lens.distortion), P=lens.matrix)
    columns, rows = points.reshape(lens.height, lens.width, 2).transpose(2, 0, 1).copy()
    return columns, rows
