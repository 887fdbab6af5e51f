"""Adam as a function: meta-gradients go through its steps, and torch's works in place."""

from __future__ import annotations

from typing import NamedTuple

from torch import Tensor

BETAS = (0.9, 0.98)
# Far above the usual 1e-8. A step's slope at a gradient of 0 is 1 / EPSILON, and a meta-gradient
# that is to be more than noise needs that bounded.
EPSILON = 1e-4


class Moments(NamedTuple):
    mean: Tensor | float = 0.0
    square: Tensor | float = 0.0
    steps: int = 0


def adam_step(
    weights: Tensor, gradient: Tensor, moments: Moments, rate: float, epsilon: float = EPSILON
) -> tuple[Tensor, Moments]:
    (first, second), steps = BETAS, moments.steps + 1
    mean = first * moments.mean + (1 - first) * gradient
    square = second * moments.square + (1 - second) * gradient.square()
    spread = (square / (1 - second**steps) + epsilon**2).sqrt()
    return weights - rate / (1 - first**steps) * mean / spread, Moments(mean, square, steps)
