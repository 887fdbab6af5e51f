"""The teacher: the step that leads to the goal while keeping clear of walls and furniture."""

import math

import numpy as np

from vln_robot.core.action import STEP_M, TURN_RAD, Action
from vln_robot.core.pose import Pose, wrap
from vln_robot.sim.ground import Field

ARRIVED_M = 0.3
NEAR_ENOUGH_M = 0.65  # not worth turning back for
LOOK_AHEAD_NODES = 9
STRAIGHT_RAD = math.radians(13)  # under one turn, so that a turn never overshoots into its opposite
_TURNS = TURN_RAD * np.arange(-11, 13)
_AHEAD = 11


def waypoint_bearing(field: Field, pose: Pose) -> float:
    """The turn towards the farthest point of the next metre of path that is in easy reach."""
    ground, path = field.ground, field.path(pose.xy, LOOK_AHEAD_NODES)
    enough = np.minimum.accumulate(ground.clearance(path)) - 0.06
    (easy,) = np.nonzero(ground.narrowest(pose.xy, path) >= enough.clip(ground.body.radius_m))
    return pose.bearing(path[max([min(2, len(path) - 1), *easy])])


def oracle_action(field: Field, pose: Pose) -> Action:
    distance_m = math.dist(pose.xy, field.target)
    if distance_m <= ARRIVED_M:
        return Action.STOP
    bearing = waypoint_bearing(field, pose)
    if (
        distance_m <= NEAR_ENOUGH_M
        and abs(bearing) > math.pi / 4
        and field.distance(pose.xy) < 0.75
    ):
        return Action.STOP
    if abs(bearing) <= STRAIGHT_RAD and field.ground.passable(pose.xy, pose.ahead(STEP_M).xy):
        return Action.FORWARD
    if abs(bearing) > 2.0:
        return Action.LEFT if bearing > 0 else Action.RIGHT
    yaws = pose.yaw + _TURNS
    ends = pose.xy + STEP_M * np.column_stack([np.cos(yaws), np.sin(yaws)])
    blocked = field.ground.narrowest(pose.xy, ends) < field.ground.body.radius_m
    best = int(np.argmin([abs(wrap(turn - bearing)) for turn in _TURNS] + 10 * blocked))
    return Action.FORWARD if best == _AHEAD else Action.LEFT if best > _AHEAD else Action.RIGHT
