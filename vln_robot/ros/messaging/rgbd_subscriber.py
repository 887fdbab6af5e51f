"""A camera's two streams and the odometry, as the frames that a policy takes."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.subscription import Subscription

from vln_robot.camera import Camera
from vln_robot.camera.decode import decode_color, decode_depth
from vln_robot.core.moment import seconds
from vln_robot.robot.config import RobotConfig
from vln_robot.robot.pairing import FramePairer, PairedMessages
from vln_robot.ros.messaging.image_subscriber import AnyImage, ImageSubscriber
from vln_robot.ros.messaging.mounts import Mounts
from vln_robot.ros.messaging.node import NEWEST, VlnNode


class RgbdSubscriber:
    """Keeps the newest messages undecoded. `on_reading` gets a stream's name and its stamp."""

    def __init__(
        self,
        node: VlnNode,
        config: RobotConfig,
        mounts: Mounts,
        on_reading: Callable[[str, float], None],
    ) -> None:
        self._node, self._config, self._mounts, self._on_reading = node, config, mounts, on_reading
        self._color = ImageSubscriber(node, config.rgb_topic, config.rgb_info_topic, self._on_color)
        self._depth = ImageSubscriber(
            node, config.depth_topic, config.depth_info_topic, self._on_depth
        )
        self._subscription: Subscription | None = None
        self.pairer = FramePairer()

    def listen(self, on: bool) -> None:
        """Call it often, as publishers come and go."""
        if on:
            self._color.connect()
            self._depth.connect()
            self._subscription = self._subscription or self._node.create_subscription(
                Odometry, self._config.odom_topic, self._on_odometry, NEWEST
            )
        elif self._subscription:
            self._color.disconnect()
            self._depth.disconnect()
            self._node.destroy_subscription(self._subscription)
            self._subscription, self.pairer = None, FramePairer()

    def pair(self) -> PairedMessages | None:
        """None until there is all that a frame needs."""
        return None if self._color.awaits_info or self._depth.awaits_info else self.pairer.pair()

    def decode(
        self, pair: PairedMessages, otherwise: Camera
    ) -> tuple[np.ndarray, np.ndarray, Camera]:
        """`otherwise` is the camera if the parameters name none. Raises `InputError`."""
        rgb, depth = decode_color(pair.color), decode_depth(pair.depth)
        frames = pair.color.header.frame_id, pair.depth.header.frame_id
        lenses = self._color.intrinsics(rgb), self._depth.intrinsics(depth)
        return rgb, depth, self._mounts.camera(*frames, otherwise).with_lenses(*lenses)

    def _on_color(self, image: AnyImage) -> None:
        self.pairer.add_color(image)
        self._on_reading("colour", seconds(image))

    def _on_depth(self, image: AnyImage) -> None:
        self.pairer.add_depth(image)
        self._on_reading("depth", seconds(image))

    def _on_odometry(self, odometry: Odometry) -> None:
        self.pairer.add_odometry(odometry)
        self._on_reading("odometry", seconds(odometry))
