"""The `drive` node: steps in, `cmd_vel` out. It alone sets the robot moving."""

from __future__ import annotations

import sys
from typing import Annotated

import msgspec
import numpy as np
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
from vln_robot.execution.protocol import Fault, Reason, Status, StepEnding, StepResult
from vln_robot.motion.control import Limits, Velocity
from vln_robot.motion.guard import BlindZone, Guard
from vln_robot.motion.scan import Scan
from vln_robot.motion.sensors import DEPTH, LASER
from vln_robot.motion.step_executor import StepExecutor, StepExecutorSettings
from vln_robot.motion.steps import address_of, read_step
from vln_robot.robot.config import RobotConfig
from vln_robot.ros.messaging.commands import BaseLink, CommandPublisher
from vln_robot.ros.messaging.image_subscriber import AnyImage, ImageSubscriber
from vln_robot.ros.messaging.mounts import Mounts, tf_lookup
from vln_robot.ros.messaging.node import LATCHED, NEWEST, VlnNode, run_node
from vln_robot.ros.watchdog import Watchdog
from vln_robot.runtime.profile import ProfileNotes

WATCH_S = 0.05
DISCOVER_S = 0.5
STARTING_S = 0.9  # until then, a sensor that is there may not have been discovered
DEPTH_PERIOD_S = 0.09  # frames that come faster than about 10 Hz aren't decoded
LINGER_S = 10.0  # after the last step, before the depth images are let go


class DriveSettings(Record, frozen=True, kw_only=True):
    stop_speed_m_s: Annotated[float, msgspec.Meta(ge=0, le=0.004)] = 0.0


