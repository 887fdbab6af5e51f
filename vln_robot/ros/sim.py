"""The `sim` node: a robot in the embedded world that speaks a real robot's topics."""

from __future__ import annotations

import array
import math
import sys
import time
from typing import Annotated

import msgspec
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, LaserScan

from vln_robot.camera import Camera
from vln_robot.motion.control import Velocity
from vln_robot.protocol import Truth
from vln_robot.ros.base import BaseSettings
from vln_robot.ros.messages import camera_info, header, image_message, set_pose, time_message
from vln_robot.ros.node import VlnNode, run_node
from vln_robot.settings import Record, parse_spec
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.generate import split_episode

TICK_S = 0.05
SENSOR_PERIOD_S = 0.1
HURRIED_SENSOR_PERIOD_S = 0.02  # on the wall clock: a hurried simulator skips frames while moving
BASE_TIMEOUT_S = 0.5
BEAMS = 360
Index = Annotated[int, msgspec.Meta(ge=0, le=10**6)]


class SimSettings(Record, frozen=True, kw_only=True):
    split: str = "val_unseen"
    seed: int = 0
    episode: Index = 0
    camera: str = ""
    image_size: Annotated[int, msgspec.Meta(ge=16, le=2048)] = 224
    speed: Annotated[float, msgspec.Meta(ge=1, le=1000)] = 1.0


class SimNode(VlnNode):
    """Time runs ahead only as fast as commands answer its ticks, so no controller is outrun."""

    def __init__(self) -> None:
        super().__init__("sim")
        self._settings = settings = self.settings(SimSettings)
        base = self.settings(BaseSettings)
        self._camera = (parse_spec(settings.camera, Camera) or Camera()).sized(
            settings.image_size, settings.image_size
        )
        self._world = EmbeddedWorld()
        self._reset(settings.episode)
        self._world.observe(self._camera)  # compiles the renderer before the clock starts
        self._stamp = self._commanded_at = self._sensed_at = time.time() // 1
        self._ticked = self._sensed = time.monotonic()
        self._answered = False
        self._clock_out = self.create_publisher(Clock, "/clock", 1)
        self._odom = self.create_publisher(Odometry, "odom", 10)
        self._scan = self.create_publisher(LaserScan, "scan", 1)
        self._images = [
            self.create_publisher(Image, f"{name}/image", 1) for name in ("rgb", "depth")
        ]
        self._infos = [
            self.create_publisher(CameraInfo, f"{name}/camera_info", 1) for name in ("rgb", "depth")
        ]
        self._truth = self.json_publisher("sim/truth", 100)
        self.create_subscription(base.message_type, base.cmd_vel_topic, self._on_command, 1)
        self.subscribe_json("sim/episode", Index, self._reset)  # type: ignore[arg-type]

    def spin_some(self, executor: SingleThreadedExecutor) -> None:
        period_s = TICK_S / self._settings.speed if self._answered else TICK_S
        wait_s = self._ticked + period_s - time.monotonic()
        if wait_s > 0 or not self._answered:
            executor.spin_once(timeout_sec=max(0.0, wait_s))
        if wait_s <= 0:
            self._tick()

    def _reset(self, index: int) -> None:
        episode = split_episode(self._settings.split, index, self._settings.seed)
        self._world.reset(episode)
        self._episode, self._contacts, self._velocity = index, 0, Velocity()
        self.get_logger().info(f"episode {episode.id}; try: {episode.wordings[0]}")

    def _on_command(self, command: Twist | TwistStamped) -> None:
        twist = getattr(command, "twist", command)
        if abs(twist.linear.x) <= 10 and abs(twist.angular.z) <= 100:  # which NaN is not
            self._velocity = Velocity(twist.linear.x, twist.angular.z)
            self._commanded_at, self._answered = self._stamp, True

    def _tick(self) -> None:
        answered, self._answered, self._ticked = self._answered, False, time.monotonic()
        self._stamp = round(self._stamp + TICK_S, 6)
        if self._stamp - self._commanded_at > BASE_TIMEOUT_S:
            self._velocity = Velocity()
        forward, turn = self._velocity
        free = self._world.move(forward * TICK_S, turn * TICK_S)
        self._contacts += not free
        odometry = Odometry(header=header(self._stamp, "odom"), child_frame_id="base_link")
        set_pose(odometry.pose.pose, self._world.pose)
        odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = forward * free, turn
        self._clock_out.publish(Clock(clock=time_message(self._stamp)))
        self._odom.publish(odometry)
        due = self._stamp - self._sensed_at > SENSOR_PERIOD_S - TICK_S / 2
        hurried = self._ticked - self._sensed < HURRIED_SENSOR_PERIOD_S
        resting = not any(self._velocity)
        if (due and not hurried) or (resting and answered and self._settings.speed > 1):
            self._sense()

    def _sense(self) -> None:
        self._sensed_at, self._sensed = self._stamp, self._ticked
        camera, world, stamped = (
            self._camera,
            self._world,
            header(self._stamp, "camera_optical_frame"),
        )
        x, y, yaw = map(float, world.pose)
        self._truth(Truth(self._stamp, self._episode, (x, y, yaw), self._contacts))
        scan = LaserScan(header=header(self._stamp, "base_link"), range_min=0.05, range_max=30.0)
        scan.angle_min, scan.angle_increment = -math.pi, math.tau / BEAMS
        scan.angle_max = math.pi - scan.angle_increment
        scan.ranges = array.array("f", world.scan(BEAMS).tobytes())
        self._scan.publish(scan)
        lenses = (camera.color, camera.depth or camera.color)
        for pixels, lens, image, info in zip(
            world.observe(camera), lenses, self._images, self._infos, strict=True
        ):
            assert lens
            info.publish(camera_info(lens, stamped))
            image.publish(image_message(pixels, stamped))


def main() -> int:
    return run_node(SimNode)


if __name__ == "__main__":
    sys.exit(main())
