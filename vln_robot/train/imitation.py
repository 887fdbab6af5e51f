"""The navigator's loss: the oracle's actions, with inflection weighting and auxiliary targets."""

from __future__ import annotations

import math
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vln_robot.core.action import Action
from vln_robot.language.instruction import pad
from vln_robot.language.vocabulary import PAD
from vln_robot.networks.model import Model
from vln_robot.networks.policies import Output
from vln_robot.runtime.architecture import WORDING_SLOTS
from vln_robot.sim.routes.route import Route
from vln_robot.sim.routes.wording.speaker import WHOLE_ROUTE
from vln_robot.train.config import TrainConfig
from vln_robot.train.experience import OFF_ROUTE, Drive
from vln_robot.train.optimise import Run
from vln_robot.train.wordings import Narrator

_MIRRORED = np.array([Action.STOP, Action.FORWARD, Action.RIGHT, Action.LEFT])
_MIRRORED_PREVIOUS = np.concatenate([[0], _MIRRORED + 1])
_NO_STEP = -100  # what cross-entropy ignores


@dataclass(frozen=True)
class Batch:
    rgb: Tensor  # (B, T, cells, C)
    depth: Tensor
    previous: Tensor  # (B, T), as are the next five
    action: Tensor
    progress: Tensor
    aim: Tensor
    waypoint: Tensor
    leg: Tensor
    tokens: Tensor  # (B, M, L)
    token_legs: Tensor


class Batches:
    """Episodes of like length, half of them mirrored, each with new wordings."""

    def __init__(
        self, run: Run, config: TrainConfig, narrator: Narrator, drives: list[Drive]
    ) -> None:
        self.run, self.config, self.narrator = run, config, narrator
        self.drives = sorted(drives, key=lambda drive: len(drive.steps))

    def draw(self, step: int, rng: np.random.Generator) -> Batch:
        shared = Random(
            f"{self.run.seed} {step}"
        )  # so that no rank waits for another's longer batch
        wordings = (
            1
            if shared.random() < 0.7
            else shared.randint(min(2, self.config.wordings), self.config.wordings)
        )
        size = math.ceil(self.config.batch / self.run.ranks.count)
        places = np.abs(shared.random() + rng.uniform(-0.08, 0.08, size))
        places = (1 - np.abs(1 - places)) * (len(self.drives) - 1)
        return self.assemble(
            [self.drives[round(place)] for place in places], wordings, Random(rng.random())
        )

    def assemble(self, drives: list[Drive], wordings: int, rng: Random) -> Batch:
        network = self.config.architecture
        shape = (len(drives), max(len(drive.steps) for drive in drives))
        rgb = np.zeros((*shape, *network.rgb.grid, network.rgb.channels), np.float16)
        depth = np.zeros((*shape, network.depth.cells, network.depth.channels), np.float16)
        whole, real = np.zeros((3, *shape), np.int64), np.zeros((3, *shape), np.float32)
        (previous, action, leg), (progress, aim, waypoint) = whole, real
        action[:], leg[:] = _NO_STEP, OFF_ROUTE
        said = []
        for row, (route, steps) in enumerate(drives):
            mirror, span = rng.random() < 0.5 and isinstance(route, Route), np.s_[row, : len(steps)]
            sign = -1 if mirror else 1
            rgb[span] = steps["rgb"].reshape(-1, *rgb.shape[2:])[:, :, ::sign]
            depth[span] = steps["depth"][:, int(mirror)]
            previous[span] = _MIRRORED_PREVIOUS[steps["previous"]] if mirror else steps["previous"]
            action[span] = _MIRRORED[steps["action"]] if mirror else steps["action"]
            progress[span], leg[span] = steps["progress"], steps["leg"]
            aim[span], waypoint[span] = sign * steps["aim"], sign * steps["waypoint"]
            told = (
                self.narrator.narrate(route.mirrored() if mirror else route, wordings, rng)
                if isinstance(route, Route)
                else self.narrator.quote(route, wordings, rng)
            )
            said += (told * WORDING_SLOTS)[:WORDING_SLOTS] if network.has_slots else told
        tokens = pad([[token for token, _ in wording] for wording in said])
        token_legs = pad([[about for _, about in wording] for wording in said], WHOLE_ROUTE)
        words = [x.reshape(len(drives), -1, x.shape[1]) for x in (tokens, token_legs)]
        parts = (
            rgb.reshape(*shape, -1, rgb.shape[-1]),
            depth,
            previous,
            action,
            progress,
            aim,
            waypoint,
            leg,
            *words,
        )
        return Batch(*(torch.from_numpy(part).to(self.run.device) for part in parts))


