"""The navigator's loss: the oracle's actions, with inflection weighting and auxiliary targets."""

from __future__ import annotations

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vln_robot.language.vocabulary import PAD
from vln_robot.networks.model import Model
from vln_robot.networks.policies import Output
from vln_robot.train.batches import Batch, Batches
from vln_robot.train.config import TrainConfig
from vln_robot.train.experience import NO_ACTION, OFF_ROUTE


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
        rgb, depth, local_map = (
            x.to(text.dtype) for x in (batch.rgb, batch.depth, batch.local_map)
        )
        if self.training:
            rgb = rgb * F.dropout(torch.ones_like(rgb[:, :1, :1]), self.policy.dropout.p / 2)
            depth = depth * F.dropout(torch.ones_like(depth[:, :1]), self.policy.dropout.p / 2)
            local_map = local_map * (torch.rand_like(local_map[:, :1]) > self.policy.dropout.p / 3)
        state = text.new_zeros(self.network.state_rows, len(rgb), self.network.state_size)
        words = text, batch.tokens != PAD
        output = self.policy(rgb, depth, batch.previous, *words, state, local_map)
        real = batch.action != NO_ACTION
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
        if self.network.judges_route:
            judged = F.binary_cross_entropy_with_logits(
                output.on_route.float(), batch.on_route.nan_to_num(), reduction="none"
            )
            losses["on_route"] = self.weights.on_route * _mean(judged, ~batch.on_route.isnan())
        if output.cell_attention:
            losses["words"] = self.weights.attention * self._word_loss(output, batch)
            losses["cells"] = self.weights.attention / 2 * self._cell_loss(output, batch)
        if output.grounded_attention:
            losses["naming"] = self._naming_loss(text, batch)
            losses["grounding"] = self.weights.attention / 4 * self._grounding_loss(output, batch)
        return losses

    def _naming_loss(self, text: Tensor, batch: Batch) -> Tensor:
        odds, wanted = text[..., self.network.read_size :].float(), batch.naming
        errors = F.binary_cross_entropy_with_logits(odds, wanted.nan_to_num(), reduction="none")
        return _mean(errors.sum(-1), (batch.tokens != PAD) & ~wanted[..., 0].isnan())

    def _grounding_loss(self, output: Output, batch: Batch) -> Tensor:
        """One head should attend to the things named in this room, and one to those of the last."""
        names, legs = (batch.naming > 0.5).any(-1)[:, :, None], batch.token_legs[:, :, None]
        here = names & (legs == batch.leg[:, None, :, None])
        last = names & (legs == legs.amax(-1, keepdim=True)) & (batch.leg[:, None, :, None] >= 0)
        wanted = torch.stack([here, last], 1)[:, : self.network.grounding_heads]
        early, late = (_surprise(each[:, :2], wanted) for each in output.grounded_attention)
        return early + late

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
