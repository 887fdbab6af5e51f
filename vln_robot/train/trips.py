"""One training episode under way: who acts, and what the oracle would have done."""

from __future__ import annotations

import math
from dataclasses import dataclass
from random import Random

import numpy as np

from vln_robot.camera import Camera
from vln_robot.core.action import STEP_M, Action
from vln_robot.mapping.local_map import LocalMap
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.episode import Episode
from vln_robot.sim.generate import GeneratedRoute
from vln_robot.sim.routes.oracle import waypoint_bearing
from vln_robot.sim.scene import Scene
from vln_robot.sim.world import World
from vln_robot.train.experience import NO_ACTION, OFF_ROUTE, Told

MOST_STEPS = 120
MOST_STEPS_OFF_ROUTE = 8  # beyond that the words no longer explain what the oracle does
MOST_STEPS_LOST = 25  # that follow, from which the navigator learns only that it is lost
OFF_THE_PATH_M = 2.5
MOTION_NOISE = (0.008, 0.008)  # metres and radians a step


@dataclass(frozen=True)
class Driver:
    """Who acts: the oracle, with this probability at each step, or else the navigator."""

    oracle_share: float
    slips: float = 0.0  # how often a few random steps begin
    bumps: float = 0.0  # how often it drives on into something that is close ahead
    misled: float = 0.0  # the share of trips on which the navigator has another route's words


class Trip:
    """With the wordings that came with the episode."""

    most_steps = 2 * MOST_STEPS

    def __init__(self, episode: Episode, world: World, dtype: np.dtype) -> None:
        self.episode, self.world, self.wording = episode, world, episode.wordings[0]
        self.told: Told = list(episode.wordings)
        self.rng = Random(f"drive {episode.id}")
        world.reset(episode)
        self.steps = np.zeros(self.most_steps, dtype)
        self.count = 0
        self.previous = 0
        self.lost = False
        self._map = LocalMap() if dtype["local_map"].shape[0] else None
        self._slip: list[Action] = []

    def local_map(self, depth: np.ndarray, camera: Camera) -> np.ndarray:
        if not self._map:
            return np.empty(0, np.float32)
        self._map.add(depth, camera, self.world.odometry.matrix())
        if self.previous == 1 + Action.STOP:
            self._map.bump(self.world.odometry)
        return self._map.features(self.world.odometry)

    def advance(self, seen: tuple[np.ndarray, ...], proposed: Action, driver: Driver) -> bool:
        """Records the colour, depth and map, and takes a step. False once the episode is over."""
        if self.lost:
            self.steps[self.count] = (*seen, 0, np.nan, np.nan, self.previous, NO_ACTION, OFF_ROUTE)
            action = proposed
        else:
            taught, (progress, aim, waypoint, leg) = self.world.oracle_action(), self._labels()
            self.steps[self.count] = (*seen, progress, aim, waypoint, self.previous, taught, leg)
            action = self._choose(taught, proposed, driver)
        self.count += 1
        self._note_if_lost(driver)
        if action == Action.STOP or self.count >= self.most_steps:
            return False
        self.previous = 1 + (action if self.world.step(action) else Action.STOP)
        self.world.move(*(self.rng.gauss(0, sigma) for sigma in MOTION_NOISE))
        return True

    def _labels(self) -> tuple[float, float, float, int]:
        """As in `step_type`; only the generator knows more than the progress."""
        left_m = self.world.distance_to_goal(self.world.position)
        return max(-1.0, 1 - left_m / max(self.episode.geodesic_m, 0.1)), np.nan, np.nan, 0

    def _note_if_lost(self, driver: Driver) -> None:
        """Only the generator knows which rooms the words are about."""

    def _bump(self) -> list[Action]:
        return []

    def _choose(self, taught: Action, proposed: Action, driver: Driver) -> Action:
        if not self._slip and self.count > 0 and self.rng.random() < driver.slips:
            self._slip = [self.rng.choice(list(Action)[1:])] * self.rng.randint(1, 3)
        if not self._slip and driver.bumps and self.rng.random() < driver.bumps:
            self._slip = self._bump()
        if self._slip:
            return self._slip.pop()
        # An early stop would only cut the lesson short; its label has been recorded.
        oracles_turn = proposed == Action.STOP or self.rng.random() < driver.oracle_share
        return taught if oracles_turn else proposed


class GeneratedTrip(Trip):
    """One in a generated house, whose route gets new wordings whenever it is drawn."""

    most_steps = MOST_STEPS
    world: EmbeddedWorld

    def __init__(self, route: GeneratedRoute, dtype: np.dtype, scene: Scene | None = None) -> None:
        """`scene` is the episode's house in another decor, to be seen but not to be walked in."""
        episode = route.episode
        super().__init__(episode, EmbeddedWorld(), dtype)
        self.told, self.scene = route.facts, scene or self.world.scene
        self._field, self._path = self.world.field(careful=True), np.array(episode.path)
        self._aims = [*(door.centre for door in route.doors), route.target]
        rooms = [self.scene.house.room_at(episode.start.xy) or 0]
        for door in route.doors:
            rooms += [k for k in door.rooms if self._space(k) != self._space(rooms[-1])][:1]
        self._spaces = list(map(self._space, rooms))
        self._start_cost = self._field.cost_at(episode.start.xy)

    def mislead(self, other: GeneratedRoute) -> None:
        self.told, self.wording, self.lost = other.facts, other.episode.wordings[0], True
        self.most_steps = 3 * MOST_STEPS_LOST

    def _space(self, room: int) -> int:
        space = self.scene.house.rooms[room].space
        return room if space < 0 else space

    def _labels(self) -> tuple[float, float, float, int]:
        pose = self.world.pose
        space = self._space(self.scene.house.room_at(pose.xy) or 0)
        near = math.sqrt(((self._path - pose.xy) ** 2).sum(1).min()) < OFF_THE_PATH_M
        leg = self._spaces.index(space) if near and space in self._spaces else OFF_ROUTE
        waypoint = waypoint_bearing(self._field, pose)
        aim = waypoint if leg == OFF_ROUTE else pose.bearing(self._aims[leg])
        return max(-1.0, 1 - self._field.cost_at(pose.xy) / self._start_cost), aim, waypoint, leg

    def _note_if_lost(self, driver: Driver) -> None:
        strayed = (self.steps["leg"][: self.count] == OFF_ROUTE).sum() >= MOST_STEPS_OFF_ROUTE
        if strayed and not self.lost:
            onward = MOST_STEPS_LOST if driver.misled else 0
            self.lost, self.most_steps = True, min(self.most_steps, self.count + onward)

    def _bump(self) -> list[Action]:
        pose, ground = self.world.pose, self.world.scene.ground
        free = sum(ground.passable(pose.xy, pose.ahead(k * STEP_M).xy) for k in (1, 2, 3))
        return [Action.FORWARD] * (free + 1) if free < 3 else []
