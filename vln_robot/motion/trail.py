"""Recent odometry, for finding where the robot was when a sensor took its reading."""

from __future__ import annotations

import bisect
from collections import deque

import numpy as np

from vln_robot.core.pose import Pose, wrap


class Trail:
    def __init__(self) -> None:
        self._poses: deque[tuple[float, Pose, np.ndarray]] = deque(maxlen=500)

    @property
    def latest(self) -> tuple[float, Pose] | None:
        return self._poses[-1][:2] if self._poses else None

    def add(self, stamp: float, base_to_odom: np.ndarray) -> None:
        if self._poses and stamp <= self._poses[-1][0]:
            self._poses.clear()  # the clock was set back
        pose = Pose.of_matrix(base_to_odom)
        tilt = np.eye(4)  # of a legged robot; the floor is at z = 0 whatever its odometry says
        tilt[:3, :3] = pose.matrix()[:3, :3].T @ base_to_odom[:3, :3]
        self._poses.append((stamp, pose, tilt))

    def clear(self) -> None:
        self._poses.clear()

    def at(self, stamp: float) -> np.ndarray | None:
        """The base's 4×4 pose: the latest for a newer stamp, and None for one before the trail."""
        index = bisect.bisect_right(self._poses, stamp, key=lambda entry: entry[0])
        if index == 0:
            return None
        before, a, tilt = self._poses[index - 1]
        if index < len(self._poses):
            after, b, _ = self._poses[index]
            share = (stamp - before) / (after - before)
            x, y = a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)
            a = Pose(x, y, a.yaw + share * wrap(b.yaw - a.yaw))
        return a.matrix() @ tilt
