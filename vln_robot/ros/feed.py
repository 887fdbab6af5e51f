"""One of a camera's image streams, with its intrinsics."""

from __future__ import annotations

from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, Image

from vln_robot.camera import Intrinsics
from vln_robot.errors import InputError
from vln_robot.ros.messages import intrinsics_of
from vln_robot.ros.node import NEWEST
from vln_robot.settings import Record


class DepthTopics(Record, frozen=True, kw_only=True):
    """The inputs that both the navigator and the drive take."""

    depth_topic: str = "depth/image"
    depth_info_topic: str = "depth/camera_info"
    odom_topic: str = "odom"
    camera: str = ""


class Feed:
    """Subscribes as reliably as the publisher allows: best effort loses most large images."""

    def __init__(
        self, node: Node, topic: str, info_topic: str, callback: Callable[[Image], None]
    ) -> None:
        self._node, self._topic, self._info_topic, self._callback = (
            node,
            topic,
            info_topic,
            callback,
        )
        self._subscriptions: list[Subscription] = []
        self._reliability: ReliabilityPolicy | None = None
        self._info: CameraInfo | None = None

    def connect(self) -> bool:
        """Whether the stream has a publisher. Call it again as publishers come and go."""
        publishers = self._node.get_publishers_info_by_topic(
            self._node.resolve_topic_name(self._topic)
        )
        reliable = publishers and all(
            p.qos_profile.reliability == ReliabilityPolicy.RELIABLE for p in publishers
        )
        reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        if reliability != self._reliability:
            self.disconnect()
            self._reliability = reliability
            self._subscriptions = [
                self._node.create_subscription(CameraInfo, self._info_topic, self._keep, NEWEST),
                self._node.create_subscription(
                    Image, self._topic, self._callback, QoSProfile(depth=1, reliability=reliability)
                ),
            ]
        return bool(publishers)

    def disconnect(self) -> None:
        """Taking in frames costs time even if they aren't looked at."""
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)
        self._subscriptions, self._reliability = [], None

    @property
    def awaits_info(self) -> bool:
        """Whether `CameraInfo` is published, but none has come yet."""
        return (
            not self._info
            and self._node.count_publishers(self._node.resolve_topic_name(self._info_topic)) > 0
        )

    def intrinsics(self, image: Image) -> Intrinsics | None:
        """From `CameraInfo`; None if there has been none."""
        if not self._info:
            return None
        if (self._info.width, self._info.height) != (image.width, image.height):
            raise InputError(
                f"{self._topic} is {image.width}x{image.height}, but {self._info_topic} is for "
                f"{self._info.width}x{self._info.height}: "
                "name the CameraInfo that belongs to this image"
            )
        return intrinsics_of(self._info)

    def _keep(self, info: CameraInfo) -> None:
        self._info = info
