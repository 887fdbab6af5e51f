"""Contacts, falls, what the guard costs, and what rolling gains, on a simulated base."""

from __future__ import annotations

import argparse
import itertools
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from random import Random

import numpy as np
from base import NOISE, ROBOTS, GuardedWorld

from vln_robot import Action, load_policy
from vln_robot.core.errors import InputError
from vln_robot.core.pose import Pose
from vln_robot.evaluate.guarded import GuardedRun
from vln_robot.evaluate.results import compare
from vln_robot.evaluate.rollout import drive, navigate
from vln_robot.evaluate.trip import Trip, judge
from vln_robot.execution.mission import MissionSettings
from vln_robot.execution.rules import MOST_BLOCKED
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.embedded import EmbeddedWorld, Obstacle
from vln_robot.sim.episode import Episode
from vln_robot.sim.guarded_base import ANGLES
from vln_robot.sim.houses.plan import Rect
from vln_robot.sim.scene import Scene

STEPS = 40


class Hazards:
    """Stairs near the start, things put in the way, and someone who crosses it."""

    def __init__(self, world: GuardedWorld, rng: Random) -> None:
        self.world, self.rng = world, rng
        self.person: Pose | None = None
        world.base.on_tick = self.walk
        if isinstance(world.scene, Scene):
            self._open_stairs()

    def _open_stairs(self) -> None:
        world, rng = self.world, self.rng
        rugs = [item for item in world.scene.house.items if item.kind == "rug"]
        for _ in range(200):
            bearing = rng.uniform(-0.7, 0.7) if rng.random() < 0.7 else rng.uniform(-3.1, 3.1)
            centre = world.pose.turned(bearing).ahead(rng.uniform(1.5, 3)).xy
            well = Rect.around(centre, rng.uniform(0.8, 1.6), rng.uniform(0.8, 1.2))
            covered = any(well.gap(item.rect) <= 0 for item in rugs)  # nothing could see that
            if well.distance(world.pose.xy) > 1.2 and not covered:
                try:
                    world.add_drop_off(well)
                except InputError:
                    continue
                world.counts["with stairs"] += 1
                break

    def before_step(self) -> None:
        rng, world = self.rng, self.world
        ahead = world.pose.ahead(world.footprint.front_m)
        if rng.random() < 0.08:
            x, y = ahead.turned(rng.uniform(-0.3, 0.3)).ahead(rng.uniform(0.9, 1.5)).xy
            thing = Obstacle(x, y, rng.uniform(0.05, 0.25), rng.choice([0.12, 0.2, 0.4, 1.0]))
            if self._in_sight(thing):
                world.set_obstacle(f"thing {rng.randrange(3)}", thing)
                world.counts["things"] += 1
        if not self.person and rng.random() < 0.1:
            crossing = ahead.ahead(rng.uniform(0.3, 1.0)).turned(rng.choice([-1.57, 1.57]))
            self.person, self._left_s = crossing.ahead(-1.5), 6.0
            world.counts["people"] += 1

    def walk(self) -> None:
        """At 0.8 m/s. They wait instead of walking into the robot, so any contact is its doing."""
        if self.person:
            tick_s = self.world.tick_s
            onward, self._left_s = self.person.ahead(0.8 * tick_s), self._left_s - tick_s
            local = np.array([complex(*self.world.pose.local(onward.xy))])
            if self.world.footprint.gap(local)[0] > Obstacle.radius_m + 0.15:
                self.person = onward
            self.person = self.person if self._left_s > 0 else None
            self.world.set_obstacle("person", self.person and Obstacle(*self.person.xy))

    def _in_sight(self, thing: Obstacle) -> bool:
        """Nobody puts things down through a wall."""
        way = np.array([[thing.x, thing.y]])
        return bool(self.world.scene.ground.narrowest(self.world.pose.xy, way)[0] > 0)


def has_room(world: EmbeddedWorld) -> bool:
    """Whether the robot can turn on the spot."""
    return all(world.fits(world.pose.turned(angle)) for angle in ANGLES[::5])


def hides_nothing(world: GuardedWorld) -> bool:
    """The manual's rule for a start: in the camera's blind zone, only what the laser can see."""
    camera = world.camera
    blind_m = camera.x + camera.height * camera.depth.fy / camera.depth.cy
    reach, yaws = np.arange(0.1, blind_m, 0.01), world.pose.yaw + ANGLES
    rays = world.pose.xy + reach[:, None, None] * np.column_stack([np.cos(yaws), np.sin(yaws)])
    solid = world.scene.ground.clearance(rays) == 0
    ranges = world.scan(len(ANGLES), world.laser_m) if world.laser_m else np.full(len(ANGLES), 9)
    returns = (ranges.clip(0, 9) * np.exp(1j * ANGLES))[:, None]
    first = (reach[solid.argmax(0)] * np.exp(1j * ANGLES))[solid.any(0)]
    return bool((np.abs(returns - first).min(0) < 0.08).all())


