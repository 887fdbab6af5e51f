"""The floor that the robot has just driven over."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from vln_robot.core.footprint import Footprint
from vln_robot.core.pose import Pose, wrap

TRACK_S = 60.0  # for which floor counts as just driven
TRACK_M, TRACK_RAD = 0.02, 0.1  # between the poses that are kept
BESIDE_TRACK_M = 0.03  # backing up never retraces a track exactly


def apart(a: Pose, b: Pose, distance_m: float, angle_rad: float) -> bool:
    return math.dist(a.xy, b.xy) > distance_m or abs(wrap(a.yaw - b.yaw)) > angle_rad


class Track:
    def __init__(self, footprint: Footprint) -> None:
        self._footprint = footprint
        self._poses: deque[tuple[float, Pose]] = deque(maxlen=1000)

    def add(self, pose: Pose, time_s: float) -> None:
        poses = self._poses
        while poses and poses[0][0] < time_s - TRACK_S:
            poses.popleft()
        if not poses or apart(poses[-1][1], pose, TRACK_M, TRACK_RAD):
            poses.append((time_s, pose))

    def covers(self, points: np.ndarray) -> np.ndarray:
        """For each point, which is x + 1j * y in the odometry frame."""
        x, y, yaw = np.reshape([pose for _, pose in self._poses], (-1, 3)).T
        local = (points[:, None] - (x + 1j * y)) * np.exp(-1j * yaw)
        return self._footprint.gap(local).min(1, initial=np.inf) < BESIDE_TRACK_M
