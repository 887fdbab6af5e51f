"""What every `World` must do, as checks that run on any episode of any scene."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from vln_robot.camera import Camera, Intrinsics, ReferenceView
from vln_robot.camera.mount import measure_mount
from vln_robot.core.action import MAX_STEPS, STEP_M, TURN_RAD, Action
from vln_robot.core.pose import Pose, wrap
from vln_robot.sim.episode import Episode
from vln_robot.sim.world import World

_LEVEL = Camera().sized(128, 128)
# Each gives an error, and the most that it may be.
Check = Callable[[World, Episode], tuple[float, float]]


def it_starts_where_the_episode_does(world: World, episode: Episode) -> tuple[float, float]:
    errors = (
        math.dist(world.position, episode.positions[0]),
        wrap(world.pose.yaw - episode.start.yaw),
    )
    return float(np.abs([*errors, *world.odometry]).max()), 1e-4


def the_distance_to_the_goal_is_the_episodes(world: World, episode: Episode) -> tuple[float, float]:
    return abs(world.distance_to_goal(world.position) / episode.geodesic_m - 1), 0.15


def left_is_a_positive_turn(world: World, episode: Episode) -> tuple[float, float]:
    world.step(Action.LEFT)
    turns = wrap(world.pose.yaw - episode.start.yaw), world.odometry.yaw
    return float(np.abs(np.subtract(turns, TURN_RAD)).max()), 1e-4


def small_moves_add_up_to_a_step(world: World, episode: Episode) -> tuple[float, float]:
    while (action := world.oracle_action()) in (Action.LEFT, Action.RIGHT):
        world.step(action)
    end = world.pose.ahead(STEP_M)
    for _ in range(25):
        world.move(STEP_M / 25, 0)
    return math.dist(world.pose.xy, end.xy), 0.03


def walls_stop_the_robot(world: World, episode: Episode) -> tuple[float, float]:
    return float(all(world.step(Action.FORWARD) for _ in range(MAX_STEPS))), 0


def the_oracle_arrives(world: World, episode: Episode) -> tuple[float, float]:
    for _ in range(MAX_STEPS):
        world.step(world.oracle_action())
    return world.distance_to_goal(world.position), 1.0


def cameras_agree_on_the_scene(world: World, episode: Episode) -> tuple[float, float]:
    """Another height, pitch, roll, lens and heading, in metres of depth: this pins every axis."""
    lens = Intrinsics(160, 120, 110, 115, 84, 55)
    other = Camera(height=0.9, pitch=-12, roll=8, x=0.05, y=0.03, color=lens)
    view, truth, pose = (
        ReferenceView(_LEVEL.color_intrinsics(128, 128)),
        world.observe(_LEVEL),
        world.pose,
    )
    world.step(Action.LEFT)
    view.add(*world.observe(other), lens, world.pose.matrix() @ other.camera_to_base)
    depth = view.render(pose.matrix() @ _LEVEL.camera_to_base)[1]
    both = (depth > 0) & (truth.depth > 0)
    return float(np.median(np.abs(depth - truth.depth)[both])) if both.any() else math.inf, 0.03


def the_floor_is_below_the_camera(world: World, episode: Episode) -> tuple[float, float]:
    """A navmesh floats up to 0.2 m over its floor."""
    camera, depths = replace(_LEVEL, height=0.8, pitch=-35), []
    for _ in range(8):
        depths.append(world.observe(camera).depth)
        world.move(0, math.tau / 8)
    measured = measure_mount(camera, depths, [np.eye(4)] * len(depths))
    return abs(measured.height - camera.height) if measured else math.inf, 0.25


def the_laser_agrees_with_the_camera(world: World, episode: Episode) -> tuple[float, float]:
    depth = world.observe(Camera(height=0.5, yaw=90).sized(65, 65)).depth[32, 32]
    return abs(float(world.scan(4, 0.5, Pose(0, 0, 0))[3]) / depth - 1) if depth else 0.0, 0.05


CHECKS: list[Check] = [
    it_starts_where_the_episode_does,
    the_distance_to_the_goal_is_the_episodes,
    left_is_a_positive_turn,
    small_moves_add_up_to_a_step,
    walls_stop_the_robot,
    the_oracle_arrives,
    cameras_agree_on_the_scene,
    the_floor_is_below_the_camera,
    the_laser_agrees_with_the_camera,
]


def check_world(world: World, episode: Episode) -> Iterator[tuple[str, float, float]]:
    for check in CHECKS:
        world.reset(episode)
        yield check.__name__.replace("_", " "), *check(world, episode)
