"""Sending a step, waiting for its answer, and knowing which frames are fresh enough to use."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from vln_robot.core.action import STEP_M, TURN_RAD
from vln_robot.core.moment import Moment
from vln_robot.execution.protocol import Reason, RunId, Step, StepEnding, StepResult

MOST_AHEAD_S = 0.5  # a frame from further in the future shows that the clocks disagree
OLDEST_ROLLING_S = 0.3  # with an older frame, the robot stops before it decides
APART_ROLLING_S = 0.03  # between colour, depth and odometry: 1° at the default rate of turning
ODOMETRY_WAIT_S = 0.3  # then a frame is used without a pose
LONGEST_BRAKING_S = 2.0
SLOWEST_M_S, SLOWEST_RAD_S = 0.025, 0.08  # a little under the lowest speed limits that can be set
NO_ANSWER = Reason.NO_DRIVE, "no answer came on vln/step_result: is `drive` running?"


class FrameStamps(NamedTuple):
    color: float
    depth: float
    odometry: float | None  # the newest reading's, if the frame has a pose


class StepHandshake:
    """The sender's side of `vln/step`. `timeout_s` is for a step of the usual size."""

    def __init__(self, send: Callable[[Step], None], timeout_s: float) -> None:
        self._send, self._timeout_s = send, timeout_s
        self.pending: Step | None = None  # may belong to a run that has ended
        self.ahead: tuple[float, float, float] | None = None  # where the pending step will end
        self._overtaken: list[Step] = []  # still unanswered when the next was sent
        self._settled_at = 0.0
        self._since = Moment(0, 0)

    def begin(self, now: Moment) -> None:
        """From now on, only new frames are fresh."""
        still_braking = now.stamp < self._settled_at < now.stamp + LONGEST_BRAKING_S
        self._settled_at, self._since = self._settled_at if still_braking else now.stamp, now

    def send(self, step: Step, now: Moment) -> None:
        if self.pending:
            self._overtaken.append(self.pending)
        self.pending, self.ahead, self._since = step, None, now
        self._send(step)

    def stop(self, run: RunId, number: int, now: Moment) -> None:
        """The step under way stays pending, since its answer says when the robot is at rest."""
        self.ahead, self._since = None, now
        self._overtaken.clear()
        self._send(Step(run, number, "stop", now.stamp))

    def give_up(self, now: Moment) -> None:
        """Waits no longer for an answer."""
        self.pending = self.ahead = None
        self.begin(now)

    def hear_ending(self, ending: StepEnding) -> None:
        if self.pending and (self.pending.run, self.pending.step) == (ending.run, ending.step):
            self.ahead = ending.pose

    def hear_result(self, result: StepResult, now: Moment) -> Step | None:
        """The step that this answers; None for a repeated answer, or someone else's."""
        unanswered = filter(None, [self.pending, *self._overtaken])
        step = next((s for s in unanswered if (s.run, s.step) == (result.run, result.step)), None)
        if step and step is self.pending:
            self.pending, self.ahead, self._since = None, None, now
            self._settled_at = max(self._settled_at, step.stamp, result.stamp or now.stamp)
        elif step:
            self._overtaken.remove(step)
        return step

    def waited_s(self, now: Moment) -> float:
        """For the pending step's answer, or else for a frame."""
        return now.since(self._since)

    def is_overdue(self, now: Moment) -> bool:
        if not (step := self.pending):
            return False
        longer_s = max(0.0, abs(step.distance_m) - STEP_M) / SLOWEST_M_S
        longer_s += max(0.0, abs(step.angle_rad) - TURN_RAD) / SLOWEST_RAD_S
        return self.waited_s(now) > self._timeout_s + longer_s

    def is_at_rest(self, now: Moment) -> bool:
        return not self.pending and now.stamp >= self._settled_at

    def is_fresh(self, stamp: float, now: Moment) -> bool:
        """An image must be from after the robot settled, or else be recent as a step is ending."""
        if self.pending and not (self.ahead and now.stamp - stamp < OLDEST_ROLLING_S):
            return False
        return self._settled_at < stamp < now.stamp + MOST_AHEAD_S

    def accepts(self, stamps: FrameStamps, now: Moment) -> bool:
        """Both images must be fresh, and in motion be of one moment with the odometry."""
        color, depth, odometry = stamps
        if not (self.is_fresh(color, now) and self.is_fresh(depth, now)):
            return False
        if odometry is None:
            return not self.pending and now.steady - self._since.steady >= ODOMETRY_WAIT_S
        return not self.pending or max(abs(color - depth), depth - odometry) <= APART_ROLLING_S
