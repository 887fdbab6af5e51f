"""Drives as batches, each time with new wordings and new errors of perception."""

from __future__ import annotations

import math
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from torch import Tensor

from vln_robot.language.instruction import pad
from vln_robot.mapping import map_features
from vln_robot.runtime.architecture import WORDING_SLOTS
from vln_robot.runtime.mirror import MIRRORED_ACTIONS, MIRRORED_PREVIOUS
from vln_robot.sim.routes.itinerary import Itinerary
from vln_robot.sim.routes.wording.speaker import WHOLE_ROUTE
from vln_robot.train.config import TrainConfig
from vln_robot.train.experience import NO_ACTION, OFF_ROUTE, Drive
from vln_robot.train.optimise import Run
from vln_robot.train.spoil import confusions, spoilt_features
from vln_robot.train.wordings import Narrator

ENCODED_SHARE = 0.3  # of a batch, where some drives are encoded and the others labelled
MISTAKEN_SHARE = 0.05  # of the wordings, for a navigator that judges whether it is on its route


@dataclass(frozen=True)
class Batch:
    rgb: Tensor  # (B, T, cells, C)
    depth: Tensor
    local_map: Tensor  # (B, T, features)
    previous: Tensor  # (B, T), as are the next six
    action: Tensor
    leg: Tensor
    progress: Tensor
    aim: Tensor
    waypoint: Tensor
    on_route: Tensor  # 1 or 0; NaN after the drive's end
    tokens: Tensor  # (B, M, L)
    token_legs: Tensor
    naming: Tensor  # (B, M, L, channels), as `Naming` has it; NaN for words that came with a file


class Batches:
    """Episodes of like length, half of them mirrored. `gain` is the RGB encoder's."""

    def __init__(
        self, run: Run, config: TrainConfig, narrator: Narrator, drives: list[Drive], gain: Tensor
    ) -> None:
        self.run, self.config, self.narrator, self.gain = run, config, narrator, gain
        drives = sorted(drives, key=lambda drive: len(drive.steps))
        self.labelled = [drive for drive in drives if drive.labelled]
        self.encoded = [drive for drive in drives if not drive.labelled]

    def draw(self, step: int, rng: np.random.Generator) -> Batch:
        shared = Random(f"{self.run.seed} {step}")  # so that no rank waits for a longer batch
        most = self.config.wordings
        wordings = 1 if shared.random() < 0.85 else shared.randint(min(2, most), most)
        size = math.ceil(self.config.batch / self.run.ranks.count)
        places = np.abs(shared.random() + rng.uniform(-0.03, 0.03, size))
        labelled = round(size * (1 - ENCODED_SHARE)) if self.encoded else size
        drives = []
        for row, place in enumerate(1 - np.abs(1 - places)):
            pool = self.labelled if self.labelled and row < labelled else self.encoded
            drives.append(pool[round(place * (len(pool) - 1))])
        return self.assemble(drives, wordings, Random(rng.random()))

    def assemble(self, drives: list[Drive], wordings: int, rng: Random) -> Batch:
        """The labelled drives come first."""
        network = self.config.architecture
        shape = (len(drives), max(len(drive.steps) for drive in drives))
        rgb = np.zeros((*shape, *network.rgb.grid, network.rgb.channels), np.float16)
        depth = np.zeros((*shape, network.depth.cells, network.depth.channels), np.float16)
        maps = np.zeros((*shape, drives[0].steps["local_map"].shape[1]), np.float32)
        whole, real = np.zeros((3, *shape), np.int64), np.zeros((4, *shape), np.float32)
        (previous, action, leg), (progress, aim, waypoint, on_route) = whole, real
        action[:], leg[:], on_route[:] = NO_ACTION, OFF_ROUTE, np.nan
        said = []
        for row, (told, steps, _) in enumerate(drives):
            mirror, span = (
                rng.random() < 0.5 and not isinstance(told, list),
                np.s_[row, : len(steps)],
            )
            sign, taught = -1 if mirror else 1, steps["action"]
            rgb[span] = steps["rgb"].reshape(-1, *rgb.shape[2:])[:, :, ::sign]
            depth[span], maps[span] = steps["depth"][:, int(mirror)], steps["local_map"]
            previous[span], action[span] = steps["previous"], taught
            if mirror:
                previous[span] = MIRRORED_PREVIOUS[steps["previous"]]
                action[span] = np.where(taught < 0, taught, MIRRORED_ACTIONS[taught.clip(0)])
                maps[span] = map_features.mirrored(maps[span]) if network.map_size else 0
            progress[span], leg[span] = steps["progress"], steps["leg"]
            aim[span], waypoint[span] = sign * steps["aim"], sign * steps["waypoint"]
            mistaken = network.judges_route and isinstance(told, Itinerary)
            mistaken = mistaken and rng.random() < MISTAKEN_SHARE
            on_route[span] = 0 if mistaken else steps["leg"] != OFF_ROUTE
            if isinstance(told, list):
                texts = self.narrator.quote(told, wordings, rng)
            else:
                facts = told.mirrored() if mirror else told
                texts = self.narrator.narrate(facts, wordings, rng, mistaken=mistaken)
            said += (texts * WORDING_SLOTS)[:WORDING_SLOTS] if network.has_slots else texts
        tokens = pad([[token for token, _ in wording] for wording in said])
        token_legs = pad([[about for _, about in wording] for wording in said], WHOLE_ROUTE)
        words = [x.reshape(len(drives), -1, x.shape[1]) for x in (tokens, token_legs)]
        words.append(self._naming(drives, words[0]))
        colour, deep, *rest = (
            torch.from_numpy(part).to(self.run.device)
            for part in (rgb, depth, maps, *whole, *real, *words)
        )
        colour = colour.flatten(2, 3).float()
        if count := sum(drive.labelled for drive in drives):
            colour[:count] = spoilt_features(colour[:count], confusions(count), self.gain)
        return Batch(colour, deep.float(), *rest)

    def _naming(self, drives: list[Drive], tokens: np.ndarray) -> np.ndarray:
        if not self.config.architecture.grounding_heads:
            return np.zeros((*tokens.shape, 0), np.float32)
        naming = self.narrator.naming.targets(tokens.reshape(-1, tokens.shape[2]).tolist())
        naming = naming.reshape(*tokens.shape, -1)
        naming[[isinstance(drive.told, list) for drive in drives]] = np.nan
        return naming
