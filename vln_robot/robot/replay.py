"""What a policy would have decided on each frame of a recording."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vln_robot.core.action import STEP_M, TURN_RAD
from vln_robot.core.command import Command, Move, Turn
from vln_robot.core.pose import Pose, wrap
from vln_robot.policies.checks import checked_act
from vln_robot.policies.interface import Explanation, Observation, Policy
from vln_robot.robot.bags import BagFrame

NEARLY = 0.9  # of a step, since the robot that was recorded may itself have stepped


class Replayed(NamedTuple):
    frame: BagFrame
    step: int  # the number of the step that the frame belongs to
    command: Command
    explanation: Explanation


def replay(policy: Policy, frames: Iterable[BagFrame]) -> Iterator[Replayed]:
    """A policy's memory counts steps, not frames.

    So while the odometry shows less than a step, a frame decides the same step again; for a policy
    that can't take a decision back, the last one stands. Without odometry, each frame is a step.
    """
    anchor: Pose | None = None
    last: Replayed | None = None
    step, done = -1, None
    for frame in frames:
        pose = None if frame.pose is None else Pose.of_matrix(frame.pose)
        moved = _step_between(anchor, pose, last.command) if last and anchor and pose else None
        if moved or not (last and anchor and pose):
            anchor, step, done = pose, step + 1, moved
        elif not policy.take_back():
            yield last._replace(frame=frame)
            continue
        observation = Observation(
            frame.rgb, frame.depth, frame.camera, pose, base_to_world=frame.pose, previous=done
        )
        last = Replayed(frame, step, *checked_act(policy, observation))
        yield last


def _step_between(before: Pose, after: Pose, asked: Command) -> Move | Turn | None:
    """A step is of the size that was asked for, or else of the usual one."""
    turn_rad = abs(asked.angle_rad) if isinstance(asked, Turn) else TURN_RAD
    step_m = abs(asked.distance_m) if isinstance(asked, Move) else STEP_M
    turned = wrap(after.yaw - before.yaw)
    if abs(turned) >= NEARLY * min(turn_rad, math.pi):
        return Turn(math.copysign(turn_rad, turned))
    return Move(step_m) if math.dist(before.xy, after.xy) >= NEARLY * step_m else None
