"""The steps in which a robot gathers its calibration samples."""

from __future__ import annotations

import uuid
from collections import deque
from collections.abc import Callable

from vln_robot.core.errors import VlnError
from vln_robot.core.moment import Moment
from vln_robot.execution.protocol import Step, StepName, StepResult

_TURN: list[StepName] = ["left"] * 24
_ON: list[StepName] = ["forward"] * 4
PLAN = [*_TURN, *_ON, *_TURN[1:]]
FRAME_WAIT_S, STEP_WAIT_S = 5.0, 20.0


class LookAround:
    """A whole turn, up to a metre ahead, and another turn, with a frame at every stop.

    The steps go through `drive` as any others do. A blocked one is passed over.
    """

    def __init__(self, send: Callable[[Step], None], now: Moment) -> None:
        self.run = f"calibration-{uuid.uuid4().hex[:8]}"
        self.taken = 0
        self._send, self._left = send, deque(PLAN)
        self._pending: Step | None = None
        self._settled_at, self._since = now.stamp, now

    @property
    def done(self) -> bool:
        return self.taken > len(PLAN)

    def wants(self, stamp: float) -> bool:
        return not (self._pending or self.done) and stamp > self._settled_at

    def took_frame(self, now: Moment) -> None:
        self.taken, self._since = self.taken + 1, now
        if self._left:
            self._pending = Step(self.run, self.taken, self._left.popleft(), now.stamp)
            self._send(self._pending)

    def finish_step(self, result: StepResult, now: Moment) -> None:
        if self._pending and (result.run, result.step) == (self.run, self._pending.step):
            if result.outcome == "aborted":
                raise VlnError(f"the robot stopped ({result.reason}): {result.message}")
            self._pending, self._since, self._settled_at = None, now, result.stamp or now.stamp

    def watch(self, now: Moment) -> None:
        if self._pending and now.since(self._since) > STEP_WAIT_S:
            raise VlnError("no answer came on vln/step_result: is `drive` running?")
        if not self._pending and now.since(self._since) > FRAME_WAIT_S:
            raise VlnError("no current images or odometry came: run `vln-robot doctor`")

    def stop(self, now: Moment) -> None:
        self._send(Step(self.run, self.taken + 1, "stop", now.stamp))
