"""MAML's inner loop on calibration's pairs, judged on those that it didn't learn from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from vln_robot.adapt.maml import adapt
from vln_robot.adapt.student import Pairs, Student
from vln_robot.adapt.training_pairs import TrainingPairs
from vln_robot.networks.model import Model, mixed_precision
from vln_robot.runtime.bundle import Bundle
from vln_robot.runtime.encoder_weights import EncoderWeights
from vln_robot.runtime.profile import HeldOut

BATCH = 8
STEPS = {"rgb": 150, "depth": 500}
GAIN = 0.03  # the least share of the held-out error that must go
SLACK = 0.1
GENTLE = 0.5  # of the inner rate, for re-rendered views, which are nearly right already


class Fit(NamedTuple):
    weights: dict[str, np.ndarray]  # none, unless they are kept
    errors: HeldOut
    maps: list[np.ndarray]  # (N, rows, columns) before and after, of the first set's held-out pairs


class Fitter:
    def __init__(
        self, bundle: Bundle, start: EncoderWeights, adaptation: str, device: torch.device
    ) -> None:
        self._reference, self._start = (
            Model.from_bundle(bundle, one).to(device) for one in (None, start)
        )
        self._inner, self._rerenders, self._device = start.notes.inner, adaptation == "auto", device

    def fit(self, name: str, sets: Sequence[TrainingPairs], *, trusted: bool) -> Fit:
        """Kept if the sets' mean error falls, and the last set's does too.

        If the first set has `trusted` targets, the last one's may instead rise a little.
        """
        student = Student(self._start.get_submodule(name))
        pairs = [self._pairs(name, student, one) for one in sets]
        held_out = [torch.from_numpy(one.held_out) for one in sets]
        kept_in = [own.pick(~rows) for own, rows in zip(pairs, held_out, strict=True)]
        images, targets, trust = (torch.cat([one[k] for one in kept_in]) for k in range(3))  # type: ignore[misc]
        taught = Pairs(images, targets, trust)
        generator = torch.Generator().manual_seed(0)
        draws = torch.randint(len(taught.images), (STEPS[name], BATCH), generator=generator)
        rate = self._inner.rate(name) * (GENTLE if self._rerenders else 1)
        with mixed_precision(self._device):
            adapted = adapt(student, student.weights, map(taught.pick, draws), rate)
            cells = [
                [
                    _errors(student, weights, own.pick(rows))
                    for weights in (student.weights, adapted)
                ]
                for own, rows in zip(pairs, held_out, strict=True)
            ]
        means = np.array([[float(one.mean()) for one in both] for both in cells])
        before, after = means.mean(0).tolist()
        most = 1 + SLACK if trusted else 1 - GAIN
        kept = bool(after < (1 - GAIN) * before and means[-1, 1] < most * means[-1, 0])
        grid = getattr(self._start.config, name).grid
        return Fit(
            student.stored(adapted, name) if kept else {},
            HeldOut(before=before, after=after, kept=kept),
            [one.view(-1, *grid).cpu().numpy() for one in cells[0]],
        )

    def _pairs(self, name: str, student: Student, training_pairs: TrainingPairs) -> Pairs:
        # Encoders that were trained on views with holes read a rendered target better.
        teacher = (
            self._start if self._rerenders and not training_pairs.known.all() else self._reference
        )
        _, first, which = np.unique(training_pairs.sample, return_index=True, return_inverse=True)
        images, inputs, known = (
            torch.from_numpy(one).to(self._device)
            for one in (
                getattr(training_pairs.targets, name)[first],
                getattr(training_pairs.inputs, name),
                training_pairs.known,
            )
        )
        with torch.no_grad():
            targets = torch.cat([teacher.get_submodule(name)(part) for part in images.split(BATCH)])
        trust = F.adaptive_avg_pool2d(known.float(), getattr(teacher.config, name).grid)
        return Pairs(
            student.inputs(inputs), targets[which], trust.flatten(1)[..., None].clamp(min=1e-3)
        )


def _errors(student: Student, weights: Tensor, pairs: Pairs) -> Tensor:
    """(N, cells): the L1 error where the target is known, over the targets' mean size there."""
    assert pairs.trust is not None
    features = torch.cat([student.features(weights, part) for part in pairs.images.split(BATCH)])
    errors = ((features - pairs.targets).abs() * pairs.trust).mean(-1)
    return errors / (pairs.targets.abs() * pairs.trust).mean()