class Learner(nn.Module):
    """The trainable half of a model, with a head that only training uses."""

    def __init__(self, model: Model, config: TrainConfig) -> None:
        super().__init__()
        self.text, self.policy = model.text, model.policy
        self.policy.dropout.p = config.dropout
        self.bearings = nn.Linear(model.config.state_size, 4)
        self.network, self.weights = model.config, config.loss

    def losses(self, batches: Batches, step: int, rng: np.random.Generator) -> dict[str, Tensor]:
        batch = batches.draw(step, rng)
        text = self.text(batch.tokens)
        rgb, depth = batch.rgb.to(text.dtype), batch.depth.to(text.dtype)
        if self.training:
            rgb = rgb * F.dropout(torch.ones_like(rgb[:, :1, :1]), self.policy.dropout.p / 2)
            depth = depth * F.dropout(torch.ones_like(depth[:, :1]), self.policy.dropout.p / 2)
        state = text.new_zeros(self.network.state_rows, len(rgb), self.network.state_size)
        output = self.policy(rgb, depth, batch.previous, text, batch.tokens != PAD, state)
        real = batch.action != _NO_STEP
        inflection = batch.action != batch.action.roll(1, 1)
        weight = real * torch.where(inflection, self.weights.inflection, 1.0)
        errors = F.cross_entropy(output.logits.float().mT, batch.action, reduction="none")
        angles = torch.stack([batch.aim, batch.waypoint], -1).nan_to_num()
        bearings = self.bearings(output.hidden).float() - torch.cat(
            [angles.sin(), angles.cos()], -1
        )
        losses = {
            "action": _mean(errors, weight),
            "progress": self.weights.progress
            * _mean((output.progress - batch.progress) ** 2, real),
            "bearing": self.weights.bearing
            * _mean(bearings.square().sum(-1), real & ~batch.aim.isnan()),
        }
        if output.cell_attention:
            losses["words"] = self.weights.attention * self._word_loss(output, batch)
            losses["cells"] = self.weights.attention / 2 * self._cell_loss(output, batch)
        return losses

    def _word_loss(self, output: Output, batch: Batch) -> Tensor:
        """Attention should be on the words about the room that the robot is in."""
        about_here = batch.token_legs[:, :, None] == batch.leg[:, None, :, None]
        return _surprise(output.word_attention, about_here)

    def _cell_loss(self, output: Output, batch: Batch) -> Tensor:
        """Attention should be on the column of the picture that holds the way out or the goal."""
        in_view = (batch.aim.abs() < math.pi / 4) & (batch.leg != OFF_ROUTE)
        across = ((1 - batch.aim.tan()) / 2)[..., None]
        losses = []
        for attention, trunk in zip(
            output.cell_attention, (self.network.rgb, self.network.depth), strict=True
        ):
            columns = torch.arange(trunk.cells, device=across.device) % trunk.grid[1]
            near = (columns + 0.5 - across * trunk.grid[1]).abs() < 0.75
            losses.append(_surprise(attention.float(), near & in_view[..., None]))
        return losses[0] + losses[1]


def _surprise(attention: Tensor, wanted: Tensor) -> Tensor:
    """How little attention falls where it is wanted, over the steps at which any is."""
    return _mean(-((attention * wanted).sum(-1) + 1e-4).log(), wanted.any(-1))


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)
