"""The optimisation loop of every stage: seeded, resumable, and spread over ranks."""

from __future__ import annotations

import ctypes
import math
import platform
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from vln_robot.adapt.adam import BETAS, Moments, adam_step
from vln_robot.core.errors import InputError
from vln_robot.core.files import replacing, require_vacant
from vln_robot.core.ranks import Ranks
from vln_robot.networks.model import mixed_precision

CHECKPOINT_EVERY_S = 60
LOG_EVERY = 25
LONGEST_GRADIENT = 1.0

Losses = Callable[[int, np.random.Generator], Mapping[str, Tensor]]


@dataclass
class Run:
    """Where and on what a training run takes place."""

    folder: Path
    seed: int
    ranks: Ranks
    device: torch.device

    @cached_property
    def _curves(self) -> SummaryWriter:
        return SummaryWriter(self.folder / "curves")

    def claim(self, inputs: object) -> None:
        """Notes what a new run is made from, and refuses to resume one that was made otherwise."""
        path, text = self.folder / "run.yaml", msgspec.yaml.encode(inputs)
        if not path.exists():
            require_vacant(self.folder)
        elif path.read_bytes() != text:
            raise InputError(
                f"{self.folder} holds a run with another model, method or settings (see {path}): "
                "choose a new folder"
            )
        self.ranks.wait()
        if self.ranks.leads:
            with replacing(path) as scratch:
                scratch.write_bytes(text)
        self.ranks.wait()

    def log(self, group: str, step: int, values: Mapping[str, float]) -> None:
        if self.ranks.leads:
            for name, value in values.items():
                self._curves.add_scalar(f"{group}/{name}", value, step)
            self._curves.flush()

    def autocast(self) -> torch.autocast:
        return mixed_precision(self.device)


def tune_process() -> None:
    """Keeps freed memory for the next step, which under glibc makes a step a quarter faster."""
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 25)


class Stage:
    """One network's optimisation, taken up from its checkpoint if there is one.

    Each step's randomness comes from its number, so a resumed stage does what an unbroken one does.
    """

    def __init__(
        self, run: Run, name: str, model: nn.Module, steps: int, rate: float, decay: float
    ) -> None:
        self.run, self.name, self.model = run, name, model.to(run.device)
        self.steps, self.rate = steps, rate
        self.step = 0
        self._parameters = [p for p in model.parameters() if p.requires_grad]
        groups = [
            {"params": [p for p in self._parameters if p.ndim > 1], "weight_decay": decay},
            {"params": [p for p in self._parameters if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self._optimiser = torch.optim.AdamW(groups, betas=BETAS, fused=True)
        self._path = run.folder / f"{name}.pt"
        self._restore()

    def advance(self, losses: Losses, until: int) -> None:
        """Minimises the sum of `losses(step, rng)` until that many steps are done."""
        if self.step >= until:
            return
        self.model.train()
        saved_at = time.monotonic()
        recent: dict[str, list[Tensor]] = {}
        quiet = not self.run.ranks.leads
        with tqdm(
            desc=self.name, initial=self.step, total=until, disable=quiet, mininterval=2
        ) as bar:
            while self.step < until:
                for name, loss in self._update(losses).items():
                    recent.setdefault(name, []).append(loss.detach())
                bar.update()
                if self.step % LOG_EVERY == 0:
                    means = {name: float(torch.stack(x).mean()) for name, x in recent.items()}
                    self.run.log(self.name, self.step, means)
                    bar.set_postfix(means, refresh=False)
                    recent = {}
                if self.step == until or time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
                    self._save()
                    saved_at = time.monotonic()
        self.run.ranks.wait()
        self._restore()  # BatchNorm's statistics differ between ranks; all go on with the leader's

    def preview(self, parameter: Tensor, gradient: Tensor) -> Tensor:
        """An undecayed parameter as this step will leave it, as a function of its gradient."""
        state = self._optimiser.state.get(parameter)
        moments = Moments(state["exp_avg"], state["exp_avg_sq"], self.step) if state else Moments()
        gradient = gradient / (gradient.detach().norm() / LONGEST_GRADIENT).clamp(min=1)
        epsilon = self._optimiser.defaults["eps"]
        return adam_step(parameter.detach(), gradient, moments, self._next_rate(), epsilon)[0]

    def _update(self, losses: Losses) -> Mapping[str, Tensor]:
        rng = np.random.default_rng([self.run.seed, self.run.ranks.rank, self.step])
        torch.manual_seed(int(rng.integers(2**62)))
        with self.run.autocast():
            parts = losses(self.step, rng)
        self._optimiser.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        if (count := self.run.ranks.count) > 1:
            gradients = [p.grad.div_(count) for p in self._parameters if p.grad is not None]
            for sent in [torch.distributed.all_reduce(one, async_op=True) for one in gradients]:
                sent.wait()
        nn.utils.clip_grad_norm_(self._parameters, LONGEST_GRADIENT, foreach=True)
        for group in self._optimiser.param_groups:
            group["lr"] = self._next_rate()
        self._optimiser.step()
        self.step += 1
        return parts

    def _next_rate(self) -> float:
        """It warms up, stays level until half way, and then falls to a fiftieth."""
        warm = min(100, math.ceil(self.steps / 10))
        corners = [0, warm, max(warm, 0.51 * self.steps), self.steps]
        return self.rate * float(np.interp(self.step + 1, corners, [0, 1, 1, 0.02]))

    def _save(self) -> None:
        if self.run.ranks.leads:
            state = {"model": self.model.state_dict(), "optimiser": self._optimiser.state_dict()}
            with replacing(self._path) as scratch:
                torch.save({**state, "step": self.step}, scratch)

    def _restore(self) -> None:
        if self._path.exists():
            state = torch.load(self._path, map_location=self.run.device, weights_only=True)
            self.model.load_state_dict(state["model"])
            self._optimiser.load_state_dict(state["optimiser"])
            self.step = state["step"]
        self.model.eval()
