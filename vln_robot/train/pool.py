"""Meta-training's data: many cameras' images, with the reference encoders' features."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from vln_robot.adapt.student import Pairs, Student
from vln_robot.adapt.walks import Rig, walk
from vln_robot.core.errors import InputError
from vln_robot.networks.model import Model
from vln_robot.runtime.bundle import ENCODERS, Bundle
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.train.decisions import Decisions
from vln_robot.train.optimise import Run

RIGS_A_WALK = 3
FRAMES_A_WALK = 24
MOST_BYTES = 32 << 30


class Pool:
    """Held in memory, and made again from the same walks when a run is resumed."""

    def __init__(
        self,
        run: Run,
        bundle: Bundle,
        dataset: EpisodeDataset,
        rigs: Sequence[Rig],
        walks: int,
        *,
        reproject: bool,
        decision_weight: float = 0,
    ) -> None:
        self._device, self._decision_weight = run.device, decision_weight
        config = bundle.manifest.architecture
        rgb_side, depth_side = config.rgb.image_size, config.depth.image_size
        each = min(RIGS_A_WALK, len(rigs))
        indices = run.ranks.share(list(enumerate(dataset.spread(max(walks, run.ranks.count)))))
        size = len(indices) * each * FRAMES_A_WALK
        if size * (3 * rgb_side**2 + 2 * depth_side**2) > MOST_BYTES:
            raise InputError(f"{walks} walks need over {MOST_BYTES >> 30} GB a rank: ask for fewer")
        model, world = Model.from_bundle(bundle).to(run.device), dataset.open()
        students = [Student(model.get_submodule(name)) for name in ENCODERS]
        self._decisions = Decisions(bundle, model)
        self._inputs: dict[str, list[Tensor]] = {name: [] for name in ENCODERS}
        targets: dict[str, list[Tensor]] = {name: [] for name in ENCODERS}
        seen_by: list[int] = []
        poses: list[int] = []
        for n, (turn, index) in enumerate(tqdm(indices, "walking", disable=not run.ranks.leads)):
            chosen = [(turn * each + k) % len(rigs) for k in range(each)]
            episode = dataset.episode(index)
            seen = walk(world, episode, bundle, [rigs[k] for k in chosen], reproject=reproject)
            rows = np.linspace(0, len(seen.actions) - 1, FRAMES_A_WALK).round().astype(int)
            with torch.no_grad(), run.autocast():
                for name, images in zip(ENCODERS, seen.reference.pick(rows), strict=True):
                    features = model.get_submodule(name)(torch.from_numpy(images).to(run.device))
                    targets[name].append(features.half().cpu())
                if decision_weight:
                    self._decisions.add(
                        seen, rows, *(targets[e][-1].to(run.device) for e in ENCODERS)
                    )
            for rig, pictures in zip(chosen, seen.seen, strict=True):
                for name, student, images in zip(
                    ENCODERS, students, pictures.pick(rows), strict=True
                ):
                    inputs = student.inputs(torch.from_numpy(images).to(run.device)).cpu()
                    self._inputs[name] += list(
                        inputs.half() if inputs.is_floating_point() else inputs
                    )
                seen_by += [rig] * FRAMES_A_WALK
                poses += range(n * FRAMES_A_WALK, (n + 1) * FRAMES_A_WALK)
        world.close()
        self._targets = {name: torch.cat(parts) for name, parts in targets.items()}
        self._poses = np.array(poses)
        self.cameras = [
            np.flatnonzero(np.equal(seen_by, rig)) for rig in np.unique(seen_by)
        ]  # their rows

    def draw(self, encoder: str, rows: np.ndarray, count: int, rng: np.random.Generator) -> Pairs:
        rows = rng.choice(rows, count, replace=count > len(rows))
        # Widened first, since autocast on a CPU refuses to stack fp16.
        images = torch.stack([self._inputs[encoder][row].to(self._device).float() for row in rows])
        targets = self._targets[encoder][self._poses[rows]].to(self._device).float()

        def decision_loss(features: Tensor) -> Tensor:
            return self._decision_weight * self._decisions.loss(
                encoder, self._poses[rows], features
            )

        return Pairs(images, targets, None, decision_loss if self._decision_weight else None)
