"""ROS messages to and from plain values."""

from __future__ import annotations

import array
import math
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from vln_robot.camera import Intrinsics
from vln_robot.pose import Pose


def seconds(message: Any) -> float:
    """The stamp of a message that has a header."""
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9


def time_message(stamp: float) -> Time:
    sec, nanosec = divmod(round(stamp * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def header(stamp: float, frame: str) -> Header:
    return Header(stamp=time_message(stamp), frame_id=frame)


def pose_of(odometry: Odometry) -> Pose:
    position, q = odometry.pose.pose.position, odometry.pose.pose.orientation
    return Pose(
        position.x, position.y, math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))
    )


def set_pose(target: Any, pose: Pose) -> None:
    """Fills a `geometry_msgs/Pose`."""
    target.position.x, target.position.y = float(pose.x), float(pose.y)
    target.orientation.z, target.orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)


def intrinsics_of(info: CameraInfo) -> Intrinsics:
    fx, _, cx, _, fy, cy = map(float, info.k[:6])
    return Intrinsics(info.width, info.height, fx, fy, cx, cy)


def camera_info(lens: Intrinsics, stamped: Header) -> CameraInfo:
    k = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    info = CameraInfo(
        header=stamped, width=lens.width, height=lens.height, distortion_model="plumb_bob"
    )
    info.d, info.k, info.r, info.p = (
        [0.0] * 5,
        k.ravel(),
        np.eye(3).ravel(),
        (k @ np.eye(3, 4)).ravel(),
    )
    return info


def image_message(pixels: np.ndarray, stamped: Header) -> Image:
    """H×W×3 uint8 as rgb8, or H×W float32 as 32FC1."""
    height, width = pixels.shape[:2]
    encoding = "rgb8" if pixels.ndim == 3 else "32FC1"
    image = Image(
        header=stamped, width=width, height=height, encoding=encoding, step=pixels[0].nbytes
    )
    image.data = array.array("B", pixels.tobytes())  # any other type is checked byte by byte
    return image
