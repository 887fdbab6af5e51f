"""A simulated base in continuous motion, under the drive's step executor and guard."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from vln_robot import Action, Navigator
from vln_robot.camera import Camera
from vln_robot.core.footprint import Footprint
from vln_robot.core.moment import Moment
from vln_robot.core.pose import Pose
from vln_robot.evaluate.rollout import Trip
from vln_robot.execution.mission import Mission, MissionSettings
from vln_robot.execution.protocol import STEP_NAMES, Step, StepEnding, StepResult, format_wordings
from vln_robot.motion.control import Limits, Velocity
from vln_robot.motion.guard import Guard
from vln_robot.motion.step_executor import StepExecutor, StepExecutorSettings
from vln_robot.robot.presets import read_camera
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.episode import Episode
from vln_robot.sim.ground import Body
from vln_robot.sim.noise import SensorNoise

SENSOR_PERIOD_S = 0.2  # of the depth and the laser that the guard gets, a tick late
BRAKING = np.array([1.0, 3.0])  # the base's own, in m/s² and rad/s²
NOISE = SensorNoise(depth_sigma=0.003, holes=0.03, min_range_m=0.2, max_range_m=10, drift=0.01)
ANGLES = np.linspace(-math.pi, math.pi, 360, endpoint=False)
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
    """Its steps are carried out by the step executor. Odometry comes in each tick."""

    def __init__(
        self, robot: str, *, rolling: bool, laser: bool = True, tick_s: float = 0.1
    ) -> None:
        self.rolling, self.tick_s = rolling, tick_s
        self.footprint, spec, laser_m = ROBOTS[robot]
        super().__init__(Body.of(self.footprint), NOISE)
        self.camera, self.laser_m = small(spec), laser_m if laser else None
        self.counts: Counter[str] = Counter()

    def reset(self, episode: Episode) -> None:
        super().reset(episode)
        self._step_executor = StepExecutor(
            StepExecutorSettings(), Limits(), Guard(self.footprint), self._receive
        )
        self._ticks, self._command, self._speeds = 0, Velocity(), np.zeros(2)
        self._readings: tuple | None = None
        self.touched = self.fell = False
        self.on_tick: Callable[[], None] = lambda: None
        self._heard: list[StepEnding | StepResult] = []
        self._steps: list[tuple[Pose, Action]] = []
        while self.time_s < 2 * SENSOR_PERIOD_S:
            self._tick()

    @property
    def time_s(self) -> float:
        return self._ticks * self.tick_s

    def attempt(self, action: Action) -> bool:
        """Returns as soon as the next step may come; False if this one was refused."""
        self._heard.clear()
        self._take(Step(0, len(self._steps), STEP_NAMES[action], self.time_s))
        while True:
            self._tick()
            own = [one for one in self._heard if one.step == len(self._steps) - 1]
            if own and isinstance(own[-1], StepResult) and not self._speeds.any():
                return own[-1].outcome == "done"
            if own and isinstance(own[-1], StepEnding) and self.rolling:
                return True

    def rest(self) -> None:
        while self._step_executor.busy or self._speeds.any():
            self._tick()

    def follow(self, navigator: Navigator, wordings: Sequence[str]) -> Trip:
        """As the navigator node does, with a frame in each tick that comes a tick late."""
        trip, sent = Trip.starting(self), []
        mission = Mission(lambda: navigator, MissionSettings(rolling=self.rolling), sent.append)
        mission.start(format_wordings(wordings), self._now)
        while mission.running:
            stamp, pose, odometry = self.time_s, self.pose, self.odometry
            self._tick()
            heard, self._heard = self._heard, []
            for one in heard:
                if isinstance(one, StepEnding):
                    mission.hear_ending(one)
                else:
                    mission.finish_step(one, self._now)
            if mission.wants(stamp, self._now):
                here, self.pose = self.pose, pose
                frame, self.pose = self.observe(self.camera), here
                if decision_report := mission.decide(
                    *frame, odometry.matrix(), stamp, lambda: self._now
                ):
                    self._take(decision_report.step)
                    trip.record(Action[decision_report.step.action.upper()], True, self)
        return trip

    def _take(self, step: Step) -> None:
        self._steps.append((self.pose, Action[step.action.upper()]))
        self._step_executor.take_step(step, self._now)

    def _could(self, start: Pose, action: Action) -> bool:
        """Whether the body, with no margin, would have touched nothing in this step."""
        state, self.pose = (self.pose, self.odometry), start
        free = self.step(action)
        self.pose, self.odometry = state
        return free

    @property
    def _now(self) -> Moment:
        return Moment(self.time_s, self.time_s)

    def _receive(self, value: Velocity | StepEnding | StepResult) -> None:
        if isinstance(value, Velocity):
            self._command = value
            return
        self._heard.append(value)
        if isinstance(value, StepResult):
            self.counts.update(["steps", value.outcome])
            if value.outcome == "blocked":
                self.counts[f"false stops: {value.message}"] += self._could(
                    *self._steps[value.step]
                )

    def _tick(self) -> None:
        self._ticks += 1
        before, change = self._speeds, BRAKING * self.tick_s
        self._speeds = np.clip(self._command, before - change, before + change)
        self.on_tick()
        if (before.any() or self._speeds.any()) and not self.move(
            *(before + self._speeds) / 2 * self.tick_s
        ):
            wells = self.scene.house.drop_offs
            rim = complex(*self.pose.xy) + self._outline * np.exp(1j * self.pose.yaw)
            near = any(well.distance((p.real, p.imag)) < 0.05 for well in wells for p in rim)
            self.fell, self.touched = self.fell or near, self.touched or not near
        guard, now = self._step_executor.guard, self._now
        if self._readings:
            base, depth, ranges = self._readings
            guard.see_depth(depth, self.camera.depth, base @ self.camera.depth_to_base, now.steady)
            if self.laser_m:
                guard.see_scan(ranges, ANGLES, base)
            self._readings = None
        if self._ticks % round(SENSOR_PERIOD_S / self.tick_s) == 0:
            pose = self.pose.matrix() @ self.camera.depth_to_base
            depth = self.noise.depth(self._render(self.camera.depth, pose).depth, self._rng)
            ranges = self.laser_m and self.scan(len(ANGLES), self.laser_m)
            self._readings = self.odometry.matrix(), depth, ranges
        self._step_executor.hear_odometry(now.stamp, self.odometry.matrix(), now)
