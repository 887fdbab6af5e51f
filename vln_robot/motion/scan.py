"""A laser's readings."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

LEAST_RETURNS = 0.01  # of the beams


class Scan(NamedTuple):
    """NaN is no reading, +inf no return, and -inf too close (REP 117)."""

    ranges: np.ndarray
    angles: np.ndarray

    @classmethod
    def of_message(cls, message: Any) -> Scan:
        """From a `sensor_msgs/LaserScan`. Drivers also send its limits for "none"."""
        ranges = np.array(message.ranges, np.float32)
        ranges[np.isfinite(ranges) & (ranges <= np.float32(max(message.range_min, 1e-3)))] = np.nan
        ranges[ranges >= np.float32(message.range_max)] = np.inf
        return cls(ranges, message.angle_min + message.angle_increment * np.arange(len(ranges)))

    def has_returns_beyond(self, range_m: float) -> bool:
        """A laser that is stopped or covered has none, beyond the robot's own body."""
        returns = np.isfinite(self.ranges) & (self.ranges > range_m)
        return bool(returns.sum() > LEAST_RETURNS * len(returns))

    def passes_over(self, ahead: np.ndarray, left: np.ndarray) -> np.ndarray:
        """Whether a beam went past each point, which is in the laser's frame."""
        alike = np.cos(np.arctan2(left, ahead)[:, None] - self.angles)
        in_arc = alike.max(1) >= math.cos(np.ptp(self.angles) / len(self.angles))
        return in_arc & (self.ranges[alike.argmax(1)] > np.hypot(ahead, left))
