"""The RGB encoder that stands on a frozen DINOv2: what each part of a picture shows.

Only its head is trained, and only its head is adapted to another camera.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vln_robot.networks.colours import colour_map
from vln_robot.networks.vit import VisionTransformer
from vln_robot.runtime.architecture import Trunk
from vln_robot.runtime.dinov2 import PATCH, WIDTH

CELLS = 6  # along a side of the map of detections, before it is pooled to the navigator's grid


def pooling_matrix(side: int, grid: tuple[int, int]) -> Tensor:
    """(cells, side²): adaptive pooling as a matrix, since ONNX has no uneven windows."""
    pool = F.adaptive_avg_pool2d(torch.eye(side * side).view(-1, side, side), grid)
    return pool.flatten(1).T.contiguous()


class DetectorHead(nn.Module):
    """Linear in DINOv2's features, which is what carries over from renders to photographs."""

    gain: Tensor
    to_cells: Tensor
    windows: Tensor

    def __init__(self, config: Trunk) -> None:
        super().__init__()
        self.side = side = config.image_size // PATCH
        self.norm = nn.BatchNorm2d(WIDTH)
        self.patch = nn.Conv2d(WIDTH, config.compress_to, 1)
        self.context = nn.Linear(2 * WIDTH, config.compress_to, bias=False)
        # Adapting to a narrower or lower camera can move what is seen to other cells.
        self.pool = nn.Parameter(pooling_matrix(CELLS, config.grid))
        self.register_buffer("gain", torch.ones(config.channels))
        self.register_buffer("to_cells", pooling_matrix(side, (CELLS, CELLS)), persistent=False)
        starts = torch.linspace(0, side - 2, CELLS).round().long()
        windows = (starts[:, None] * (side - 1) + starts).flatten()
        self.register_buffer("windows", windows, persistent=False)

    def logits(self, tokens: Tensor) -> Tensor:
        """(B, 1 + patches, at least WIDTH) -> (B, detections, CELLS²), by the best patch."""
        patches = tokens[:, 1:, :WIDTH].transpose(1, 2).reshape(-1, WIDTH, self.side, self.side)
        patches = self.norm(patches)
        context = self.context(torch.cat([tokens[:, 0, :WIDTH] / 4, patches.mean((2, 3))], 1))
        best = F.max_pool2d(self.patch(patches), 2, 1).flatten(2).index_select(2, self.windows)
        return best + context[..., None]

    def forward(self, tokens: Tensor) -> Tensor:
        """From `Detector.tokens` to (B, cells, C): probabilities, then colours, all scaled."""
        colours = self.to_cells @ tokens[:, 1:, WIDTH:]
        cells = torch.cat([self.logits(tokens).sigmoid().transpose(1, 2), colours], -1)
        return self.pool @ cells * self.gain


class Detector(nn.Module):
    def __init__(self, config: Trunk) -> None:
        super().__init__()
        self.backbone, self.head = VisionTransformer(config.image_size), DetectorHead(config)

    def tokens(self, rgb: Tensor) -> Tensor:
        """The frozen part. (B, H, W, 3) -> (B, 1 + patches, WIDTH + COLOUR_CHANNELS)"""
        colours = colour_map(rgb, self.head.side).flatten(2).transpose(1, 2)
        return torch.cat([self.backbone(rgb), torch.cat([colours[:, :1], colours], 1)], -1)

    def forward(self, rgb: Tensor) -> Tensor:
        """(B, H, W, 3) uint8 -> (B, cells, C)"""
        return self.head(self.tokens(rgb))

    def from_labels(self, detections: Tensor, rgb: Tensor) -> Tensor:
        """As `forward` before its gain, with true (B, C, CELLS, CELLS) detections for its own."""
        colours = F.avg_pool2d(colour_map(rgb, 2 * CELLS), 2)
        return self.head.pool @ torch.cat([detections, colours], 1).flatten(2).transpose(1, 2)
