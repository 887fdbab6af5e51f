"""The RGB and depth encoders: all that has to change for another camera."""

from __future__ import annotations

import copy
from collections import OrderedDict
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.fx.experimental.optimization import fuse
from torch.nn import functional as F
from torchvision.models.resnet import BasicBlock, Bottleneck

from vln_robot.networks.detector import Detector, pooling_matrix
from vln_robot.runtime.architecture import Architecture, Trunk

MAX_DEPTH_M = 10.0


def resnet(config: Trunk, in_channels: int) -> nn.Sequential:
    """A ResNet without its classifier, under torchvision's parameter names."""

    def norm(channels: int) -> nn.Module:
        groups = config.norm_groups
        return nn.GroupNorm(groups, channels) if groups else nn.BatchNorm2d(channels)

    block = Bottleneck if config.block == "bottleneck" else BasicBlock
    channels = config.planes
    layers: OrderedDict[str, nn.Module] = OrderedDict(
        conv1=nn.Conv2d(in_channels, channels, 7, 2, 3, bias=False),
        bn1=norm(channels),
        relu=nn.ReLU(inplace=True),
        maxpool=nn.MaxPool2d(3, 2, 1),
    )
    for stage, count in enumerate(config.stages):
        planes, stride, blocks = config.planes << stage, 2 if stage else 1, []
        for _ in range(count):
            out, shortcut = planes * block.expansion, None
            if stride != 1 or channels != out:
                shortcut = nn.Sequential(nn.Conv2d(channels, out, 1, stride, bias=False), norm(out))
            blocks.append(block(channels, planes, stride, shortcut, norm_layer=norm))
            channels, stride = out, 1
        layers[f"layer{stage + 1}"] = nn.Sequential(*blocks)
    return nn.Sequential(layers)


class RgbEncoder(nn.Module):
    """With `compress_to`, each channel of each cell is a detection: a probability, scaled."""

    pool: Tensor
    gain: Tensor
    mean: Tensor
    deviation: Tensor

    def __init__(self, config: Trunk, normalize: bool) -> None:
        super().__init__()
        self.trunk = resnet(config, 3)
        self.detect = None
        if config.compress_to:
            self.detect = nn.Conv2d(config.trunk_channels, config.compress_to, 1)
            self.register_buffer("gain", torch.ones(config.compress_to))
        mean, deviation = (
            ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)) if normalize else (0.0, 1.0)
        )
        self.register_buffer("mean", 255 * torch.tensor(mean), persistent=False)
        self.register_buffer("deviation", 255 * torch.tensor(deviation), persistent=False)
        side = -(-config.image_size // (2 << len(config.stages)))
        self.register_buffer("pool", pooling_matrix(side, config.grid), persistent=False)

    def feature_map(self, rgb: Tensor) -> Tensor:
        """(B, H, W, 3) uint8 -> (B, C, h, w), before any sigmoid."""
        features = self.trunk(((rgb.float() - self.mean) / self.deviation).permute(0, 3, 1, 2))
        return self.detect(features) if self.detect else features

    def forward(self, rgb: Tensor) -> Tensor:
        """(B, H, W, 3) uint8 -> (B, cells, C)"""
        cells = self.feature_map(rgb).flatten(2).transpose(1, 2)
        return self.pool @ (cells.sigmoid() * self.gain if self.detect else cells)


class DepthEncoder(nn.Module):
    def __init__(self, config: Trunk) -> None:
        super().__init__()
        self.trunk = resnet(config, 1)
        self.compress = nn.Sequential(
            nn.Conv2d(config.trunk_channels, config.channels, 3, padding=1, bias=False),
            nn.GroupNorm(1, config.channels),
            nn.ReLU(),
        )

    def forward(self, depth: Tensor) -> Tensor:
        """(B, H, W) metres, 0 where there is no reading -> (B, cells, C)"""
        scaled = F.avg_pool2d(depth.clamp(0, MAX_DEPTH_M)[:, None] / MAX_DEPTH_M, 2)
        return self.compress(self.trunk(scaled)).flatten(2).transpose(1, 2)


def rgb_encoder(config: Architecture) -> RgbEncoder | Detector:
    if config.rgb.block == "dinov2":
        return Detector(config.rgb)
    return RgbEncoder(config.rgb, config.normalize_rgb)


Encoder = TypeVar("Encoder", bound=nn.Module)


def fused(encoder: Encoder) -> Encoder:
    """A faster copy for inference, with BatchNorm folded into the convolutions."""
    if isinstance(encoder, Detector):
        return encoder
    encoder = copy.deepcopy(encoder).eval()
    encoder.trunk = fuse(encoder.trunk).to(memory_format=torch.channels_last)  # type: ignore
    return encoder


class Encoders(nn.Module):
    def __init__(self, config: Architecture) -> None:
        super().__init__()
        self.rgb = RgbEncoder(config.rgb, config.normalize_rgb)
        self.depth = DepthEncoder(config.depth)

    def forward(self, rgb: Tensor, depth: Tensor) -> tuple[Tensor, Tensor]:
        return self.rgb(rgb), self.depth(depth)
