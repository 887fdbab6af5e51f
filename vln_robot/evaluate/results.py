"""What happened in each episode, and the statistics of many."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from enum import Enum
from typing import Annotated, Any

import msgspec
import numpy as np

from vln_robot.core.errors import InputError
from vln_robot.evaluate.metrics import KEYS, Metrics

RESAMPLES = 4000
NO_WORSE_MARGIN = 0.03


class Outcome(str, Enum):
    SUCCESS = "success"
    PASSED_THE_GOAL = "came near the goal and left"
    STOPPED_SHORT = "stopped on the way"
    WRONG_WAY = "stopped off the route"
    STUCK = "pushed against an obstacle until out of steps"
    WANDERED = "wandered or spun until out of steps"
    ERROR = "error"


class EpisodeResult(msgspec.Struct, frozen=True):
    id: str
    scene: str
    wordings: list[str]  # as given to the navigator
    outcome: Outcome
    metrics: Metrics
    actions: str  # F, L, R and S; a blocked step is in lower case
    confidence: float = 0.0  # the mean log probability of its actions
    error: str = ""


class Results(msgspec.Struct, frozen=True):
    """The content of `results.json`."""

    settings: dict[str, Any]
    summary: dict[str, Any]
    episodes: Annotated[list[EpisodeResult], msgspec.Meta(min_length=1)]


def summarise(results: Sequence[EpisodeResult]) -> dict[str, Any]:
    """Each metric's mean, and as `NAME_interval` its 95% interval."""
    counts = {"episodes": len(results), "houses": len({result.scene for result in results})}
    outcomes = Counter(result.outcome.value for result in results)
    return (
        counts | _estimates(_table(results), results) | {"outcomes": dict(outcomes.most_common())}
    )


def compare(first: Sequence[EpisodeResult], second: Sequence[EpisodeResult]) -> dict[str, Any]:
    """The second run less the first, episode by episode, with a verdict on its success rate."""
    first, second = (
        sorted(run, key=lambda result: (result.scene, result.id)) for run in (first, second)
    )
    if [(r.scene, r.id) for r in first] != [(r.scene, r.id) for r in second]:
        raise InputError(
            "the runs are of different episodes: evaluate both with the same split, seed and count"
        )
    differences = _estimates(_table(second) - _table(first), first)
    low, high = differences["sr_interval"]
    verdicts = {"better": low > 0, "no worse": low > -NO_WORSE_MARGIN, "worse": high < 0}
    verdict = next((name for name, holds in verdicts.items() if holds), "undecided")
    return {"episodes": len(first), **differences, "verdict": verdict}


def _table(results: Sequence[EpisodeResult]) -> np.ndarray:
    return np.array([msgspec.structs.astuple(result.metrics) for result in results], float)


def _estimates(table: np.ndarray, results: Sequence[EpisodeResult]) -> dict[str, Any]:
    """Resamples houses, not episodes: those of one house succeed and fail together."""
    scenes, house = np.unique([result.scene for result in results], return_inverse=True)
    totals = np.zeros((len(scenes), table.shape[1] + 1))
    np.add.at(totals, house, np.column_stack([table, np.ones(len(table))]))
    rng = np.random.default_rng(0)
    draws = np.array(
        [totals[rng.integers(len(scenes), size=len(scenes))].sum(0) for _ in range(RESAMPLES)]
    )
    intervals = np.quantile(draws[:, :-1] / draws[:, -1:], [0.025, 0.975], axis=0).T.tolist()
    means = dict(zip(KEYS, table.mean(0).tolist(), strict=True))
    return means | {
        f"{key}_interval": interval for key, interval in zip(KEYS, intervals, strict=True)
    }
