"""An R2R training run, which keeps the agent that does best in buildings held out of `train`."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

import numpy as np
import safetensors
import torch
from torch import Tensor

from vln_robot.core.errors import InputError
from vln_robot.r2r.config import R2rConfig
from vln_robot.r2r.data import Data, Route, vocabulary_of
from vln_robot.r2r.evaluate import walk_all
from vln_robot.r2r.features import Features, Labels
from vln_robot.r2r.graph import Atlas
from vln_robot.r2r.learn import Task, Teacher, by_length, like_lengths
from vln_robot.r2r.model import WEIGHTS, Card, Trained
from vln_robot.r2r.score import score
from vln_robot.r2r.speaker import Speaker, new_routes
from vln_robot.train.optimise import Run, Stage

SPOKEN_AT_ONCE = 256
SPOKEN_SHARE = 0.75  # of the batches, while there are spoken routes; the last fifth has none


def train(run: Run, data: Data, config: R2rConfig) -> float:
    """Returns the kept agent's SPL in the held-out buildings: the mean of the two settings."""
    routes = data.routes("train")
    scans = sorted({route.scan for route in routes})
    if config.held_out >= len(scans):
        raise InputError(
            f"held_out is {config.held_out}, and train has only {len(scans)} buildings"
        )
    run.claim({"settings": config})
    held_out = set(Random(0).sample(scans, config.held_out))  # the same for every seed
    taught, checked = (
        [one for one in routes if (one.scan in held_out) == side] for side in (False, True)
    )
    atlas = data.atlas(routes, labelled=config.features == "labels")
    labels = Labels.of(atlas) if config.features == "labels" else None
    features, vocabulary = Features(config.features, labels, atlas), vocabulary_of(taught)
    torch.manual_seed(config.seed)
    words = list(vocabulary.words)
    trained = Trained.new(
        Card(config=config, words=words, labels=labels, feature_size=features.size)
    )
    tasks = by_length([_task(route, trained, atlas) for route in taught])
    stage = Stage(run, "agent", trained.agent, config.steps, config.rate, config.decay)
    spoken: list[Task] = []
    if config.augment.routes and stage.step < config.steps:
        seen = [scan for scan in scans if scan not in held_out]
        spoken = _spoken(
            run, config, Speaker(config, len(words), atlas, features), atlas, tasks, seen
        )
    teacher, size = Teacher(trained, atlas, features), -(-config.batch // run.ranks.count)

    def losses(step: int, rng: np.random.Generator) -> dict[str, Tensor]:
        new = spoken and step < 0.8 * config.steps and Random(step).random() < SPOKEN_SHARE
        return teacher.losses(like_lengths(spoken if new else tasks, size, rng), rng)

    for check in range(1, config.checks + 1):
        if stage.step <= (until := config.steps * check // config.checks):
            stage.advance(losses, until)
            spl = _spl(trained, atlas, features, checked)
            run.log("held_out", until, {"spl": spl})
            if run.ranks.leads and spl > _best(run):
                trained.save(run.folder, {"spl": str(spl)})
    run.ranks.wait()
    return _best(run)


def _task(route: Route, trained: Trained, atlas: Atlas) -> Task:
    start, goal = (atlas.place(route.scan, route.path[k]) for k in (0, -1))
    return Task(
        start, goal, route.heading, list(map(trained.vocabulary.encode, route.instructions))
    )


def _spoken(
    run: Run, config: R2rConfig, speaker: Speaker, atlas: Atlas, tasks: list[Task], scans: list[str]
) -> list[Task]:
    steps = config.augment.speaker_steps
    stage = Stage(run, "speaker", speaker, steps, config.rate, config.decay)
    stage.advance(lambda _, rng: speaker.loss(like_lengths(tasks, config.batch, rng), rng), steps)
    torch.manual_seed(config.seed)
    new = new_routes(atlas, scans, config.augment.routes, np.random.default_rng(config.seed))
    groups = (new[k : k + SPOKEN_AT_ONCE] for k in range(0, len(new), SPOKEN_AT_ONCE))
    with run.autocast():
        return by_length(
            [one for group in groups for one in speaker.describe(group, config.augment.temperature)]
        )


def _spl(trained: Trained, atlas: Atlas, features: Features, routes: Sequence[Route]) -> float:
    walks = (walk_all(trained, atlas, features, routes, count) for count in (1, 3))
    return float(np.mean([one.metrics.spl for each in walks for one in score(each, routes, atlas)]))


def _best(run: Run) -> float:
    if not (run.folder / WEIGHTS).exists():
        return -1.0
    with safetensors.safe_open(run.folder / WEIGHTS, "np") as file:
        return float(file.metadata()["spl"])
