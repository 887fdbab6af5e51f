"""One step as a stream of velocities, closed on odometry."""

from __future__ import annotations

import copy
import math
from enum import Enum, auto
from typing import Annotated, NamedTuple

import msgspec

from vln_robot.core.action import STEP_M, TURN_RAD, Action
from vln_robot.core.pose import Pose, wrap
from vln_robot.core.settings import Record

TOLERANCE_M, TOLERANCE_RAD = 0.004, math.radians(0.3)
CREEP_M_S, CREEP_RAD_S = 0.025, 0.06  # slower than this, many bases don't move at all
GAIN_PER_S = 3.5  # speed for each unit still to go; low enough for a base that lags by 0.15 s
BRAKING = 0.7  # of the acceleration that is allowed, leaving some in hand
STEER_AHEAD_M = 0.35
MOST_STEER_RAD = math.radians(1)  # back towards the line, so that a step still ends within 2°
ROLLING_STEER_RAD = math.radians(6)  # since a corner that is cut leaves it further off the line
LEAD_S = 0.2  # in which the next step must come, or the robot begins to brake
STALL_S = 1.0
REST_S = 0.1  # without movement, after which a frame is sharp
LONGEST_TICK_S = 0.1


class Limits(Record, frozen=True, kw_only=True):
    max_speed_m_s: Annotated[float, msgspec.Meta(ge=0.03, le=1)] = 0.2
    max_turn_rad_s: Annotated[float, msgspec.Meta(ge=0.1, le=3)] = 0.6
    max_acceleration_m_s2: Annotated[float, msgspec.Meta(ge=0.05, le=5)] = 0.5
    max_turn_acceleration_rad_s2: Annotated[float, msgspec.Meta(ge=0.1, le=15)] = 1.5


class Velocity(NamedTuple):
    forward_m_s: float = 0.0
    turn_rad_s: float = 0.0


class Phase(Enum):
    MOVING = auto()
    SETTLING = auto()
    DONE = auto()
    STALLED = auto()  # commanded to move, and not moving
    ASTRAY = auto()  # moving otherwise than commanded


class Sweep(NamedTuple):
    """A motion for the guard to check."""

    pose: Pose
    distance_m: float
    turn_rad: float


