"""The drive's pilot and guard on a simulated base: contacts, falls, and what the guard costs."""

from __future__ import annotations

import argparse
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from random import Random

import numpy as np

from vln_robot import Action, Navigator
from vln_robot.camera import Camera
from vln_robot.errors import InputError
from vln_robot.evaluate.results import compare
from vln_robot.evaluate.rollout import Trip, drive, judge, navigate
from vln_robot.mission import MOST_BLOCKED
from vln_robot.moment import Moment
from vln_robot.motion.control import Limits, Velocity
from vln_robot.motion.footprint import Footprint
from vln_robot.motion.guard import Guard
from vln_robot.motion.pilot import Pilot, PilotSettings
from vln_robot.pose import Pose
from vln_robot.presets import read_camera
from vln_robot.protocol import STEP_NAMES, Step, StepResult
from vln_robot.sim.embedded import EmbeddedWorld, Obstacle
from vln_robot.sim.episode import Episode
from vln_robot.sim.generate import split_episode
from vln_robot.sim.ground import CLIMB_M, Body
from vln_robot.sim.houses.plan import Rect
from vln_robot.sim.noise import SensorNoise

TICK_S, SENSOR_TICKS = 0.1, 2  # odometry at 10 Hz; depth and laser at 5 Hz, and a tick late
BRAKING = np.array([1.0, 3.0])  # the base's own, in m/s² and rad/s²
NOISE = SensorNoise(depth_sigma=0.003, holes=0.03, min_range_m=0.2, max_range_m=10, drift=0.01)
ANGLES = np.linspace(-math.pi, math.pi, 360, endpoint=False)
STEPS = 40
BOX = {"robot_front_m": 0.35, "robot_back_m": 0.35, "robot_width_m": 0.31}
ROBOTS = {  # body, camera, and the laser's height
    "disc": (Footprint(robot_radius_m=0.17, robot_height_m=0.4), "realsense,height=0.25", 0.19),
    "box": (Footprint(**BOX, robot_height_m=0.5), "go2", 0.27),
    "tall": (Footprint(), "", 0.18),  # the defaults, with the reference camera
}


def small(spec: str) -> Camera:
    camera = read_camera(spec)
    if not camera:
        return Camera().sized(96, 96)
    return replace(camera, color=camera.color.resized(128, 72), depth=camera.depth.resized(106, 60))


class GuardedWorld(EmbeddedWorld):
    """Its steps are carried out by the pilot, in continuous motion."""

    def __init__(self, robot: str, *, laser: bool = True) -> None:
        self.footprint, spec, laser_m = ROBOTS[robot]
        super().__init__(Body.of(self.footprint), NOISE)
        self.camera, self.laser_m = small(spec), laser_m if laser else None
        self.counts: Counter[str] = Counter()
        self.on_tick: Callable[[], None] = lambda: None

    def reset(self, episode: Episode) -> None:
        super().reset(episode)
        self._pilot = Pilot(PilotSettings(), Limits(), Guard(self.footprint), self._receive)
        self._ticks, self._command, self._speeds = 0, Velocity(), np.zeros(2)
        self._readings: tuple | None = None
        self.touched = self.fell = False

    def step(self, action: Action) -> bool:
        if action == Action.STOP:
            return True
        while self._ticks < 2 * SENSOR_TICKS:
            self._tick()
        self._result, start = None, self.pose
        self._pilot.take_step(Step(0, self._ticks, STEP_NAMES[action], self._now.stamp), self._now)
        self._tick()
        while not self._result or self._speeds.any():
            self._tick()
        self.counts["steps"] += 1
        if self._result.outcome == "blocked":
            self.counts["stops"] += 1
            self.counts[f"false stops: {self._result.message}"] += self._could(start, action)
        return self._result.outcome == "done"

    def _could(self, start: Pose, action: Action) -> bool:
        """Whether the body, with no margin, would have touched nothing in this step."""
        state, self.pose = (self.pose, self.odometry), start
        free = super().step(action)
        self.pose, self.odometry = state
        return free

    @property
    def _now(self) -> Moment:
        return Moment(self._ticks * TICK_S, self._ticks * TICK_S)

    def _receive(self, value: Velocity | StepResult) -> None:
        if isinstance(value, Velocity):
            self._command = value
        else:
            self._result = value

    def _tick(self) -> None:
        self._ticks += 1
        before, change = self._speeds, BRAKING * TICK_S
        self._speeds = np.clip(self._command, before - change, before + change)
        self.on_tick()
        if (before.any() or self._speeds.any()) and not self.move(
            *(before + self._speeds) / 2 * TICK_S
        ):
            wells = self.scene.house.drop_offs
            rim = complex(*self.pose.xy) + self._outline * np.exp(1j * self.pose.yaw)
            near = any(well.distance((p.real, p.imag)) < 0.05 for well in wells for p in rim)
            self.fell, self.touched = self.fell or near, self.touched or not near
        guard, now = self._pilot.guard, self._now
        if self._readings:
            base, depth, ranges = self._readings
            guard.see_depth(depth, self.camera.depth, base @ self.camera.depth_to_base, now.steady)
            if self.laser_m:
                guard.see_scan(ranges, ANGLES, base)
            self._readings = None
        if self._ticks % SENSOR_TICKS == 0:
            pose = self.pose.matrix() @ self.camera.depth_to_base
            depth = self.noise.depth(self._render(self.camera.depth, pose).depth, self._rng)
            ranges = self.laser_m and self.scan(len(ANGLES), self.laser_m)
            self._readings = self.odometry.matrix(), depth, ranges
        self._pilot.hear_odometry(now.stamp, self.odometry.matrix(), now)


