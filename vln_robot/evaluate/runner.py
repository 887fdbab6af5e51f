"""Many episodes, over processes and machines. No result depends on how they are shared out."""

from __future__ import annotations

import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from tqdm import tqdm

from vln_robot.camera import Camera
from vln_robot.errors import InputError
from vln_robot.evaluate.results import EpisodeResult, Outcome
from vln_robot.evaluate.rollout import Trip, drive, judge, navigate, random_agent
from vln_robot.navigator import Navigator
from vln_robot.ranks import Ranks
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.episode import Episode, read_episodes
from vln_robot.sim.generate import ROUTES_PER_HOUSE, house_of, split_episode
from vln_robot.sim.noise import SensorNoise


@dataclass(frozen=True)
class Evaluation:
    """What to evaluate, on which episodes."""

    model: str = "default"
    split: str = "val_unseen"
    episodes: int | None = None  # 100 of a split, or all of a file
    seed: int = 0
    data: str | None = None  # a file of episodes, instead of the split
    instructions: int = 1
    combine: Literal["pooled", "likeliest"] = "pooled"  # one run for all wordings, or one for each
    ablate: Literal["vision", "language"] | None = None
    agent: Literal["navigator", "random", "oracle"] = "navigator"
    camera: Camera | None = None
    noise: SensorNoise | None = None
    device: str = "auto"
    precision: str = "auto"
    adaptation: str = "auto"


class Examiner:
    """Runs an evaluation's episodes in this process."""

    def __init__(self, settings: Evaluation) -> None:
        self.settings = settings
        self.world = EmbeddedWorld(noise=settings.noise)
        self._listed = read_episodes(Path(settings.data)) if settings.data else []
        self.count = settings.episodes or len(self._listed) or 100
        if 0 < len(self._listed) < self.count:
            raise InputError(
                f"{settings.data} has only {len(self._listed)} routes: ask for no more than that"
            )
        if settings.ablate == "language" and 0 < len(self._listed) <= ROUTES_PER_HOUSE:
            raise InputError(
                f"{settings.data} has too few routes to swap their words: "
                f"give more than {ROUTES_PER_HOUSE}"
            )
        for episode in self._listed or [self.episode(0)]:
            house_of(episode)

    @cached_property
    def navigator(self) -> Navigator:
        settings = self.settings
        return Navigator.load(
            settings.model,
            settings.camera,
            settings.device,
            settings.precision,
            1,
            settings.adaptation,
        )

    def episode(self, index: int) -> Episode:
        if self._listed:
            return self._listed[index % len(self._listed)]
        return split_episode(self.settings.split, index, self.settings.seed)

    def run(self, index: int) -> EpisodeResult:
        # The wrong words come from the next house, so that they describe nothing in this one.
        told = (
            self.episode(index + ROUTES_PER_HOUSE) if self.settings.ablate == "language" else None
        )
        episode = self.episode(index)
        wordings = (told or episode).wordings[: self.settings.instructions]
        attempts = (
            [wordings] if self.settings.combine == "pooled" else [(text,) for text in wordings]
        )
        results = [
            judge(self.world, episode, words, self.trip(episode, words)) for words in attempts
        ]
        return max(results, key=lambda result: (result.outcome != Outcome.ERROR, result.confidence))

    def trip(self, episode: Episode, wordings: Sequence[str]) -> Trip:
        world = self.world
        world.reset(episode)
        if self.settings.agent == "navigator":
            return navigate(world, self.navigator, wordings, blind=self.settings.ablate == "vision")
        agent = (
            random_agent(episode.id)
            if self.settings.agent == "random"
            else lambda _: world.oracle_action()
        )
        return drive(world, agent, Trip([world.pose]))


def evaluate(
    examiner: Examiner, workers: int = 1, ranks: Ranks | None = None
) -> list[EpisodeResult]:
    """A result for every episode, in order."""
    ranks = ranks or Ranks()
    if examiner.settings.agent == "navigator":
        _ = examiner.navigator  # a bad model fails here, at once
    indices = ranks.share(range(examiner.count))
    workers = min(workers, len(indices) // (2 * ROUTES_PER_HOUSE))
    results = (
        _in_workers(examiner.settings, indices, workers)
        if workers > 1
        else map(examiner.run, indices)
    )
    quiet = None if ranks.leads else True  # None shows the bar on a terminal only
    return ranks.gather(list(tqdm(results, "episodes", len(indices), leave=False, disable=quiet)))


_worker: Examiner


def _start_worker(settings: Evaluation) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _worker = Examiner(settings)


def _run_in_worker(index: int) -> EpisodeResult:
    return _worker.run(index)


def _in_workers(
    settings: Evaluation, indices: Sequence[int], workers: int
) -> Iterator[EpisodeResult]:
    pool = ProcessPoolExecutor(
        workers, multiprocessing.get_context("spawn"), _start_worker, (settings,)
    )
    try:
        yield from pool.map(_run_in_worker, indices, chunksize=ROUTES_PER_HOUSE)
    finally:
        pool.shutdown(cancel_futures=True)
