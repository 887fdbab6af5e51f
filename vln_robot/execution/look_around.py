"""The steps in which a robot gathers its calibration samples."""

from __future__ import annotations

import uuid
from collections.abc import Callable

from vln_robot.core.errors import VlnError
from vln_robot.core.moment import Moment
from vln_robot.execution.handshake import NO_ANSWER, FrameStamps, StepHandshake
from vln_robot.execution.mission import MissionSettings
from vln_robot.execution.protocol import Step, StepName, StepResult

_TURN: list[StepName] = ["left"] * 24
_ON: list[StepName] = ["forward"] * 4
PLAN = [*_TURN, *_ON, *_TURN[1:]]


class LookAround:
    """A whole turn, up to a metre ahead, and another turn, with a frame at every stop.

    The steps go through `drive` as any others do. A blocked one is passed over.
    """

    def __init__(
        self, send: Callable[[Step], None], settings: MissionSettings, now: Moment
    ) -> None:
        self.run = f"calibration-{uuid.uuid4().hex[:8]}"
        self.taken = 0
        self._frame_wait_s = settings.frame_wait_s
        self._steps = StepHandshake(send, settings.step_timeout_s)
        self._steps.begin(now)

    @property
    def done(self) -> bool:
        return self.taken > len(PLAN)

    def wants(self, stamps: FrameStamps, now: Moment) -> bool:
        return not self.done and self._steps.accepts(stamps, now)

    def took_frame(self, now: Moment) -> None:
        self.taken += 1
        if not self.done:
            self._steps.send(Step(self.run, self.taken, PLAN[self.taken - 1], now.stamp), now)

    def finish_step(self, result: StepResult, now: Moment) -> None:
        if self._steps.hear_result(result, now) and result.outcome == "aborted":
            raise VlnError(f"the robot stopped ({result.reason}): {result.message}")

    def watch(self, now: Moment) -> None:
        if self._steps.is_overdue(now):
            raise VlnError(NO_ANSWER[1])
        if not self._steps.pending and self._steps.waited_s(now) > self._frame_wait_s:
            cure = "run `vln-robot doctor`" if now.started else now.clock_advice
            raise VlnError(f"no current images or odometry came: {cure}")

    def stop(self, now: Moment) -> None:
        self._steps.stop(self.run, self.taken + 1, now)
