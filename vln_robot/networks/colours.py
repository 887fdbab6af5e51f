"""The colour of each part of a picture, in channels that words such as "pink" can pick out."""

from __future__ import annotations

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from vln_robot.runtime.architecture import COLOUR_CHANNELS

_HUES = torch.arange(COLOUR_CHANNELS - 2) * (math.tau / (COLOUR_CHANNELS - 2))
_PRIMARIES = torch.arange(3)[:, None] * (math.tau / 3)
_ALONG, _ACROSS = (_HUES - _PRIMARIES).cos(), (_HUES - _PRIMARIES).sin()


def colour_map(rgb: Tensor, side: int) -> Tensor:
    """(B, H, W, 3) -> (B, COLOUR_CHANNELS, side, side): eight hues, pale and dark."""
    patches = F.avg_pool2d(rgb.float().permute(0, 3, 1, 2), int(rgb.shape[1]) // side) / 255
    colours = patches.permute(0, 2, 3, 1)
    value = colours.mean(-1, keepdim=True)
    along, across = (colours @ axes.to(colours) / (value + 0.15) for axes in (_ALONG, _ACROSS))
    hues = (5 * (along - 1.2 * across.abs() - 0.02).relu()).tanh()
    pale, dark = (2.5 * (value - 0.5)).clamp(0, 1), (4 * (0.35 - value)).clamp(0, 1)
    return torch.cat([hues, pale, dark], -1).permute(0, 3, 1, 2)
