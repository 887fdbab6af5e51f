"""The renderer's labels, spoilt as an encoder spoils them.

DINOv2 is too slow for a million frames, so the navigator learns mostly from these. Most of an
encoder's errors last as long as the room does: this sofa is missed, that wardrobe passes for a
fridge. So each drive gets one random matrix of confusions, and each frame a little noise.
"""

from __future__ import annotations

from functools import cache

import torch
from torch import Tensor

from vln_robot.train.labels import DETECTIONS, ROOMS

_ALIKE = [
    "sofa,armchair,bed,bench,chair",
    "bed,crib,bathtub,sofa",
    "coffee table,dining table,table,desk,bench,ironing board",
    "chair,stool,armchair,dining table",
    "cabinet,dresser,wardrobe,nightstand,counter,island,desk,box",
    "wardrobe,fridge,door,bookshelf,pillar,shower",
    "counter,stove,sink,island,washing machine,fridge",
    "toilet,sink,bathtub,basket,washing machine",
    "painting,mirror,window,television,clock,door",
    "plant,vase,lamp,coat rack",
    "doorway,door,window,mirror",
    "stairs,bookshelf,radiator,crib",
    "piano,fireplace,cabinet,television",
    "treadmill,weights,bicycle",
    "hallway,empty room,porch",
    "living room,dining room,office,bedroom,hallway,empty room",
    "kitchen,dining room,laundry room,bathroom",
    "bedroom,office,gym,empty room",
]


@cache
def _likeness() -> tuple[Tensor, Tensor]:
    """(C, C): which labels are mistaken for which; and (C,): which are rooms."""
    alike = torch.zeros(len(DETECTIONS), len(DETECTIONS))
    for group in _ALIKE:
        members = torch.tensor([DETECTIONS.index(name) for name in group.split(",")])
        alike[members[:, None], members] = 1
    return alike.fill_diagonal_(0), torch.tensor([name in ROOMS for name in DETECTIONS])


def confusions(count: int) -> Tensor:
    """(count, C, C): how strongly each true label, a row, shows in each channel."""
    (alike, is_room), size = _likeness(), len(DETECTIONS)
    severity = 0.25 + 0.75 * torch.rand(count, 1, 1)
    missed = severity * torch.rand(count, size, 1) ** 1.5 * torch.where(is_room, 0.8, 1.0)[:, None]
    missed[:, DETECTIONS.index("nearness")] *= 0.3
    draws = torch.rand(count, size, size)
    near = alike * draws**4
    near *= missed / near.sum(-1, keepdim=True).clamp(min=0.3)
    stray = 0.3 * severity * (1 - draws) ** 60 * torch.where(is_room, 0.5, 1.0)[:, None]
    stray[:, DETECTIONS.index("nearness")] = 0
    return torch.eye(size) * (1 - missed) * 0.9 + 0.8 * near + stray


def spoilt_features(features: Tensor, confusion: Tensor, gain: Tensor) -> Tensor:
    """(B, T, cells, C) labels and colours -> the like of what the encoder would have given."""
    labels, colours = features[..., : len(DETECTIONS)], features[..., len(DETECTIONS) :]
    batch, steps, cells, size = labels.shape
    seen = (labels.flatten(1, 2) @ confusion.to(labels)).view(labels.shape)
    by_label = torch.rand(batch, steps, 1, size, device=labels.device)
    by_cell = torch.rand(batch, steps, cells, 1, device=labels.device)
    flicker = 0.7 + 0.6 * by_label.roll(1, 0 if batch > 1 else -1)
    seen = seen.mul_(flicker).addcmul_(0.25 * by_label**40 + 0.01, by_cell**3)
    return torch.cat([seen.clamp_(max=1), colours], -1).mul_(gain)
