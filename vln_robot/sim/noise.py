"""What real sensors do to perfect readings."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated

import cv2
import msgspec
import numpy as np

from vln_robot.core.pose import Pose, wrap
from vln_robot.core.settings import Share

Amount = Annotated[float, msgspec.Meta(ge=0, le=1000)]


@dataclass(frozen=True)
class SensorNoise:
    color_sigma: Amount = 0.0  # in levels of 255
    blur_px: Amount = 0.0
    depth_sigma: Amount = 0.0  # metres at 1 m; it grows with the square of depth, as in stereo
    holes: Share = 0.0  # the share of the depth image that has no reading, in patches
    min_range_m: Amount = 0.0
    max_range_m: Amount = 1000.0
    drift: Share = 0.0  # odometry counts every distance and every turn this much too large
    red: Amount = 1.0  # this and `blue` are gains: a wrong white balance
    blue: Amount = 1.0
    gamma: Annotated[float, msgspec.Meta(ge=0.1, le=10)] = 1.0

    def color(self, rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.blur_px:
            rgb = cv2.GaussianBlur(rgb, (0, 0), self.blur_px)
        if (self.red, self.blue, self.gamma) != (1, 1, 1):
            gains = np.array([self.red, 1, self.blue])
            curves = 255 * gains * np.linspace(0, 1, 256)[:, None] ** self.gamma
            rgb = cv2.LUT(rgb, curves.clip(0, 255).astype(np.uint8)[None])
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
            patches: np.ndarray = cv2.resize(rng.random((24, 24), np.float32), depth.shape[::-1])
            lost |= patches < np.quantile(patches[::4, ::4], self.holes)
        return np.where(lost, np.float32(0), depth)

    def odometry(self, reading: Pose, before: Pose, after: Pose) -> Pose:
        """The reading after a true move from one pose to the other."""
        scale, course = 1 + self.drift, before.bearing(after.xy)
        moved = reading.turned(course).ahead(scale * math.dist(before.xy, after.xy))
        return moved.turned(scale * wrap(after.yaw - before.yaw) - course)
