"""Pairing a colour image with a depth image and a pose, alike for live topics and for bags."""

from __future__ import annotations

from collections import deque
from typing import Any, NamedTuple

import numpy as np

from vln_robot.core.moment import seconds
from vln_robot.core.pose import odometry_transform
from vln_robot.execution.handshake import FrameStamps
from vln_robot.motion.trail import Trail

PAIRED_S = 2.0  # the most between a colour image and its depth image or odometry
KEPT_DEPTH_IMAGES = 4


class PairedMessages(NamedTuple):
    color: Any
    depth: Any
    pose: np.ndarray | None  # the base's 4×4 transform when the depth image was taken
    stamps: FrameStamps


class FramePairer:
    """Takes ROS messages, and decodes no image."""

    def __init__(self) -> None:
        self.odometry: Any = None  # the newest message
        self._color: Any = None
        self._depths: deque[Any] = deque(maxlen=KEPT_DEPTH_IMAGES)
        self._trail = Trail()
        self._first_pose: tuple[float, np.ndarray] | None = None

    def add_color(self, image: Any) -> None:
        self._color = image

    def add_depth(self, image: Any) -> None:
        self._depths.append(image)

    def add_odometry(self, odometry: Any) -> None:
        if np.isfinite(base_to_odom := odometry_transform(odometry)).all():
            self.odometry = odometry
            self._trail.add(seconds(odometry), base_to_odom)
            self._first_pose = self._first_pose or (seconds(odometry), base_to_odom)

    def forget_odometry(self) -> None:
        """The next pair has a pose only from readings that come after this."""
        self.odometry = self._first_pose = None
        self._trail.clear()

    def pair(self) -> PairedMessages | None:
        """The newest colour image, with the depth image that is nearest in time."""
        if self._color is None or not self._depths:
            return None
        stamp = seconds(self._color)
        depth = min(reversed(self._depths), key=lambda image: abs(seconds(image) - stamp))
        if abs(seconds(depth) - stamp) > PAIRED_S:
            return None
        pose = self._pose_at(seconds(depth))
        newest = None if pose is None else seconds(self.odometry)
        return PairedMessages(self._color, depth, pose, FrameStamps(stamp, seconds(depth), newest))

    def _pose_at(self, stamp: float) -> np.ndarray | None:
        """Between two readings it is interpolated, and before or after all it is the nearest."""
        if not self._first_pose or stamp - seconds(self.odometry) > PAIRED_S:
            return None
        pose, (first_stamp, first) = self._trail.at(stamp), self._first_pose
        return first if pose is None and abs(first_stamp - stamp) <= PAIRED_S else pose
