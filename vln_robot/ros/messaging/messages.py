"""ROS messages to and from plain values."""

from __future__ import annotations

import array
import math
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from vln_robot.camera import Intrinsics
from vln_robot.camera.encode import encoded
from vln_robot.core.pose import Pose


def time_message(stamp: float) -> Time:
    sec, nanosec = divmod(round(stamp * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def header(stamp: float, frame: str) -> Header:
    return Header(stamp=time_message(stamp), frame_id=frame)


def set_pose(target: Any, pose: Pose) -> None:
    """Fills a `geometry_msgs/Pose`."""
    target.position.x, target.position.y = float(pose.x), float(pose.y)
    target.orientation.z, target.orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)


def camera_info(lens: Intrinsics, stamped: Header) -> CameraInfo:
    info = CameraInfo(
        header=stamped, width=lens.width, height=lens.height, distortion_model=lens.model
    )
    info.d, info.r = list(lens.distortion) or [0.0] * 5, np.eye(3).ravel()
    info.k, info.p = lens.matrix.ravel(), (lens.matrix @ np.eye(3, 4)).ravel()
    return info


def image_message(pixels: np.ndarray, stamped: Header, encoding: str = "") -> Image:
    """H×W×3 uint8, by default as rgb8; or H×W float32 metres, by default as 32FC1."""
    encoding = encoding or ("rgb8" if pixels.ndim == 3 else "32FC1")
    pixels, (height, width) = encoded(pixels, encoding), pixels.shape[:2]
    image = Image(
        header=stamped, width=width, height=height, encoding=encoding, step=pixels[0].nbytes
    )
    image.data = array.array("B", pixels.tobytes())  # any other type is checked byte by byte
    return image
