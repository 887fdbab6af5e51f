"""A `habitat.Agent` around a policy, for a loop of your own."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping
from typing import Any

import habitat
import numpy as np

from vln_robot.camera import Camera
from vln_robot.core.action import STEP_M, Action
from vln_robot.core.command import Finish, whole_steps
from vln_robot.core.errors import InputError
from vln_robot.core.pose import Pose
from vln_robot.execution.protocol import Reason, Status, Step
from vln_robot.execution.stepwise import StepwiseRun
from vln_robot.policies.checks import as_policy, assumed_camera
from vln_robot.sim.axes import odometry_of

ACTION_NAMES = ("stop", "move_forward", "turn_left", "turn_right")  # in the order of `Action`
_FAULTS = (Reason.BAD_POLICY, Reason.BAD_IMAGE, Reason.BAD_PROFILE)  # which no episode would escape


class HabitatAgent(habitat.Agent):
    """Takes the sensors `rgb`, `depth` and `instruction`, and `gps` and `compass` if there are.

    `policy` may also be a `Navigator`. Its commands become whole steps, and a run that ends in any
    way becomes `stop`; `status` says how it ended.

    `depth_sensor` is that sensor's config; without it, depth is taken to be Habitat's default,
    0 to 10 m as 0 to 1. Without `camera`, it is the one that the policy assumes. The instruction's
    tokens are never used, since they may be of any vocabulary.
    """

    def __init__(self, policy: Any, depth_sensor: Any = None, camera: Camera | None = None) -> None:
        self.policy = as_policy(policy)
        self._camera = camera or assumed_camera(self.policy)
        self._range_m = (
            (depth_sensor.min_depth, depth_sensor.max_depth) if depth_sensor else (0, 10)
        )
        self._normalised = depth_sensor.normalize_depth if depth_sensor else True
        self.reset()

    @property
    def status(self) -> Status:
        return self._run.mission.status if self._run else Status()

    def reset(self) -> None:
        self.policy.forget()
        self._run: StepwiseRun | None = None
        self._step: Step | None = None  # the command that is being carried out
        self._actions: deque[Action] = deque()  # what is left of it
        self._drove_from: Pose | None = None

    def act(self, observations: Mapping[str, Any]) -> dict[str, str]:
        self._run = run = self._run or StepwiseRun(
            self.policy, [observations["instruction"]["text"]]
        )
        pose, before = None, self._drove_from
        if "gps" in observations and "compass" in observations:
            pose = odometry_of(observations["gps"], observations["compass"].item())
        blocked = bool(pose and before and math.dist(pose.xy, before.xy) < STEP_M - 1e-3)
        if blocked:
            self._actions.clear()
        while not self._actions:
            if self._step:
                run.finish_step(self._step, blocked=blocked)
            self._step, blocked = self._decide(run, observations, pose), False
            command = self._step.command if self._step else Finish(False)
            self._actions += [Action.STOP] if isinstance(command, Finish) else whole_steps(command)
        action = self._actions.popleft()
        self._drove_from = pose if action == Action.FORWARD else None
        return {"action": ACTION_NAMES[action]}

    def _decide(
        self, run: StepwiseRun, observations: Mapping[str, Any], pose: Pose | None
    ) -> Step | None:
        (near, far), depth = self._range_m, observations["depth"][..., 0]
        depth = near + (far - near) * depth if self._normalised else depth
        depth = np.where(depth > near * 1.0001, depth, 0)  # Habitat clips "no reading" up to `near`
        running = run.mission.running
        report = run.decide(observations["rgb"], depth, pose, self._camera) if running else None
        if self.status.reason in _FAULTS:
            raise InputError(self.status.message)
        return report.step if report else None
