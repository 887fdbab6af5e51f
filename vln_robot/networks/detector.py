"""The RGB encoder that stands on a frozen DINOv2: what each part of a picture shows."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vln_robot.networks.colours import colour_map
from vln_robot.runtime.architecture import Trunk


class Detector(nn.Module):
    SIDE = 6  # cells along a side, before they are pooled to the navigator's grid
    gain: Tensor

    def __init__(self, config: Trunk) -> None:
        super().__init__()
        self.grid = config.grid
        self.register_buffer("gain", torch.ones(config.channels))

    def pooled(self, detections: Tensor, rgb: Tensor) -> Tensor:
        """(B, C, SIDE, SIDE) and (B, H, W, 3) -> (B, cells, C + colours), before the gain."""
        maps = torch.cat([detections, F.avg_pool2d(colour_map(rgb), 2)], 1)
        window = tuple(self.SIDE // cells for cells in self.grid)
        return F.avg_pool2d(maps, window).flatten(2).transpose(1, 2)