class DriveNode(VlnNode):
    def __init__(self) -> None:
        super().__init__("drive")
        stop_speed_m_s = self.settings(DriveSettings).stop_speed_m_s
        self._config = config = self.settings(RobotConfig)
        self._mounts = Mounts(config, tf_lookup(self, config.base_frame))
        self._profile, self._run = config.profile, object()
        self._notes: ProfileNotes | None = None  # of the profile in use
        self._guard = Guard(self.settings(Footprint), self.settings(BlindZone))
        self._step_executor = executor = StepExecutor(
            self.settings(StepExecutorSettings), self.settings(Limits), self._guard, self._send
        )
        self._needed_at = self._decoded_at = -np.inf
        self._sensors, self.dry_run = executor.sensors, executor.settings.dry_run
        self._refusal = self._correction = ""
        self._wrong_base: Fault | None = None
        self._answer = self.json_publisher("vln/step_result")
        self._announce = self.json_publisher("vln/step_ending")
        if not self.dry_run:
            link = BaseLink(
                self.resolve_topic_name(config.cmd_vel_topic),
                config.stamped_cmd_vel,
                config.base_frame,
                stop_speed_m_s,
            )
            self._commands = CommandPublisher(self, link)
            self._watchdog = Watchdog(self.get_namespace(), link)
        self._born, self._starting = self.now().steady, True
        self._depth = ImageSubscriber(
            self, config.depth_topic, config.depth_info_topic, self._on_depth
        )
        self.create_subscription(LaserScan, config.scan_topic, self._on_scan, NEWEST)
        self.create_subscription(Odometry, config.odom_topic, self._on_odometry, NEWEST)
        self.create_subscription(String, "vln/profile", self._on_profile, LATCHED)
        self.subscribe_estop(executor.set_estop)
        self.subscribe_json("vln/status", Status, self._on_status)
        self.create_subscription(String, "vln/step", self._on_step, 10)
        self.every(WATCH_S, self._watch)
        self.every(DISCOVER_S, self._discover)
        self.diagnose(self._health)

    def close(self) -> None:
        self._step_executor.stop((Reason.SHUTDOWN, "the drive was shut down"), self.now())
        if not self.dry_run:
            self._watchdog.close()

    def _watch(self) -> None:
        now = self.now()
        self._step_executor.hindrance = self._hindrance()
        self._step_executor.watch(now)
        if not self.dry_run:
            self._watchdog.feed(now.stamp)

    def _hindrance(self) -> Fault | None:
        if duplicate := self.presence.duplicate:
            return Reason.DUPLICATE_NODE, duplicate
        if self._starting:
            return Reason.NO_OBSTACLE_SENSOR, "the drive is still looking for sensors"
        if self.dry_run:
            return None
        if self.presence.met_dry_run:
            return Reason.DUPLICATE_NODE, "a dry run was started beside this drive: restart it"
        if not self._watchdog.alive:
            return Reason.NO_DRIVE, "the drive's watchdog has ended: restart the drive"
        return self._wrong_base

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
        stamp = self.now().stamp
        if any(value):
            self._watchdog.arm(stamp)
        self._commands.send(*value, stamp)
        if not any(value):
            self._watchdog.disarm(stamp)

    def _health(self) -> tuple[str, dict[str, object]]:
        executor, sensors = self._step_executor, self._sensors
        _, fault = (
            executor.fault(self.now())
            or executor.missing_setup()
            or sensors.complaint
            or sensors.mount_check.objection
            or (None, "")
        )
        values = {"moving": executor.busy, "last stop": self._refusal}
        return fault, values | {"mount correction": self._correction}

    def _discover(self) -> None:
        """A sensor that exists is one that the robot must hear in order to move."""
        config = self._config
        for sensor, topic in ((DEPTH, config.depth_topic), (LASER, config.scan_topic)):
            if self.count_publishers(self.resolve_topic_name(topic)):
                self._sensors.expect(sensor)
        navigator = self.count_publishers(self.resolve_topic_name("vln/decision"))
        if navigator and not self._step_executor.settings.allow_unguarded:
            self._sensors.expect(DEPTH)  # the navigator has one, even if we haven't found it yet
        if self._step_executor.busy or self.now().steady - self._needed_at < LINGER_S:
            self._depth.connect()
        else:
            self._depth.disconnect()
        takers = self.get_subscriptions_info_by_topic(self.resolve_topic_name(config.cmd_vel_topic))
        kinds = {taker.topic_type.rpartition("/")[2] for taker in takers}
        self._starting, self._wrong_base = self.now().steady - self._born < STARTING_S, None
        if kinds and config.command_type not in kinds:
            cure = f"set stamped_cmd_vel to {str(not config.stamped_cmd_vel).lower()}"
            self._wrong_base = Reason.BAD_BASE, f"the base takes {kinds.pop()}: {cure}"

    def _wake(self, run: object) -> None:
        self._needed_at = self.now().steady
        if run != self._run:
            self._run = run
            self._discover()
            self._read_profile()
            if self.dry_run and (missing := self._step_executor.missing_setup()):
                self.get_logger().warning(f"but for dry_run, it would refuse: {missing[1]}")

    def _on_profile(self, message: String) -> None:
        self._profile = message.data

    def _read_profile(self) -> None:
        """A bad one is the navigator's to refuse; meanwhile, the stated mount holds."""
        before, self._notes = self._notes, None
        try:
            self._notes = ProfileNotes.read(self._profile) if self._profile else None
        except InputError as error:
            self.get_logger().warning(str(error))
        if (self._notes and self._notes.camera) != (before and before.camera):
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
        self._step_executor.hindrance = self._hindrance()
        self._step_executor.take_step(step, self.now())

    def _on_odometry(self, odometry: Odometry) -> None:
        self._step_executor.hear_odometry(
            seconds(odometry), odometry_transform(odometry), self.now()
        )

    def _on_scan(self, scan: LaserScan) -> None:
        now, stamp = self.now(), seconds(scan)
        if self._sensors.is_current(LASER, stamp, now):
            mount = self._mounts.laser(scan.header.frame_id)
            self._sensors.see_scan(Scan.of_message(scan), mount, stamp, now)

    def _on_depth(self, image: AnyImage) -> None:
        now, stamp, sensors = self.now(), seconds(image), self._sensors
        if (
            not sensors.is_current(DEPTH, stamp, now)
            or self._depth.awaits_info
            or 0 < stamp - self._decoded_at < DEPTH_PERIOD_S
        ):
            return
        self._decoded_at, frame = stamp, image.header.frame_id
        try:
            depth = decode_depth(image)
            camera = self._mounts.camera(frame, frame, Camera())
            camera = self._notes.on_measured_mount(camera) if self._notes else camera
            camera = camera.with_lenses(None, self._depth.intrinsics(depth))
        except InputError as error:
            sensors.complain(DEPTH, (Reason.BAD_IMAGE, str(error)))
            return
        known = self._step_executor.settings.simulated or self._notes
        guessed = not known and self._mounts.is_guess(frame)
        sensors.see_depth(depth, camera, stamp, now, guessed=guessed)
        if (correction := sensors.mount_check.correction) and not self._correction:
            self.get_logger().warning(f"{correction}: the guard uses the floor's; run `doctor`")
        self._correction = correction


def main() -> int:
    return run_node(DriveNode)


if __name__ == "__main__":
    sys.exit(main())
