"""Meta-training one encoder, by MAML or with affine layers, from the reference weights."""

from __future__ import annotations

import numpy as np
from torch import Tensor, nn

from vln_robot.adapt.affine import AffineLayers
from vln_robot.adapt.maml import meta_loss
from vln_robot.adapt.student import Student
from vln_robot.train.meta_config import Budget, MetaConfig
from vln_robot.train.optimise import Run, Stage
from vln_robot.train.pool import Pool


class MetaLearner(nn.Module):
    """`method` is `maml`, `affine` or `auto`, which is MAML on re-rendered views."""

    def __init__(
        self, run: Run, method: str, name: str, encoder: nn.Module, config: MetaConfig
    ) -> None:
        super().__init__()
        self.name, self.config = name, config
        self.budget: Budget = getattr(getattr(config, method), name)
        self.student = Student(encoder.to(run.device))
        self.weights = nn.Parameter(self.student.weights.clone())
        layered = method == "affine" and self.budget.spread
        self.layers = AffineLayers(self.student, self.budget.spread) if layered else None
        self._losses = self._affine if method == "affine" else self._maml
        self._stage = Stage(run, f"{method}-{name}", self, self.budget.steps, self.budget.rate, 0)

    @property
    def done(self) -> bool:
        return self._stage.step >= self.budget.steps

    def learn(self, pool: Pool) -> None:
        self._stage.advance(lambda step, rng: self._losses(pool, step, rng), self.budget.steps)

    def _is_meta(self, step: int) -> bool:
        return self.budget.meta_every > 0 and (step + 1) % self.budget.meta_every == 0

    def _maml(self, pool: Pool, step: int, rng: np.random.Generator) -> dict[str, Tensor]:
        budget, inner = self.budget, self.config.inner
        if not self._is_meta(step):
            pairs = pool.draw(self.name, np.concatenate(pool.cameras), budget.batch, rng)
            return {"unadapted": self.student.loss(self.weights, pairs)}
        camera = pool.cameras[rng.integers(len(pool.cameras))]
        camera = rng.permutation(camera)
        # A robot's shots come without words, so the inner loop has only the features' loss.
        shots = pool.draw(self.name, camera[: inner.shots], inner.shots, rng).pick(slice(None))
        query = pool.draw(self.name, camera[min(inner.shots, len(camera) - 1) :], budget.batch, rng)
        loss = meta_loss(
            self.student,
            self.weights,
            shots,
            query,
            inner.steps,
            inner.rate(self.name),
            first_order=budget.first_order,
        )
        return {"adapted": loss}

    def _affine(self, pool: Pool, step: int, rng: np.random.Generator) -> dict[str, Tensor]:
        held_out, *rest = (pool.cameras[k] for k in rng.permutation(len(pool.cameras)))
        seen = pool.draw(self.name, np.concatenate(rest), self.budget.batch, rng)
        if not self.layers:
            return {"seen": self.student.loss(self.weights, seen)}
        self.layers.requires_grad_(self._is_meta(step))
        if not self._is_meta(step):
            return {"seen": self.layers.seen_loss(self.weights, seen)}
        unseen = pool.draw(self.name, held_out, self.budget.batch, rng)
        losses = self.layers.look_ahead(
            self.weights,
            seen.pick(slice(None)),
            unseen,
            lambda gradient: self._stage.preview(self.weights, gradient),
        )
        return dict(zip(("seen", "unseen"), losses, strict=True))
