"""The navigator and the drive under a 30 Hz camera: memory, CPU, and the age of used frames."""

from __future__ import annotations

import argparse
import math
import multiprocessing
import secrets
import tempfile
import time
from contextlib import ExitStack
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

import numpy as np
import psutil
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image
from std_msgs.msg import String

from vln_robot.camera import Camera, Intrinsics
from vln_robot.pose import Pose
from vln_robot.protocol import Status, Thought
from vln_robot.ros.client import Client
from vln_robot.ros.messages import header, image_message, set_pose, time_message
from vln_robot.ros.plan import plan
from vln_robot.ros.rehearsal import keep_ros_local, node_process
from vln_robot.sim.course import Course

PERIOD_S = 1 / 30
WORDS = "Turn around, then turn left and leave the room."


def film(namespace: str, domain: int, size: tuple[int, int], sent: Synchronized) -> None:
    """A camera's driver. It repeats a few frames, since rendering them would take a core."""
    course, frames = Course("val_unseen", 9), []
    world, camera = course.open(), Camera(0.4, color=Intrinsics.from_hfov(*size, 70))
    world.reset(course.episode(0))
    for _ in range(12):
        world.move(0, 0.02)
        images = zip(world.observe(camera), ("rgb8", "16UC1"), strict=True)
        frames.append([image_message(pixels, header(0, ""), kind) for pixels, kind in images])
    with Client(namespace, domain) as client:
        names = ("rgb/image", "depth/image")
        outlets = [client.node.create_publisher(Image, name, 1) for name in names]

        def publish() -> None:
            sent.value, now = sent.value + 1, time.time()
            for outlet, image in zip(outlets, frames[sent.value % len(frames)], strict=True):
                image.header.stamp = time_message(now)
                outlet.publish(image)

        client.node.every(PERIOD_S, publish)
        client.wait(lambda: False, math.inf)


class Base:
    def __init__(self, client: Client) -> None:
        self.odometry = client.node.create_publisher(Odometry, "odom", 10)
        self.pose, self.twist, self._at = Pose(0, 0, 0), Twist(), time.time()
        client.node.create_subscription(
            Twist, "cmd_vel", lambda twist: setattr(self, "twist", twist), 1
        )
        client.node.every(PERIOD_S, self.tick)

    def tick(self) -> None:
        elapsed_s, self._at = time.time() - self._at, time.time()
        self.pose = self.pose.ahead(self.twist.linear.x * elapsed_s)
        self.pose = self.pose.turned(self.twist.angular.z * elapsed_s)
        message = Odometry(header=header(self._at, "odom"))
        set_pose(message.pose.pose, self.pose)
        self.odometry.publish(message)


def watch(client: Client, sent: Synchronized, processes: dict, seconds: float, title: str) -> None:
    ages, endings, first = [], [], sent.value
    node, instruct = client.node, client.node.create_publisher(String, "vln/instruction", 1)

    def restart(status: Status) -> None:
        if title != "idle" and status.state in ("idle", "arrived", "failed"):
            endings.append(status.reason.value or status.state)
            instruct.publish(String(data=WORDS))

    before = list(node.subscriptions)
    node.subscribe_json(
        "vln/decision", Thought, lambda one: ages.append(time.time() - one.frame_stamp)
    )
    node.subscribe_json("vln/status", Status, restart)
    client.wait(instruct.get_subscription_count, 5)
    restart(Status())
    for process in processes.values():
        process.cpu_percent()
    client.wait(lambda: False, seconds)
    line = f"{title:10}{(sent.value - first) / seconds:5.1f} Hz"
    for name, process in processes.items():
        line += f"; {name} {process.memory_info().rss >> 20} MB, {process.cpu_percent():.1f}%"
    if ages:
        median, high = 1000 * np.quantile(ages, [0.5, 0.99])
        line += f"; {len(ages)} steps, frame to step {median:.1f} ms, 99% {high:.1f}"
        line += f"; runs ended by {sorted(set(endings[1:]))}"
    print(line, flush=True)
    for subscription in [one for one in node.subscriptions if one not in before]:
        node.destroy_subscription(subscription)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720))
    parser.add_argument("--minutes", type=int, default=10)
    args = parser.parse_args()
    domain, namespace = keep_ros_local(), f"load_{secrets.token_hex(4)}"
    with ExitStack() as stack:
        logs = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        client = stack.enter_context(Client(namespace, domain))
        base, spawn = Base(client), multiprocessing.get_context("spawn")
        sent = spawn.Value("i", 0)
        spawn.Process(target=film, args=(namespace, domain, args.size, sent), daemon=True).start()
        client.wait(lambda: sent.value, 90)
        processes, started = {}, time.monotonic()
        given = {"namespace": namespace, "camera": "height=0.4,hfov=70", "threads": "1"}
        for node in plan(given, simulated=False):
            process = stack.enter_context(node_process(node, domain, logs / node.executable))
            processes[node.executable] = psutil.Process(process.pid)
        client.wait(client.connected, 90)
        print(f"ready after {time.monotonic() - started:.1f} s")
        watch(client, sent, processes, 10, "idle")
        for minute in range(args.minutes):
            watch(client, sent, processes, 60, f"minute {minute + 1}")
