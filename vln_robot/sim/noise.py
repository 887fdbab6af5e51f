"""What a real RGB-D camera does to a perfect picture."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np


@dataclass(frozen=True)
class SensorNoise:
    color_sigma: float = 0.0  # in levels of 255
    blur_px: float = 0.0
    depth_sigma: float = 0.0  # metres at 1 m; it grows with the square of depth, as in stereo
    holes: float = 0.0  # the share of the depth image that has no reading, in patches
    min_range_m: float = 0.0
    max_range_m: float = math.inf

    def color(self, rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.blur_px:
            rgb = cv2.GaussianBlur(rgb, (0, 0), self.blur_px)
        if self.color_sigma:
            grain = self.color_sigma * rng.standard_normal(rgb.shape, np.float32)
            rgb = np.rint(rgb + grain).clip(0, 255).astype(np.uint8)
        return rgb

    def depth(self, depth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.depth_sigma:
            depth = depth + self.depth_sigma * depth**2 * rng.standard_normal(
                depth.shape, np.float32
            )
        lost = (depth < self.min_range_m) | (depth > self.max_range_m)
        if self.holes:
            patches = cv2.resize(rng.random((24, 24), np.float32), depth.shape[::-1])
            lost |= patches < np.quantile(patches[::4, ::4], self.holes)
        return np.where(lost, np.float32(0), depth)
