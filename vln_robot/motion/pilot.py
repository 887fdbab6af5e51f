"""The `drive` node's logic: which steps are carried out, and every reason to stop."""

from __future__ import annotations

import math
from collections import OrderedDict
from collections.abc import Callable

from vln_robot.action import Action
from vln_robot.moment import Moment
from vln_robot.motion.control import Limits, Phase, StepControl, Velocity
from vln_robot.motion.guard import Guard
from vln_robot.motion.trail import Trail
from vln_robot.pose import Pose, wrap
from vln_robot.protocol import ESTOP, Fault, Reason, RunId, Status, Step, StepOutcome, StepResult
from vln_robot.settings import Record, Seconds

JUMP_M, JUMP_RAD = 0.3, 0.6  # between two readings of odometry
DISPLACED_M, DISPLACED_RAD = 0.05, 0.09  # from where the last step should have ended
FIRST_TICK_S = 0.02
DRY_STEP_S = 0.5
LONGEST_STEP_S = 15.0
REMEMBERED_RUNS = 1000

_ENDED = Reason.CANCELLED, "the run was ended"
_OVERTAKEN = Reason.STEP_ABORTED, "the next step came before this one ended"
_JUMPED = Reason.BAD_ODOMETRY, "the odometry jumped: use the `odom` frame, not `map`"
_ASTRAY = Reason.BAD_ODOMETRY, "the robot moves against its commands: see REP 103's axes"
_NOT_TURNING = (
    Reason.BAD_ODOMETRY,
    "the robot doesn't turn: check cmd_vel's topic and stamped_cmd_vel",
)
_ENDLESS = Reason.BAD_ODOMETRY, "a step took far too long: check the base and its odometry"
_NO_ODOMETRY = (
    Reason.NO_ODOMETRY,
    "no current odometry: check its topic, and that its clock is ours",
)


class PilotSettings(Record, frozen=True, kw_only=True):
    odom_timeout_s: Seconds = 0.5
    sensor_timeout_s: Seconds = 1.0
    navigator_timeout_s: Seconds = 0.5
    max_step_age_s: Seconds = 1.0
    dry_run: bool = False


