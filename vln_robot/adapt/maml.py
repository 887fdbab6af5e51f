"""Few-shot adaptation, and the loss that makes weights good at it (the paper's Algorithm 1)."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import repeat

import torch
from torch import Tensor

from vln_robot.adapt.adam import Moments, adam_step
from vln_robot.adapt.student import Pairs, Student


def adapt(student: Student, weights: Tensor, batches: Iterable[Pairs], rate: float) -> Tensor:
    """The inner loop: the weights after a step on each batch. Gradients flow through it."""
    moments = Moments()
    for pairs in batches:
        gradient = torch.func.grad(student.loss)(weights, pairs)
        weights, moments = adam_step(weights, gradient, moments, rate)
    return weights


def meta_loss(
    student: Student,
    weights: Tensor,
    shots: Pairs,
    query: Pairs,
    steps: int,
    rate: float,
    *,
    first_order: bool,
) -> Tensor:
    """Line 7: the loss on other pairs of a camera, after adapting to its shots."""
    start = weights.detach() if first_order else weights
    adapted = adapt(student, start, repeat(shots, steps), rate)
    return student.loss(adapted + (weights - start) if first_order else adapted, query)
