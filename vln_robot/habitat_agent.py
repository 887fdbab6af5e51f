"""A `habitat.Agent` around `Navigator`, for a loop of your own."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import habitat
import numpy as np

from vln_robot.core.action import STEP_M, Action
from vln_robot.core.pose import Pose
from vln_robot.navigator import Navigator
from vln_robot.sim.axes import odometry_of

ACTION_NAMES = ("stop", "move_forward", "turn_left", "turn_right")  # in the order of `Action`


class HabitatAgent(habitat.Agent):
    """Takes the sensors `rgb`, `depth` and `instruction`, and `gps` and `compass` if there are.

    `depth_sensor` is that sensor's config; without it, depth is taken to be Habitat's default,
    0 to 10 m as 0 to 1. The instruction's tokens are never used, since they may be of any
    vocabulary.
    """

    def __init__(self, navigator: Navigator, depth_sensor: Any = None) -> None:
        self.navigator = navigator
        self._range_m = (
            (depth_sensor.min_depth, depth_sensor.max_depth) if depth_sensor else (0, 10)
        )
        self._normalised = depth_sensor.normalize_depth if depth_sensor else True
        self.reset()

    def reset(self) -> None:
        self._last: tuple[Action, Pose | None] | None = None

    def act(self, observations: Mapping[str, Any]) -> dict[str, str]:
        if not self._last:
            self.navigator.reset(observations["instruction"]["text"])
        (near, far), depth = self._range_m, observations["depth"][..., 0]
        depth = near + (far - near) * depth if self._normalised else depth
        pose, blocked = None, False
        if "gps" in observations and "compass" in observations:
            pose = odometry_of(observations["gps"], observations["compass"].item())
            if self._last and self._last[0] == Action.FORWARD and self._last[1]:
                blocked = math.dist(pose.xy, self._last[1].xy) < STEP_M - 1e-3
        readings = np.where(
            depth > near * 1.0001, depth, 0
        )  # Habitat clips "no reading" up to `near`
        action = self.navigator.step(observations["rgb"], readings, pose, blocked=blocked).action
        self._last = action, pose
        return {"action": ACTION_NAMES[action]}
