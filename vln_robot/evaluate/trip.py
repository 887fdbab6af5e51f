"""What a robot did in one episode, and the result that this earns."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from vln_robot.core.action import Action
from vln_robot.core.command import Command, Finish, command_of
from vln_robot.core.pose import Pose
from vln_robot.evaluate.metrics import measure
from vln_robot.evaluate.results import EpisodeResult, Outcome
from vln_robot.execution.protocol import DecisionReport, Reason, Status
from vln_robot.sim.axes import Position
from vln_robot.sim.episode import Episode
from vln_robot.sim.world import World

_LOST = (Reason.SPINNING, Reason.TOO_MANY_STEPS, Reason.OUT_OF_TIME)
_GAVE_UP = (Reason.TOO_DARK, Reason.NOT_FOUND, Reason.GAVE_UP, Reason.CANCELLED)


@dataclass
class Trip:
    poses: list[Pose]  # the start, and then each that was passed, at most a step apart
    positions: list[Position]  # the same, with the floor's height
    actions: str = ""
    decisions: list[DecisionReport] = field(default_factory=list)
    status: Status = field(default_factory=Status)  # the last
    contacts: int | None = None  # with the house itself, falls included; counted under the guard

    @classmethod
    def starting(cls, world: World) -> Trip:
        return cls([world.pose], [world.position])

    @property
    def stopped(self) -> bool:
        """Whether it chose where it stands as the goal, even if it doubts that."""
        return self.status.state == "arrived" or self.status.reason == Reason.UNSURE

    def record(self, action: Action, free: bool, world: World) -> None:
        """An action that an agent has just taken by itself, without a mission."""
        self.note_place(world)
        self.note_command(command_of(action), blocked=not free)
        if action == Action.STOP:
            self.status = Status("arrived")

    def note_place(self, world: World) -> None:
        self.poses.append(world.pose)
        self.positions.append(world.position)

    def note_command(self, command: Command, *, blocked: bool = False) -> None:
        letter = "s" if isinstance(command, Finish) else command.direction[0]
        self.actions += letter if blocked else letter.upper()


def judge(world: World, episode: Episode, wordings: Sequence[str], trip: Trip) -> EpisodeResult:
    """The result of a trip that has just ended in this world."""
    status = trip.status
    metrics = measure(
        replace(episode, geodesic_m=world.distance_to_goal(trip.positions[0])),  # for this body
        trip.positions,
        world.distance_to_goal,
        stopped=trip.stopped,
        in_goal_room=world.in_goal_room(),
        collisions=sum(map(str.islower, trip.actions)),
    )
    outcome = Outcome.SUCCESS if metrics.sr else _failure(episode, trip, bool(metrics.oracle))
    odds = [max(one.probabilities) for one in trip.decisions if one.probabilities]
    return EpisodeResult(
        episode.id,
        episode.scene,
        list(wordings),
        outcome,
        metrics,
        trip.actions,
        log_probability=sum(map(math.log, filter(None, odds))) / max(1, len(odds)),
        error=status.message if outcome == Outcome.ERROR else "",
        arrived=status.state == "arrived",
        reason=status.reason.value,
        confidence=status.confidence,
        contacts=trip.contacts,
    )


def _failure(episode: Episode, trip: Trip, came_near: bool) -> Outcome:
    reason = trip.status.reason
    if trip.stopped and came_near:
        return Outcome.PASSED_THE_GOAL
    if trip.stopped:
        on_the_way = any(math.dist(trip.poses[-1].xy, point) < 1 for point in episode.path)
        return Outcome.STOPPED_SHORT if on_the_way else Outcome.WRONG_WAY
    if reason == Reason.BLOCKED or (reason in _LOST and "f" in trip.actions[-10:]):
        return Outcome.STUCK
    if reason in _LOST:
        return Outcome.WANDERED
    return Outcome.GAVE_UP if reason in _GAVE_UP else Outcome.ERROR
