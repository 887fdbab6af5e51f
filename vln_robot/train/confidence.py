"""Fits a navigator's confidence to how its runs really end in validation homes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from tqdm import tqdm

from vln_robot.evaluate.rollout import navigate
from vln_robot.evaluate.trip import judge
from vln_robot.navigator import Navigator
from vln_robot.runtime.confidence import CUES, ConfidenceModel
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.generate import ROUTES_PER_HOUSE

MISLED_EVERY = 2  # of the episodes, one in this many is also driven on another route's words
SUCCESSES_CLAIMED = 0.86  # the threshold lets this share of the validation successes through
RIDGE = 2.0


class Stop(NamedTuple):
    cues: list[float]
    success: bool
    misled: bool


def validation_stops(navigator: Navigator, dataset: EpisodeDataset, count: int) -> list[Stop]:
    """Runs that end without a stop have no confidence to fit."""
    world, stops = dataset.open(), []
    for index in tqdm(range(count), "validating", leave=False, disable=None):
        episode, other = dataset.episode(index), dataset.episode(index + ROUTES_PER_HOUSE)
        for told in (episode, other) if index % MISLED_EVERY == 0 else (episode,):
            world.reset(episode)
            trip = navigate(world, navigator, told.wordings[:1])
            if trip.stopped:
                success = judge(world, episode, told.wordings[:1], trip).metrics.sr
                stops.append(Stop(navigator.evidence.cues().tolist(), bool(success), told is other))
    world.close()
    return stops


def fit_confidence(stops: Sequence[Stop]) -> ConfidenceModel | None:
    """None unless there are both successes and failures to learn from."""
    success = np.array([stop.success for stop in stops], bool)
    own = success & ~np.array([stop.misled for stop in stops], bool)
    if not own.any() or success.all():
        return None
    cues = np.array([stop.cues for stop in stops])
    mean, spread = cues.mean(0), cues.std(0) + 1e-6

    def cost(guess: np.ndarray) -> float:
        logits = (cues - mean) / spread @ guess[1:] + guess[0]
        penalty = RIDGE / 2 * guess[1:] @ guess[1:]
        return (np.logaddexp(0, logits) - success * logits).sum() + penalty

    fitted = minimize(cost, np.zeros(1 + CUES)).x
    weights = fitted[1:] / spread
    bias = float(fitted[0] - weights @ mean)
    least = float(np.quantile(expit(cues[own] @ weights + bias), 1 - SUCCESSES_CLAIMED))
    return ConfidenceModel(weights=tuple(weights.tolist()), bias=bias, least=least)
