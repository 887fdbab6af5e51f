"""The paper's few-shot adaptation, on shots taken in a simulator."""

from __future__ import annotations

from itertools import repeat

import numpy as np
import torch

from vln_robot.adapt.agreement import Trial, checked_weights
from vln_robot.adapt.maml import adapt
from vln_robot.adapt.student import Pairs, Student
from vln_robot.adapt.walks import Images, Rig, walk
from vln_robot.networks.model import Model
from vln_robot.runtime.bundle import ENCODERS, Bundle
from vln_robot.runtime.encoder_weights import EncoderNotes
from vln_robot.runtime.profile import FewShot, Profile
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.world import World

CHECKED_WALKS = 6


def few_shot_profile(
    bundle: Bundle,
    adaptation: FewShot,
    rig: Rig,
    dataset: EpisodeDataset,
    draw: int,
    world: World | None = None,
) -> Profile:
    """One shot from each of a few episodes. `finetune` gets the same shots and steps as `maml`."""
    inner = bundle.manifest.encoders.get("maml", EncoderNotes()).inner
    start = bundle.encoder_weights("maml") if adaptation == "maml" else None
    rng, world = np.random.default_rng([dataset.seed, draw]), world or dataset.open()
    walks = [
        walk(world, dataset.episode(index), bundle, [rig], reproject=False)
        for index in rng.integers(10**6, size=max(inner.shots, CHECKED_WALKS)).tolist()
    ]
    shots = [(one, [int(rng.integers(len(one.actions)))]) for one in walks[: inner.shots]]
    seen = Images.join([one.seen[0].pick(row) for one, row in shots])
    true = Images.join([one.reference.pick(row) for one, row in shots])
    torch.set_num_threads(1)  # so that the weights don't depend on the number of cores
    teacher, model = Model.from_bundle(bundle), Model.from_bundle(bundle, start)
    weights: dict[str, np.ndarray] = {}
    for name, images, reference in zip(ENCODERS, seen, true, strict=True):
        student = Student(model.get_submodule(name))
        targets = teacher.get_submodule(name)(torch.from_numpy(reference)).detach()
        batches = repeat(Pairs(student.inputs(torch.from_numpy(images)), targets), inner.steps)
        weights |= student.stored(adapt(student, student.weights, batches, inner.rate(name)), name)
    trials = [Trial(one.wording, one.seen[0], one.actions) for one in walks]
    encoder_weights = checked_weights(bundle, weights, EncoderNotes(inner=inner), trials)
    camera = bundle.sized(rig.camera)
    return Profile.of(bundle, adaptation, encoder_weights, camera, camera, {})
