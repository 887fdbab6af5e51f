"""Many episodes, over processes and machines. No result depends on how they are shared out."""

from __future__ import annotations

import itertools
import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from tqdm import tqdm

from vln_robot.camera import Camera
from vln_robot.core.choices import FEW_SHOT
from vln_robot.core.errors import InputError
from vln_robot.core.ranks import Ranks
from vln_robot.evaluate.guarded import GuardedRun
from vln_robot.evaluate.results import EpisodeResult, Outcome
from vln_robot.evaluate.robot import SimulatedRobot
from vln_robot.evaluate.rollout import drive, navigate, random_agent, rendered_camera
from vln_robot.evaluate.trip import Trip, judge
from vln_robot.policies.checks import as_policy
from vln_robot.policies.interface import Policy
from vln_robot.policies.loading import load_policy
from vln_robot.robot.presets import SIMULATED_SIDE, simulated_camera
from vln_robot.runtime.bundle import Bundle
from vln_robot.runtime.profile import Profile, few_shot
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.episode import Episode
from vln_robot.sim.generate import ROUTES_PER_HOUSE
from vln_robot.sim.ground import Body
from vln_robot.sim.noise import SensorNoise

EPISODES_A_DRAW = 100  # of shots


@dataclass(frozen=True)
class Evaluation:
    """What to evaluate, on which episodes."""

    model: str = ""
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
    profile: str = ""
    world: str = "embedded"
    scenes: str | None = None
    each_wording: bool = False
    shots: str | None = None  # a file of episodes to take them in, instead of the training houses
    backend: str = "onnx"
    policy: str = "cma"
    robot: str = ""  # a preset, for the body, and for the camera and noise unless those are given
    guard: bool = False  # drive in continuous motion, under the drive's controller and guard


class Evaluator:
    """Runs an evaluation's episodes in this process."""

    def __init__(self, settings: Evaluation) -> None:
        self.settings = settings
        self.dataset = EpisodeDataset(
            settings.split,
            settings.seed,
            settings.data,
            settings.world,
            settings.scenes,
            settings.each_wording,
        )
        self.dataset.check()
        self.episode, listed = lru_cache(2)(self.dataset.episode), len(self.dataset.listed)
        if settings.guard and (settings.world, settings.agent) != ("embedded", "navigator"):
            raise InputError("the guard needs the embedded world and a policy: leave out --guard")
        self._robot = robot = SimulatedRobot.from_preset(settings.robot)
        self._camera = settings.camera or simulated_camera("", SIMULATED_SIDE, settings.robot)
        self._noise = settings.noise or robot.noise
        body = Body.of(robot.footprint) if settings.robot or settings.guard else None
        self.world = self.dataset.open(self._noise, body)
        self.count = settings.episodes or listed or 100
        if 0 < listed < self.count:
            raise InputError(f"{settings.data} has only {listed} routes: ask for no more than that")
        if settings.ablate == "language" and len(set(map(_route, self.dataset.listed))) == 1:
            raise InputError(f"{settings.data} has only one route, so no other's words can be used")
        self._takes_shots = settings.adaptation in FEW_SHOT and not settings.profile
        self._draw = 0

    @cached_property
    def policy(self) -> Policy:
        settings = self.settings
        policy = load_policy(
            settings.policy,
            model=settings.model,
            camera=self._camera,
            device=settings.device,
            precision=settings.precision,
            threads=1,
            adaptation=settings.adaptation,
            backend=settings.backend,
            profile=self._shots() if self._takes_shots else settings.profile,
            needs_light=settings.ablate != "vision",
        )
        return as_policy(policy)

    @property
    def model_checksum(self) -> str:
        info = self.policy.model_info if self.settings.agent == "navigator" else None
        return info.checksum if info else ""

    def run(self, index: int) -> EpisodeResult:
        episode = self.episode(index)
        told = self._other_route(index) if self.settings.ablate == "language" else episode
        wordings = told.wordings[: self.settings.instructions]
        attempts = (
            [wordings] if self.settings.combine == "pooled" else [(text,) for text in wordings]
        )
        results = [judge(self.world, episode, words, self.trip(index, words)) for words in attempts]
        return max(results, key=lambda one: (one.outcome != Outcome.ERROR, one.log_probability))

    def _other_route(self, index: int) -> Episode:
        """The first other route from five episodes on, which in a split is in the next house."""
        own = _route(self.episode(index))
        later = map(self.episode, itertools.count(index + ROUTES_PER_HOUSE))
        return next(episode for episode in later if _route(episode) != own)

    def trip(self, index: int, wordings: Sequence[str]) -> Trip:
        before, self._draw = self._draw, index // EPISODES_A_DRAW
        if self._takes_shots and self._draw != before and "policy" in vars(self):
            self.policy.use_profile(self._shots())
        world, episode, agent = self.world, self.episode(index), self.settings.agent
        policy = self.policy if agent == "navigator" else None
        world.reset(episode)  # only now, since a policy's shots are taken in this world
        if policy:
            return self._follow(policy, wordings)
        if agent == "random":
            return drive(world, random_agent(episode.id), Trip.starting(world))
        return drive(world, lambda _: world.oracle_action(), Trip.starting(world))

    def _follow(self, policy: Policy, wordings: Sequence[str]) -> Trip:
        policy.forget()
        camera, blind = rendered_camera(policy, self._camera), self.settings.ablate == "vision"
        if not self.settings.guard:
            return navigate(self.world, policy, wordings, camera, blind=blind)
        assert isinstance(self.world, EmbeddedWorld)
        base = self._robot.base(self.world, camera)
        return GuardedRun(base, policy, camera, blind=blind).follow(wordings)

    def _shots(self) -> Profile:
        """From other episodes, never one that is being evaluated."""
        from vln_robot.adapt.shots import few_shot_profile
        from vln_robot.adapt.walks import Rig

        settings, bundle = self.settings, Bundle.open(self.settings.model)
        rig = Rig(self._camera or bundle.camera, self._noise or SensorNoise())
        adaptation = few_shot(settings.adaptation)
        dataset = EpisodeDataset(
            "train", settings.seed, settings.shots, settings.world, settings.scenes
        )
        if not settings.shots and settings.world == "habitat":
            raise InputError("give --shots: other episodes than those evaluated, such as train's")
        dataset.check()
        # Habitat allows one simulator in a process, so the shots are taken in this one.
        return few_shot_profile(bundle, adaptation, rig, dataset, self._draw, self.world)


def _route(episode: Episode) -> tuple[object, ...]:
    """What the wordings of one route have in common."""
    return episode.scene, episode.start, episode.goal


def evaluate(
    evaluator: Evaluator, workers: int = 1, ranks: Ranks | None = None
) -> list[EpisodeResult]:
    """A result for every episode, in order."""
    ranks = ranks or Ranks()
    if evaluator.settings.agent == "navigator":
        _ = evaluator.policy  # a bad model fails here, at once
    indices = ranks.share(range(evaluator.count))
    workers = min(workers, len(indices) // (2 * ROUTES_PER_HOUSE))
    results = (
        _in_workers(evaluator.settings, indices, workers)
        if workers > 1
        else map(evaluator.run, indices)
    )
    quiet = None if ranks.leads else True  # None shows the bar on a terminal only
    return ranks.gather(list(tqdm(results, "episodes", len(indices), leave=False, disable=quiet)))


_worker: Evaluator


def _start_worker(settings: Evaluation) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _worker = Evaluator(settings)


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
