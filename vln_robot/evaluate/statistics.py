"""Means over episodes, with 95% intervals."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

RESAMPLES = 4000
Z_95 = 1.96
Interval = tuple[float, float]


def bootstrap(values: np.ndarray, scenes: Sequence[str]) -> list[Interval]:
    """For the mean of each column of (episodes, metrics), leaving out NaNs.

    It resamples houses, not episodes, since those of one house succeed and fail together. Where
    there is only one house, it resamples that house's episodes.
    """
    houses, group = np.unique(scenes, return_inverse=True)
    group = group if len(houses) > 1 else np.arange(len(values))
    count = group.max() + 1
    totals = np.zeros((count, 2, values.shape[1]))
    np.add.at(totals, group, np.stack([np.nan_to_num(values), ~np.isnan(values)], 1))
    rng = np.random.default_rng(0)
    draws = np.array([totals[rng.integers(count, size=count)].sum(0) for _ in range(RESAMPLES)])
    means = draws[:, 0] / np.where(draws[:, 1], draws[:, 1], np.nan)
    return [(low, high) for low, high in np.nanquantile(means, [0.025, 0.975], axis=0).T.tolist()]


def wilson(share: float, count: int) -> Interval:
    """Wilson's score interval, which has a width even when every episode ended alike."""
    pull = Z_95**2 / count
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + sign * reach) / (1 + pull) for sign in (-1, 1))
    return max(0.0, min(low, share)), min(1.0, max(high, share))


def paired_wilson(differences: np.ndarray) -> Interval:
    """For the mean of differences between shares, from Wilson's intervals of gains and losses."""
    gain, loss = (float(np.maximum(sign * differences, 0).mean()) for sign in (1, -1))
    least_gain, most_gain = wilson(gain, len(differences))
    least_loss, most_loss = wilson(loss, len(differences))
    return (
        gain - loss - math.hypot(gain - least_gain, most_loss - loss),
        gain - loss + math.hypot(most_gain - gain, loss - least_loss),
    )


def widest(first: Interval, second: Interval) -> Interval:
    return min(first[0], second[0]), max(first[1], second[1])
