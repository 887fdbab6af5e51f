"""A run as the `navigator` node conducts it: when to decide a step, and when to give up."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from typing import Annotated

import msgspec
import numpy as np
from msgspec.structs import replace

from vln_robot.core.action import MAX_STEPS, Action
from vln_robot.core.errors import ProfileError, VlnError
from vln_robot.core.moment import Moment
from vln_robot.core.settings import Record, Seconds
from vln_robot.execution.protocol import (
    ESTOP,
    STEP_NAMES,
    DecisionReport,
    Fault,
    Reason,
    State,
    Status,
    Step,
    StepEnding,
    StepResult,
    parse_wordings,
)
from vln_robot.navigator import Navigator

MOST_TURNS = 72  # in a row: three times round
MOST_BLOCKED = 20  # with no forward step between them
MOST_AHEAD_S = 0.5  # a frame from further in the future shows that the clocks disagree
OLDEST_ROLLING_S = 0.3  # with an older frame, the robot stops before it decides


class MissionSettings(Record, frozen=True, kw_only=True):
    max_steps: Annotated[int, msgspec.Meta(ge=1, le=100_000)] = MAX_STEPS
    max_run_s: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 1200.0
    camera_timeout_s: Seconds = 1.0
    frame_wait_s: Seconds = 5.0
    step_timeout_s: Seconds = 20.0
    rolling: bool = False


class Mission:
    """`send` gets each `Status`, `Step` and `DecisionReport` as it comes about.

    `load` is asked for the navigator before every run.
    """

    def __init__(
        self,
        load: Callable[[], Navigator],
        settings: MissionSettings,
        send: Callable[[Status | Step | DecisionReport], None],
        depth_advice: str = "",
    ) -> None:
        self._depth_advice = depth_advice or "turn depth on in the camera's driver"
        self.settings, self._load, self._send = settings, load, send
        self.navigator: Navigator | None = None
        self.status = Status()
        self.estopped = False
        self._pending: Step | None = None  # may belong to a run that has ended
        self._overtaken: list[Step] = []  # still unanswered when the next was decided
        self._ahead: tuple[float, float, float] | None = None  # where the pending step will end
        self._settled_at = 0.0
        self._prepare()
        send(self.status)

    @property
    def running(self) -> bool:
        return self.status.state == "running"

    @property
    def moving(self) -> bool:
        return self._pending is not None

    def start(self, text: str, now: Moment) -> None:
        """Even an unusable instruction ends the run before it: the user wanted something else."""
        self.end("cancelled", Reason.REPLACED, "a new instruction came", now)
        self.status = Status(run=uuid.uuid4().hex[:12])
        if self.estopped:
            self._fail_to_start(*ESTOP)
        elif navigator := self._prepare():
            try:
                navigator.reset(parse_wordings(text))
            except VlnError as error:
                self._fail_to_start(Reason.BAD_INSTRUCTION, str(error))
            else:
                assert navigator.instruction
                unknown = navigator.instruction.unknown_words
                self.status = replace(
                    self.status, state="running", unknown_words=unknown, kind="route"
                )
                self._settled_at, self._waiting_since, self._began = now.stamp, now, now
                self._heard: dict[str, tuple[Moment, float]] = {}
                self._lag_s: dict[str, float] = {}
                self._turns = self._blocked = 0
                self._was_blocked = False
        self._send(self.status)

    def end(self, state: State, reason: Reason, message: str, now: Moment) -> None:
        self._ahead = None
        self._overtaken.clear()
        if self.running:
            self._send(Step(self.status.run, self.status.step, "stop", now.stamp))
            self.status = replace(self.status, state=state, reason=reason, message=message)
            self._send(self.status)

    def set_estop(self, on: bool, now: Moment) -> None:
        self.estopped = on
        if on:
            self.end("failed", *ESTOP, now)

    def hear(self, stream: str, stamp: float, now: Moment) -> None:
        """Notes that an image came. One that repeats its stamp is a frozen camera's."""
        if self.running and (stream not in self._heard or self._heard[stream][1] != stamp):
            self._heard[stream], self._lag_s[stream] = (now, stamp), now.stamp - stamp

    def hear_ending(self, ending: StepEnding) -> None:
        step, status = self._pending, self.status
        if (
            self.settings.rolling
            and self.running
            and step
            and (step.run, step.step) == (ending.run, ending.step) == (status.run, status.step - 1)
            and status.step < self.settings.max_steps
            and self.navigator
            and self.navigator.looks_ahead
        ):
            self._ahead = ending.pose

    def wants(self, stamp: float, now: Moment) -> bool:
        """Whether an image with this stamp can be decided on."""
        if self._pending and not (self._ahead and now.stamp - stamp < OLDEST_ROLLING_S):
            return False
        return self.running and self._settled_at < stamp < now.stamp + MOST_AHEAD_S

    def decide(
        self,
        rgb: np.ndarray,
        depth: np.ndarray,
        pose: np.ndarray | None,
        stamp: float,
        now: Callable[[], Moment],
    ) -> DecisionReport | None:
        """Raises `InputError` for an unusable frame. The step is stamped once it is computed.

        A stop that is seen coming isn't sent: the robot brakes gently, and decides again at rest.
        """
        assert self.navigator
        ahead, self._ahead = self._ahead if self._pending else None, None
        blocked = self._was_blocked and not ahead
        decision = self.navigator.step(rgb, depth, pose, blocked=blocked, ahead=ahead)
        action = decision.action
        if self._pending and action == Action.STOP:
            self.navigator.take_back()
            return None
        self._overtaken += filter(None, [self._pending])
        self._waiting_since = now()
        step = Step(
            self.status.run, self.status.step, STEP_NAMES[action], self._waiting_since.stamp
        )
        attention = [weights.tolist() for weights in decision.attention]
        decision_report = DecisionReport(
            step, stamp, decision.probabilities.tolist(), decision.progress, attention
        )
        self._send(step)
        self._send(decision_report)
        self.status = replace(
            self.status,
            step=step.step + 1,
            progress=min(1.0, max(0.0, decision.progress)),
            confidence=decision.confidence,
        )
        if action == Action.STOP and decision.unsure:
            message = "the navigator stopped, but doubts that this is the goal"
            self.status = replace(
                self.status, state="failed", reason=Reason.UNSURE, message=message
            )
        elif action == Action.STOP:
            self.status = replace(
                self.status, state="arrived", message="the navigator chose to stop"
            )
        else:
            self._pending = step
        if not ahead:  # the robot stood, so the decision's time isn't held against the camera
            self._heard = {
                name: (self._waiting_since, last) for name, (_, last) in self._heard.items()
            }
        self._send(self.status)
        return decision_report

    def finish_step(self, result: StepResult, now: Moment) -> None:
        unanswered = filter(None, [self._pending, *self._overtaken])
        step = next((s for s in unanswered if (s.run, s.step) == (result.run, result.step)), None)
        if not step:
            return
        if step is self._pending:
            self._pending, self._waiting_since = None, now
            self._settled_at = max(self._settled_at, step.stamp, result.stamp or now.stamp)
        else:
            self._overtaken.remove(step)
        if step.run != self.status.run:
            return
        self._was_blocked = result.outcome == "blocked"
        if self._was_blocked:
            self._blocked += 1
        elif step.action == "forward":
            self._turns = self._blocked = 0
        else:
            self._turns += 1
        if result.outcome == "aborted":
            reason = next((r for r in Reason if r and r == result.reason), Reason.STEP_ABORTED)
            self.end("failed", reason, result.message or "the robot gave up the step", now)
        elif self._blocked >= MOST_BLOCKED:
            self.end(
                "failed",
                Reason.BLOCKED,
                f"{result.message or 'no way on'}: clear the way, or check the camera's mount",
                now,
            )
        elif self._turns >= MOST_TURNS:
            self.end("failed", Reason.SPINNING, "the navigator kept turning: try other words", now)
        elif step.step + 1 >= self.settings.max_steps:
            self.end(
                "failed", Reason.TOO_MANY_STEPS, f"no arrival in {self.status.step} steps", now
            )

    def watch(self, now: Moment, *, drive_listens: bool) -> None:
        """Call this often: it ends a run whose inputs have failed, or else sends a heartbeat."""
        if not self.running:
            return
        waited = now.since(self._waiting_since)
        if (
            self._pending
            and self._pending.run != self.status.run
            and waited > self.settings.frame_wait_s
        ):
            self._pending, self._waiting_since, self._settled_at = None, now, now.stamp
        elif fault := self._fault(now, waited, drive_listens):
            self._pending = None
            self.end("failed", *fault, now)
        else:
            self._send(self.status)

    def _fault(self, now: Moment, waited: float, drive_listens: bool) -> Fault | None:
        settings = self.settings
        if now.since(self._began) > settings.max_run_s:
            return Reason.OUT_OF_TIME, f"no arrival in {settings.max_run_s:g} s"
        for stream, (heard_at, _) in self._heard.items():
            if now.since(heard_at) > settings.camera_timeout_s:
                return (
                    Reason.NO_CAMERA,
                    f"the {stream} images stopped, or come slower than "
                    f"{1 / settings.camera_timeout_s:g} Hz: check the driver and cable; if they "
                    "are large and best effort, publish them reliably, smaller or compressed",
                )
            if self._pending and self._lag_s[stream] > settings.camera_timeout_s:
                return Reason.CLOCK_SKEW, f"the {stream} images are late: check the link's load"
        if self._pending:
            late = waited > settings.step_timeout_s
            return (
                (Reason.NO_DRIVE, "no answer came on vln/step_result: is `drive` running?")
                if late
                else None
            )
        if waited <= settings.frame_wait_s:
            return None
        if missing := [stream for stream in ("colour", "depth") if stream not in self._heard]:
            return (
                Reason.NO_CAMERA,
                f"no {' or '.join(missing)} image came: check the topics"
                + f", and {self._depth_advice}" * ("depth" in missing),
            )
        if not drive_listens:
            return Reason.NO_DRIVE, "nothing listens to vln/step: start `drive`"
        skew = max((stamp - at.stamp for at, stamp in self._heard.values()), key=abs)
        return (
            Reason.CLOCK_SKEW,
            f"images are stamped {skew:+.1f} s from this node's clock: "
            "synchronise the clocks, and check use_sim_time",
        )

    def _prepare(self) -> Navigator | None:
        try:
            self.navigator = self._load()
        except VlnError as error:
            self.navigator = None
            reason = Reason.BAD_PROFILE if isinstance(error, ProfileError) else Reason.BAD_MODEL
            self._fail_to_start(reason, str(error))
        return self.navigator

    def _fail_to_start(self, reason: Reason, message: str) -> None:
        self.status = replace(self.status, state="failed", reason=reason, message=message)
