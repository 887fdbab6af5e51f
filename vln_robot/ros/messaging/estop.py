"""The e-stop's topics, as a node hears them."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

import msgspec
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Bool, Empty

from vln_robot.motion.estop import EstopLatch, estop_file

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ModuleNotFoundError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks  # type: ignore[no-redef]

if TYPE_CHECKING:
    from vln_robot.ros.messaging.node import VlnNode

ESTOP_TOPIC, RELEASE_TOPIC, STATE_TOPIC = "vln/estop", "vln/estop_release", "vln/estop_state"
ESTOP_QOS = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LOOK_S = 0.25  # for new publishers


class EstopState(msgspec.Struct, frozen=True):
    """`vln/estop_state`, latched by each node that heeds the e-stop."""

    node: str
    pressed: bool


def latch_of(node: Node) -> EstopLatch:
    return EstopLatch(estop_file(node.context.get_domain_id(), node.get_namespace()))


class EstopSubscriber:
    """`changed` is also told of a stop that was pressed before the node started."""

    def __init__(self, node: VlnNode, changed: Callable[[bool], None]) -> None:
        self._node, self._changed, self._latch = node, changed, latch_of(node)
        self._topic, self._heard_s = node.resolve_topic_name(ESTOP_TOPIC), -math.inf
        self._told: bool | None = None
        self._doubtful: set[bytes] = set()
        self._publish = node.json_publisher(STATE_TOPIC, ESTOP_QOS)
        # No one QoS gets both the best delivery and the latched value from every publisher.
        # Some always mismatch, so ROS's warning of that is turned off.
        for reliability, durability in product(
            (ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT),
            (DurabilityPolicy.VOLATILE, DurabilityPolicy.TRANSIENT_LOCAL),
        ):
            node.create_subscription(
                Bool,
                ESTOP_TOPIC,
                partial(self._on_estop, durability == DurabilityPolicy.VOLATILE),
                QoSProfile(depth=10, reliability=reliability, durability=durability),
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            )
        node.create_subscription(Empty, RELEASE_TOPIC, self._on_release, ESTOP_QOS)
        node.create_guard_condition(self._look).trigger()  # once the node is whole, and spins
        node.every(LOOK_S, self._look)

    def _look(self) -> None:
        """Fast DDS never delivers what was latched best effort, so it may have been a stop."""
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        doubtful = {
            bytes(one.endpoint_gid)
            for one in publishers
            if one.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT
            and one.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
        }
        just_heard = len(publishers) == 1 and time.monotonic() - self._heard_s < 2 * LOOK_S
        if doubtful - self._doubtful and not just_heard:
            self._latch.press(len(publishers))
            self._node.get_logger().warning(
                f"{ESTOP_TOPIC} is latched best effort, so its value can't be had, and is taken "
                "to be true: publish it again, or reliably"
            )
        self._doubtful = doubtful
        self._tell()

    def _on_estop(self, live: bool, message: Bool) -> None:
        publishers, self._heard_s = self._node.count_publishers(self._topic), time.monotonic()
        if message.data:
            self._latch.press(publishers)
        else:
            self._latch.hear_false(publishers, self._heard_s, live=live)
        self._tell()

    def _on_release(self, _: Empty) -> None:
        self._latch.release()
        self._tell()

    def _tell(self) -> None:
        if (pressed := self._latch.pressed) != self._told:
            self._told = pressed
            self._changed(pressed)
            self._publish(EstopState(self._node.role, pressed))
        try:
            self._latch.save()
        except OSError as error:
            self._node.get_logger().error(f"a restart would lose the e-stop's state: {error}")
