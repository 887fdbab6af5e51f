"""Ties a word to the thing that it names, in the picture and in a memory of where things were.

The text encoder says which of the RGB encoder's channels each word names. A head that attends to
"sofa" then reads where the sofa is, and can look for the word whose thing is close by. The weights
that do so are shared by all things, so what is learnt of a sofa holds for a rare fireplace.
"""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn

from vln_robot.mapping import map_features
from vln_robot.networks.pooling import attend_to_words
from vln_robot.runtime.architecture import MEMORY_SUMS, Architecture

HEAD_SIZE = 32
FADING = 0.92  # of the memory, at each step
_INTO_THING_M = 0.3  # from the nearest face of an obstacle
_CUE_GAIN = 3.0  # a name is only a part of what a head attends to


class Whereabouts(nn.Module):
    """For each channel of the RGB encoder, cues to where that thing is. It has nothing to learn."""

    unit: Tensor  # undoes the encoder's gain
    rays: Tensor
    beams: Tensor

    def __init__(self, config: Architecture) -> None:
        super().__init__()
        self.grid, self.channels = config.rgb.grid, config.rgb.channels
        self.cues = sum(self.grid) + 7
        edges = torch.linspace(1, -1, self.grid[1] + 1).atan()  # of the columns, in a 90° view
        centres = (edges[:-1] + edges[1:]) / 2
        beams = map_features.BEAMS
        bearings = (torch.arange(beams) / beams + 0.5) % 1 * math.tau - math.pi
        within = ((bearings[:, None] - centres).abs() <= -edges.diff() / 2 + 0.01).float()
        self.register_buffer("unit", torch.ones(self.channels))
        self.register_buffer("rays", torch.stack([centres.cos(), centres.sin()]), persistent=False)
        self.register_buffer("beams", within / within.sum(0), persistent=False)

    def forward(self, rgb: Tensor, local_map: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """(B, T, cells, C), (B, T, features), (rows, B, size) -> (B, T, cues, C), the next state"""
        with torch.autocast(rgb.device.type, enabled=False):
            shares = (rgb.float() * self.unit).reshape(*rgb.shape[:2], *self.grid, self.channels)
            columns, rows, local_map = shares.amax(2), shares.amax(3), local_map.float()
            nearness = local_map[..., map_features.NEARNESS] @ self.beams
            near = (columns * nearness[..., None]).amax(2, keepdim=True)
            remembered, state = self._remember(columns, nearness, local_map, state.float())
            return torch.cat([columns, rows, 2 * near, remembered], 2), state

    def _remember(
        self, columns: Tensor, nearness: Tensor, local_map: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Keeps each thing's mean place in the start's frame. Near and late sightings count most.

        The cues are how well it is remembered and how near it is, each also times its direction.
        """
        sin, cos = (local_map[..., k, None] for k in map_features.TURN)
        ahead, left = (map_features.WAY_M * local_map[..., k, None] for k in map_features.START)
        distance = _INTO_THING_M - map_features.NEAR_M * nearness.clamp(min=0.02).log()
        x, y = distance * self.rays[0] - ahead, distance * self.rays[1] - left
        places = torch.stack([torch.ones_like(x), cos * x - sin * y, sin * x + cos * y], 2)
        sightings = (places @ (columns.square() * nearness[..., None])).flatten(2)
        steps = torch.arange(columns.shape[1], device=columns.device).float()
        ages, size = steps[:, None] - steps, MEMORY_SUMS * self.channels
        before = state.transpose(0, 1).flatten(1)
        sums = (ages >= 0) * FADING ** ages.clamp(min=0) @ sightings
        sums = sums + FADING ** (1 + steps[:, None]) * before[:, None, :size]
        after = torch.cat([sums[:, -1], before[:, size:]], 1).reshape(-1, *state.shape[::2])
        weight, x, y = sums.split(self.channels, -1)
        x, y = x / (weight + 1e-3), y / (weight + 1e-3)
        x, y = cos * x + sin * y + ahead, cos * y - sin * x + left
        distance = (x * x + y * y + 0.04).sqrt()
        faint = 1 - (-2 * weight).exp()
        both = torch.stack([faint, 2 * faint * (-distance / map_features.NEAR_M).exp()], 2)
        cues = [both, both * (x / distance)[:, :, None], both * (y / distance)[:, :, None]]
        return torch.cat(cues, 2), after.transpose(0, 1)


class GroundedAttention(nn.Module):
    """Attention over the words, each of which brings the cues of the thing that it names."""

    def __init__(self, config: Architecture, text_size: int, cues: int) -> None:
        super().__init__()
        self.heads, self.cues = config.grounding_heads, cues
        self.size = self.heads * (HEAD_SIZE + cues)
        self.query = nn.Linear(config.state_size, self.size)
        self.words = nn.Linear(text_size, 2 * self.heads * HEAD_SIZE)

    def forward(
        self, state: Tensor, cues: Tensor, text: Tensor, naming: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """What the heads read, (B, T, size), and their attention, (B, heads, M, T, L).

        `state` is (B, T, D), `cues` (B, T, cues, C), `text` (B, M, L, D) and `naming` (B, M, L, C).
        """
        (batch, steps), heads, wordings = state.shape[:2], self.heads, text.shape[1]
        asked = self.query(state).view(batch, steps, heads, -1)
        what, where = asked.split([HEAD_SIZE, self.cues], -1)
        query = torch.cat([what / math.sqrt(HEAD_SIZE), where @ cues], -1).transpose(1, 2)
        words = self.words(text).view(batch, wordings, -1, 2 * heads, HEAD_SIZE)
        named = naming[:, None].expand(-1, 2 * heads, -1, -1, -1)
        words = torch.cat([words.permute(0, 3, 1, 2, 4), named], -1)
        keys, values = (half.flatten(0, 1) for half in words.split(heads, 1))
        masks = mask[:, None].expand(-1, heads, -1, -1).flatten(0, 1)
        weights = attend_to_words(query.flatten(0, 1), keys, masks)
        read = (weights @ values).mean(1).view(batch, heads, steps, -1).transpose(1, 2)
        found = read[..., HEAD_SIZE:] @ cues.transpose(2, 3)
        joined = torch.cat([read[..., :HEAD_SIZE], _CUE_GAIN * found], -1).flatten(2)
        return joined, weights.view(batch, heads, wordings, steps, -1)
