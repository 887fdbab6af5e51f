"""An encoder as a function of one vector of weights, which is what meta-learning works on."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call

from vln_robot.networks.detector import Detector


class Pairs(NamedTuple):
    images: Tensor  # from the new camera, through `Student.inputs`
    targets: Tensor  # (N, cells, C): the reference encoder's features at the same poses
    trust: Tensor | None = None  # (N, cells, 1): how much of each target is known; all, if None
    decision_loss: Callable[[Tensor], Tensor] | None = None  # of features; `pick` drops it

    def pick(self, rows: Tensor | slice) -> Pairs:
        trust = None if self.trust is None else self.trust[rows]
        return Pairs(self.images[rows], self.targets[rows], trust)


class Student:
    """The encoder itself never changes; in `eval`, nor do BatchNorm's statistics.

    Of a `Detector`, only the head learns.
    """

    def __init__(self, encoder: nn.Module) -> None:
        self._whole = encoder.eval().requires_grad_(False)
        self.encoder = encoder = encoder.head if isinstance(encoder, Detector) else encoder
        # A convolution's channels go last in the vector: that is the fast layout on a CPU.
        own = {
            name: weight.movedim(1, -1) if weight.ndim == 4 else weight
            for name, weight in encoder.named_parameters()
        }
        self._shapes = {name: weight.shape for name, weight in own.items()}
        self.weights = torch.cat([weight.flatten() for weight in own.values()])

    def inputs(self, images: Tensor) -> Tensor:
        """What the part that learns gets from these images."""
        if not isinstance(self._whole, Detector):
            return images
        return torch.cat([self._whole.tokens(part) for part in images.split(8)]).float()

    def named(self, weights: Tensor) -> dict[str, Tensor]:
        parts = weights.split([shape.numel() for shape in self._shapes.values()])
        return {
            name: part.view(shape).movedim(-1, 1) if len(shape) == 4 else part.view(shape)
            for (name, shape), part in zip(self._shapes.items(), parts, strict=True)
        }

    def stored(self, weights: Tensor, prefix: str) -> dict[str, np.ndarray]:
        """Under their names in a bundle."""
        named = self.named(weights.detach().cpu())
        prefix += ".head" if isinstance(self._whole, Detector) else ""
        return {f"{prefix}.{name}": weight.numpy() for name, weight in named.items()}

    def features(self, weights: Tensor, images: Tensor) -> Tensor:
        return functional_call(self.encoder, self.named(weights), images).to(weights.dtype)

    def loss(self, weights: Tensor, pairs: Pairs) -> Tensor:
        """Equations 1 and 2, as a mean over the features instead of their sum."""
        features = self.features(weights, pairs.images)
        errors = (features - pairs.targets).abs()
        if pairs.trust is not None:
            errors = errors * pairs.trust / pairs.trust.mean()
        return errors.mean() + (pairs.decision_loss(features) if pairs.decision_loss else 0)
