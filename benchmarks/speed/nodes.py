"""The navigator and the drive under a 30 Hz camera: start-up, delay, memory and CPU."""

from __future__ import annotations

import math
import multiprocessing
import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

import numpy as np
import psutil
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image
from std_msgs.msg import String

from vln_robot.camera import Camera, Intrinsics
from vln_robot.core.command import action_of
from vln_robot.core.pose import Pose
from vln_robot.core.resources import resource
from vln_robot.execution.protocol import DecisionReport, Status, Step, StepResult
from vln_robot.ros.bringup.launch_settings import plan
from vln_robot.ros.client import Client
from vln_robot.ros.messaging.messages import header, image_message, set_pose, time_message
from vln_robot.ros.messaging.node import noted_stop_signals
from vln_robot.ros.tools.sim_bringup import keep_ros_local, node_process
from vln_robot.sim.dataset import EpisodeDataset

PERIOD_S = 1 / 30
STARTS = 7
WORDS = "Turn around, then turn left and leave the room."


def film(
    namespace: str, domain: int, size: tuple[int, int], roomy: bool, sent: Synchronized
) -> None:
    """A camera's driver. It repeats a few frames, since rendering them would take a core."""
    if roomy:
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(resource("config", "fastdds.xml"))
    stops = noted_stop_signals()
    dataset, frames = EpisodeDataset("val_unseen", 9), []
    world, camera = dataset.open(), Camera(0.4, color=Intrinsics.from_hfov(*size, 70))
    world.reset(dataset.episode(0))
    for _ in range(40):
        world.move(0, 0.006)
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
        client.wait(lambda: stops, math.inf)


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


@contextmanager
def robot(
    size: tuple[int, int], threads: int, nodes: str, roomy: bool = False
) -> Iterator[tuple[Client, Base, dict]]:
    """A camera and a base, and then these nodes."""
    domain, namespace = keep_ros_local(), f"load_{secrets.token_hex(4)}"
    with ExitStack() as stack:
        logs = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        client = stack.enter_context(Client(namespace, domain))
        base, spawn = Base(client), multiprocessing.get_context("spawn")
        sent = spawn.Value("i", 0)
        camera = spawn.Process(
            target=film, args=(namespace, domain, size, roomy, sent), daemon=True
        )
        camera.start()
        stack.callback(camera.join)
        stack.callback(camera.terminate)
        client.wait(lambda: sent.value, 90)
        processes, started = {}, time.monotonic()
        given = {"namespace": namespace, "camera": "height=0.4,hfov=70", "threads": str(threads)}
        given["params_file"] = str(body := logs / "body.yaml")
        body.write_text("/**: {ros__parameters: {robot_radius_m: 0.18}}")
        for node in plan(given, simulated=False):
            if node.executable in nodes:
                process = stack.enter_context(node_process(node, domain, logs / node.executable))
                processes[node.executable] = psutil.Process(process.pid)
        client.wait(client.connected, 90)
        print(f"{size[0]}x{size[1]}, {nodes}: ready after {time.monotonic() - started:.2f} s")
        yield client, base, processes


def keep_running(client: Client) -> list[str]:
    """Starts a run whenever there is none; the list fills with how each ended."""
    endings, instruct = [], client.node.create_publisher(String, "vln/instruction", 1)

    def restart(status: Status) -> None:
        if status.state in ("arrived", "failed"):
            endings.append(status.reason.value or status.state)
            instruct.publish(String(data=WORDS))

    client.node.subscribe_json("vln/status", Status, restart)
    client.wait(instruct.get_subscription_count, 5)
    instruct.publish(String(data=WORDS))
    return endings


def usage(client: Client, processes: dict, seconds: float) -> str:
    for process in processes.values():
        process.cpu_percent()
    client.wait(lambda: False, seconds)
    return "; ".join(
        f"{name} {process.memory_info().rss / 1e6:.0f} MB, {process.cpu_percent():.1f}%"
        for name, process in processes.items()
    )


def time_delay(threads: int, roomy: bool, count: int = 1000) -> None:
    """From just before a frame is published until its step is received. We do the stepping."""
    with robot((640, 480), threads, "navigator", roomy) as (client, base, processes):
        node, received, taken = client.node, {}, {}
        answer = node.json_publisher("vln/step_result")

        def walk(step: Step) -> None:
            received[step] = time.time()
            base.pose = base.pose.after(action_of(step.command))
            base.tick()
            answer(StepResult(step.run, step.step, "done", time.time()))

        node.subscribe_json("vln/step", Step, walk)
        node.subscribe_json(
            "vln/decision", DecisionReport, lambda one: taken.update({one.step: one})
        )
        print("  idle:", usage(client, processes, 10))
        keep_running(client)
        client.wait(lambda: len(taken) >= count, count)
        delays = [received[step] - taken[step].frame_stamp for step in taken.keys() & received]
        median, high = 1000 * np.quantile(delays, [0.5, 0.99])
        print(f"  frame to step: median {median:.1f} ms, 99% {high:.1f} ms, of {len(delays)}")
        print("  deciding:", usage(client, processes, 2))


def time_load(threads: int, minutes: int) -> None:
    with robot((1280, 720), threads, "navigator and drive") as (client, _, processes):
        print("  idle:", usage(client, processes, 10))
        endings = keep_running(client)
        for minute in range(minutes):
            print(f"  minute {minute + 1}:", usage(client, processes, 60), flush=True)
        print("  runs ended by", sorted(set(endings)))


def time_nodes(threads: int, minutes: int) -> None:
    command = [sys.executable, "-m", "vln_robot", "--help"]
    ask = partial(subprocess.run, command, capture_output=True, check=True)
    print(f"vln-robot --help: {statistics.median(timeit.repeat(ask, repeat=11, number=1)):.3f} s")
    for _ in range(STARTS):
        with robot((640, 480), threads, "navigator and drive"):
            pass
    for roomy in (False, True):
        print("The camera has", "config/fastdds.xml" if roomy else "Fast DDS's defaults")
        time_delay(threads, roomy)
    time_load(threads, minutes)
