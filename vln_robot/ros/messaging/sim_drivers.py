"""The simulated robot's sensors as one robot's drivers publish them, faults included."""

from __future__ import annotations

import array
import math
from collections import deque
from collections.abc import Sequence
from typing import Annotated, Any, Literal, get_args

import msgspec
import numpy as np
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, LaserScan

from vln_robot.camera import Intrinsics
from vln_robot.camera.encode import compressed
from vln_robot.camera.stream import COMPRESSED, image_type
from vln_robot.core.pose import Pose
from vln_robot.core.settings import Record
from vln_robot.motion.control import Velocity
from vln_robot.robot.config import RobotConfig
from vln_robot.ros.messaging.messages import camera_info, header, image_message, set_pose

BEAMS = 360
LATE_S = 2.0
Stream = Literal["rgb", "depth", "odom", "scan"]
# A frozen stream repeats its last message, and a stuck one its data under new stamps.
# An empty one is all zeros, which for the colour image is darkness.
Faults = dict[Stream, Literal["lost", "frozen", "late", "stuck", "empty"]]


class SimDriverConfig(Record, frozen=True, kw_only=True):
    sim_rgb_encoding: str = "rgb8"
    sim_depth_encoding: str = "32FC1"
    sim_best_effort: str = ""  # the streams that are, such as "rgb depth"
    sim_camera_hz: Annotated[float, msgspec.Meta(ge=0.1, le=20)] = 10.0
    sim_delay_s: Annotated[float, msgspec.Meta(ge=0, le=10)] = 0.0
    sim_noise: str = ""
    sim_laser_height_m: Annotated[float, msgspec.Meta(ge=0, le=3)] = 0.18  # 0 for no laser
    sim_base_timeout_s: Annotated[float, msgspec.Meta(ge=0, le=60)] = 0.5  # 0 for none


class SimDrivers:
    def __init__(
        self,
        node: Node,
        config: RobotConfig,
        driver_config: SimDriverConfig,
        streams: Sequence[str] = get_args(Stream),
    ) -> None:
        self._config, self._driver_config = config, driver_config
        self.faults: Faults = {}
        kinds: dict[str, Any] = {"odom": Odometry} | (
            {"scan": LaserScan} if driver_config.sim_laser_height_m else {}
        )
        kinds = {name: kind for name, kind in kinds.items() if name in streams}
        for stream in ("rgb", "depth"):
            packed = image_type(getattr(config, f"{stream}_topic")) == COMPRESSED
            kinds |= {stream: CompressedImage if packed else Image, f"{stream}_info": CameraInfo}
        self._publishers: dict[str, Any] = {}
        for name, kind in kinds.items():
            lossy = name in driver_config.sim_best_effort.split()
            policy = ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE
            qos = QoSProfile(depth=10 if name == "odom" else 1, reliability=policy)
            self._publishers[name] = node.create_publisher(
                kind, getattr(config, f"{name}_topic"), qos
            )
        self._waiting: dict[str, deque[tuple[float, Any]]] = {name: deque() for name in kinds}
        self._last: dict[str, Any] = {}
        self._data: dict[str, np.ndarray] = {}

    def odometry(self, stamp: float, pose: Pose, velocity: Velocity) -> None:
        message = Odometry(header=header(stamp, "odom"), child_frame_id=self._config.base_frame)
        set_pose(message.pose.pose, Pose(*self._spoiled("odom", np.array(pose))))
        message.twist.twist.linear.x, message.twist.twist.angular.z = map(float, velocity)
        self._send("odom", stamp, message)

    def scan(self, stamp: float, ranges: np.ndarray) -> None:
        scan = LaserScan(header=header(stamp, "sim_laser"), range_min=0.05, range_max=30.0)
        scan.angle_min, scan.angle_increment = -math.pi, math.tau / BEAMS
        scan.angle_max = math.pi - scan.angle_increment
        scan.ranges = array.array("f", self._spoiled("scan", ranges).tobytes())
        self._send("scan", stamp, scan)

    def image(self, stream: Stream, stamp: float, pixels: np.ndarray, lens: Intrinsics) -> None:
        stamped, message = header(stamp, f"sim_{stream}_optical_frame"), Image()
        pixels = self._spoiled(stream, pixels)
        if self._publishers[stream].msg_type is CompressedImage:
            kind, data = compressed(pixels)
            message = CompressedImage(header=stamped, format=kind, data=array.array("B", data))
        else:
            message = image_message(
                pixels, stamped, getattr(self._driver_config, f"sim_{stream}_encoding")
            )
        self._send(f"{stream}_info", stamp, camera_info(lens, stamped))
        self._send(stream, stamp, message, self._driver_config.sim_delay_s)

    def flush(self, stamp: float) -> None:
        for name, waiting in self._waiting.items():
            while waiting and waiting[0][0] <= stamp + 1e-4:
                self._publishers[name].publish(waiting.popleft()[1])

    def set_faults(self, faults: Faults) -> None:
        self.faults = faults
        for waiting in self._waiting.values():
            waiting.clear()

    def _spoiled(self, stream: Stream, data: np.ndarray) -> np.ndarray:
        fault = self.faults.get(stream)
        if fault != "stuck" or stream not in self._data:
            self._data[stream] = data
        return np.zeros_like(data) if fault == "empty" else self._data[stream]

    def _send(self, name: Any, stamp: float, message: Any, delay_s: float = 0.0) -> None:
        fault = self.faults.get(name)
        if fault != "frozen":
            self._last[name] = message
        if fault != "lost" and name in self._last:
            self._waiting[name].append(
                (stamp + delay_s + LATE_S * (fault == "late"), self._last[name])
            )
        self.flush(stamp)
