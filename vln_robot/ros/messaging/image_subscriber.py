"""One of a camera's image streams, with its intrinsics."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from vln_robot.camera import Intrinsics
from vln_robot.camera.stream import COMPRESSED, image_type, intrinsics_of
from vln_robot.ros.messaging.node import NEWEST

AnyImage: TypeAlias = Image | CompressedImage


def matching_qos(node: Node, topic: str, depth: int = 1) -> QoSProfile:
    """As reliable as the publishers allow: best effort loses most large images."""
    publishers = node.get_publishers_info_by_topic(node.resolve_topic_name(topic))
    reliable = publishers and all(
        one.qos_profile.reliability == ReliabilityPolicy.RELIABLE for one in publishers
    )
    policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
    return QoSProfile(depth=depth, reliability=policy)


class ImageSubscriber:
    """Only the newest image waits to be taken, so none queue."""

    def __init__(
        self, node: Node, topic: str, info_topic: str, callback: Callable[[AnyImage], None]
    ) -> None:
        self.topic, self._info_topic = map(node.resolve_topic_name, (topic, info_topic))
        self._node, self._callback = node, callback
        self._subscriptions: list[Subscription] = []
        self._reliability: ReliabilityPolicy | None = None
        self._info: CameraInfo | None = None

    def connect(self) -> None:
        """Call it again as publishers come and go."""
        qos = matching_qos(self._node, self.topic)
        if qos.reliability != self._reliability:
            self.disconnect()
            self._reliability = qos.reliability
            kind = CompressedImage if image_type(self.topic) == COMPRESSED else Image
            self._subscriptions = [
                self._node.create_subscription(CameraInfo, self._info_topic, self._keep, NEWEST),
                self._node.create_subscription(kind, self.topic, self._callback, qos),
            ]

    def disconnect(self) -> None:
        """Taking in frames costs time even if they aren't looked at."""
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)
        self._subscriptions, self._reliability = [], None

    @property
    def awaits_info(self) -> bool:
        """Whether `CameraInfo` is published, but none has come yet."""
        return not self._info and self._node.count_publishers(self._info_topic) > 0

    def intrinsics(self, pixels: np.ndarray) -> Intrinsics | None:
        """From `CameraInfo`; None if there has been none."""
        return self._info and intrinsics_of(self._info, self.topic, *pixels.shape[1::-1])

    def _keep(self, info: CameraInfo) -> None:
        self._info = info
