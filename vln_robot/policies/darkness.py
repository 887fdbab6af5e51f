"""Telling when a colour image shows too little to find the way by."""

from __future__ import annotations

import cv2
import numpy as np

from vln_robot.core.command import Command, Finish, Turn

DARK_LEVEL = 24  # of 255, which 95% of a dark image stays under
NEAR_M = 1.0
MOST_DARK_TURNS = 12
TOO_DARK = Finish(
    False,
    "too_dark",
    "the colour image is too dark to find the way: turn on a light, or uncover the camera",
)


def is_dark(rgb: np.ndarray) -> bool:
    """Averaging hides a sensor's noise, and the quantile a few glowing lamps."""
    stride = max(1, min(rgb.shape[:2]) // 96)
    patches = cv2.resize(rgb[::stride, ::stride], (16, 16), interpolation=cv2.INTER_AREA)
    return bool(np.quantile(patches.max(2), 0.95) < DARK_LEVEL)


class DarknessCheck:
    """For one run. In the dark a robot neither drives nor arrives.

    Black furniture that fills the view looks the same, so from that the robot may turn away.
    """

    def __init__(self) -> None:
        self._dark_turns = 0

    def allows(self, command: Command, rgb: np.ndarray, depth: np.ndarray) -> bool:
        if not is_dark(rgb):
            self._dark_turns = 0
            return True
        self._dark_turns += 1
        readings = depth[np.isfinite(depth) & (depth > 0)]
        near = readings.size > 0 and np.quantile(readings, 0.9) < NEAR_M
        return bool(near) and isinstance(command, Turn) and self._dark_turns <= MOST_DARK_TURNS
