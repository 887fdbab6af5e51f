"""What every node shares: parameters, time, JSON topics, and a clean exit."""

from __future__ import annotations

import gc
import signal
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from vln_robot.core.errors import InputError, VlnError
from vln_robot.core.moment import Moment
from vln_robot.core.settings import Record
from vln_robot.robot.parameters import ParameterFile, check_parameters
from vln_robot.robot.presets import preset_parameters
from vln_robot.ros.messaging.estop import EstopSubscriber
from vln_robot.ros.messaging.messages import header
from vln_robot.ros.messaging.presence import Presence

T = TypeVar("T")
R = TypeVar("R", bound=Record)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)  # hears any publisher
FLUSH_S = 0.2  # for the last messages to leave before the process does


class VlnNode(Node):
    presence: Presence  # once `run_node` runs it
    dry_run = False

    def __init__(self, role: str, **options: Any) -> None:
        """`role` is the node's name, unless that is remapped."""
        super().__init__(role, **options)
        self.role = role

    def check_parameters(self, files: list[ParameterFile]) -> None:
        """ROS itself ignores a parameter that isn't declared, and has no public list of them."""
        undeclared = [name for name in self._parameter_overrides if not self.has_parameter(name)]
        check_parameters(
            self.get_fully_qualified_name(), self._parameter_overrides, undeclared, files
        )

    def settings(self, shape: type[R]) -> R:
        """Declares each field as a read-only parameter, which presets may have a default for."""
        preset = preset_parameters(
            str(self._declare("robot", "")), str(self._declare("camera", ""))
        )
        values = {
            field.name: self._declare(field.name, preset.get(field.name, field.default))
            for field in msgspec.structs.fields(shape)
        }
        try:
            return msgspec.convert(values, shape, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"a parameter of {self.get_name()} is unusable: {error}") from error

    def _declare(self, name: str, default: object) -> Any:
        if not self.has_parameter(name):
            fixed = ParameterDescriptor(read_only=True, dynamic_typing=True)
            self.declare_parameter(name, default, fixed)
        return self.get_parameter(name).value

    def diagnose(self, health: Callable[[], tuple[str, dict[str, object]]]) -> None:
        """`health` gives what is wrong, if anything, and some values; once a second."""
        publisher = self.create_publisher(DiagnosticArray, "/diagnostics", 1)

        def publish() -> None:
            fault, values = health()
            status = DiagnosticStatus(
                level=DiagnosticStatus.ERROR if fault else DiagnosticStatus.OK,
                name=f"vln_robot: {self.get_fully_qualified_name()}",
                message=fault or "OK",
                values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
            )
            publisher.publish(DiagnosticArray(header=header(self.now().stamp, ""), status=[status]))

        self.every(1.0, publish)

    def now(self) -> Moment:
        clock: Any = self.get_clock()
        return Moment(clock.now().nanoseconds / 1e9, time.monotonic(), clock.ros_time_is_active)

    def every(self, period_s: float, callback: Callable[[], None]) -> None:
        """A timer on the steady clock, which runs whatever the ROS clock does."""
        self.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def json_publisher(self, topic: str, qos: QoSProfile | int = 10) -> Callable[[object], None]:
        publisher = self.create_publisher(String, topic, qos)
        return lambda value: publisher.publish(String(data=msgspec.json.encode(value).decode()))

    def subscribe_json(
        self, topic: str, shape: type[T], callback: Callable[[T], None], qos: QoSProfile | int = 10
    ) -> None:
        def receive(message: String) -> None:
            try:
                value = msgspec.json.decode(message.data, type=shape)
            except (msgspec.DecodeError, RecursionError) as error:
                self.get_logger().error(
                    f"ignored a message on {topic}: {error}", throttle_duration_sec=1
                )
            else:
                callback(value)

        self.create_subscription(String, topic, receive, qos)

    def subscribe_estop(self, callback: Callable[[bool, Moment], None]) -> None:
        """`callback` gets whether it is pressed: at first, and at each change."""
        EstopSubscriber(self, lambda pressed: callback(pressed, self.now()))

    def spin_some(self, executor: Executor) -> None:
        executor.spin_once(timeout_sec=0.1)

    def close(self) -> None:
        """Called once before the node goes, however it ends, while it can still publish."""


def noted_stop_signals() -> list[int]:
    """From now on, a signal to stop does nothing but go into this list."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    return signals


def run_node(
    make: Callable[[], VlnNode], make_executor: Callable[[], Executor] = SingleThreadedExecutor
) -> int:
    """Spins until a signal; returns 2 for unusable parameters, or if this is a second copy.

    rclpy's own signal handler would end the context before `close` runs.
    """
    signals = noted_stop_signals()
    try:
        node = _start(make)
        _spin(node, make_executor(), signals)
    except VlnError as error:
        print(f"vln-robot: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


def _start(make: Callable[[], VlnNode]) -> VlnNode:
    paths = [path for option, path in pairwise(sys.argv) if option == "--params-file"]
    files = [ParameterFile.read(Path(path)) for path in paths]
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS can't start: {' '.join(str(error).split())}") from error
    gc.disable()  # start-up makes many objects and little garbage
    node = make()
    node.check_parameters(files)
    node.presence = Presence(node)
    gc.freeze()  # nor does a step have to wait while those are searched
    gc.enable()
    return node


def _spin(node: VlnNode, executor: Executor, signals: list[int]) -> None:
    executor.add_node(node)
    try:
        while not signals:
            node.spin_some(executor)
            node.presence.check()
    finally:
        node.close()
        time.sleep(FLUSH_S)
        node.destroy_node()
        rclpy.shutdown()
