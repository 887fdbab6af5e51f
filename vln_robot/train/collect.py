"""Drives through training houses, many at once, and keeps what the oracle would have done."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from torch.fx.experimental.optimization import fuse

from vln_robot.action import STEP_M, Action
from vln_robot.camera import Camera
from vln_robot.language.instruction import pad
from vln_robot.language.vocabulary import PAD, Vocabulary
from vln_robot.networks.model import Model
from vln_robot.runtime.architecture import WORDING_SLOTS
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.generate import split_route
from vln_robot.sim.oracle import waypoint_bearing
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
    """One episode under way."""

    def __init__(self, index: int, seed: int, dtype: np.dtype) -> None:
        self.episode, self.route = split_route("train", index, seed)
        self.rng = Random(f"drive {self.episode.id}")
        self.world = EmbeddedWorld()
        self.world.reset(self.episode)
        self.field = self.world.field(careful=True)
        self.steps = np.zeros(MOST_STEPS, dtype)
        self.count = 0
        self.previous = 0
        self._slip: list[Action] = []
        house, rooms = self.world.scene.house, self.route.rooms
        ways_out = itertools.pairwise(rooms)
        self._aims = [house.door_between(a, b).centre for a, b in ways_out]
        targets = [item for item in house.items_in(rooms[-1]) if item.kind == self.route.target]
        self._aims.append(targets[0].rect.centre if targets else self.episode.goal)
        self._start_cost = self.field.cost_at(self.episode.start.xy)

    def advance(self, rgb: np.ndarray, depth: np.ndarray, proposed: Action, driver: Driver) -> bool:
        """Records this frame and takes a step. False once the episode is over."""
        pose, rooms, taught = self.world.pose, self.route.rooms, self.world.oracle_action()
        room = self.world.scene.house.room_at(pose.xy)
        leg = rooms.index(room) if room in rooms else OFF_ROUTE
        waypoint = waypoint_bearing(self.field, pose)
        aim = waypoint if leg == OFF_ROUTE else pose.bearing(self._aims[leg])
        progress = 1 - self.field.cost_at(pose.xy) / self._start_cost
        self.steps[self.count] = (rgb, depth, progress, aim, waypoint, self.previous, taught, leg)
        self.count += 1
        action = self._choose(taught, proposed, driver)
        lost = (
            np.count_nonzero(self.steps["leg"][: self.count] == OFF_ROUTE) >= MOST_STEPS_OFF_ROUTE
        )
        if action == Action.STOP or lost or self.count == MOST_STEPS:
            return False
        self.previous = 1 + (action if self.world.step(action) else Action.STOP)
        self.world.move(*(self.rng.gauss(0, sigma) for sigma in MOTION_NOISE))
        return True

    def _choose(self, taught: Action, proposed: Action, driver: Driver) -> Action:
        if not self._slip and self.count > 1 and self.rng.random() < driver.slips:
            self._slip = [self.rng.choice(list(Action)[1:])] * self.rng.randint(1, 3)
        if not self._slip and driver.bumps and self.rng.random() < driver.bumps:
            pose, ground = self.world.pose, self.world.scene.ground
            free = sum(ground.passable(pose.xy, pose.ahead(k * STEP_M).xy) for k in (1, 2, 3))
            self._slip = [Action.FORWARD] * (free + 1) if free < 3 else []
        if self._slip:
            return self._slip.pop()
        # An early stop would only cut the lesson short; its label has been recorded.
        return (
            taught
            if proposed == Action.STOP or self.rng.random() < driver.oracle_share
            else proposed
        )


class Collector:
    def __init__(self, run: Run, model: Model, vocabulary: Vocabulary) -> None:
        self.run, self.model, self.vocabulary = run, model, vocabulary
        config = model.config
        self.camera = Camera().sized(config.rgb.image_size, config.depth.image_size)
        self.rgb, self.depth = copy.deepcopy(model.rgb).eval(), copy.deepcopy(model.depth).eval()
        for encoder in (self.rgb, self.depth):
            encoder.trunk = fuse(encoder.trunk).to(memory_format=torch.channels_last)  # type: ignore

    def collect(self, indices: Sequence[int], driver: Driver) -> list[Drive]:
        with torch.inference_mode(), self.run.autocast():
            return self._collect(indices, driver)

    def _collect(self, indices: Sequence[int], driver: Driver) -> list[Drive]:
        config, device = self.model.config, self.run.device
        trips = [_Trip(index, self.run.seed, step_type(config)) for index in indices]
        slots = WORDING_SLOTS if config.has_slots else 1
        rows = [self.vocabulary.encode(trip.episode.wordings[0]) for trip in trips]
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
        return [Drive(trip.route, trip.steps[: trip.count]) for trip in trips]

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
