"""One step as a stream of velocities, closed on odometry."""

from __future__ import annotations

import copy
import math
from enum import Enum, auto
from typing import Annotated, NamedTuple

import msgspec

from vln_robot.core.action import STEP_M, TURN_RAD
from vln_robot.core.pose import Pose, wrap
from vln_robot.core.settings import Record
from vln_robot.motion.steps import Motion

TOLERANCE_M, TOLERANCE_RAD = 0.004, math.radians(0.3)
CREEP_M_S, CREEP_RAD_S = 0.025, 0.06  # slower than this, many bases don't move at all
GAIN_PER_S = 3.5  # speed for each unit still to go; low enough for a base that lags by 0.15 s
BRAKING = 0.7  # of the acceleration that is allowed, leaving some in hand
STEER_AHEAD_M = 0.35
MOST_STEER_RAD = math.radians(1)  # back towards the line, so that a step still ends within 2°
ROLLING_STEER_RAD = math.radians(6)  # since a corner that is cut leaves it further off the line
LOOK_AHEAD_M = 0.3  # of a long move, that the guard checks; a 0.25 m step is checked whole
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

    def __init__(self, motion: Motion, origin: Pose, pose: Pose, limits: Limits) -> None:
        self.limits, self.velocity = limits, Velocity()
        self.driving = self._rolled = False
        self._mark, self._still_s = pose, 0.0
        self.target: Pose
        self._direction: int
        self._worst: list[float]
        self._slacks: tuple[float, float, float]
        self._turn_rad: float  # still to go, which may be more than half a circle
        self._aim(motion, origin, pose)

    def then(self, motion: Motion, pose: Pose) -> StepControl:
        """The control of the next step, which takes over this one's speed and what is left of it.

        So a turn begins while the robot rolls up to its corner, and a drive before the turn ends.
        """
        other = copy.copy(self)
        other._rolled = True
        other._aim(motion, self.target, pose)
        return other

    def nearly_done(self, pose: Pose) -> bool:
        """Whether it is time to decide the next step, which is never more than a step early."""
        (ahead, _, turn), limits = self._errors(pose), self.limits
        if self.motion.distance_m:
            return self._direction * ahead < min(
                STEP_M, _lead(limits.max_speed_m_s, limits.max_acceleration_m_s2)
            )
        lead_rad = _lead(limits.max_turn_rad_s, limits.max_turn_acceleration_rad_s2)
        return abs(turn) < min(1.15 * TURN_RAD, lead_rad)

    def remaining(self, pose: Pose) -> list[Sweep]:
        """The next part of the step, or what it would take to stop, if more."""
        (ahead, _, turn), (braking_m, braking_rad) = self._errors(pose), self._braking()
        turn = _clamp(max(turn, braking_rad, key=abs), math.tau)
        ahead = _clamp(ahead, LOOK_AHEAD_M)
        if self.motion.distance_m < 0:
            return [Sweep(pose, min(ahead, braking_m), 0.0)]
        if not self.motion.distance_m:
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
        self._turn_rad, straight = turn, bool(self.motion.distance_m)
        to_go_m = self._direction * ahead if straight else pose.local(self.target.xy)[0]
        self.driving &= to_go_m >= TOLERANCE_M
        turning = not straight and abs(turn) >= TOLERANCE_RAD
        overrun = self._direction * ahead < -STEP_M / 2
        # Headway that was made on a long step must not be lost again.
        self._worst[0] = min(self._worst[0], abs(ahead) + self._slacks[0] + STEP_M)
        self._worst[2] = min(self._worst[2], abs(turn) + self._slacks[2] + TURN_RAD)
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
            self.phase = Phase.MOVING if not straight and abs(turn) > TURN_RAD / 15 else Phase.DONE
        limits, speed, rate = self.limits, 0.0, 0.0
        if self.phase == Phase.MOVING and self.driving:
            top_speed_m_s = min(top_speed_m_s, limits.max_speed_m_s)
            speed = _approach(to_go_m, top_speed_m_s, limits.max_acceleration_m_s2, CREEP_M_S)
            speed *= self._direction
        if self.phase == Phase.MOVING and (straight or turning):
            most_rad = straight * (ROLLING_STEER_RAD if self._rolled else MOST_STEER_RAD)
            turn += self._direction * _clamp(left / STEER_AHEAD_M, most_rad)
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

    def _aim(self, motion: Motion, origin: Pose, pose: Pose) -> None:
        self.motion, self.phase = motion, Phase.MOVING
        self.target = origin.ahead(motion.distance_m).turned(motion.angle_rad)
        self._turn_rad = wrap(origin.yaw - pose.yaw) + motion.angle_rad
        self._direction = -1 if motion.distance_m < 0 else 1
        self.driving |= bool(motion.distance_m)
        braking_m, braking_rad = self._braking()
        self._slacks = slacks = 0.06 + braking_m, 0.06 + braking_m, 0.2 + abs(braking_rad)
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
        return -behind, -right, self._turn_rad + wrap(self.target.yaw - pose.yaw - self._turn_rad)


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
