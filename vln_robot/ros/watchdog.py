"""A process that `drive` starts, and that stops the base if `drive` dies or hangs in motion.

It sends nothing but zero velocities, and ends when `drive` does.
"""

from __future__ import annotations

import json
import os
import select
import signal
import struct
import subprocess
import sys
import time
from contextlib import suppress

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from vln_robot.core.errors import VlnError
from vln_robot.ros.messaging.commands import BaseLink, CommandPublisher

SILENCE_S = 0.3  # `drive` feeds it at 20 Hz
ZEROS, ZERO_PERIOD_S = 10, 0.05  # since a base may take them best effort
START_S = 60.0
_FEED = struct.Struct("?d")  # whether the base is moving, and the ROS time


class Watchdog:
    """`drive`'s end of it. The constructor returns once the process can publish."""

    def __init__(self, namespace: str, link: BaseLink) -> None:
        (read, self._feed), (ready, tell) = os.pipe(), os.pipe()
        os.set_blocking(self._feed, False)
        self._armed = False
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, json.dumps([namespace, link, tell])],
            stdin=read,
            pass_fds=[tell],
            start_new_session=True,  # out of reach of the terminal's Ctrl-Z and Ctrl-\
        )
        os.close(read)
        os.close(tell)
        with open(ready, "rb", buffering=0) as answer:
            if not (select.select([answer], [], [], START_S)[0] and answer.read(1)):
                raise VlnError("the drive's watchdog didn't start: see its error above")

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def arm(self, stamp: float) -> None:
        """Call it before each velocity that moves the base."""
        self._armed = True
        self._write(stamp)

    def disarm(self, stamp: float) -> None:
        self._armed = False
        self._write(stamp)

    def feed(self, stamp: float) -> None:
        if self._armed:
            self._write(stamp)

    def close(self) -> None:
        os.close(self._feed)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)

    def _write(self, stamp: float) -> None:
        with suppress(BrokenPipeError, BlockingIOError):
            os.write(self._feed, _FEED.pack(self._armed, stamp))


def watch(feed: int, commands: CommandPublisher) -> None:
    """Until the pipe closes."""
    zeros_left, stamp, fed_s, wait_s = 0, 0.0, 0.0, None

    def send_zero() -> None:
        commands.send(0, 0, stamp + time.monotonic() - fed_s)

    while True:
        if not select.select([feed], [], [], wait_s)[0]:
            send_zero()
            zeros_left -= 1
            wait_s = ZERO_PERIOD_S if zeros_left else None
        elif data := os.read(feed, _FEED.size):
            (moving, stamp), fed_s = _FEED.unpack(data), time.monotonic()
            zeros_left, wait_s = (ZEROS, SILENCE_S) if moving else (0, None)
        else:
            break
    for _ in range(zeros_left):
        send_zero()
        time.sleep(ZERO_PERIOD_S)


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)  # a service manager sends these to us both
    namespace, link, ready = json.loads(sys.argv[1])
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    node = Node(
        "drive_watchdog", namespace=namespace, enable_rosout=False, start_parameter_services=False
    )
    commands = CommandPublisher(node, BaseLink(*link))
    with suppress(BrokenPipeError):
        os.write(ready, b"1")
    watch(sys.stdin.fileno(), commands)
    node.destroy_node()
    rclpy.shutdown()


if __name__ == "__main__":
    main()
