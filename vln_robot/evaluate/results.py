"""What happened in each episode, and the statistics of many."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from enum import Enum
from typing import Annotated, Any

import msgspec
import numpy as np

from vln_robot.core.errors import InputError
from vln_robot.core.version import package_version
from vln_robot.evaluate.metrics import Metrics
from vln_robot.evaluate.statistics import bootstrap, paired_wilson, widest, wilson

SHARES = (
    "sr",
    "spl",
    "or",
    "sr_1m",
    "sr_room",
    "sr_near",
    "arrived",
    "arrived_right",
    "not_found",
    "touched",
)
NO_WORSE_MARGIN = 0.03


class Outcome(str, Enum):
    SUCCESS = "success"
    PASSED_THE_GOAL = "came near the goal and left"
    STOPPED_SHORT = "stopped on the way"
    WRONG_WAY = "stopped off the route"
    STUCK = "pushed against an obstacle until out of steps"
    WANDERED = "wandered or spun until out of steps"
    GAVE_UP = "gave up"
    ERROR = "error"


class EpisodeResult(msgspec.Struct, frozen=True):
    id: str
    scene: str
    wordings: list[str]  # as given to the policy
    outcome: Outcome
    metrics: Metrics
    actions: str  # F, B, L, R and S, for forward, back, left, right and stop; lower case if blocked
    log_probability: float = 0.0  # the mean over its actions
    error: str = ""
    arrived: bool | None = None  # whether it claimed to have; None for an agent that can't say
    reason: str = ""  # why it didn't, as in `vln/status`
    confidence: float | None = None  # of its last decision, that it stood at the goal
    contacts: int | None = None  # true ones, and falls; counted only under the guard


class Results(msgspec.Struct, frozen=True):
    """The content of `results.json`."""

    settings: dict[str, Any]
    summary: dict[str, Any]
    episodes: Annotated[list[EpisodeResult], msgspec.Meta(min_length=1)]
    version: str = msgspec.field(default_factory=package_version)
    model_checksum: str = ""  # of the bundle's weights; empty if none was used


def summarise(results: Sequence[EpisodeResult]) -> dict[str, Any]:
    """Each metric's mean, and as `NAME_interval` its 95% interval."""
    counts = {"episodes": len(results), "houses": len({result.scene for result in results})}
    outcomes = Counter(result.outcome.value for result in results)
    columns = _columns(results)
    estimates = _estimates(columns, results)
    for key in SHARES:
        if estimates.get(key) is not None:
            least = wilson(estimates[key], int(np.isfinite(columns[key]).sum()))
            estimates[f"{key}_interval"] = list(widest(estimates[f"{key}_interval"], least))
    return counts | estimates | {"outcomes": dict(outcomes.most_common())}


def compare(first: Sequence[EpisodeResult], second: Sequence[EpisodeResult]) -> dict[str, Any]:
    """The second run less the first, episode by episode, with a verdict on its success rate."""
    first, second = (
        sorted(run, key=lambda result: (result.scene, result.id)) for run in (first, second)
    )
    if [(r.scene, r.id) for r in first] != [(r.scene, r.id) for r in second]:
        raise InputError(
            "the runs are of different episodes: evaluate both with the same split, seed and count"
        )
    before, after = _columns(first), _columns(second)
    before.pop("arrived_right", None)  # the runs arrived in different episodes, so it has no pairs
    columns = {key: after[key] - before[key] for key in before if key in after}
    differences = _estimates(columns, first)
    if any(column.any() for column in columns.values()):  # or else it is one run, given twice
        for key in columns.keys() & SHARES:
            least = paired_wilson(columns[key])
            differences[f"{key}_interval"] = list(widest(differences[f"{key}_interval"], least))
    low, high = differences["sr_interval"]
    verdicts = {"better": low > 0, "no worse": low > -NO_WORSE_MARGIN, "worse": high < 0}
    verdict = next((name for name, holds in verdicts.items() if holds), "undecided")
    return {"episodes": len(first), **differences, "verdict": verdict}


def _columns(results: Sequence[EpisodeResult]) -> dict[str, np.ndarray]:
    """Each measure that all of the episodes have; NaN where it doesn't apply."""
    rows = [msgspec.to_builtins(result.metrics) for result in results]
    for row, result in zip(rows, results, strict=True):
        row["touched"] = None if result.contacts is None else result.contacts > 0
        if result.arrived is not None:
            row["arrived"] = result.arrived
            row["arrived_right"] = result.metrics.sr if result.arrived else np.nan
            row["not_found"] = result.reason == "not_found"
    keys = [key for key in rows[0] if all(row.get(key) is not None for row in rows)]
    return {key: np.array([row[key] for row in rows], float) for key in keys}


def _estimates(columns: dict[str, np.ndarray], results: Sequence[EpisodeResult]) -> dict[str, Any]:
    """A measure that applies to no episode is None."""
    known = {key: column for key, column in columns.items() if np.isfinite(column).any()}
    table = np.column_stack(list(known.values()))
    intervals = dict(zip(known, bootstrap(table, [one.scene for one in results]), strict=True))
    means = {key: float(np.nanmean(known[key])) if key in known else None for key in columns}
    return means | {
        f"{key}_interval": list(intervals[key]) if key in known else None for key in columns
    }
