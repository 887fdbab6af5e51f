"""A simulated base in continuous motion, under the drive's own step executor and guard."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from vln_robot.camera import Camera
from vln_robot.core.errors import InputError
from vln_robot.core.footprint import Footprint
from vln_robot.core.moment import Moment
from vln_robot.core.pose import Pose
from vln_robot.execution.protocol import Step, StepEnding, StepResult
from vln_robot.motion.control import Limits, Velocity
from vln_robot.motion.guard import PIXELS, Guard
from vln_robot.motion.scan import Scan
from vln_robot.motion.sensors import DEPTH, LASER
from vln_robot.motion.step_executor import StepExecutor, StepExecutorSettings
from vln_robot.sim.contact import SPACING_M, ContactModel
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.ground import Body
from vln_robot.sim.world import CENTRE

SENSOR_PERIOD_S = 0.2  # of the depth and the laser that the guard gets, a tick late
BRAKING = np.array([1.0, 3.0])  # the base's own, in m/s² and rad/s²
ANGLES = np.linspace(-math.pi, math.pi, 360, endpoint=False)


@dataclass(frozen=True)
class Laser:
    height_m: float = 0.18
    mount: Pose = CENTRE


class GuardedBase:
    """Carries out steps as the `drive` node does, in simulated time and without ROS.

        world = EmbeddedWorld(Body.of(footprint), noise)
        world.reset(episode)
        base = GuardedBase(world, footprint, camera, Laser())   # a new one after each reset
        result = base.execute(Step(run, 0, "move", base.now.stamp, distance_m=1.0))

    The world's `pose` and `odometry` follow the base, and its noise applies to the guard's depth
    images too. Steps are stamped with `now`, and numbered upwards within a run. A `stop` is
    answered `done`, and ends its run. To roll, use `take_step` and `tick`, and read `news`.

    `contacts` counts the times that the body met the mesh itself or an obstacle, and `falls` those
    that it reached over a drop. Either holds the base where it is, so that its step is aborted.
    `grid_contacts` counts by the world's coarser grid, which doesn't hold it.
    """

    def __init__(
        self,
        world: EmbeddedWorld,
        footprint: Footprint,
        camera: Camera,
        laser: Laser | None = None,
        limits: Limits | None = None,
        tick_s: float = 0.1,
    ) -> None:
        if world.body.footprint != Body.of(footprint).footprint:
            raise InputError("the world has another body: make it with `Body.of(footprint)`")
        self.world, self.tick_s, self._laser = world, tick_s, laser
        lens = camera.depth or camera.color_intrinsics(96, 96)
        scale = min(1, math.sqrt(PIXELS / lens.width / lens.height))  # the guard uses no more
        lens = lens.resized(int(scale * lens.width), int(scale * lens.height))
        self._camera = replace(camera, depth=lens)
        self._executor = StepExecutor(
            StepExecutorSettings(simulated=True),
            limits or Limits(),
            Guard(footprint),
            self._receive,
        )
        for name in (DEPTH, LASER) if laser else (DEPTH,):
            self._executor.sensors.expect(name)
        self.news: list[StepEnding | StepResult] = []  # until the caller clears it
        self.on_tick: Callable[[], None] = lambda: None  # for moving obstacles
        self.contacts = self.falls = self.grid_contacts = 0
        self._contact_model = ContactModel(world.scene)
        self._touching = self._overhanging = self._off_grid = False
        self._ticks, self._command, self._speeds = 0, Velocity(), np.zeros(2)
        self._readings: tuple[float, np.ndarray, np.ndarray | None] | None = None
        while self.now.stamp < 2 * SENSOR_PERIOD_S:
            self.tick()

    @property
    def now(self) -> Moment:
        return Moment(self._ticks * self.tick_s, self._ticks * self.tick_s)

    @property
    def at_rest(self) -> bool:
        return not (self._executor.busy or self._speeds.any())

    def execute(self, step: Step) -> StepResult:
        """Returns once the base is at rest."""
        self.news.clear()
        self.take_step(step)
        self.rest()
        if step.action == "stop":
            return StepResult(step.run, step.step, "done", self.now.stamp)
        results = [one for one in self.news if isinstance(one, StepResult)]
        if not results:
            raise InputError(f"step {step.step} of this run came before: number steps upwards")
        return results[-1]

    def take_step(self, step: Step) -> None:
        self._executor.take_step(step, self.now)

    def rest(self) -> None:
        """Lets at least one tick pass, so that a refused step is judged again on new readings."""
        self.tick()
        while not self.at_rest:
            self.tick()

    def tick(self) -> None:
        self._ticks += 1
        before, change = self._speeds, BRAKING * self.tick_s
        self._speeds = np.clip(self._command, before - change, before + change)
        self.on_tick()
        if before.any() or self._speeds.any():
            self._move(*((before + self._speeds) / 2 * self.tick_s).tolist())
        self._sense()
        self._executor.hear_odometry(self.now.stamp, self.world.odometry.matrix(), self.now)

    def _receive(self, value: Velocity | StepEnding | StepResult) -> None:
        if isinstance(value, Velocity):
            self._command = value
        else:
            self.news.append(value)

    def _move(self, distance_m: float, angle_rad: float) -> None:
        world = self.world
        if self._contact_model.place is not world.scene:  # a drop-off was added
            self._contact_model = ContactModel(world.scene)
        model, there = self._contact_model, world.end_of_arc(distance_m, angle_rad)
        off_grid = not world.fits(there)
        touching = min(model.gap_m(there), world.obstacle_gap_m(there)) < SPACING_M / 2
        overhanging = off_grid and not touching and model.overhangs(there)
        self.grid_contacts += off_grid and not self._off_grid
        self.contacts += touching and not self._touching
        self.falls += overhanging and not self._overhanging
        self._off_grid, self._touching, self._overhanging = off_grid, touching, overhanging
        if not (touching or overhanging):
            world.carry_to(there)

    def _sense(self) -> None:
        world, sensors, laser, now = self.world, self._executor.sensors, self._laser, self.now
        if self._readings:
            (stamp, depth, ranges), self._readings = self._readings, None
            if laser and ranges is not None:
                sensors.see_scan(Scan(ranges, ANGLES), laser.mount.matrix(), stamp, now)
            sensors.see_depth(depth, self._camera, stamp, now)
        if self._ticks % round(SENSOR_PERIOD_S / self.tick_s) == 0:
            ranges = world.scan(len(ANGLES), laser.height_m, laser.mount) if laser else None
            self._readings = now.stamp, world.observe_depth(self._camera), ranges
