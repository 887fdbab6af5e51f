"""The `drive` node: steps in, `cmd_vel` out. It alone moves the robot."""

from __future__ import annotations

import sys
from typing import Annotated

import msgspec
import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import String

from vln_robot.camera import Camera
from vln_robot.camera.decode import decode_depth
from vln_robot.core.errors import InputError
from vln_robot.core.footprint import Footprint
from vln_robot.core.moment import seconds
from vln_robot.core.pose import odometry_transform
from vln_robot.core.settings import Record
from vln_robot.execution.protocol import Reason, Status, StepEnding, StepResult
from vln_robot.motion.control import Limits, Velocity
from vln_robot.motion.guard import BlindZone, Guard
from vln_robot.motion.step_executor import StepExecutor, StepExecutorSettings
from vln_robot.motion.steps import address_of, read_step
from vln_robot.robot.config import RobotConfig
from vln_robot.ros.messaging.image_subscriber import AnyImage, ImageSubscriber
from vln_robot.ros.messaging.messages import header
from vln_robot.ros.messaging.mounts import Mounts, tf_lookup
from vln_robot.ros.messaging.node import LATCHED, NEWEST, VlnNode, run_node
from vln_robot.runtime.profile import ProfileNotes

WATCH_S = 0.05
DISCOVER_S = 0.5
STARTING_S = 0.9  # until then, a sensor that is there may not have been discovered
DEPTH_PERIOD_S = 0.09  # frames that come faster than about 10 Hz aren't decoded
LINGER_S = 10.0  # after the last step, before the depth images are let go
DEPTH, LASER = "depth image", "laser scan"


class DriveSettings(Record, frozen=True, kw_only=True):
    stop_speed_m_s: Annotated[float, msgspec.Meta(ge=0, le=0.004)] = 0.0