class Hazards:
    """Stairs near the start, things put in the way, and someone who crosses it."""

    def __init__(self, world: GuardedWorld, rng: Random) -> None:
        self.world, self.rng = world, rng
        self.person: Pose | None = None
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
        world.on_tick = self.walk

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
            onward, self._left_s = self.person.ahead(0.8 * TICK_S), self._left_s - TICK_S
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


def true_gap_m(world: GuardedWorld) -> float:
    """To the house itself; its grid holds the whole of any triangle that reaches the body."""
    corners = world.scene.mesh.corners
    near = corners[np.linalg.norm(corners[..., :2] - world.pose.xy, axis=-1).min(1) < 1.5]
    points = (np.random.default_rng(0).dirichlet([0.3] * 3, 2000) @ near).reshape(-1, 3)
    x, y, _ = points[(points[:, 2] > CLIMB_M) & (points[:, 2] < world.body.height_m)].T
    local = (x + 1j * y - complex(*world.pose.xy)) * np.exp(-1j * world.pose.yaw)
    return float(world.footprint.gap(local).min(initial=1.5))


def reckless(world: GuardedWorld, split: str, episodes: int, any_start: bool) -> None:
    """Half of the episodes act at random, and half only say forward."""
    index = 0
    while world.counts["episodes"] < episodes:
        episode, index = split_episode(split, index), index + 1
        world.reset(episode)
        if not (has_room(world) and (any_start or hides_nothing(world))):
            world.counts["starts left out"] += 1
            continue
        rng, blocked = Random(episode.id), 0
        hazards, odds = Hazards(world, rng), (0, 6, 3, 1) if index % 2 else (0, 1, 0, 0)
        for _ in range(STEPS):
            hazards.before_step()
            blocked = 0 if world.step(rng.choices(list(Action), odds)[0]) else blocked + 1
            if blocked == MOST_BLOCKED or world.touched or world.fell:
                break
        world.counts.update(episodes=1, contacts=world.touched, falls=world.fell)
        if world.touched or world.fell:
            what = "fell" if world.fell else f"touched; the true gap is {true_gap_m(world):.3f} m"
            print(f"{episode.id}: {what}", flush=True)


def cost(world: GuardedWorld, split: str, episodes: int) -> None:
    """Against a robot that is refused only the steps in which it would really touch something.

    A route fits if the oracle's steps take the body along it untouched. In either run, as on a
    robot, 20 refusals with no step forward are a failure.
    """
    ideal = EmbeddedWorld(world.body, NOISE)
    navigator, runs, index = (
        Navigator.load(camera=world.camera, threads=1),
        ([], []),
        0,
    )
    while len(runs[0]) < episodes:
        episode, index = split_episode(split, index), index + 1
        ideal.reset(episode)
        oracle = drive(
            ideal,
            lambda stuck: Action.STOP if stuck else ideal.oracle_action(),
            Trip.starting(ideal),
        )
        ideal.pose = episode.start
        if not (oracle.actions.isupper() and has_room(ideal)):
            continue
        for each, results in zip((ideal, world), runs, strict=True):
            each.reset(episode)
            trip = navigate(each, navigator, episode.wordings[:1], most_blocked=MOST_BLOCKED)
            results.append(judge(each, episode, episode.wordings[:1], trip))
        world.counts.update(episodes=1, contacts=world.touched)
    rates = [100 * np.mean([result.metrics.sr for result in run]) for run in runs]
    low, high = 100 * np.array(compare(*runs)["sr_interval"])
    print(f"{episodes} of {index} routes fit. SR {rates[0]:.1f}; guarded {rates[1]:.1f}", end=" ")
    print(f"({low:+.1f} to {high:+.1f})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robot", choices=ROBOTS)
    parser.add_argument("trial", choices=("reckless", "cost"))
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--split", default="test")
    parser.add_argument("--no-laser", action="store_true")
    parser.add_argument("--any-start", action="store_true", help="against the manual's rule")
    args = parser.parse_args()
    guarded = GuardedWorld(args.robot, laser=not args.no_laser)
    if args.trial == "reckless":
        reckless(guarded, args.split, args.episodes, args.any_start)
    else:
        cost(guarded, args.split, args.episodes)
    print(dict(sorted(guarded.counts.items())))
