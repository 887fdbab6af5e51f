"""The robot's outline, about the point that it turns on."""

from __future__ import annotations

import math
from typing import Annotated

import msgspec
import numpy as np

from vln_robot.core.settings import Record

FLOOR_M = 0.08  # a reading this far under the floor's level is a drop-off
DEFAULT_RADIUS_M = 0.18
Extent = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Footprint(Record, frozen=True, kw_only=True):
    """A circle, or with a width, a box. With neither, it is the simulator's own circle."""

    robot_radius_m: Extent = 0.0
    robot_front_m: Extent = 0.0
    robot_back_m: Extent = 0.0
    robot_width_m: Extent = 0.0
    robot_height_m: Annotated[float, msgspec.Meta(gt=FLOOR_M, le=3)] = 1.5
    margin_m: Annotated[float, msgspec.Meta(ge=0, le=0.5)] = 0.04

    def __post_init__(self) -> None:
        box = self.robot_front_m, self.robot_back_m, self.robot_width_m
        if any(box) and not all(box):
            raise ValueError("a box needs all of robot_front_m, robot_back_m and robot_width_m")

    @property
    def given(self) -> bool:
        return bool(self.robot_radius_m or self.robot_width_m)

    @property
    def radius_m(self) -> float:
        return self.robot_radius_m or DEFAULT_RADIUS_M

    @property
    def front_m(self) -> float:
        return self.robot_front_m or self.radius_m

    @property
    def half_width_m(self) -> float:
        return self.robot_width_m / 2 or self.radius_m

    @property
    def reach_m(self) -> float:
        """The radius of what a whole turn sweeps."""
        length = max(self.robot_front_m, self.robot_back_m)
        return math.hypot(length, self.half_width_m)

    def gap(self, points: np.ndarray) -> np.ndarray:
        """From the outline to each point, which is ahead + 1j * left; 0 for one inside it."""
        if not self.robot_width_m:
            return np.maximum(np.abs(points) - self.radius_m, 0)
        along = points.real - points.real.clip(-self.robot_back_m, self.robot_front_m)
        return np.hypot(along, np.maximum(np.abs(points.imag) - self.half_width_m, 0))

    def outline(self, spacing_m: float) -> np.ndarray:
        """Points round it, as ahead + 1j * left."""
        shares = np.linspace(0, 1, math.ceil(8 * self.reach_m / spacing_m))
        if not self.robot_width_m:
            return self.radius_m * np.exp(2j * np.pi * shares)
        front, back, side = self.robot_front_m, -self.robot_back_m, 1j * self.half_width_m
        corners = np.array([front + side, back + side, back - side, front - side, front + side])
        return np.concatenate([corners, np.interp(4 * shares, range(5), corners)])
