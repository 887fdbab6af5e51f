"""Recent odometry, for finding where the robot was when a sensor took its reading."""

from __future__ import annotations

import bisect
from collections import deque

from vln_robot.pose import Pose, wrap


class Trail:
    def __init__(self) -> None:
        self._poses: deque[tuple[float, Pose]] = deque(maxlen=500)

    @property
    def latest(self) -> tuple[float, Pose] | None:
        return self._poses[-1] if self._poses else None

    def add(self, stamp: float, pose: Pose) -> None:
        if self._poses and stamp <= self._poses[-1][0]:
            self._poses.clear()  # the clock was set back
        self._poses.append((stamp, pose))

    def clear(self) -> None:
        self._poses.clear()

    def at(self, stamp: float) -> Pose | None:
        """Interpolated; the latest pose for a newer stamp, and None for one before the trail."""
        index = bisect.bisect_right(self._poses, stamp, key=lambda entry: entry[0])
        if index == 0:
            return None
        before, a = self._poses[index - 1]
        if index == len(self._poses):
            return a
        after, b = self._poses[index]
        share = (stamp - before) / (after - before)
        return Pose(a.x + share * (b.x - a.x), a.y + share * (b.y - a.y), a.yaw).turned(
            share * wrap(b.yaw - a.yaw)
        )