class Pilot:
    """`send` gets each `Velocity` and `StepResult`. While there is no step, nothing is sent."""

    def __init__(
        self,
        settings: PilotSettings,
        limits: Limits,
        guard: Guard,
        send: Callable[[Velocity | StepResult], None],
    ) -> None:
        self.settings, self.limits, self.guard, self._send = settings, limits, guard, send
        self.trail = Trail()
        self._estopped = False
        self._odom_at: Moment | None = None
        self._sensors: dict[str, Moment | None] = {}
        self._heartbeat: tuple[RunId, Moment] | None = None
        self._ended: OrderedDict[RunId, Fault] = OrderedDict()
        self._step: Step | None = None  # the latest that was accepted
        self._waiting = False  # for its inputs, before it begins
        self._control: StepControl | None = None  # while it is being carried out
        self._origin: Pose | None = None

    def take_step(self, step: Step, now: Moment) -> None:
        if step.action == "stop":
            self._end_run(step.run, _ENDED, now)
            return
        last = self._step
        if last and step.run == last.run and step.step <= last.step:
            return  # a repeat, or overtaken on the way
        if refusal := self._ended.get(step.run) or self._lateness(step, now):
            self._answer(step, "aborted", now, refusal)
            return
        if last and step.run != last.run:
            self._end_run(last.run, (Reason.REPLACED, "another run began"), now)
        elif self._control or self._waiting:
            self._finish("aborted", now, _OVERTAKEN)
        self._step, self._started = step, now
        if self._heartbeat and self._heartbeat[0] == step.run:
            self._heartbeat = step.run, now
        self._waiting = True
        self.watch(now)

    def hear_odometry(self, stamp: float, pose: Pose, now: Moment) -> None:
        """A reading that is late, frozen or not a number is no reading."""
        latest = self.trail.latest
        if not math.isfinite(sum(pose)) or (latest and stamp == latest[0]):
            return
        if abs(now.stamp - stamp) > self.settings.odom_timeout_s:
            return
        if latest and _apart(latest[1], pose, JUMP_M, JUMP_RAD):
            self.guard.forget()
            self.trail.clear()
            self.stop(_JUMPED, now)
        self.trail.add(stamp, pose)
        self._odom_at = now
        under_way = self._control
        self.watch(now)
        if under_way and self._control and latest:
            self._steer(pose, max(0.0, stamp - latest[0]), now)

    def expect_sensor(self, name: str) -> None:
        """From now on, the robot moves only while this sensor is heard."""
        self._sensors.setdefault(name, None)

    def hear_sensor(self, name: str, now: Moment) -> None:
        self._sensors[name] = now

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
        if not (self._control or self._waiting):
            return
        fault, age_s = self._fault(now), now.since(self._started)
        if fault:
            # Just after start-up, a step can come before the first reading of a sensor.
            if self._control or self._estopped or age_s > self.settings.max_step_age_s:
                self.stop(fault, now)
        elif self._waiting:
            self._begin(now)
        elif self.settings.dry_run and age_s > DRY_STEP_S:
            self._finish("done", now)

    def stop(self, fault: Fault, now: Moment) -> None:
        if self._step:
            self._end_run(self._step.run, fault, now)

    def _lateness(self, step: Step, now: Moment) -> Fault | None:
        age = now.stamp - step.stamp
        if abs(age) <= self.settings.max_step_age_s:
            return None
        return (
            Reason.OLD_STEP,
            f"the step was {age:.1f} s old: synchronise the clocks, and check use_sim_time",
        )

    def _fault(self, now: Moment) -> Fault | None:
        settings = self.settings
        if self._estopped:
            return ESTOP
        if not self._odom_at or now.since(self._odom_at) > settings.odom_timeout_s:
            return _NO_ODOMETRY
        for name, heard_at in self._sensors.items():
            if not heard_at or now.since(heard_at) > settings.sensor_timeout_s:
                return (
                    Reason.NO_OBSTACLE_SENSOR,
                    f"no current, usable {name}: check its driver and clock, and drive's log",
                )
        run, beat_at = self._heartbeat or (None, now)
        if (
            self._step
            and run == self._step.run
            and now.since(beat_at) > settings.navigator_timeout_s
        ):
            return Reason.NO_NAVIGATOR, "the navigator fell silent"
        if now.since(self._started) > LONGEST_STEP_S:
            return _ENDLESS
        return None

    def _begin(self, now: Moment) -> None:
        assert self._step
        assert self.trail.latest
        origin, pose = self._origin, self.trail.latest[1]
        if not origin or _apart(origin, pose, DISPLACED_M, DISPLACED_RAD):
            origin = pose
        self._waiting = False
        self._control = StepControl(Action[self._step.action.upper()], origin, pose, self.limits)
        self._steer(pose, FIRST_TICK_S, now)

    def _steer(self, pose: Pose, elapsed_s: float, now: Moment) -> None:
        control = self._control
        assert control
        if control.phase == Phase.MOVING and self.guard.blocks(pose, control.remaining_m(pose)):
            self._finish("blocked", now)
            return
        if self.settings.dry_run:
            return
        velocity = control.update(pose, elapsed_s)
        if control.phase == Phase.ASTRAY:
            self.stop(_ASTRAY, now)
        elif control.phase == Phase.STALLED and control.action != Action.FORWARD:
            self.stop(_NOT_TURNING, now)
        elif control.phase == Phase.STALLED:
            self._finish("blocked", now)
        elif control.phase == Phase.DONE:
            self._finish("done", now)
        else:
            self._send(velocity)

    def _end_run(self, run: RunId, fault: Fault, now: Moment) -> None:
        self._ended.setdefault(run, fault)
        while len(self._ended) > REMEMBERED_RUNS:
            self._ended.popitem(last=False)
        if self._step and self._step.run == run:
            if self._control or self._waiting:
                self._finish("aborted", now, fault)
            self._origin = None

    def _finish(self, outcome: StepOutcome, now: Moment, fault: Fault | None = None) -> None:
        control, self._control, self._waiting = self._control, None, False
        assert self._step
        if not control:
            self._answer(self._step, outcome, now, fault)
            return
        latest = self.trail.latest
        self._origin = None
        if outcome == "done":
            self._origin = control.target
        elif outcome == "blocked" and latest:
            self._origin = latest[1]._replace(yaw=control.target.yaw)
        if not self.settings.dry_run:
            self._send(Velocity())
        # After a sudden stop, the robot is at rest only once it has braked.
        speeds, limits = control.velocity, self.limits
        braking_s = max(
            speeds[0] / limits.max_acceleration_m_s2,
            abs(speeds[1]) / limits.max_turn_acceleration_rad_s2,
        )
        at_rest = max(now.stamp, latest[0] if latest else 0) + braking_s
        self._answer(self._step, outcome, now._replace(stamp=at_rest), fault)

    def _answer(self, step: Step, outcome: StepOutcome, now: Moment, fault: Fault | None) -> None:
        reason, message = fault or (Reason.NONE, "")
        self._send(StepResult(step.run, step.step, outcome, now.stamp, reason.value, message))


def _apart(a: Pose, b: Pose, distance_m: float, angle_rad: float) -> bool:
    return math.dist(a.xy, b.xy) > distance_m or abs(wrap(a.yaw - b.yaw)) > angle_rad