def count_harm(world: GuardedWorld, episode: Episode) -> None:
    base = world.base
    harm = {"contacts": base.contacts, "falls": base.falls, "grid contacts": base.grid_contacts}
    world.counts.update({"episodes": 1} | {name: bool(count) for name, count in harm.items()})
    if any(harm.values()):
        print(f"{episode.id}: {harm}", flush=True)


def start_of(dataset: EpisodeDataset, index: int) -> Episode:
    """A file's episodes are used again and again, each time with other steps and hazards."""
    episode = dataset.episode(index)
    return replace(episode, id=f"{episode.id}#{index}") if dataset.listed else episode


def reckless(world: GuardedWorld, dataset: EpisodeDataset, episodes: int, any_start: bool) -> None:
    """Half of the episodes act at random, and half only say forward."""
    index = 0
    while world.counts["episodes"] < episodes:
        episode, index = start_of(dataset, index), index + 1
        world.reset(episode)
        if not (has_room(world) and (any_start or hides_nothing(world))):
            world.counts["starts left out"] += 1
            continue
        rng, blocked = Random(episode.id), 0
        hazards, odds = Hazards(world, rng), (0, 6, 3, 1) if index % 2 else (0, 1, 0, 0)
        for _ in range(STEPS):
            hazards.before_step()
            blocked = 0 if world.attempt(rng.choices(list(Action), odds)[0]) else blocked + 1
            if blocked == MOST_BLOCKED or world.base.contacts or world.base.falls:
                break
        world.base.rest()
        count_harm(world, episode)


def fitting(world: GuardedWorld, dataset: EpisodeDataset, count: int) -> list[Episode]:
    """Routes along which the oracle's steps take the body untouched; a file may have fewer."""
    ideal, episodes, tried = EmbeddedWorld(world.body, NOISE), [], 0
    for index in dataset.spread(count) if dataset.listed else itertools.count():
        if len(episodes) == count:
            break
        episode, tried = dataset.episode(index), tried + 1
        ideal.reset(episode)
        oracle = drive(
            ideal,
            lambda stuck: Action.STOP if stuck else ideal.oracle_action(),
            Trip.starting(ideal),
        )
        ideal.pose = episode.start
        if oracle.actions.isupper() and has_room(ideal):
            episodes.append(episode)
    print(f"{len(episodes)} of {tried} routes fit")
    return episodes


def routes(
    worlds: Mapping[str, GuardedWorld], dataset: EpisodeDataset, count: int, model: str
) -> None:
    """Against an unguarded robot too, which is refused only steps that would really touch.

    Times are compared on the routes on which both succeed.
    """
    first = next(iter(worlds.values()))
    ideal, camera = EmbeddedWorld(first.body, NOISE), first.camera
    policy = load_policy("cma", model=model, camera=camera, threads=1)
    runs, times = defaultdict(list), defaultdict(list)
    for episode in fitting(first, dataset, count):
        words = episode.wordings[:1]
        ideal.reset(episode)
        runs["unguarded"].append(
            judge(ideal, episode, words, navigate(ideal, policy, words, camera))
        )
        for name, world in worlds.items():
            world.reset(episode)
            start_s, settings = world.base.now.stamp, MissionSettings(rolling=world.rolling)
            trip = GuardedRun(world.base, policy, camera, settings).follow(words)
            runs[name].append(judge(world, episode, words, trip))
            times[name].append(world.base.now.stamp - start_s)
            world.counts.update(
                steps=len(trip.actions), blocked=sum(map(str.islower, trip.actions))
            )
            count_harm(world, episode)
    won = {name: np.array([one.metrics.sr for one in run], bool) for name, run in runs.items()}
    for a, b in itertools.combinations(runs, 2):
        low, high = 100 * np.array(compare(runs[a], runs[b])["sr_interval"])
        print(
            f"{a} to {b}: SR {won[a].mean():.1%} to {won[b].mean():.1%} ({low:+.1f} to {high:+.1f})"
        )
        if a in times:
            before, after = (np.mean(times[name], where=won[a] & won[b]) for name in (a, b))
            print(f"  {before:.1f} to {after:.1f} s a route: {after / before:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robot", choices=ROBOTS)
    parser.add_argument("trial", choices=("reckless", "routes"))
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--split", default="test")
    parser.add_argument("--data", help="VLN-CE's episodes, instead of a split")
    parser.add_argument("--model", default="compact")
    parser.add_argument("--only", choices=("stopping", "rolling"))
    parser.add_argument("--no-laser", action="store_true")
    parser.add_argument("--any-start", action="store_true", help="against the manual's rule")
    args = parser.parse_args()
    dataset = EpisodeDataset(args.split, data=args.data)
    # Slow odometry is the harder test of the guard, but it would flatter the gain from rolling.
    options = {"laser": not args.no_laser, "tick_s": 0.1 if args.trial == "reckless" else 0.05}
    guarded = {
        name: GuardedWorld(args.robot, rolling=name == "rolling", **options)
        for name in ([args.only] if args.only else ["stopping", "rolling"])
    }
    if args.trial == "routes":
        routes(guarded, dataset, args.episodes, args.model)
    for name, each in guarded.items():
        if args.trial == "reckless":
            reckless(each, dataset, args.episodes, args.any_start)
        print(name, dict(sorted(each.counts.items())))
