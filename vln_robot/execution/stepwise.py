"""A run for a simulator that carries out each step at once, and in which no time passes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from vln_robot.camera import Camera
from vln_robot.core.footprint import Footprint
from vln_robot.core.moment import Moment
from vln_robot.execution.mission import Mission, MissionSettings
from vln_robot.execution.protocol import DecisionReport, Step, StepResult

_NOW = Moment(0.0, 0.0)


class StepwiseRun:
    """While `mission.running`, call `decide`, carry out its step, and call `finish_step`."""

    def __init__(
        self,
        policy: Any,
        wordings: Sequence[str],
        body: Footprint | None = None,
    ) -> None:
        self.mission = Mission(lambda: policy, MissionSettings(), lambda _: None, body=body)
        self.mission.start(list(wordings), _NOW)

    def decide(
        self,
        rgb: np.ndarray,
        depth: np.ndarray,
        pose: Sequence[float] | None,
        camera: Camera | None,
    ) -> DecisionReport | None:
        """None if the policy failed, which ends the run."""
        return self.mission.decide(rgb, depth, pose, _NOW.stamp, lambda: _NOW, camera)

    def finish_step(self, step: Step, *, blocked: bool) -> None:
        result = StepResult(step.run, step.step, "blocked" if blocked else "done")
        self.mission.finish_step(result, _NOW)