class DriveNode(VlnNode):
    def __init__(self) -> None:
        super().__init__("drive")
        self._settings = self.settings(DriveSettings)
        self._config = config = self.settings(RobotConfig)
        self._mounts = Mounts(config, tf_lookup(self, config.base_frame))
        self._profile, self._run = config.profile, object()
        self._measured: Camera | None = None
        self._guard = Guard(self.settings(Footprint), self.settings(BlindZone))
        self._step_executor = executor = StepExecutor(
            self.settings(StepExecutorSettings), self.settings(Limits), self._guard, self._send
        )
        self._needed_at = self._decoded_at = -np.inf
        self._guarded, self._refusal, self._born = False, "", self.now().steady
        self._answer = self.json_publisher("vln/step_result")
        self._announce = self.json_publisher("vln/step_ending")
        if not executor.settings.dry_run:
            kind = TwistStamped if config.stamped_cmd_vel else Twist
            self._cmd_vel = self.create_publisher(kind, config.cmd_vel_topic, 1)
        self._depth = ImageSubscriber(
            self, config.depth_topic, config.depth_info_topic, self._on_depth
        )
        self.create_subscription(LaserScan, config.scan_topic, self._on_scan, NEWEST)
        self.create_subscription(Odometry, config.odom_topic, self._on_odometry, NEWEST)
        self.create_subscription(String, "vln/profile", self._on_profile, LATCHED)
        self.subscribe_estop(executor.set_estop)
        self.subscribe_json("vln/status", Status, self._on_status)
        self.create_subscription(String, "vln/step", self._on_step, 10)
        self.every(WATCH_S, lambda: executor.watch(self.now()))
        self.every(DISCOVER_S, self._discover)
        self.diagnose(self._health)

    def close(self) -> None:
        self._step_executor.stop((Reason.SHUTDOWN, "the drive was shut down"), self.now())

    def _send(self, value: Velocity | StepEnding | StepResult) -> None:
        if isinstance(value, StepEnding):
            self._announce(value)
            return
        if isinstance(value, StepResult):
            self._answer(value)
            if value.outcome != "done":
                self._refusal = value.message
                self.get_logger().warning(f"{value.outcome}: {value.message}")
            return
        twist = Twist()
        twist.linear.x, twist.angular.z = map(float, value)
        if not any(value):
            twist.linear.x = self._settings.stop_speed_m_s
        stamp = header(self.now().stamp, self._config.base_frame)
        stamped = self._config.stamped_cmd_vel
        self._cmd_vel.publish(TwistStamped(header=stamp, twist=twist) if stamped else twist)

    def _health(self) -> tuple[str, dict[str, object]]:
        _, fault = self._step_executor.fault(self.now()) or (None, "")
        return fault, {"moving": self._step_executor.busy, "last stop": self._refusal}

    def _discover(self) -> None:
        """A sensor that exists is one that the robot must hear in order to move."""
        config, executor = self._config, self._step_executor
        for sensor, topic in ((DEPTH, config.depth_topic), (LASER, config.scan_topic)):
            if self.count_publishers(self.resolve_topic_name(topic)):
                self._guarded = True
                executor.expect_sensor(sensor)
        if self.count_publishers(self.resolve_topic_name("vln/decision")):
            executor.expect_sensor(DEPTH)  # the navigator has one, even if we haven't found it yet
        if executor.busy or self.now().steady - self._needed_at < LINGER_S:
            self._depth.connect()
        else:
            self._depth.disconnect()
        takers = self.get_subscriptions_info_by_topic(self.resolve_topic_name(config.cmd_vel_topic))
        kinds = {taker.topic_type.rpartition("/")[2] for taker in takers}
        executor.hindrance = None
        if self.now().steady - self._born < STARTING_S:
            executor.hindrance = Reason.NO_OBSTACLE_SENSOR, "the drive is still looking for sensors"
        elif kinds and config.command_type not in kinds and not executor.settings.dry_run:
            cure = f"set stamped_cmd_vel to {str(not config.stamped_cmd_vel).lower()}"
            executor.hindrance = Reason.BAD_BASE, f"the base takes {kinds.pop()}: {cure}"

    def _wake(self, run: object) -> None:
        self._needed_at = self.now().steady
        if run != self._run:
            self._run = run
            self._discover()
            self._read_profile()

    def _on_profile(self, message: String) -> None:
        self._profile = message.data

    def _read_profile(self) -> None:
        """A bad one is the navigator's to refuse; meanwhile, the stated mount holds."""
        before, self._measured = self._measured, None
        try:
            self._measured = ProfileNotes.read(self._profile).camera if self._profile else None
        except InputError as error:
            self.get_logger().warning(str(error))
        if self._measured != before:
            self._guard.forget()

    def _on_status(self, status: Status) -> None:
        if status.state == "running":
            self._wake(status.run)
        self._step_executor.hear_status(status, self.now())

    def _on_step(self, message: String) -> None:
        try:
            step = read_step(message.data)
        except InputError as error:
            self._step_executor.refuse_step(*address_of(message.data), str(error), self.now())
            return
        if step.action != "stop":
            self._wake(step.run)
        if step.action == "forward" and not self._guarded:
            self.get_logger().warning(
                "no depth image or laser scan is published: nothing guards the way", once=True
            )
        self._step_executor.take_step(step, self.now())

    def _on_odometry(self, odometry: Odometry) -> None:
        self._step_executor.hear_odometry(
            seconds(odometry), odometry_transform(odometry), self.now()
        )

    def _on_scan(self, scan: LaserScan) -> None:
        now, stamp, base = self.now(), seconds(scan), self._step_executor.trail.at(seconds(scan))
        if not self._step_executor.is_current(LASER, stamp, now) or base is None:
            return
        ranges = np.asarray(scan.ranges, np.float32)
        invalid = np.isfinite(ranges) & (
            (ranges < max(scan.range_min, 1e-3)) | (ranges > scan.range_max)
        )
        angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
        laser_to_odom = base @ self._mounts.laser(scan.header.frame_id)
        self._guard.see_scan(np.where(invalid, np.nan, ranges), angles, laser_to_odom)
        self._step_executor.hear_sensor(LASER, stamp, now)

    def _on_depth(self, image: AnyImage) -> None:
        now, stamp, base = self.now(), seconds(image), self._step_executor.trail.at(seconds(image))
        if (
            not self._step_executor.is_current(DEPTH, stamp, now)
            or base is None
            or self._depth.awaits_info
        ):
            return
        if not 0 < stamp - self._decoded_at < DEPTH_PERIOD_S:
            try:
                depth, frame = decode_depth(image), image.header.frame_id
                camera = self._mounts.camera(frame, frame, Camera())
                camera = camera.mounted_as(self._measured or camera)
                lens = self._depth.intrinsics(depth) or camera.depth_intrinsics(*depth.shape[::-1])
            except InputError as error:
                self._step_executor.complain(DEPTH, (Reason.BAD_IMAGE, str(error)))
                return
            self._guard.see_depth(depth, lens, base @ camera.depth_to_base, now.steady)
            self._decoded_at = stamp
        self._step_executor.hear_sensor(DEPTH, stamp, now)


def main() -> int:
    return run_node(DriveNode)


if __name__ == "__main__":
    sys.exit(main())
