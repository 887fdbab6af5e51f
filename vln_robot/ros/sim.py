"""The `sim` node: a robot in a simulator that speaks a real robot's topics."""

from __future__ import annotations

import shlex
import sys
import time
from typing import Annotated

import msgspec
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.executors import Executor
from rosgraph_msgs.msg import Clock

from vln_robot.camera import Camera
from vln_robot.core.footprint import Footprint
from vln_robot.core.pose import Pose
from vln_robot.core.settings import Record, parse_spec
from vln_robot.execution.protocol import Truth
from vln_robot.language.request import first_route
from vln_robot.motion.control import Velocity
from vln_robot.robot.config import RobotConfig, SecondCamera
from vln_robot.robot.presets import simulated_camera
from vln_robot.ros.messaging.messages import time_message
from vln_robot.ros.messaging.node import VlnNode, run_node
from vln_robot.ros.messaging.sim_drivers import BEAMS, Faults, SimDriverConfig, SimDrivers
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.ground import Body
from vln_robot.sim.noise import SensorNoise

TICK_S = 0.05
HURRIED_SENSOR_PERIOD_S = 0.02  # on the wall clock: a hurried simulator skips frames while moving
LONGEST_SKIP_S = 0.4
Index = Annotated[int, msgspec.Meta(ge=0, le=10**6)]
Jump = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]


class SimSettings(Record, frozen=True, kw_only=True):
    world: str = "embedded"
    data: str = ""
    scenes: str = ""
    split: str = "val_unseen"
    seed: int = 0
    episode: Index = 0
    image_size: Annotated[int, msgspec.Meta(ge=16, le=2048)] = 224
    speed: Annotated[float, msgspec.Meta(ge=1, le=1000)] = 1.0


class SimNode(VlnNode):
    """Time runs ahead only as fast as commands answer its ticks, so no controller is outrun."""

    def __init__(self) -> None:
        super().__init__("sim")
        self._settings = settings = self.settings(SimSettings)
        self._config = config = self.settings(RobotConfig)
        self._driver_config = driver_config = self.settings(SimDriverConfig)
        side = settings.image_size
        camera = simulated_camera(config.camera, side, config.robot) or Camera()
        self._camera = camera.sized(side, side)
        self._dataset = EpisodeDataset(
            settings.split, settings.seed, settings.data, settings.world, settings.scenes
        )
        self._dataset.check(goals=False)
        noise, body = (
            parse_spec(driver_config.sim_noise, SensorNoise),
            Body.of(self.settings(Footprint)),
        )
        self._world = self._dataset.open(noise, body)
        self._reset(settings.episode)
        self._world.observe(self._camera)  # compiles the renderer before the clock starts
        self._stamp = self._commanded_at = self._sensed_at = time.time() // 1
        self._ticked = self._sensed = time.monotonic()
        self._answered = False
        self._clock_out = self.create_publisher(Clock, "/clock", 1)
        self._drivers = SimDrivers(self, config, driver_config)
        self._cameras = [(self._camera, self._drivers)]
        if other := config.second(self.settings(SecondCamera)):
            camera = (simulated_camera(other.camera, side) or Camera()).sized(side, side)
            self._cameras.append(
                (camera, SimDrivers(self, other, SimDriverConfig(), ("rgb", "depth")))
            )
        self._truth = self.json_publisher("sim/truth", 100)
        kind = TwistStamped if config.stamped_cmd_vel else Twist
        self.create_subscription(kind, config.cmd_vel_topic, self._on_command, 1)
        self.subscribe_json("sim/episode", Index, self._reset)  # type: ignore[arg-type]
        self.subscribe_json("sim/faults", Faults, self._drivers.set_faults)
        self.subscribe_json("sim/clock_jump", Jump, self._jump)  # type: ignore[arg-type]

    def spin_some(self, executor: Executor) -> None:
        period_s = TICK_S / self._settings.speed if self._answered else TICK_S
        wait_s = self._ticked + period_s - time.monotonic()
        if wait_s > 0 or not self._answered:
            executor.spin_once(timeout_sec=max(0.0, wait_s))
        if wait_s <= 0:
            self._tick()

    def _reset(self, index: int) -> None:
        episode = self._dataset.episode(index)
        self._world.reset(episode)
        self._start = episode.start.matrix()
        self._episode, self._contacts, self._velocity = index, 0, Velocity()
        command = ["vln-robot", "go", " ".join(first_route(episode.wordings).split())]
        if namespace := self.get_namespace().strip("/"):
            command += ["--namespace", namespace]
        self.get_logger().info(f"episode {episode.id}; try: {shlex.join(command)}")

    def _jump(self, seconds: float) -> None:
        self._stamp += seconds
        self._commanded_at += seconds
        self._sensed_at += seconds
        self._drivers.set_faults({})

    def _on_command(self, command: Twist | TwistStamped) -> None:
        twist = getattr(command, "twist", command)
        if abs(twist.linear.x) <= 10 and abs(twist.angular.z) <= 100:  # which NaN is not
            self._velocity = Velocity(twist.linear.x, twist.angular.z)
            self._commanded_at, self._answered = self._stamp, True

    def _tick(self) -> None:
        answered, self._answered, self._ticked = self._answered, False, time.monotonic()
        self._stamp = round(self._stamp + TICK_S, 6)
        if 0 < self._driver_config.sim_base_timeout_s < self._stamp - self._commanded_at:
            self._velocity = Velocity()
        forward, turn = self._velocity
        free = self._world.move(forward * TICK_S, turn * TICK_S)
        self._contacts += not free
        self._clock_out.publish(Clock(clock=time_message(self._stamp)))
        self._drivers.odometry(
            self._stamp,
            Pose.of_matrix(self._start @ self._world.odometry.matrix()),
            self._velocity if free else Velocity(),
        )
        waited_s = self._stamp - self._sensed_at
        due = waited_s > 1 / self._driver_config.sim_camera_hz - TICK_S / 2
        hurried = (
            self._ticked - self._sensed < HURRIED_SENSOR_PERIOD_S and waited_s < LONGEST_SKIP_S
        )
        resting = not any(self._velocity)
        if (due and not hurried) or (resting and answered and self._settings.speed > 1):
            self._sense()

    def _sense(self) -> None:
        self._sensed_at, self._sensed = self._stamp, self._ticked
        world = self._world
        x, y, yaw = map(float, world.pose)
        self._truth(Truth(self._stamp, self._episode, (x, y, yaw), self._contacts))
        if height_m := self._driver_config.sim_laser_height_m:
            self._drivers.scan(self._stamp, world.scan(BEAMS, height_m, self._config.laser))
        for camera, drivers in self._cameras:
            assert camera.color
            rgb, depth = world.observe(camera)
            drivers.image("rgb", self._stamp, rgb, camera.color)
            drivers.image("depth", self._stamp, depth, camera.depth or camera.color)


def main() -> int:
    return run_node(SimNode)


if __name__ == "__main__":
    sys.exit(main())
