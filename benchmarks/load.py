"""The navigator and the drive under a 30 Hz camera: memory, CPU, and the age of used frames."""

from __future__ import annotations

import argparse
import secrets
import tempfile
import time
from contextlib import ExitStack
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


class Robot:
    """Its base obeys. Its camera repeats a few frames, since rendering them would take a core."""

    def __init__(self, client: Client, width: int, height: int) -> None:
        course, node = Course("val_unseen", 9), client.node
        world, camera = course.open(), Camera(0.4, color=Intrinsics.from_hfov(width, height, 70))
        world.reset(course.episode(0))
        self.frames = []
        for _ in range(12):
            world.move(0, 0.02)
            rgb, depth = world.observe(camera)
            self.frames.append(
                [image_message(rgb, header(0, "")), image_message(depth, header(0, ""), "16UC1")]
            )
        self.outlets = [
            node.create_publisher(Image, f"{name}/image", 1) for name in ("rgb", "depth")
        ]
        self.odometry = node.create_publisher(Odometry, "odom", 10)
        self.pose, self.twist, self.count, self._at = Pose(0, 0, 0), Twist(), 0, time.time()
        node.create_subscription(Twist, "cmd_vel", lambda twist: setattr(self, "twist", twist), 1)
        node.every(PERIOD_S, self.tick)

    def tick(self) -> None:
        now, self.count = time.time(), self.count + 1
        elapsed_s, self._at = now - self._at, now
        self.pose = self.pose.ahead(self.twist.linear.x * elapsed_s)
        self.pose = self.pose.turned(self.twist.angular.z * elapsed_s)
        message = Odometry(header=header(now, "odom"))
        set_pose(message.pose.pose, self.pose)
        self.odometry.publish(message)
        for outlet, image in zip(self.outlets, self.frames[self.count % 12], strict=True):
            image.header.stamp = time_message(now)
            outlet.publish(image)


def watch(client: Client, robot: Robot, processes: dict, seconds: float, title: str) -> None:
    ages, endings, sent = [], [], robot.count
    node, instruct = client.node, client.node.create_publisher(String, "vln/instruction", 1)

    def restart(status: Status) -> None:
        if title != "idle" and status.state != "running" and status.run not in dict(endings):
            endings.append((status.run, status.reason.value))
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
    line = f"{title:10}{(robot.count - sent) / seconds:5.1f} Hz"
    for name, process in processes.items():
        line += f"; {name} {process.memory_info().rss >> 20} MB, {process.cpu_percent():.1f}%"
    if ages:
        median, high = 1000 * np.quantile(ages, [0.5, 0.99])
        line += f"; {len(ages)} steps, frame to step {median:.1f} ms, 99% {high:.1f}"
        line += f"; runs ended by {sorted({reason for _, reason in endings[1:]})}"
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
        robot, processes, started = Robot(client, *args.size), {}, time.monotonic()
        given = {"namespace": namespace, "camera": "height=0.4,hfov=70", "threads": "1"}
        for node in plan(given, simulated=False):
            process = stack.enter_context(node_process(node, domain, logs / node.executable))
            processes[node.executable] = psutil.Process(process.pid)
        client.wait(client.connected, 90)
        print(f"ready after {time.monotonic() - started:.1f} s")
        watch(client, robot, processes, 10, "idle")
        for minute in range(args.minutes):
            watch(client, robot, processes, 60, f"minute {minute + 1}")
