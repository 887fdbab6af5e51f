"""A meta-training run, from a bundle to a copy of it that has encoders for other cameras."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from vln_robot.adapt.agreement import checked_weights, simulated_trials
from vln_robot.core.errors import InputError
from vln_robot.networks.model import Model
from vln_robot.runtime.bundle import ENCODERS, Bundle
from vln_robot.runtime.encoder_weights import EncoderNotes, EncoderWeights
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.routes.splits import validation_split
from vln_robot.train.meta import MetaLearner
from vln_robot.train.meta_config import MetaConfig
from vln_robot.train.optimise import Run
from vln_robot.train.pool import Pool


def meta_train(
    run: Run, bundle: Bundle, dataset: EpisodeDataset, methods: Sequence[str], config: MetaConfig
) -> Path:
    """Returns the new bundle's folder. What is already in the run's folder is not done again."""
    dataset.check()
    run.claim({"model": bundle.checksum, "methods": methods, "course": dataset, "settings": config})
    folder = run.folder / "bundle"
    if folder.exists():
        return folder
    rigs = config.rigs(bundle.manifest.architecture.rgb.image_size)
    pools: dict[bool, Pool] = {}
    encoder_sets: dict[str, EncoderWeights] = {}
    for method in methods:
        weights = _inherited_depth(bundle, config.inherit_depth, method)
        start = EncoderWeights.of(weights, np.empty(0), EncoderNotes())
        reproject, model = method == "auto", Model.from_bundle(bundle, start)
        for name in ENCODERS:
            learner = MetaLearner(run, method, name, model.get_submodule(name), config)
            if not learner.done:
                if reproject not in pools:
                    pools.clear()
                    pool = Pool(
                        run,
                        bundle,
                        dataset,
                        rigs,
                        config.walks,
                        reproject=reproject,
                        decision_weight=config.decision_loss,
                    )
                    pools[reproject] = pool
                learner.learn(pools[reproject])
            if learner.budget.steps:
                weights |= learner.student.stored(learner.weights, name)
        if run.ranks.leads:
            settings = msgspec.to_builtins(config)
            keys = ("seed", "cameras", "drawn", "walks", "inherit_depth", "decision_loss", method)
            notes = EncoderNotes(inner=config.inner, training={key: settings[key] for key in keys})
            unseen = dataclasses.replace(dataset, split=validation_split(dataset.split))
            trials = simulated_trials(bundle, unseen, rigs, reproject=reproject)
            encoder_sets[method] = checked_weights(bundle, weights, notes, trials)
    if run.ranks.leads:
        bundle.copy(folder, encoder_sets)
    run.ranks.wait()
    return folder


def _inherited_depth(bundle: Bundle, parent: str, method: str) -> dict[str, np.ndarray]:
    """Another model's adapted depth encoder, to start from; its reference one must be ours."""
    if not parent:
        return {}
    other = Bundle.open(parent)
    ours, theirs = (each.weights(graphs=["depth"]) for each in (bundle, other))
    if ours.keys() != theirs.keys() or any(not np.array_equal(ours[k], theirs[k]) for k in ours):
        raise InputError(
            f"{bundle.folder} hasn't the depth encoder of {parent}: use config/meta_train.yaml"
        )
    adapted = other.encoder_weights(method).weights()
    return {name: weight for name, weight in adapted.items() if name.startswith("depth.")}
