"""Sends an instruction to a running robot and follows the run."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence

import rclpy
from rclpy.context import Context
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String
from std_srvs.srv import Trigger

from vln_robot.errors import InputError, VlnError
from vln_robot.protocol import Reason, Status, format_wordings
from vln_robot.ros.node import VlnNode

SILENCE_S = 10.0


class Client:
    """Use it in a `with` block: a run that is still going when the block ends is cancelled."""

    def __init__(self, namespace: str = "", domain_id: int | None = None) -> None:
        self._context = Context()
        rclpy.init(
            args=[],
            context=self._context,
            domain_id=domain_id,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        try:
            self.node = VlnNode("vln_client", namespace=namespace, context=self._context)
        except InvalidNamespaceException as error:
            raise InputError(
                f"{namespace!r} is no ROS namespace: use letters, digits, _ and /"
            ) from error
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._statuses: deque[Status] = deque(maxlen=100)
        self._latest: Status | None = None
        self._following = False
        latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.node.subscribe_json("vln/status", Status, self._on_status, latched)
        self._instruction = self.node.create_publisher(String, "vln/instruction", 1)
        self._cancel = self.node.create_client(Trigger, "vln/cancel")

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        if self._following:
            self.cancel()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def wait(self, done: Callable[[], object], timeout_s: float) -> bool:
        """Takes in messages until `done()` holds; False if it never did."""
        deadline = time.monotonic() + timeout_s
        while not done():
            if time.monotonic() > deadline:
                return False
            self._executor.spin_once(timeout_sec=0.05)
        return True

    def connected(self) -> bool:
        """Whether the navigator is there. Its service, not its topic, tells it from a recorder."""
        return bool(
            self._latest
            and self._instruction.get_subscription_count()
            and self._cancel.service_is_ready()
        )

    def follow(self, wordings: Sequence[str], timeout_s: float = SILENCE_S) -> Iterator[Status]:
        """Each status of the new run, up to the one that ends it."""
        if not self.wait(self.connected, timeout_s):
            raise VlnError(
                f"no navigator answered in {timeout_s:g} s: start navigate.launch.py, "
                "and check the namespace and ROS_DOMAIN_ID"
            )
        assert self._latest
        before, run = self._latest.run, None
        self._statuses.clear()
        self._following = True
        self._instruction.publish(String(data=format_wordings(wordings)))
        deadline = time.monotonic() + SILENCE_S
        while self._following:
            if not self.wait(lambda: self._statuses, deadline - time.monotonic()):
                raise VlnError("the navigator fell silent: see its log")
            status = self._statuses.popleft()
            if status.run == before:
                continue
            deadline, run = time.monotonic() + SILENCE_S, run or status.run
            if status.run != run:
                status = Status("cancelled", Reason.REPLACED, "a new instruction came", run)
            self._following = status.state == "running"
            yield status

    def cancel(self) -> bool:
        """Whether the navigator confirmed it."""
        return self.wait(self._cancel.call_async(Trigger.Request()).done, 2.0)

    def _on_status(self, status: Status) -> None:
        self._latest = status
        self._statuses.append(status)
