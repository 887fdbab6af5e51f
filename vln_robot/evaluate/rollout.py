"""One episode in a world, driven by a navigator or by a baseline."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from random import Random

import numpy as np

from vln_robot.core.action import MAX_STEPS, Action
from vln_robot.core.errors import VlnError
from vln_robot.core.pose import Pose
from vln_robot.evaluate.metrics import measure
from vln_robot.evaluate.results import EpisodeResult, Outcome
from vln_robot.navigator import Decision, Navigator
from vln_robot.sim.axes import Position
from vln_robot.sim.episode import Episode
from vln_robot.sim.world import World

# Chooses the next action, knowing whether the last one was blocked.
Agent = Callable[[bool], Action]
RANDOM_ODDS = (0.02, 0.68, 0.15, 0.15)  # VLN-CE's random baseline


@dataclass
class Trip:
    poses: list[Pose]  # the start, then after each action
    positions: list[Position]  # the same, with the floor's height
    actions: str = ""
    decisions: list[Decision] = field(default_factory=list)
    error: str = ""

    @classmethod
    def starting(cls, world: World) -> Trip:
        return cls([world.pose], [world.position])

    @property
    def stopped(self) -> bool:
        return self.actions.endswith("S")

    def record(self, action: Action, free: bool, world: World) -> None:
        self.actions += action.name[0] if free else action.name[0].lower()
        self.poses.append(world.pose)
        self.positions.append(world.position)


def drive(world: World, agent: Agent, trip: Trip, most_blocked: int = MAX_STEPS) -> Trip:
    free, blocked = True, 0
    while len(trip.actions) < MAX_STEPS and blocked < most_blocked and not trip.stopped:
        action = agent(not free)
        free = world.step(action)
        blocked = 0 if free and action == Action.FORWARD else blocked + (not free)
        trip.record(action, free, world)
    return trip


def navigate(
    world: World,
    navigator: Navigator,
    wordings: Sequence[str],
    *,
    blind: bool = False,
    most_blocked: int = MAX_STEPS,
) -> Trip:
    """An instruction that the navigator refuses is a failed trip, not an exception."""
    trip, camera = Trip.starting(world), navigator.bundle.sized(navigator.camera)

    def agent(blocked: bool) -> Action:
        rgb, depth = world.observe(camera)
        if blind:
            rgb, depth = np.zeros_like(rgb), np.zeros_like(depth)
        trip.decisions.append(navigator.step(rgb, depth, world.odometry, blocked=blocked))
        return trip.decisions[-1].action

    try:
        navigator.reset(wordings)
        drive(world, agent, trip, most_blocked)
    except VlnError as error:
        trip.error = str(error)
    return trip


def random_agent(seed: str) -> Agent:
    rng = Random(seed)
    return lambda _: rng.choices(list(Action), RANDOM_ODDS)[0]


def judge(world: World, episode: Episode, wordings: Sequence[str], trip: Trip) -> EpisodeResult:
    """The result of a trip that has just ended in this world."""
    stopped = trip.stopped
    metrics = measure(
        replace(episode, geodesic_m=world.distance_to_goal(trip.positions[0])),  # for this body
        trip.positions,
        world.distance_to_goal,
        stopped=stopped,
        in_goal_room=world.in_goal_room(),
        collisions=trip.actions.count("f"),
    )
    outcomes = {
        Outcome.ERROR: trip.error,
        Outcome.SUCCESS: metrics.sr,
        Outcome.STUCK: not stopped and "f" in trip.actions[-10:],
        Outcome.WANDERED: not stopped,
        Outcome.PASSED_THE_GOAL: metrics.oracle,
        Outcome.STOPPED_SHORT: any(
            math.dist(trip.poses[-1].xy, point) < 1 for point in episode.path
        ),
    }
    outcome = next((outcome for outcome, holds in outcomes.items() if holds), Outcome.WRONG_WAY)
    log_odds = [math.log(decision.probabilities.max()) for decision in trip.decisions]
    last = trip.decisions[-1] if trip.decisions else None
    unsure = bool(last and last.unsure)
    return EpisodeResult(
        episode.id,
        episode.scene,
        list(wordings),
        outcome,
        metrics,
        trip.actions,
        log_probability=sum(log_odds) / max(1, len(log_odds)),
        error=trip.error,
        arrived=stopped and not unsure,
        reason="unsure" if stopped and unsure else "",
        confidence=last.confidence if last else None,
    )
