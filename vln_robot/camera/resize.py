"""Images at another size, given as width and height."""

import cv2
import numpy as np


def resize_color(rgb: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Averages over each new pixel's area. Halving first is several times faster than not."""
    while rgb.shape[1] >= 2 * size[0] and rgb.shape[0] >= 2 * size[1]:
        half = (rgb.shape[1] // 2, rgb.shape[0] // 2)
        rgb = cv2.resize(rgb, half, interpolation=cv2.INTER_LINEAR)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)


def resize_depth(depth: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Picks readings, since an average across an edge or a hole is a surface that isn't there."""
    return readings(cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT))


def readings(depth: np.ndarray) -> np.ndarray:
    """With 0 for no reading: NaN, infinity or less than zero."""
    return np.where(np.isfinite(depth) & (depth > 0), depth, 0).astype(np.float32)
