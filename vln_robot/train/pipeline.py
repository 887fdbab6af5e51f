"""A training run from start to bundle. Whatever is already in its folder is not done again."""

from __future__ import annotations

import dataclasses
import itertools
import shutil
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
import torch
from tqdm import tqdm

from vln_robot.adapt.agreement import add_int8
from vln_robot.core.action import Action
from vln_robot.core.errors import InputError
from vln_robot.core.files import replacing, require_vacant
from vln_robot.evaluate.metrics import KEYS
from vln_robot.evaluate.results import summarise
from vln_robot.evaluate.runner import Evaluation, Evaluator, evaluate
from vln_robot.language.vocabulary import UNKNOWN, Vocabulary
from vln_robot.navigator import Navigator
from vln_robot.networks.detector import Detector
from vln_robot.networks.export import export_bundle
from vln_robot.networks.model import Model
from vln_robot.runtime.bundle import Bundle, Manifest
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.generate import GENERATOR_VERSION
from vln_robot.sim.routes.splits import validation_split
from vln_robot.train.batches import Batches
from vln_robot.train.collect import Collector
from vln_robot.train.confidence import fit_confidence, validation_stops
from vln_robot.train.config import TrainConfig, read_config
from vln_robot.train.detection import decor_of, train_detector
from vln_robot.train.experience import NO_ACTION, Drive, read_shard, write_shard
from vln_robot.train.imitation import Learner
from vln_robot.train.labels import DETECTIONS, ROOMS
from vln_robot.train.optimise import Run, Stage
from vln_robot.train.perception import train_perception
from vln_robot.train.trips import Driver
from vln_robot.train.vectors import WordModel, principal
from vln_robot.train.warm_start import inherit
from vln_robot.train.widen import widen_vocabulary
from vln_robot.train.wordings import Narrator, core_vocabulary
from vln_robot.train.wordnet import WordNet

SHARD_EPISODES = 100
_REUSED = ("perception.pt", "detector.pt", "experience/oracle-*")
SETTINGS, LATEST = "settings.yaml", "latest"


def train(
    run: Run,
    config: TrainConfig,
    reuse: Path | None = None,
    start: Bundle | None = None,
    dataset: EpisodeDataset | None = None,
    validation: EpisodeDataset | None = None,
) -> Path:
    """Returns the bundle's folder. `reuse` is a run to take encoders and oracle drives from.

    With `start`, that bundle's navigator trains on, behind its encoders and with its vocabulary.
    """
    bundle, dataset = run.folder / "bundle", dataset or EpisodeDataset()
    if dataset.data and not start:
        raise InputError("only generated houses can teach encoders and words: give --start MODEL")
    if start and reuse:
        raise InputError("--reuse is for new models: leave it out, or leave out --start")
    split = "train_v2" if config.interiors else "train"
    validation = validation or (None if dataset.data else EpisodeDataset(validation_split(split)))
    for episodes in filter(None, (dataset, validation)):
        episodes.check()
    if start:
        config = msgspec.structs.replace(config, architecture=start.manifest.architecture)
    else:
        config.check_new_network()
    inputs = {"start": start.checksum, "course": dataset} if start else None
    _open_folder(run, config, reuse, inputs)
    if bundle.exists():
        return bundle
    if config.detector and not start:
        config.detector.check_folders()
    words, widen = config.words, config.words.widen and not start
    wordnet = WordNet(Path(words.wordnet)) if widen and words.wordnet else None
    vocabulary = start.vocabulary if start else core_vocabulary()
    model = (
        Model.from_bundle(start).to(run.device)
        if start
        else _initial_model(run, config, vocabulary)
    )
    export = partial(_export, run, config, model, start, dataset)
    learner, narrator = Learner(model, config), Narrator(vocabulary, words)
    rounds = _rounds(config, labelled=bool(config.encoded) and not start)
    total = sum(each.steps for each in rounds)
    stage = Stage(run, "navigator", learner, total, config.rate, config.decay)
    drives: list[Drive] = []
    until = 0
    for each in rounds:
        decor = None
        if config.detector and not (each.labelled or start):
            assert isinstance(model.rgb, Detector)
            train_detector(run, model.rgb, config.architecture.rgb.image_size, config.detector)
            decor = partial(decor_of, config.detector)
        collector = Collector(
            run, model, vocabulary, dataset, config.interiors, labelled=each.labelled, decor=decor
        )
        indices = range(len(drives), len(drives) + each.episodes)
        drives += (new := _collect(collector, each.name, indices, each.driver))
        until += each.steps
        if stage.step < until:
            run.log("driving", stage.step, {"kept_to_route": _kept_to_route(new)})
            batches = Batches(run, config, narrator, drives, collector.gain)
            stage.advance(partial(learner.losses, batches), until)
            if config.validation_episodes and validation and not each.labelled:
                _validate(run, config, partial(export, vocabulary), validation, until)
    if run.ranks.leads:
        if widen:
            word_model = WordModel(run, config.words.model)
            vocabulary = widen_vocabulary(model.text, vocabulary, word_model, wordnet)
        unchecked = Bundle.open(export(vocabulary))
        if config.architecture.judges_route and validation:
            unchecked = _with_confidence(unchecked, validation, config.confidence_episodes)
        add_int8(unchecked, bundle, dataclasses.replace(dataset, split=validation_split(split)))
    run.ranks.wait()
    return bundle


