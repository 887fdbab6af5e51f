"""Feature-wise affine layers whose spreads are learned (the paper's Algorithm 2).

They stand for other cameras during training, and are no part of the encoder that comes out of it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.models.resnet import BasicBlock, Bottleneck

from vln_robot.adapt.student import Pairs, Student

# Of the softplus. At 1, a small spread would hardly move under the rate that suits the weights.
SHARPNESS = 100


class AffineLayers(nn.Module):
    """One layer after the stem's normalisation, and one after the last of each residual block.

    The stem's matters most: only there does a scale or a bias look like a change in the image. A
    detector's head has only that one, after the normalisation of DINOv2's features.
    """

    def __init__(self, student: Student, spread: float) -> None:
        super().__init__()
        self._student = student
        blocks = (m for m in student.encoder.modules() if isinstance(m, BasicBlock | Bottleneck))
        stem = next(
            m for m in student.encoder.modules() if isinstance(m, nn.BatchNorm2d | nn.GroupNorm)
        )
        self._norms: list[Any] = [stem, *(getattr(block, "bn3", block.bn2) for block in blocks)]
        self._widths = [len(norm.weight) for norm in self._norms]
        # Rows: of the scales and of the biases.
        self.spreads = nn.Parameter(student.weights.new_full((2, sum(self._widths)), spread))

    def deviations(self) -> Tensor:
        return F.softplus(self.spreads, SHARPNESS)

    def seen_loss(self, weights: Tensor, seen: Pairs) -> Tensor:
        """The loss with the layers in, drawn anew for each image (equations 3 to 7)."""
        draws = torch.randn(len(seen.images), *self.spreads.shape).to(self.spreads)
        with self._inserted(draws * self.deviations()):
            return self._student.loss(weights, seen)

    def look_ahead(
        self, weights: Tensor, seen: Pairs, unseen: Pairs, update: Callable[[Tensor], Tensor]
    ) -> tuple[Tensor, Tensor]:
        """The pseudo-seen loss, whose gradient reaches only the weights, and the pseudo-unseen.

        `update` gives the weights after a step on a gradient. The second loss is theirs, with the
        layers out, so it reaches the spreads only through that step (equations 8 and 9).
        """
        held = weights.detach()
        gradient, loss = torch.func.grad_and_value(self.seen_loss)(held, seen)
        # The gradient is at hand, so hand it on instead of going back through the encoder again.
        loss = loss.detach() + (weights - held) @ gradient.detach()
        return loss, self._student.loss(update(gradient), unseen)

    @contextmanager
    def _inserted(self, draws: Tensor) -> Iterator[None]:
        with ExitStack() as hooks:
            for norm, own in zip(self._norms, draws.split(self._widths, -1), strict=True):
                hooks.enter_context(norm.register_forward_hook(partial(_modulated, own)))
            yield


def _modulated(draws: Tensor, _norm: nn.Module, _inputs: object, features: Tensor) -> Tensor:
    """Equation 5. (N, 2, C) draws and (N, C, H, W) features."""
    scale, bias = draws.to(features.dtype)[..., None, None].unbind(1)
    return torch.addcmul(bias, features, 1 + scale)
