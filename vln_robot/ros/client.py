"""Sends an instruction to a running robot and follows the run."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence

import rclpy
from rclpy.client import Client as ServiceClient
from rclpy.context import Context
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String
from std_srvs.srv import Trigger

from vln_robot.core.errors import InputError, VlnError
from vln_robot.execution.protocol import Calibration, Reason, Status, format_wordings
from vln_robot.ros.messaging.node import VlnNode

SILENCE_S = 10.0
_ALL_LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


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
        self._undo: ServiceClient | None = None  # cancels what we started, while it lasts
        self.node.subscribe_json("vln/status", Status, self._on_status, _ALL_LATCHED)
        self._instruction = self.node.create_publisher(String, "vln/instruction", 1)
        self._cancel = self.node.create_client(Trigger, "vln/cancel")

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._undo:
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
        self.wait(lambda: False, 0.05)  # for the status of any run that someone else started
        assert self._latest
        before, run = self._latest.run, None
        self._statuses.clear()
        self._undo = self._cancel
        self._instruction.publish(String(data=format_wordings(wordings)))
        deadline = time.monotonic() + SILENCE_S
        while self._undo:
            if not self.wait(lambda: self._statuses, deadline - time.monotonic()):
                raise VlnError("the navigator fell silent: see its log")
            status = self._statuses.popleft()
            if status.run == before:
                continue
            deadline, run = time.monotonic() + SILENCE_S, run or status.run
            if status.run != run:
                status = Status("cancelled", Reason.REPLACED, "a new instruction came", run)
            self._undo = self._cancel if status.state == "running" else None
            yield status

    def go(self, instruction: str | Sequence[str], timeout_s: float = SILENCE_S) -> Status:
        """Returns once the run has ended. `timeout_s` is for the navigator to appear."""
        *_, last = self.follow(
            [instruction] if isinstance(instruction, str) else instruction, timeout_s
        )
        return last

    def calibrate(self, timeout_s: float = SILENCE_S) -> Iterator[Calibration]:
        """Tells the `calibration` node to start, which moves the robot; yields its reports."""
        reports: deque[Calibration] = deque()
        node = self.node
        node.subscribe_json("vln/calibration", Calibration, reports.append, _ALL_LATCHED)
        start, stop = (
            node.create_client(Trigger, f"vln/calibration/{verb}") for verb in ("start", "cancel")
        )
        if not self.wait(lambda: reports and start.service_is_ready(), timeout_s):
            raise VlnError(
                "no calibration node answered: start calibrate.launch.py, "
                "and check the namespace and ROS_DOMAIN_ID"
            )
        reports.clear()
        answer, self._undo = start.call_async(Trigger.Request()), stop
        if not (self.wait(answer.done, SILENCE_S) and answer.result().success):
            self._undo = None
            raise VlnError(answer.result().message if answer.done() else "calibration didn't start")
        while self._undo:
            if not self.wait(lambda: reports, 6 * SILENCE_S):
                raise VlnError("the calibration node fell silent: see its log")
            report = reports.popleft()
            self._undo = stop if report.busy else None
            yield report

    def cancel(self) -> bool:
        """Whether the navigator confirmed it."""
        return self.wait((self._undo or self._cancel).call_async(Trigger.Request()).done, 2.0)

    def _on_status(self, status: Status) -> None:
        self._latest = status
        self._statuses.append(status)
