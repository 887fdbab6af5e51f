"""Drives training episodes, many at once if it can, and keeps what the oracle would have done."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch

from vln_robot.camera import Camera
from vln_robot.core.action import STEP_M, Action
from vln_robot.language.instruction import pad
from vln_robot.language.vocabulary import MAX_TOKENS, PAD, Vocabulary
from vln_robot.networks.encoders import fused
from vln_robot.networks.model import Model
from vln_robot.runtime.architecture import WORDING_SLOTS
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.episode import Episode
from vln_robot.sim.generate import split_route
from vln_robot.sim.routes.oracle import waypoint_bearing
from vln_robot.sim.routes.route import Route
from vln_robot.sim.world import World
from vln_robot.train.experience import OFF_ROUTE, Drive, step_type
from vln_robot.train.optimise import Run

MOST_STEPS = 120
MOST_STEPS_OFF_ROUTE = 8  # beyond that the words no longer explain what the oracle does
FRAMES_AT_ONCE = {"cpu": 16, "cuda": 1024}  # on a CPU, more would fall out of the cache
MOTION_NOISE = (0.008, 0.008)  # metres and radians a step


@dataclass(frozen=True)
class Driver:
    """Who acts: the oracle, with this probability at each step, or else the navigator."""

    oracle_share: float
    slips: float = 0.0  # how often a few random steps begin
    bumps: float = 0.0  # how often it drives on into something that is close ahead


class _Trip:
    """One episode under way, with the wordings that came with it."""

    most_steps = 2 * MOST_STEPS

    def __init__(self, episode: Episode, world: World, dtype: np.dtype) -> None:
        self.episode, self.world = episode, world
        self.told: Route | list[str] = list(episode.wordings)
        self.rng = Random(f"drive {episode.id}")
        world.reset(episode)
        self.steps = np.zeros(self.most_steps, dtype)
        self.count = 0
        self.previous = 0
        self._slip: list[Action] = []

    def advance(self, rgb: np.ndarray, depth: np.ndarray, proposed: Action, driver: Driver) -> bool:
        """Records this frame and takes a step. False once the episode is over."""
        taught, (progress, aim, waypoint, leg) = self.world.oracle_action(), self._labels()
        self.steps[self.count] = (rgb, depth, progress, aim, waypoint, self.previous, taught, leg)
        self.count += 1
        action = self._choose(taught, proposed, driver)
        if action == Action.STOP or self._lost() or self.count == self.most_steps:
            return False
        self.previous = 1 + (action if self.world.step(action) else Action.STOP)
        self.world.move(*(self.rng.gauss(0, sigma) for sigma in MOTION_NOISE))
        return True

    def _labels(self) -> tuple[float, float, float, int]:
        """As in `step_type`; only the generator knows more than the progress."""
        left_m = self.world.distance_to_goal(self.world.position)
        return max(-1.0, 1 - left_m / max(self.episode.geodesic_m, 0.1)), np.nan, np.nan, OFF_ROUTE

    def _lost(self) -> bool:
        return False

    def _bump(self) -> list[Action]:
        return []

    def _choose(self, taught: Action, proposed: Action, driver: Driver) -> Action:
        if not self._slip and self.count > 1 and self.rng.random() < driver.slips:
            self._slip = [self.rng.choice(list(Action)[1:])] * self.rng.randint(1, 3)
        if not self._slip and driver.bumps and self.rng.random() < driver.bumps:
            self._slip = self._bump()
        if self._slip:
            return self._slip.pop()
        # An early stop would only cut the lesson short; its label has been recorded.
        return (
            taught
            if proposed == Action.STOP or self.rng.random() < driver.oracle_share
            else proposed
        )


class _GeneratedTrip(_Trip):
    """One in a training house, whose route gets new wordings whenever it is drawn."""

    most_steps = MOST_STEPS
    world: EmbeddedWorld

    def __init__(self, index: int, seed: int, dtype: np.dtype) -> None:
        episode, route = split_route("train", index, seed)
        super().__init__(episode, EmbeddedWorld(), dtype)
        self.told, self._rooms = route, route.rooms
        self._field, house = self.world.field(careful=True), self.world.scene.house
        self._aims = [house.door_between(a, b).centre for a, b in itertools.pairwise(route.rooms)]
        targets = [item for item in house.items_in(route.rooms[-1]) if item.kind == route.target]
        self._aims.append(targets[0].rect.centre if targets else episode.goal)
        self._start_cost = self._field.cost_at(episode.start.xy)

    def _labels(self) -> tuple[float, float, float, int]:
        pose = self.world.pose
        room = self.world.scene.house.room_at(pose.xy)
        leg = self._rooms.index(room) if room in self._rooms else OFF_ROUTE
        waypoint = waypoint_bearing(self._field, pose)
        aim = waypoint if leg == OFF_ROUTE else pose.bearing(self._aims[leg])
        return 1 - self._field.cost_at(pose.xy) / self._start_cost, aim, waypoint, leg

    def _lost(self) -> bool:
        return (self.steps["leg"][: self.count] == OFF_ROUTE).sum() >= MOST_STEPS_OFF_ROUTE

    def _bump(self) -> list[Action]:
        pose, ground = self.world.pose, self.world.scene.ground
        free = sum(ground.passable(pose.xy, pose.ahead(k * STEP_M).xy) for k in (1, 2, 3))
        return [Action.FORWARD] * (free + 1) if free < 3 else []


class Collector:
    def __init__(
        self, run: Run, model: Model, vocabulary: Vocabulary, dataset: EpisodeDataset
    ) -> None:
        self.dataset = dataset
        self.run, self.model, self.vocabulary = run, model, vocabulary
        config = model.config
        self.camera = Camera().sized(config.rgb.image_size, config.depth.image_size)
        self.rgb, self.depth = fused(model.rgb), fused(model.depth)

    def collect(self, indices: Sequence[int], driver: Driver) -> list[Drive]:
        with torch.inference_mode(), self.run.autocast():
            dtype = step_type(self.model.config)
            if not self.dataset.listed:
                return self._collect(
                    [_GeneratedTrip(k, self.run.seed, dtype) for k in indices], driver
                )
            # One at a time and scene by scene, since a process has one Habitat simulator.
            world, episodes = self.dataset.open(), map(self.dataset.episode, indices)
            drives = [
                self._collect([_Trip(episode, world, dtype)], driver)[0]
                for episode in sorted(episodes, key=lambda episode: episode.scene)
            ]
            world.close()
            return drives

    def _collect(self, trips: Sequence[_Trip], driver: Driver) -> list[Drive]:
        config, device = self.model.config, self.run.device
        slots = WORDING_SLOTS if config.has_slots else 1
        rows = [self.vocabulary.encode(trip.episode.wordings[0])[:MAX_TOKENS] for trip in trips]
        tokens = torch.from_numpy(pad(rows)).to(device)[:, None].repeat(1, slots, 1)
        text = self.model.text(tokens)
        state = torch.zeros(config.state_rows, len(trips), config.state_size, device=device)
        active = list(range(len(trips)))
        while active:
            rgb, depth = self._encode([trips[k] for k in active])
            proposed = [0] * len(active)
            if driver.oracle_share < 1:
                previous = torch.tensor([[int(trips[k].previous)] for k in active], device=device)
                words = (text[active], tokens[active] != PAD)
                output = self.model.policy(
                    rgb[:, None], depth[:, :1], previous, *words, state[:, active]
                )
                state[:, active] = output.state.float()
                proposed = output.logits[:, 0].argmax(-1).tolist()
            seen = zip(
                active, rgb.half().cpu().numpy(), depth.half().cpu().numpy(), proposed, strict=True
            )
            active = [
                k for k, x, y, action in seen if trips[k].advance(x, y, Action(action), driver)
            ]
        return [Drive(trip.told, trip.steps[: trip.count]) for trip in trips]

    def _encode(self, trips: list[_Trip]) -> tuple[torch.Tensor, torch.Tensor]:
        """(N, cells, C) and (N, 2, cells, C); depth is also encoded as it would be in a mirror."""
        frames = [trip.world.observe(self.camera) for trip in trips]
        rgb, depth = (
            torch.from_numpy(np.stack(x)).to(self.run.device) for x in zip(*frames, strict=True)
        )
        chunk = FRAMES_AT_ONCE[self.run.device.type]
        both = torch.stack([depth, depth.flip(-1)], 1).flatten(0, 1)
        return (
            torch.cat([self.rgb(part) for part in rgb.split(chunk)]),
            torch.cat([self.depth(part) for part in both.split(2 * chunk)]).unflatten(0, (-1, 2)),
        )
