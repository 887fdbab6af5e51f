"""The `drive` node: steps in, `cmd_vel` out. It alone moves the robot."""

from __future__ import annotations

import math
import sys

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image, LaserScan

from vln_robot.camera import Camera
from vln_robot.camera.decode import decode_depth
from vln_robot.errors import InputError
from vln_robot.moment import Moment
from vln_robot.motion.control import Limits, Velocity
from vln_robot.motion.guard import Footprint, Guard
from vln_robot.motion.pilot import Pilot, PilotSettings
from vln_robot.pose import Pose
from vln_robot.protocol import Reason, Status, Step, StepResult
from vln_robot.ros.base import BaseSettings
from vln_robot.ros.feed import DepthTopics, Feed
from vln_robot.ros.messages import header, pose_of, seconds
from vln_robot.ros.node import NEWEST, VlnNode, run_node
from vln_robot.settings import parse_spec

WATCH_S = 0.05
DISCOVER_S = 0.5


class DriveSettings(DepthTopics, frozen=True, kw_only=True):
    scan_topic: str = "scan"
    laser_x_m: float = 0.0
    laser_y_m: float = 0.0
    laser_yaw_deg: float = 0.0


class DriveNode(VlnNode):
    def __init__(self) -> None:
        super().__init__("drive")
        self._settings = settings = self.settings(DriveSettings)
        self._base = self.settings(BaseSettings)
        self._camera = parse_spec(settings.camera, Camera) or Camera()
        self._laser = Pose(
            settings.laser_x_m, settings.laser_y_m, math.radians(settings.laser_yaw_deg)
        ).matrix()
        self._guard = Guard(self.settings(Footprint))
        self._pilot = pilot = Pilot(
            self.settings(PilotSettings), self.settings(Limits), self._guard, self._send
        )
        self._stamps: dict[str, float] = {}
        self._answer = self.json_publisher("vln/step_result")
        if not pilot.settings.dry_run:
            self._cmd_vel = self.create_publisher(
                self._base.message_type, self._base.cmd_vel_topic, 1
            )
        self._depth = Feed(self, settings.depth_topic, settings.depth_info_topic, self._on_depth)
        self.create_subscription(LaserScan, settings.scan_topic, self._on_scan, NEWEST)
        self.create_subscription(Odometry, settings.odom_topic, self._on_odometry, NEWEST)
        self.subscribe_estop(pilot.set_estop)
        self.subscribe_json(
            "vln/status", Status, lambda status: pilot.hear_status(status, self.now())
        )
        self.subscribe_json("vln/step", Step, self._on_step)
        self.every(WATCH_S, lambda: pilot.watch(self.now()))
        self.every(DISCOVER_S, self._discover)
        self._discover()

    def close(self) -> None:
        self._pilot.stop((Reason.SHUTDOWN, "the drive was shut down"), self.now())

    def _send(self, value: Velocity | StepResult) -> None:
        if isinstance(value, StepResult):
            self._answer(value)
            if value.outcome == "aborted":
                self.get_logger().warning(f"stopped: {value.message}")
            return
        twist = Twist()
        twist.linear.x, twist.angular.z = value
        stamped = self._base.stamped_cmd_vel
        self._cmd_vel.publish(
            TwistStamped(header=header(self.now().stamp, "base_link"), twist=twist)
            if stamped
            else twist
        )

    def _discover(self) -> None:
        """A sensor that exists is one that the robot must hear in order to move."""
        if self._depth.connect():
            self._pilot.expect_sensor("depth image")
        if self.count_publishers(self.resolve_topic_name(self._settings.scan_topic)):
            self._pilot.expect_sensor("laser scan")

    def _on_step(self, step: Step) -> None:
        if step.action == "forward" and not self._stamps:
            self.get_logger().warning(
                "no depth image or laser scan has come: nothing guards the way", once=True
            )
        self._pilot.take_step(step, self.now())

    def _on_odometry(self, odometry: Odometry) -> None:
        self._pilot.hear_odometry(seconds(odometry), pose_of(odometry), self.now())

    def _on_scan(self, scan: LaserScan) -> None:
        now = self.now()
        if pose := self._taken_at("laser scan", seconds(scan), now):
            ranges = np.asarray(scan.ranges, np.float32)
            invalid = np.isfinite(ranges) & (
                (ranges < max(scan.range_min, 1e-3)) | (ranges > scan.range_max)
            )
            angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
            self._guard.see_scan(
                np.where(invalid, np.nan, ranges), angles, pose.matrix() @ self._laser
            )
            self._pilot.hear_sensor("laser scan", now)

    def _on_depth(self, image: Image) -> None:
        now = self.now()
        if self._depth.awaits_info or not (
            pose := self._taken_at("depth image", seconds(image), now)
        ):
            return
        try:
            depth = decode_depth(image)
            lens = self._depth.intrinsics(image) or self._camera.depth_intrinsics(
                image.width, image.height
            )
        except InputError as error:
            self.get_logger().error(str(error), throttle_duration_sec=5)
            return
        self._guard.see_depth(depth, lens, pose.matrix() @ self._camera.camera_to_base, now.steady)
        self._pilot.hear_sensor("depth image", now)

    def _taken_at(self, sensor: str, stamp: float, now: Moment) -> Pose | None:
        """Where the robot was for this reading; None if the reading is late or a repeat."""
        repeat, self._stamps[sensor] = self._stamps.get(sensor) == stamp, stamp
        if repeat or abs(now.stamp - stamp) > self._pilot.settings.sensor_timeout_s:
            return None
        return self._pilot.trail.at(stamp)


def main() -> int:
    return run_node(DriveNode)


if __name__ == "__main__":
    sys.exit(main())
