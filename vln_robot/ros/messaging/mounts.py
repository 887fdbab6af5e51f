"""Where the camera and the laser sit: by the parameters, by TF where there is TF, or by presets."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from rclpy.node import Node
from rclpy.time import Time

from vln_robot.camera import Camera
from vln_robot.camera.model import OPTICAL_TO_BODY
from vln_robot.core.pose import transform
from vln_robot.robot.config import RobotConfig
from vln_robot.robot.presets import read_camera, states_mount
from vln_robot.runtime.profile import CameraInTf

Lookup = Callable[[str], np.ndarray | None]  # from a frame to the base's


class Mounts:
    def __init__(self, config: RobotConfig, lookup: Lookup) -> None:
        self.stated = read_camera(config.camera, config.robot)
        self._config, self._lookup = config, lookup
        self._typed = states_mount(config.camera)

    def by_tf(self, camera: Camera, color_frame: str, depth_frame: str) -> Camera | None:
        color, depth = self._to_floor(color_frame), self._to_floor(depth_frame)
        if color is None or depth is None:
            return None
        color, depth = (
            pose if "optical" in frame else pose @ OPTICAL_TO_BODY  # REP 103's suffix
            for pose, frame in ((color, color_frame), (depth, depth_frame))
        )
        offset = np.linalg.solve(color, depth)
        place = (*offset[:3, 3].tolist(), *cv2.Rodrigues(offset[:3, :3])[0].ravel().tolist())
        camera = CameraInTf.of(camera.mounted_at(color))
        return replace(camera, depth_to_color=place)  # type: ignore[arg-type]

    def camera(self, color_frame: str, depth_frame: str, otherwise: Camera) -> Camera:
        camera = self.stated or otherwise
        return camera if self._typed else self.by_tf(camera, color_frame, depth_frame) or camera

    def is_guess(self, frame: str) -> bool:
        """Whether the mount of the camera with this frame is only a preset's, or the default."""
        return not (self._typed or self.places(frame))

    def places(self, frame: str) -> bool:
        """Whether TF has this frame."""
        return self._to_floor(frame) is not None

    def laser(self, frame: str) -> np.ndarray:
        found = self._to_floor(frame)
        return self._config.laser.matrix() if found is None else found

    def _to_floor(self, frame: str) -> np.ndarray | None:
        pose = self._lookup(frame) if frame else None
        return None if pose is None else transform((0, 0, self._config.base_height_m)) @ pose


def can_read_tf() -> bool:
    try:
        import tf2_ros  # noqa: F401
    except ModuleNotFoundError:
        return False
    return True


def tf_lookup(node: Node, base_frame: str) -> Lookup:
    """The newest transforms, or none where ROS has no `tf2_ros`."""
    if not can_read_tf():
        return lambda _: None
    import tf2_ros

    buffer = tf2_ros.Buffer()
    tf2_ros.TransformListener(buffer, node)  # the node's subscriptions keep it alive

    def lookup(frame: str) -> np.ndarray | None:
        try:
            found = buffer.lookup_transform(base_frame, frame.lstrip("/"), Time()).transform
        except tf2_ros.TransformException:
            return None
        t, q = found.translation, found.rotation
        return transform((t.x, t.y, t.z), (q.x, q.y, q.z, q.w))

    return lookup