class _Round(NamedTuple):
    name: str
    driver: Driver
    episodes: int
    steps: int
    labelled: bool


def _rounds(config: TrainConfig, *, labelled: bool) -> list[_Round]:
    imitation, dagger, encoded = config.imitation, config.dagger, config.encoded
    oracle = Driver(1, imitation.slips)
    rounds = [_Round("oracle", oracle, imitation.episodes, imitation.steps, labelled)]
    sizes = [(dagger.episodes, dagger.steps, labelled)] * dagger.rounds
    if encoded and labelled:
        sizes += [(encoded.episodes, encoded.steps, False)] * encoded.rounds
    for n, size in enumerate(sizes):
        driver = Driver(config.oracle_share(n), bumps=dagger.bumps, misled=dagger.misled)
        rounds.append(_Round(f"dagger{n}", driver, *size))
    return rounds


def _kept_to_route(drives: Sequence[Drive]) -> float:
    """The share that ended where the oracle stops, of those that had their own route's words."""
    actions = [drive.steps["action"] for drive in drives if drive.steps["action"][0] != NO_ACTION]
    return sum(taught[-1] == Action.STOP for taught in actions) / max(1, len(actions))


def _open_folder(run: Run, config: TrainConfig, reuse: Path | None, inputs: object) -> None:
    path, noted = run.folder / SETTINGS, run.folder / "inputs.yaml"
    if path.exists():
        if (noted.read_bytes() if noted.exists() else None) != (
            inputs and msgspec.yaml.encode(inputs)
        ):
            raise InputError(
                f"{run.folder} holds a run from another model or data: choose a new folder"
            )
        if read_config(path, TrainConfig) != config:
            raise InputError(
                f"{run.folder} holds a run with other settings: "
                f"resume it with --config {path}, or choose a new folder"
            )
        run.ranks.wait()
        return
    require_vacant(run.folder)
    if reuse and _reusable(read_config(reuse / SETTINGS, TrainConfig)) != _reusable(config):
        raise InputError(
            f"{reuse} has another seed, other encoders or other slips: it can't be reused"
        )
    run.ranks.wait()
    if run.ranks.leads:
        for file, content in ((noted, inputs), (path, config)):
            if content:
                with replacing(file) as scratch:
                    scratch.write_bytes(msgspec.yaml.encode(content))
        if reuse:
            (run.folder / "experience").mkdir()
            for source in itertools.chain(*map(reuse.glob, _REUSED)):
                (run.folder / source.relative_to(reuse)).symlink_to(source.resolve())
    run.ranks.wait()


