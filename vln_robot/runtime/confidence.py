"""How likely it is that a stop is at the goal, from how the run went."""

from __future__ import annotations

import math
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from vln_robot.core.settings import Record, Share

CUES = 6


class RunEvidence(NamedTuple):
    """Sums over a run's decisions, and the last one's own values."""

    steps: int = 0
    on_route_sum: float = 0.0  # of the navigator's log odds that it is on its route
    surprise_sum: float = 0.0  # of the negative log probabilities of its actions
    on_route: float = 0.0
    surprise: float = 0.0
    progress: float = 0.0

    def after(self, on_route: float, probability: float, progress: float) -> RunEvidence:
        surprise = -math.log(probability)
        sums = self.on_route_sum + on_route, self.surprise_sum + surprise
        return RunEvidence(self.steps + 1, *sums, on_route, surprise, progress)

    def cues(self) -> np.ndarray:
        """(CUES,)"""
        means = self.on_route_sum / self.steps, self.surprise_sum / self.steps
        return np.array([*means, self.on_route, self.surprise, self.progress, math.log(self.steps)])


class ConfidenceModel(Record, frozen=True, kw_only=True):
    """A logistic regression on the cues, fitted to stops in validation homes."""

    weights: Annotated[tuple[float, ...], msgspec.Meta(min_length=CUES, max_length=CUES)]
    bias: float
    least: Share  # a stop with less confidence is doubted

    def __call__(self, cues: np.ndarray) -> float:
        return (1 + math.tanh((cues @ self.weights + self.bias) / 2)) / 2
