"""What an agent sees at a place: 36 views, and the ways on, each with its orientation."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from vln_robot.r2r.features import Features
from vln_robot.r2r.graph import HEADINGS, VIEW_RAD, VIEWS, Atlas

# The paper's sines and cosines of heading and elevation, and a mark for stopping; repeated, so that
# dropout and thousands of features don't drown them.
_REPEATS = 4
ORIENTATION_SIZE = 5 * _REPEATS
_VIEW_HEADINGS = VIEW_RAD * (np.arange(VIEWS) % HEADINGS)
_VIEW_ELEVATIONS = VIEW_RAD * (np.arange(VIEWS) // HEADINGS - 1)


class Panorama(NamedTuple):
    views: Tensor  # (B, 36, D + ORIENTATION_SIZE)
    ways: Tensor  # (B, 1 + K, the same); the first is stopping, which has the views' mean
    open: Tensor  # (B, 1 + K)


def look(
    atlas: Atlas,
    features: Features,
    places: np.ndarray,
    headings: np.ndarray,
    device: torch.device,
    kept: Tensor | None = None,
    hand: int = 1,
) -> Panorama:
    """`kept` (B, 1, D) scales the features' channels, for dropout. A `hand` of -1 is a mirror."""
    views = torch.from_numpy(features[places]).to(device).float()
    views = views if kept is None else views * kept
    is_open = atlas.neighbours[places] >= 0
    used = np.s_[places, : is_open.sum(1).max()]
    faced = torch.from_numpy(atlas.views[used]).to(device)
    ways = torch.cat([views.mean(1, True), views[torch.arange(len(places))[:, None], faced]], 1)
    turns = _orientation(hand * (atlas.headings[used] - headings[:, None]), atlas.elevations[used])
    stop = np.broadcast_to(np.eye(5, dtype=np.float32)[4], (len(places), 1, 5))
    around = _orientation(hand * (_VIEW_HEADINGS - headings[:, None]), _VIEW_ELEVATIONS)

    def joined(seen: Tensor, angles: np.ndarray) -> Tensor:
        return torch.cat([seen, *[torch.from_numpy(angles).to(device)] * _REPEATS], -1)

    is_open = np.pad(is_open[:, : faced.shape[1]], ((0, 0), (1, 0)), constant_values=True)
    return Panorama(
        joined(views, around),
        joined(ways, np.concatenate([stop, turns], 1)),
        torch.from_numpy(is_open).to(device),
    )


def _orientation(headings: np.ndarray, elevations: np.ndarray) -> np.ndarray:
    angles = np.zeros((*headings.shape, 5), np.float32)
    for k, angle in ((0, headings), (2, elevations)):
        angles[..., k], angles[..., k + 1] = np.sin(angle), np.cos(angle)
    return angles