def _reusable(config: TrainConfig) -> tuple[object, ...]:
    """All that the encoders and the oracle's drives depend on."""
    network = config.architecture
    return (
        config.seed,
        config.perception,
        config.detector,
        config.interiors,
        config.imitation.slips,
        network.rgb,
        network.depth,
        network.normalize_rgb,
    )


def _initial_model(run: Run, config: TrainConfig, vocabulary: Vocabulary) -> Model:
    """Trained and frozen encoders, pretrained word vectors, and a new policy."""
    encoders = config.perception and train_perception(run, config.architecture, config.perception)
    torch.manual_seed(config.seed)
    model = Model(config.architecture, len(vocabulary))
    if config.words.model:
        vectors = WordModel(run, config.words.model).vectors(vocabulary.words[UNKNOWN + 1 :])
        model.text.embedding.weight.data[UNKNOWN] = 0
        model.text.embedding.weight.data[UNKNOWN + 1 :] = principal(
            vectors, config.architecture.word_size
        )
    if encoders:
        model.rgb, model.depth = encoders.rgb, encoders.depth
    else:
        inherit(model, vocabulary, Bundle.open(config.inherit))
    return model.to(run.device).eval()


def _collect(
    collector: Collector, name: str, indices: Sequence[int], driver: Driver
) -> list[Drive]:
    run = collector.run
    groups = [
        indices[start : start + SHARD_EPISODES] for start in range(0, len(indices), SHARD_EPISODES)
    ]
    shards = [
        (run.folder / "experience" / f"{name}-{group[0]}-{group[-1]}.json", group)
        for group in groups
    ]
    missing = [
        shard for shard in shards[run.ranks.rank :: run.ranks.count] if not shard[0].exists()
    ]
    for path, group in tqdm(
        missing, f"driving ({name})", unit="shard", disable=not (missing and run.ranks.leads)
    ):
        write_shard(path, collector.collect(group, driver))
    run.ranks.wait()
    return list(itertools.chain.from_iterable(read_shard(path) for path, _ in shards))


def _validate(
    run: Run, config: TrainConfig, export: Callable[[], Path], dataset: EpisodeDataset, step: int
) -> None:
    if run.ranks.leads:
        export()
    run.ranks.wait()
    count = min(config.validation_episodes, len(dataset.listed) or config.validation_episodes)
    evaluator = Evaluator(
        Evaluation(str(run.folder / LATEST), episodes=count, **dataclasses.asdict(dataset))
    )
    summary = summarise(evaluate(evaluator, ranks=run.ranks))
    evaluator.world.close()
    run.log("val_unseen", step, {key: summary[key] for key in KEYS})
    if run.ranks.leads:
        tqdm.write(
            f"step {step}: val_unseen SR {summary['sr']:.0%}, SPL {summary['spl']:.0%}", sys.stderr
        )


def _with_confidence(bundle: Bundle, validation: EpisodeDataset, episodes: int) -> Bundle:
    wordings = dataclasses.replace(validation, each_wording=True)
    navigator = Navigator.load(bundle.folder, threads=torch.get_num_threads())
    stops = validation_stops(navigator, wordings, min(episodes, len(wordings.listed) or episodes))
    manifest = msgspec.structs.replace(bundle.manifest, confidence=fit_confidence(stops))
    return dataclasses.replace(bundle, manifest=manifest)


def _export(
    run: Run,
    config: TrainConfig,
    model: Model,
    start: Bundle | None,
    dataset: EpisodeDataset,
    vocabulary: Vocabulary,
) -> Path:
    folder = run.folder / LATEST
    shutil.rmtree(folder, ignore_errors=True)
    settings = msgspec.to_builtins(config)
    del settings["architecture"]
    known = config.architecture.rgb.compress_to
    detections = start.manifest.detections if start else DETECTIONS[:known]
    manifest = Manifest(
        architecture=config.architecture,
        feels_bumps=True,
        generator_version=None if dataset.data else GENERATOR_VERSION if config.interiors else 1,
        detections=detections,
        rooms=tuple(name for name in ROOMS if name in detections),
        training=settings | {"ranks": run.ranks.count},
    )
    export_bundle(folder, model, vocabulary, manifest, half=not start)
    return folder