class StepControl:
    """Drives to where the step ends from `origin`, the pose at which the last should have ended.

    Aiming from there, not from where the robot is, keeps errors from adding up.
    """

    def __init__(self, action: Action, origin: Pose, pose: Pose, limits: Limits) -> None:
        self.limits, self.velocity = limits, Velocity()
        self.driving = self._rolled = False
        self._mark, self._still_s = pose, 0.0
        self._worst: list[float]
        self._aim(action, origin, pose)

    def then(self, action: Action, pose: Pose) -> StepControl:
        """The control of the next step, which takes over this one's speed and what is left of it.

        So a turn begins while the robot rolls up to its corner, and a drive before the turn ends.
        """
        other = copy.copy(self)
        other._rolled = True
        other._aim(action, self.target, pose)
        return other

    def nearly_done(self, pose: Pose) -> bool:
        """Whether it is time to decide the next step, which is never more than a step early."""
        (ahead, _, turn), limits = self._errors(pose), self.limits
        if self.action == Action.FORWARD:
            return ahead < min(STEP_M, _lead(limits.max_speed_m_s, limits.max_acceleration_m_s2))
        lead_rad = _lead(limits.max_turn_rad_s, limits.max_turn_acceleration_rad_s2)
        return abs(turn) < min(1.15 * TURN_RAD, lead_rad)

    def remaining(self, pose: Pose) -> list[Sweep]:
        """The rest of the step, or what it would take to stop, if more."""
        (ahead, _, turn), (braking_m, braking_rad) = self._errors(pose), self._braking()
        turn = max(turn, braking_rad, key=abs)
        if self.action != Action.FORWARD:
            to_corner_m = pose.local(self.target.xy)[0] if self.driving else 0.0
            return [Sweep(pose, max(to_corner_m, braking_m), turn)]
        if not self._rolled or abs(turn) < MOST_STEER_RAD:
            return [Sweep(pose, max(ahead, braking_m), 0.0)]
        # Until its turn has died away, the robot swings wide of the step's own lane.
        curve_m = max(braking_m, min(ahead, self.limits.max_speed_m_s * 2 / GAIN_PER_S))
        return [Sweep(pose, curve_m, turn), Sweep(pose._replace(yaw=self.target.yaw), ahead, 0.0)]

    def update(self, pose: Pose, elapsed_s: float, top_speed_m_s: float = math.inf) -> Velocity:
        """The velocity to command, `elapsed_s` after the last call."""
        ahead, left, turn = errors = self._errors(pose)
        moved = (
            math.dist(pose.xy, self._mark.xy) > 0.002
            or abs(wrap(pose.yaw - self._mark.yaw)) > 0.004
        )
        self._mark, self._still_s = (
            (pose, 0.0) if moved else (self._mark, self._still_s + elapsed_s)
        )
        forward = self.action == Action.FORWARD
        to_go_m = ahead if forward else pose.local(self.target.xy)[0]
        self.driving &= to_go_m >= TOLERANCE_M
        turning = not forward and abs(turn) >= TOLERANCE_RAD
        overrun = ahead < -STEP_M / 2
        if overrun or any(
            abs(error) > worst for error, worst in zip(errors, self._worst, strict=True)
        ):
            self.phase = Phase.ASTRAY
        elif self.phase == Phase.MOVING:
            if not (self.driving or turning):
                self.phase = Phase.SETTLING
            elif self._still_s > STALL_S:
                self.phase = Phase.STALLED
        elif (
            self.phase == Phase.SETTLING
            and self._still_s >= REST_S - 1e-6
            and not any(self.velocity)
        ):
            self.phase = Phase.MOVING if not forward and abs(turn) > TURN_RAD / 15 else Phase.DONE
        limits, speed, rate = self.limits, 0.0, 0.0
        if self.phase == Phase.MOVING and self.driving:
            top_speed_m_s = min(top_speed_m_s, limits.max_speed_m_s)
            speed = _approach(to_go_m, top_speed_m_s, limits.max_acceleration_m_s2, CREEP_M_S)
        if self.phase == Phase.MOVING and (forward or turning):
            most_rad = forward * (ROLLING_STEER_RAD if self._rolled else MOST_STEER_RAD)
            turn += _clamp(left / STEER_AHEAD_M, most_rad)
            top, acceleration = limits.max_turn_rad_s, limits.max_turn_acceleration_rad_s2
            rate = math.copysign(
                _approach(abs(turn), top, acceleration, turning * CREEP_RAD_S), turn
            )
        tick_s = min(elapsed_s, LONGEST_TICK_S)
        changes = (
            limits.max_acceleration_m_s2 * tick_s,
            limits.max_turn_acceleration_rad_s2 * tick_s,
        )
        self.velocity = Velocity(*map(_towards, self.velocity, (speed, rate), changes))
        return self.velocity

    def _aim(self, action: Action, origin: Pose, pose: Pose) -> None:
        self.action, self.target, self.phase = action, origin.after(action), Phase.MOVING
        self.driving |= action == Action.FORWARD
        braking_m, braking_rad = self._braking()
        slacks = 0.06 + braking_m, 0.06 + braking_m, 0.2 + abs(braking_rad)
        self._worst = [abs(e) + slack for e, slack in zip(self._errors(pose), slacks, strict=True)]

    def _braking(self) -> tuple[float, float]:
        (speed, rate), limits = self.velocity, self.limits
        return (
            _stopping(speed, limits.max_acceleration_m_s2),
            _stopping(rate, limits.max_turn_acceleration_rad_s2),
        )

    def _errors(self, pose: Pose) -> tuple[float, float, float]:
        """How far the target is ahead and to the left, along its own axes, and the turn to it."""
        behind, right = self.target.local(pose.xy)
        return -behind, -right, wrap(self.target.yaw - pose.yaw)


def _approach(remaining: float, top_speed: float, acceleration: float, creep: float) -> float:
    braking = math.sqrt(2 * BRAKING * acceleration * remaining)
    return min(top_speed, max(creep, min(braking, GAIN_PER_S * remaining)))


def _lead(speed: float, acceleration: float) -> float:
    """How much is still to go, `LEAD_S` before `_approach` falls below this speed."""
    return speed * (LEAD_S + max(speed / (2 * BRAKING * acceleration), 1 / GAIN_PER_S))


def _stopping(speed: float, acceleration: float) -> float:
    return speed * (LONGEST_TICK_S + abs(speed) / acceleration / 2)


def _clamp(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


def _towards(value: float, wanted: float, change: float) -> float:
    return min(max(wanted, value - change), value + change)
