"""What is known of the floor behind the robot, where its camera doesn't look."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from vln_robot.core.footprint import Footprint
from vln_robot.core.pose import Pose, wrap

TRACK_S = 60.0  # for which floor counts as just driven
TRACK_M, TRACK_RAD = 0.02, 0.1  # between the poses that are kept
BESIDE_TRACK_M = 0.03  # backing up never retraces a track exactly


class Rear:
    """Points are x + 1j * y in the odometry frame."""

    def __init__(self, footprint: Footprint) -> None:
        self._footprint = footprint
        self._track: deque[tuple[float, Pose]] = deque(maxlen=1000)
        self._scan: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None

    def see_pose(self, pose: Pose, time_s: float) -> None:
        track = self._track
        while track and track[0][0] < time_s - TRACK_S:
            track.popleft()
        last = track[-1][1] if track else None
        if (
            not last
            or math.dist(last.xy, pose.xy) > TRACK_M
            or abs(wrap(last.yaw - pose.yaw)) > TRACK_RAD
        ):
            track.append((time_s, pose))

    def see_scan(self, ranges: np.ndarray, angles: np.ndarray, laser_to_odom: np.ndarray) -> None:
        self._scan = ranges, angles, laser_to_odom

    def just_driven(self, points: np.ndarray) -> np.ndarray:
        x, y, yaw = np.reshape([pose for _, pose in self._track], (-1, 3)).T
        local = (points[:, None] - (x + 1j * y)) * np.exp(-1j * yaw)
        return self._footprint.gap(local).min(1, initial=np.inf) < BESIDE_TRACK_M

    def scanned_free(self, points: np.ndarray) -> np.ndarray:
        """Whether a beam of the newest scan passed over each point."""
        if not self._scan:
            return np.zeros(len(points), bool)
        ranges, angles, laser_to_odom = self._scan
        offsets = points - complex(*laser_to_odom[:2, 3])
        ahead, left = laser_to_odom[:2, :2].T @ np.array([offsets.real, offsets.imag])
        alike = np.cos(np.arctan2(left, ahead)[:, None] - angles)
        in_arc = alike.max(1) >= math.cos(np.ptp(angles) / len(angles))
        return in_arc & (ranges[alike.argmax(1)] > np.abs(offsets))
