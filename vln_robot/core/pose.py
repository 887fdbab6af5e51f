"""A robot's place on the floor, in REP 103 axes: x forward, y left, z up."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from vln_robot.core.action import STEP_M, TURN_RAD, Action


def wrap(angle_rad: float) -> float:
    """The same angle in [-pi, pi]."""
    return math.remainder(angle_rad, math.tau)


class Pose(NamedTuple):
    x: float
    y: float
    yaw: float

    @classmethod
    def of_matrix(cls, base_to_world: np.ndarray) -> Pose:
        (cos, _, _, x), (sin, _, _, y) = base_to_world[:2].tolist()
        return cls(x, y, math.atan2(sin, cos))

    @property
    def xy(self) -> tuple[float, float]:
        return self.x, self.y

    def ahead(self, distance_m: float) -> Pose:
        x, y, yaw = self
        return Pose(x + distance_m * math.cos(yaw), y + distance_m * math.sin(yaw), yaw)

    def turned(self, angle_rad: float) -> Pose:
        return Pose(self.x, self.y, wrap(self.yaw + angle_rad))

    def after(self, action: Action, step_m: float = STEP_M, turn_rad: float = TURN_RAD) -> Pose:
        """Where an unobstructed action ends."""
        if action == Action.FORWARD:
            return self.ahead(step_m)
        return self.turned({Action.LEFT: turn_rad, Action.RIGHT: -turn_rad}.get(action, 0.0))

    def local(self, point: Sequence[float]) -> tuple[float, float]:
        """How far a point is ahead and to the left."""
        dx, dy = point[0] - self.x, point[1] - self.y
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return cos * dx + sin * dy, cos * dy - sin * dx

    def placed(self, points: np.ndarray) -> np.ndarray:
        """Points given as ahead + 1j * left, as x + 1j * y in the world."""
        return complex(*self.xy) + points * np.exp(1j * self.yaw)

    def bearing(self, point: Sequence[float]) -> float:
        """The turn that would face a point."""
        ahead, left = self.local(point)
        return math.atan2(left, ahead)

    def matrix(self) -> np.ndarray:
        """The 4x4 transform from the base to the world."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return np.array([[cos, -sin, 0, self.x], [sin, cos, 0, self.y], [0, 0, 1, 0], [0, 0, 0, 1]])


def transform(position: Sequence[float], quaternion: Sequence[float] = (0, 0, 0, 1)) -> np.ndarray:
    """4×4, from x, y, z and x, y, z, w. A quaternion of zeros, as in an unset message, is none."""
    x, y, z, w = np.divide(quaternion, np.linalg.norm(quaternion) or 1).tolist()
    cross, pose = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), np.eye(4)
    pose[:3, :3] += 2 * (w * cross + cross @ cross)
    pose[:3, 3] = position
    return pose


def odometry_transform(odometry: Any) -> np.ndarray:
    """The base's pose in a `nav_msgs/Odometry`, with its tilt, but on the floor."""
    p, q = odometry.pose.pose.position, odometry.pose.pose.orientation
    return transform((p.x, p.y, 0), (q.x, q.y, q.z, q.w))
