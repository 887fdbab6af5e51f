"""DINOv2-small's vision transformer, for the weights of `runtime.dinov2`."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vln_robot.runtime.dinov2 import BLOCKS, HEADS, PATCH, WIDTH

_EPSILON = 1e-6


class Block(nn.Module):
    def __init__(self, tokens: int) -> None:
        super().__init__()
        self.tokens = tokens
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH, _EPSILON), nn.LayerNorm(WIDTH, _EPSILON)
        self.qkv, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.expand, self.contract = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        heads = self.qkv(self.norm1(x)).view(-1, self.tokens, 3 * HEADS, WIDTH // HEADS)
        query, key, value = heads.transpose(1, 2).split(HEADS, 1)
        attended = (query @ key.transpose(2, 3)).softmax(-1) @ value
        x = x + self.mix(attended.transpose(1, 2).reshape(-1, self.tokens, WIDTH))
        return x + self.contract(F.gelu(self.expand(self.norm2(x))))


class VisionTransformer(nn.Module):
    def __init__(self, image_size: int) -> None:
        super().__init__()
        self.side = image_size // PATCH
        self.patches = nn.Linear(3 * PATCH * PATCH, WIDTH)
        self.positions = nn.Parameter(torch.zeros(self.side**2, WIDTH))
        self.summary = nn.Parameter(torch.zeros(1, WIDTH))
        self.blocks = nn.Sequential(*(Block(1 + self.side**2) for _ in range(BLOCKS)))
        self.norm = nn.LayerNorm(WIDTH, _EPSILON)
        self.requires_grad_(False)

    def forward(self, rgb: Tensor) -> Tensor:
        """(B, H, W, 3) of 0 to 255 -> (B, 1 + patches, WIDTH): the class token, then row by row."""
        tiles = rgb.float().view(-1, self.side, PATCH, self.side, 3 * PATCH).transpose(2, 3)
        x = self.patches(tiles.reshape(-1, self.side**2, 3 * PATCH * PATCH)) + self.positions
        return self.norm(self.blocks(torch.cat([self.summary.expand_as(x[:, :1]), x], 1)))
