"""What a navigator would have decided on each frame of a recording."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from vln_robot.core.action import STEP_M, TURN_RAD, Action
from vln_robot.core.pose import Pose, wrap
from vln_robot.navigator import Decision, Navigator
from vln_robot.robot.bags import BagFrame

NEARLY = 0.9  # of a step, since the robot that was recorded may itself have stepped


def replay(
    navigator: Navigator, frames: Iterable[BagFrame]
) -> Iterator[tuple[BagFrame, int, Decision]]:
    """Each frame, the number of the step that it belongs to, and the decision.

    The navigator's memory counts steps, not frames. So while the odometry shows less than a step,
    a frame decides the same step again; without odometry, each frame is a step.
    """
    anchor: Pose | None = None
    step, done = -1, None
    for frame in frames:
        pose = None if frame.pose is None else Pose.of_matrix(frame.pose)
        moved = _step_between(anchor, pose) if anchor and pose else None
        if anchor and pose and not moved:
            navigator.take_back()
        else:
            anchor, step, done = pose, step + 1, moved
        navigator.camera = frame.camera
        yield frame, step, navigator.step(frame.rgb, frame.depth, frame.pose, done)


def _step_between(before: Pose, after: Pose) -> Action | None:
    turn = wrap(after.yaw - before.yaw)
    if abs(turn) >= NEARLY * TURN_RAD:
        return Action.LEFT if turn > 0 else Action.RIGHT
    return Action.FORWARD if abs(complex(*before.local(after.xy))) >= NEARLY * STEP_M else None
