"""A run, on a robot or in a simulator: when to decide a step, and when to give up."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.structs import replace

from vln_robot.camera import Camera
from vln_robot.camera.frames import checked_pose
from vln_robot.core.action import MAX_STEPS
from vln_robot.core.command import Finish
from vln_robot.core.errors import InputError
from vln_robot.core.footprint import Footprint
from vln_robot.core.moment import Moment
from vln_robot.core.pose import Pose
from vln_robot.core.settings import Record, Seconds
from vln_robot.execution.camera_watch import CameraWatch
from vln_robot.execution.handshake import NO_ANSWER, FrameStamps, StepHandshake
from vln_robot.execution.policy_runner import Decided, Failed, Loaded, PolicyRunner, Started
from vln_robot.execution.protocol import (
    ESTOP,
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
from vln_robot.execution.rules import RunLimits, ending_of, known_reason
from vln_robot.execution.worker import Worker
from vln_robot.language.request import asks_to_stop
from vln_robot.policies.fixed import HALTED
from vln_robot.policies.interface import Explanation, Interpretation, Observation, Policy

QUIET_START_S = 0.5  # a run isn't announced before the policy has taken its words, or this long


class MissionSettings(Record, frozen=True, kw_only=True):
    max_steps: Annotated[int, msgspec.Meta(ge=1, le=100_000)] = MAX_STEPS
    max_run_s: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 1200.0
    camera_timeout_s: Seconds = 1.0
    frame_wait_s: Seconds = 5.0
    step_timeout_s: Seconds = 20.0
    rolling: bool = False


class Mission:
    """`send` gets each `Status`, `Step` and `DecisionReport` as it comes about.

    `load` is asked for the policy before every run. With a `ThreadWorker`, no method waits for the
    policy, and `collect` takes its answers.
    """

    def __init__(
        self,
        load: Callable[[], Any],
        settings: MissionSettings,
        send: Callable[[Status | Step | DecisionReport], None],
        *,
        depth_advice: str = "",
        body: Footprint | None = None,
        worker: Worker | None = None,
    ) -> None:
        self.settings, self._send, self._body = settings, send, body
        self._depth_advice = depth_advice
        self.status = Status()
        self.explanation = Explanation()  # of the last step
        self.estopped = False
        self._steps = StepHandshake(send, settings.step_timeout_s)
        self._runner = PolicyRunner(load, worker or Worker())
        self._halting = self._started = False
        self._limits, self._interpretation = RunLimits(), Interpretation()
        self._blocked_by: str | None = None  # what was in the last step's way, if anything was
        self.collect()

    @property
    def policy(self) -> Policy | None:
        return self._runner.policy

    @property
    def running(self) -> bool:
        return self.status.state == "running"

    @property
    def moving(self) -> bool:
        return self._steps.pending is not None

    def start(self, instruction: str | Sequence[str], now: Moment) -> None:
        """Takes `vln/instruction`'s text, or the wordings.

        Even an unusable instruction ends the run before it: the user wanted something else. Words
        that ask for a halt never reach the policy, so they work whatever state it is in.
        """
        refusal = ESTOP if self.estopped else None
        try:
            wordings = parse_wordings(instruction) if isinstance(instruction, str) else instruction
        except InputError as error:
            wordings, refusal = [], refusal or (Reason.BAD_INSTRUCTION, str(error))
        halt = any(map(asks_to_stop, wordings))
        if halt:
            self.end(*ending_of(HALTED), now)
        else:
            self.end("cancelled", Reason.REPLACED, "a new instruction came", now)
        self._runner.drop()
        self.status = Status(run=uuid.uuid4().hex[:12], kind="stop" if halt else "")
        if halt:
            self._halting = True
            self._watch_halt(now)
        elif refusal:
            self._conclude("failed", *refusal)
        else:
            self._begin(wordings, now)

    def end(self, state: State, reason: Reason, message: str, now: Moment) -> None:
        if self.running:
            self._runner.drop()
            self._steps.stop(self.status.run, self.status.step, now)
        if self.running or self._halting:
            self._conclude(state, reason, message)

    def set_estop(self, on: bool, now: Moment) -> None:
        self.estopped = on
        if on and self.running:
            self.end("failed", *ESTOP, now)

    def hear(self, stream: str, stamp: float, now: Moment) -> None:
        """Notes that an image came."""
        if self.running:
            self._camera.hear(stream, stamp, now)

    def hear_ending(self, ending: StepEnding) -> None:
        status = self.status
        if (
            self.running
            and self._rolls
            and ending.run == status.run
            and status.step < self.settings.max_steps
        ):
            self._steps.hear_ending(ending)

    def wants(self, stamps: FrameStamps | float, now: Moment) -> bool:
        """Whether a frame can be decided on. One stamp stands for its images and its pose."""
        if not isinstance(stamps, FrameStamps):
            stamps = FrameStamps(stamps, stamps, stamps)
        ready = self.running and self._started and not self._runner.busy
        return ready and self._steps.accepts(stamps, now)

    def decide(
        self,
        rgb: np.ndarray,
        depth: np.ndarray,
        pose: Sequence[float] | np.ndarray | None,
        stamp: float,
        now: Callable[[], Moment],
        camera: Camera | None = None,
        pose_frame: str = "odom",
    ) -> DecisionReport | None:
        """Gives the policy a frame, and returns what `collect` then does."""
        base_to_world = None if pose is None else checked_pose(pose)
        flat = None if base_to_world is None else Pose.of_matrix(base_to_world)
        if flat:
            self._limits.note_position(flat.xy)
        ahead, self._steps.ahead = self._steps.ahead, None
        blocked = self._blocked_by is not None and not ahead
        observation = Observation(
            rgb,
            depth,
            camera,
            flat,
            blocked,
            blocked_by=(self._blocked_by or "") if blocked else "",
            base_to_world=base_to_world,
            pose_frame=pose_frame,
            body=self._body,
            ahead=ahead,
        )
        self._frame_stamp, self._in_motion = stamp, ahead is not None
        self._runner.act(observation, now())
        return self.collect(now())

    def collect(self, now: Moment | None = None) -> DecisionReport | None:
        """Acts on the policy's answer, if it has come. Returns the report of any new step."""
        answer = self._runner.poll(now)
        if isinstance(answer, Loaded):
            self._send(self.status)
        elif isinstance(answer, Failed) and self._started and now:
            self.end("failed", *answer, now)
        elif isinstance(answer, Failed):
            self._conclude("failed", *answer)
        elif isinstance(answer, Started) and now:
            self._on_started(answer, now)
        elif isinstance(answer, Decided) and now:
            return self._on_decided(answer, now)
        return None

    def finish_step(self, result: StepResult, now: Moment) -> None:
        step = self._steps.hear_result(result, now)
        if self._halting:
            self._watch_halt(now)
        if not (step and self.running and step.run == self.status.run):
            return
        blocked = result.outcome == "blocked"
        self._blocked_by = result.message if blocked else None
        if result.outcome == "aborted":
            reason = known_reason(result.reason) or Reason.STEP_ABORTED
            self.end("failed", reason, result.message or "the robot gave up the step", now)
        elif fault := self._limits.count(step.command, blocked=blocked, why=result.message):
            self.end("failed", *fault, now)

    def watch(self, now: Moment, *, drive_listens: bool) -> None:
        """Call this often: it ends a run whose inputs have failed, or else sends a heartbeat."""
        self.collect(now)
        steps = self._steps
        left_over = steps.pending and not (self.running and steps.pending.run == self.status.run)
        if self._halting:
            self._watch_halt(now)
        elif left_over and steps.waited_s(now) > self.settings.frame_wait_s:
            steps.give_up(now)
        if not self.running:
            return
        if fault := self._fault(now, drive_listens):
            if fault[0] == Reason.NO_DRIVE:
                steps.give_up(now)
            self.end("failed", *fault, now)
        elif self._started or now.steady - self._began.steady > QUIET_START_S:
            self._send(self.status)

    def _begin(self, wordings: Sequence[str], now: Moment) -> None:
        self.status = replace(self.status, state="running")
        self._began, self._rolls, self._in_motion = now, False, False
        self._blocked_by = None
        self._limits = RunLimits(self.settings.max_steps)
        self._camera = CameraWatch(self.settings.camera_timeout_s, self._depth_advice)
        self._runner.reset(wordings, now)
        self.collect(now)

    def _on_started(self, started: Started, now: Moment) -> None:
        self._interpretation = taken = started.interpretation
        self._started, self._rolls = True, self.settings.rolling and started.looks_ahead
        self._steps.begin(now)
        self._camera.excuse(now)
        self.status = replace(
            self.status, kind=taken.kind, message=taken.summary, unknown_words=taken.unknown_words
        )
        self._send(self.status)

    def _on_decided(self, decided: Decided, now: Moment) -> DecisionReport | None:
        """A stop that is seen coming isn't sent: the robot brakes, and decides again at rest."""
        command, explanation = decided
        was_cut_short = not self.moving and self._blocked_by is not None
        if self._in_motion and (isinstance(command, Finish) or was_cut_short):
            self._runner.take_back()
            return None
        if not self._in_motion:  # the robot stood, and a busy policy may have kept images out
            self._camera.excuse(now)
        step = Step.of(command, self.status.run, self.status.step, now.stamp)
        if isinstance(command, Finish):
            self._steps.stop(step.run, step.step, now)
        else:
            self._steps.send(step, now)
        self.explanation = explanation
        report = DecisionReport(
            step,
            self._frame_stamp,
            list(explanation.probabilities),
            explanation.progress,
            list(map(list, explanation.attention)),
            list(map(list, self._interpretation.words)),
        )
        self._send(report)
        self.status = replace(
            self.status,
            step=step.step + 1,
            progress=explanation.progress,
            confidence=explanation.confidence,
        )
        if isinstance(command, Finish):
            self._conclude(*ending_of(command))
        else:
            self._send(self.status)
        return report

    def _watch_halt(self, now: Moment) -> None:
        """A halt is confirmed only once the robot is at rest."""
        steps = self._steps
        late = steps.waited_s(now) > self.settings.frame_wait_s
        if late and steps.pending:
            steps.give_up(now)
            self._conclude("failed", *NO_ANSWER)
        elif late or steps.is_at_rest(now):
            self._conclude(*ending_of(HALTED))

    def _fault(self, now: Moment, drive_listens: bool) -> Fault | None:
        settings, steps = self.settings, self._steps
        if now.since(self._began) > settings.max_run_s:
            return Reason.OUT_OF_TIME, f"no arrival in {settings.max_run_s:g} s"
        if self._runner.busy and not (self._started and self.moving):
            return None
        if fault := self._camera.fault(now, moving=self.moving):
            return fault
        if steps.is_overdue(now):
            return NO_ANSWER
        if steps.waited_s(now) <= settings.frame_wait_s:
            return None
        if not now.started:
            return Reason.CLOCK_SKEW, now.clock_advice
        if not self.moving and (fault := self._camera.missing()):
            return fault
        if not drive_listens:
            return Reason.NO_DRIVE, "nothing listens to vln/step: start `drive`"
        return None if self.moving else self._camera.skew(now)

    def _conclude(self, state: State, reason: Reason, message: str) -> None:
        self._halting = self._started = False
        self.status = replace(self.status, state=state, reason=reason, message=message)
        self._send(self.status)
