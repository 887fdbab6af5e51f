"""A camera's two streams and the odometry, as the frames that a navigator takes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.subscription import Subscription

from vln_robot.camera import Camera
from vln_robot.camera.decode import decode_color, decode_depth
from vln_robot.core.moment import seconds
from vln_robot.core.pose import odometry_transform
from vln_robot.motion.trail import Trail
from vln_robot.robot.config import RobotConfig
from vln_robot.ros.messaging.image_subscriber import AnyImage, ImageSubscriber
from vln_robot.ros.messaging.mounts import Mounts
from vln_robot.ros.messaging.node import NEWEST, VlnNode

APART_S = 0.03  # between colour, depth and odometry in motion: 1° at the default rate of turning


class RgbdSubscriber:
    """Keeps the newest messages undecoded. `heard` gets a stream's name and its stamp."""

    def __init__(
        self,
        node: VlnNode,
        config: RobotConfig,
        mounts: Mounts,
        heard: Callable[[str, float], None],
    ) -> None:
        self._node, self._config, self._mounts, self._heard = node, config, mounts, heard
        topics = {
            "colour": (config.rgb_topic, config.rgb_info_topic),
            "depth": (config.depth_topic, config.depth_info_topic),
        }
        self._feeds = {
            name: ImageSubscriber(node, *pair, partial(self._on_image, name))
            for name, pair in topics.items()
        }
        self._images: dict[str, AnyImage] = {}
        self._subscription: Subscription | None = None
        self._trail = Trail()
        self.odometry: Odometry | None = None

    def listen(self, on: bool) -> None:
        """Call it often, as publishers come and go."""
        if on:
            for feed in self._feeds.values():
                feed.connect()
            self._subscription = self._subscription or self._node.create_subscription(
                Odometry, self._config.odom_topic, self._on_odometry, NEWEST
            )
        elif self._subscription:
            for feed in self._feeds.values():
                feed.disconnect()
            self._node.destroy_subscription(self._subscription)
            self._subscription = self.odometry = None
            self._images.clear()
            self._trail.clear()

    @property
    def stamps(self) -> list[float]:
        """Of the colour and the depth image; empty until there is all that a frame needs."""
        if len(self._images) < 2 or any(feed.awaits_info for feed in self._feeds.values()):
            return []
        return [seconds(self._images[name]) for name in self._feeds]

    @property
    def pose(self) -> np.ndarray | None:
        return self.odometry and odometry_transform(self.odometry)

    @property
    def pose_in_motion(self) -> np.ndarray | None:
        """At the depth image; None unless there are colour and odometry of that moment."""
        (color, depth), latest = self.stamps, self._trail.latest
        together = latest and max(abs(color - depth), depth - latest[0]) <= APART_S
        return self._trail.at(depth) if together else None

    def frame(self, otherwise: Camera) -> tuple[np.ndarray, np.ndarray, Camera]:
        """`otherwise` is the camera if the parameters name none. Raises `InputError`."""
        color, deep = (self._images[name] for name in self._feeds)
        rgb, depth = decode_color(color), decode_depth(deep)
        camera = self._mounts.camera(color.header.frame_id, deep.header.frame_id, otherwise)
        lenses = self._feeds["colour"].intrinsics(rgb), self._feeds["depth"].intrinsics(depth)
        return rgb, depth, camera.with_lenses(*lenses)

    def _on_image(self, stream: str, image: AnyImage) -> None:
        self._images[stream] = image
        self._heard(stream, seconds(image))

    def _on_odometry(self, odometry: Odometry) -> None:
        self.odometry = odometry
        if np.isfinite(base_to_odom := odometry_transform(odometry)).all():
            self._trail.add(seconds(odometry), base_to_odom)
        self._heard("odometry", seconds(odometry))
