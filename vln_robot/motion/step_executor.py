"""The `drive` node's logic: which steps are carried out, and every reason to stop."""

from __future__ import annotations

import math
from collections import OrderedDict
from collections.abc import Callable
from itertools import starmap

import numpy as np

from vln_robot.core.errors import InputError
from vln_robot.core.moment import Moment
from vln_robot.core.pose import Pose
from vln_robot.core.settings import Record, Seconds
from vln_robot.execution.protocol import (
    ESTOP,
    Fault,
    Reason,
    RunId,
    Status,
    Step,
    StepEnding,
    StepOutcome,
    StepResult,
)
from vln_robot.motion.control import Limits, Phase, StepControl, Velocity
from vln_robot.motion.guard import Guard
from vln_robot.motion.sensors import DEPTH, LASER, ODOMETRY, SensorMonitor
from vln_robot.motion.steps import motion_of
from vln_robot.motion.track import apart

JUMP_M, JUMP_RAD = 0.3, 0.6  # between two readings of odometry
DISPLACED_M, DISPLACED_RAD = 0.05, 0.09  # from where the last step should have ended
CLOCK_JUMP_S = 0.3
SENSOR_WAIT_S = 2.0  # for a sensor that was subscribed to only when the run began
CLOCK_WAIT_S = 3.0  # for `/clock` to reach a step's stamp, as its sender may have heard it first
FIRST_TICK_S = 0.02
DRY_STEP_S = 0.5
SPARE_STEP_S = 15.0  # beyond twice what a step takes at the lowest speed limit
REMEMBERED_RUNS = 1000

_ENDED = Reason.CANCELLED, "the run was ended"
_OVERTAKEN = Reason.STEP_ABORTED, "the next step came before this one ended"
_JUMPED = Reason.BAD_ODOMETRY, "the odometry jumped: use the `odom` frame, not `map`"
_ASTRAY = (
    Reason.BAD_ODOMETRY,
    "the robot moves against its commands: it is being teleoperated, or see REP 103's axes",
)
_STALLED = (
    Reason.BAD_ODOMETRY,
    "by its odometry the robot doesn't move: free it, or check cmd_vel's topic and the base's mode",
)
_CLOCK_JUMPED = Reason.CLOCK_SKEW, "the clock jumped: let it be slewed, not stepped"
_ENDLESS = Reason.BAD_ODOMETRY, "a step took far too long: check the base and its odometry"
_NO_SENSORS = (
    Reason.NO_OBSTACLE_SENSOR,
    "no depth image or laser scan is published: check their topics, or set allow_unguarded",
)
_UNKNOWN_BODY = (
    Reason.UNKNOWN_BODY,
    "the robot's size is unknown: give a preset as `robot`, or robot_radius_m, or all of "
    "robot_front_m, robot_back_m and robot_width_m",
)


class StepExecutorSettings(Record, frozen=True, kw_only=True):
    odom_timeout_s: Seconds = 0.5
    sensor_timeout_s: Seconds = 1.0
    navigator_timeout_s: Seconds = 0.5
    max_step_age_s: Seconds = 1.0
    dry_run: bool = False
    allow_unguarded: bool = False
    simulated: bool = False  # so that the default body and a preset's mount are known to be true


