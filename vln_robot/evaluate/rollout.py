"""One episode in a world that carries out each step at once, under a mission's rules."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import numpy as np

from vln_robot.camera import Camera
from vln_robot.core.action import STEP_M, TURN_RAD, Action
from vln_robot.core.command import Command, command_of
from vln_robot.evaluate.trip import Trip
from vln_robot.execution.protocol import Status
from vln_robot.execution.rules import RunLimits
from vln_robot.execution.stepwise import StepwiseRun
from vln_robot.motion.steps import Motion
from vln_robot.policies.checks import as_policy, assumed_camera
from vln_robot.policies.interface import Policy
from vln_robot.sim.world import World

# A baseline, which needs no images. It chooses an action, knowing whether the last was blocked.
Agent = Callable[[bool], Action]
RANDOM_ODDS = (0.02, 0.68, 0.15, 0.15)  # VLN-CE's random baseline
IMAGE_SIDE = 224  # for a policy that has no model to say


def rendered_camera(policy: Policy, camera: Camera | None = None) -> Camera:
    """This camera, or else the one that the policy assumes, with a size for its images."""
    sides = policy.model_info.image_sides if policy.model_info else (IMAGE_SIDE, IMAGE_SIDE)
    return (camera or assumed_camera(policy)).sized(*sides)


def navigate(
    world: World,
    policy: Any,
    wordings: Sequence[str],
    camera: Camera | None = None,
    *,
    blind: bool = False,
) -> Trip:
    """An instruction that the policy refuses is a failed trip, not an exception."""
    trip, policy = Trip.starting(world), as_policy(policy)
    camera = rendered_camera(policy, camera)
    run = StepwiseRun(policy, wordings, world.body.footprint)
    while run.mission.running:
        rgb, depth = world.observe(camera)
        if blind:
            rgb, depth = np.zeros_like(rgb), np.zeros_like(depth)
        if report := run.decide(rgb, depth, world.odometry, camera):
            trip.decisions.append(report)
            run.finish_step(report.step, blocked=not _carry_out(report.step.command, world, trip))
    trip.status = run.mission.status
    return trip


def drive(world: World, agent: Agent, trip: Trip) -> Trip:
    limits, free = RunLimits(), True
    while trip.status.state == "idle":
        limits.note_position(world.odometry.xy)
        action = agent(not free)
        free = world.step(action)
        trip.record(action, free, world)
        if not trip.stopped and (fault := limits.count(command_of(action), blocked=not free)):
            trip.status = Status("failed", *fault)
    return trip


def random_agent(seed: str) -> Agent:
    rng = Random(seed)
    return lambda _: rng.choices(list(Action), RANDOM_ODDS)[0]


def _carry_out(command: Command, world: World, trip: Trip) -> bool:
    """In pieces of at most a usual step, up to the first that is blocked; False if one was."""
    distance_m, angle_rad = Motion.of(command)
    pieces = max(1, math.ceil(abs(distance_m) / STEP_M + abs(angle_rad) / TURN_RAD))
    for _ in range(pieces):
        free = world.move(distance_m / pieces, angle_rad / pieces)
        trip.note_place(world)
        if not free:
            break
    trip.note_command(command, blocked=not free)
    return free
