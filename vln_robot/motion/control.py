"""One step as a stream of velocities, closed on odometry."""

from __future__ import annotations

import math
from enum import Enum, auto
from typing import Annotated, NamedTuple

import msgspec

from vln_robot.action import STEP_M, TURN_RAD, Action
from vln_robot.pose import Pose, wrap
from vln_robot.settings import Record

TOLERANCE_M, TOLERANCE_RAD = 0.004, math.radians(0.3)
CREEP_M_S, CREEP_RAD_S = 0.025, 0.06  # slower than this, many bases don't move at all
GAIN_PER_S = 3.5  # speed for each unit still to go; low enough for a base that lags by 0.15 s
STEER_AHEAD_M = 0.35
MOST_STEER_RAD = math.radians(1)  # back towards the line, so that a step still ends within 2°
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


class StepControl:
    """Drives to where the step ends from `origin`, the pose at which the last should have ended.

    Aiming from there, not from where the robot is, keeps errors from adding up.
    """

    def __init__(self, action: Action, origin: Pose, pose: Pose, limits: Limits) -> None:
        self.action, self.limits = action, limits
        self.target = origin.after(action)
        self.phase = Phase.MOVING
        self.velocity = Velocity()
        self._mark, self._still_s = pose, 0.0
        self._worst = tuple(
            abs(error) + slack
            for error, slack in zip(self._errors(pose), (0.06, 0.06, 0.2), strict=True)
        )

    def remaining(self, pose: Pose) -> tuple[float, float]:
        """Metres or radians: the rest of the step, or what it would take to stop, if more."""
        (ahead, _, turn), (speed, rate), limits = self._errors(pose), self.velocity, self.limits
        if self.action == Action.FORWARD:
            return max(ahead, _stopping(speed, limits.max_acceleration_m_s2)), 0.0
        return 0.0, max(turn, _stopping(rate, limits.max_turn_acceleration_rad_s2), key=abs)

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
        overrun = ahead < -STEP_M / 2
        if overrun or any(
            abs(error) > worst for error, worst in zip(errors, self._worst, strict=True)
        ):
            self.phase = Phase.ASTRAY
        elif self.phase == Phase.MOVING:
            if ahead < TOLERANCE_M if forward else abs(turn) < TOLERANCE_RAD:
                self.phase = Phase.SETTLING
            elif self._still_s > STALL_S:
                self.phase = Phase.STALLED
        elif (
            self.phase == Phase.SETTLING
            and self._still_s >= REST_S - 1e-6
            and not any(self.velocity)
        ):
            self.phase = Phase.MOVING if not forward and abs(turn) > TURN_RAD / 15 else Phase.DONE
        limits, wanted = self.limits, Velocity()
        if self.phase == Phase.MOVING and forward:
            top_speed_m_s = min(top_speed_m_s, limits.max_speed_m_s)
            speed = _approach(ahead, top_speed_m_s, limits.max_acceleration_m_s2, CREEP_M_S)
            steer = GAIN_PER_S * (turn + _clamp(left / STEER_AHEAD_M, MOST_STEER_RAD))
            wanted = Velocity(speed, _clamp(steer, limits.max_turn_rad_s))
        elif self.phase == Phase.MOVING:
            rate = _approach(
                abs(turn), limits.max_turn_rad_s, limits.max_turn_acceleration_rad_s2, CREEP_RAD_S
            )
            wanted = Velocity(0.0, math.copysign(rate, turn))
        tick_s = min(elapsed_s, LONGEST_TICK_S)
        changes = (
            limits.max_acceleration_m_s2 * tick_s,
            limits.max_turn_acceleration_rad_s2 * tick_s,
        )
        self.velocity = Velocity(*map(_towards, self.velocity, wanted, changes))
        return self.velocity

    def _errors(self, pose: Pose) -> tuple[float, float, float]:
        """How far the target is ahead and to the left, along its own axes, and the turn to it."""
        behind, right = self.target.local(pose.xy)
        return -behind, -right, wrap(self.target.yaw - pose.yaw)


def _approach(remaining: float, top_speed: float, acceleration: float, creep: float) -> float:
    braking = math.sqrt(
        1.4 * acceleration * remaining
    )  # 0.7 of what is allowed, leaving some in hand
    return min(top_speed, max(creep, min(braking, GAIN_PER_S * remaining)))


def _stopping(speed: float, acceleration: float) -> float:
    return speed * (LONGEST_TICK_S + abs(speed) / acceleration / 2)


def _clamp(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


def _towards(value: float, wanted: float, change: float) -> float:
    return min(max(wanted, value - change), value + change)