class StepExecutor:
    """`send` gets each velocity and all news of a step. Without a step, nothing is sent."""

    def __init__(
        self,
        settings: StepExecutorSettings,
        limits: Limits,
        guard: Guard,
        send: Callable[[Velocity | StepEnding | StepResult], None],
    ) -> None:
        self.settings, self.limits, self.guard, self._send = settings, limits, guard, send
        self.sensors = SensorMonitor(guard, settings.odom_timeout_s, settings.sensor_timeout_s)
        self.hindrance: Fault | None = None  # a fault that only the node can see
        self._estopped = False
        self._watched: Moment | None = None
        self._heartbeat: tuple[RunId, Moment] | None = None
        self._ended: OrderedDict[RunId, Fault] = OrderedDict()
        self._early: tuple[Step, Moment] | None = None  # is ahead of our clock, and came then
        self._step: Step | None = None  # the latest that was accepted
        self._waiting = False  # for its inputs, or for the step before it to end
        self._ending = False  # has been announced
        self._control: StepControl | None = None  # while it is being carried out
        self._origin: Pose | None = None

    def take_step(self, step: Step, now: Moment) -> None:
        if step.action == "stop":
            self._end_run(step.run, _ENDED, now)
        elif not (self._early and self._early[0] == step):
            self._drop_early(_OVERTAKEN, now)
            if self._is_early(step, now) and not (self._estopped or step.run in self._ended):
                self._early = step, now
            else:
                self._accept(step, now)

    def _is_early(self, step: Step, now: Moment) -> bool:
        """Whether our copy of a simulator's clock has yet to start, or to catch up."""
        ahead = step.stamp - now.stamp > self.settings.max_step_age_s
        return now.simulated and (ahead or not now.started)

    def _drop_early(self, fault: Fault, now: Moment) -> None:
        if self._early:
            (step, _), self._early = self._early, None
            self._answer(step, "aborted", now, fault)

    def _watch_early(self, step: Step, came: Moment, now: Moment) -> None:
        if not self._is_early(step, now) or now.steady - came.steady > CLOCK_WAIT_S:
            self._early = None
            self._accept(step, now)

    def _accept(self, step: Step, now: Moment) -> None:
        last = self._step
        if last and step.run == last.run and step.step <= last.step:
            return  # a repeat, or overtaken on the way
        if refusal := self._ended.get(step.run) or self._lateness(step, now):
            self._answer(step, "aborted", now, refusal)
            return
        try:
            motion = motion_of(step)
        except InputError as error:
            self.refuse_step(step.run, step.step, str(error), now)
            return
        if last and step.run != last.run:
            self._end_run(last.run, (Reason.REPLACED, "another run began"), now)
        elif last and self._ending:
            self._answer(last, "done", now, None)
        elif self.busy:
            self._finish("aborted", now, _OVERTAKEN)
        if not last or step.run != last.run:
            self.guard.begin_run(now.steady)
            self.sensors.mount_check.begin_run()
        self._step, self._motion, self._started = step, motion, now
        if self._heartbeat and self._heartbeat[0] == step.run:
            self._heartbeat = step.run, now
        self._waiting, self._ending = True, False
        self._roll_on()
        self.watch(now)

    def refuse_step(self, run: RunId, number: int, why: str, now: Moment) -> None:
        """Answers an unusable step. It may have been meant to stop the robot, so it does."""
        if self.busy or self._early:
            self.stop((Reason.BAD_STEP, why), now)
        self._send(StepResult(run, number, "aborted", now.stamp, Reason.BAD_STEP.value, why))

    def hear_odometry(self, stamp: float, base_to_odom: np.ndarray, now: Moment) -> None:
        """A reading that is late, frozen or not a number is no reading."""
        latest = self.sensors.trail.latest
        if not np.isfinite(base_to_odom).all() or not self.sensors.is_current(ODOMETRY, stamp, now):
            return
        if self._control:
            self.watch(now)  # a process that was suspended must not drive on
        pose = Pose.of_matrix(base_to_odom)
        if latest and apart(latest[1], pose, JUMP_M, JUMP_RAD):
            self.guard.forget()
            self.sensors.forget_poses()
            self.stop(_JUMPED, now)
        self.sensors.trail.add(stamp, base_to_odom)
        self.guard.see_pose(pose, now.steady)
        self.sensors.hear(ODOMETRY, stamp, now)
        under_way = self._control
        self.watch(now)
        if under_way and self._control and latest:
            self._steer(pose, max(0.0, stamp - latest[0]), now)

    @property
    def busy(self) -> bool:
        return bool(self._control or self._waiting)

    def hear_status(self, status: Status, now: Moment) -> None:
        if status.state == "running":
            self._heartbeat = status.run, now
        elif status.run:
            self._end_run(status.run, _ENDED, now)

    def set_estop(self, on: bool, now: Moment) -> None:
        """Releasing it never resumes the run that it stopped."""
        self._estopped = on
        if on:
            self.stop(ESTOP, now)

    def watch(self, now: Moment) -> None:
        """Call this often, so that a stale input stops the robot although nothing else arrives."""
        before, self._watched = self._watched, now
        if before and now.jumped(before, CLOCK_JUMP_S):
            self.stop(_CLOCK_JUMPED, now)
        if self._early:
            self._watch_early(*self._early, now)
        if not self.busy:
            return
        fault, age_s = self.fault(now), now.since(self._started)
        if fault:
            if self._control or self._estopped or age_s > SENSOR_WAIT_S:
                self.stop(fault, now)
        elif not self._control:
            self._begin(now)
        elif self.settings.dry_run and age_s > DRY_STEP_S:
            self._finish("done", now)

    def stop(self, fault: Fault, now: Moment) -> None:
        if self._early:
            self._end_run(self._early[0].run, fault, now)
        if self._step:
            self._end_run(self._step.run, fault, now)

    def _lateness(self, step: Step, now: Moment) -> Fault | None:
        if not now.started:
            return Reason.CLOCK_SKEW, now.clock_advice
        age_s = now.stamp - step.stamp
        if abs(age_s) <= self.settings.max_step_age_s:
            return None
        found = f"{age_s:.1f} s old" if age_s > 0 else f"stamped {-age_s:.1f} s ahead of the drive"
        return Reason.OLD_STEP, f"the step was {found}: {now.clock_advice}"

    def missing_setup(self) -> Fault | None:
        """What the guard lacks. A dry run goes on without it."""
        if not self.sensors.any_expected:
            return None if self.settings.allow_unguarded else _NO_SENSORS
        return None if self.settings.simulated or self.guard.footprint.given else _UNKNOWN_BODY

    def fault(self, now: Moment) -> Fault | None:
        """What would stop the robot now."""
        settings, sensors = self.settings, self.sensors
        if self._estopped:
            return ESTOP
        setup = None if settings.dry_run else self.missing_setup()
        if fault := self.hindrance or sensors.fault(ODOMETRY, now) or setup:
            return fault
        if not self.busy:
            return None
        if fault := sensors.fault(DEPTH, now) or sensors.fault(LASER, now):
            return fault
        run, beat_at = self._heartbeat or (None, now)
        if (
            self._step
            and run == self._step.run
            and now.since(beat_at) > settings.navigator_timeout_s
        ):
            return Reason.NO_NAVIGATOR, "the navigator fell silent"
        if now.since(self._started) > self._longest_step_s():
            return _ENDLESS
        return None

    def _longest_step_s(self) -> float:
        (distance_m, angle_rad), limits = self._motion, self.limits
        slowest_m_s = min(limits.max_speed_m_s, self.guard.blind_zone.unseen_speed_m_s)
        least_s = abs(distance_m) / slowest_m_s + abs(angle_rad) / limits.max_turn_rad_s
        return SPARE_STEP_S + 2 * least_s

    def _begin(self, now: Moment) -> None:
        assert self.sensors.trail.latest
        origin, pose = self._origin, self.sensors.trail.latest[1]
        if not origin or apart(origin, pose, DISPLACED_M, DISPLACED_RAD):
            origin = pose
        self._waiting = False
        self._control = StepControl(self._motion, origin, pose, self.limits)
        self._steer(pose, FIRST_TICK_S, now)

    def _roll_on(self) -> None:
        """If the guard objects, the step waits, and is judged again from rest."""
        before, latest = self._control, self.sensors.trail.latest
        if before and latest and before.motion.rolls and self._motion.rolls:
            control = before.then(self._motion, latest[1])
            if not self._refusal(control, latest[1]):
                self._control, self._waiting = control, False

    def _refusal(self, control: StepControl, pose: Pose) -> Fault | None:
        if control.driving and (objection := self.sensors.mount_check.objection):
            return objection
        why = next(filter(None, starmap(self.guard.refusal, control.remaining(pose))), "")
        return (Reason.NONE, why) if why else None

    def _steer(self, pose: Pose, elapsed_s: float, now: Moment) -> None:
        control, step = self._control, self._step
        assert control
        assert step
        if control.phase == Phase.MOVING and (refusal := self._refusal(control, pose)):
            self._finish("blocked", now, refusal)
            return
        if self.settings.dry_run:
            return
        backing = control.motion.distance_m < 0
        pace = self.guard.pace(pose, backing=backing) if control.driving else math.inf
        velocity = control.update(pose, elapsed_s, pace)
        if control.phase == Phase.ASTRAY:
            self.stop(_ASTRAY, now)
        elif control.phase == Phase.STALLED:
            self.stop(_STALLED, now)
        elif control.phase == Phase.DONE and self._waiting:
            self._origin = control.target
            self._begin(now)
        elif control.phase == Phase.DONE:
            self._finish("done", now)
        else:
            self._send(velocity)
            if not (self._ending or self._waiting) and control.nearly_done(pose):
                self._ending = True
                self._send(StepEnding(step.run, step.step, control.target))

    def _end_run(self, run: RunId, fault: Fault, now: Moment) -> None:
        self._ended.setdefault(run, fault)
        while len(self._ended) > REMEMBERED_RUNS:
            self._ended.popitem(last=False)
        if self._early and self._early[0].run == run:
            self._drop_early(fault, now)
        if self._step and self._step.run == run:
            if self.busy:
                self._finish("aborted", now, fault)
            self._origin = None

    def _finish(self, outcome: StepOutcome, now: Moment, fault: Fault | None = None) -> None:
        control, self._control = self._control, None
        self._waiting = self._ending = False
        assert self._step
        if not control:
            self._answer(self._step, outcome, now, fault)
            return
        latest = self.sensors.trail.latest
        self._origin = None
        if outcome == "done":
            self._origin = control.target
        elif outcome == "blocked" and latest and control.motion.distance_m:
            self._origin = latest[1]._replace(yaw=control.target.yaw)
        if not self.settings.dry_run:
            self._send(Velocity())
        # After a sudden stop, the robot is at rest only once it has braked.
        speeds, limits = control.velocity, self.limits
        braking_s = max(
            abs(speeds[0]) / limits.max_acceleration_m_s2,
            abs(speeds[1]) / limits.max_turn_acceleration_rad_s2,
        )
        at_rest = max(now.stamp, latest[0] if latest else 0) + braking_s
        self._answer(self._step, outcome, now._replace(stamp=at_rest), fault)

    def _answer(self, step: Step, outcome: StepOutcome, now: Moment, fault: Fault | None) -> None:
        reason, message = fault or (Reason.NONE, "")
        self._send(StepResult(step.run, step.step, outcome, now.stamp, reason.value, message))
