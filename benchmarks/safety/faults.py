"""Faults injected into the three nodes in real time: how long after the deadline it stops."""

from __future__ import annotations

import argparse
import itertools
import signal
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from random import Random

import numpy as np
from geometry_msgs.msg import Twist
from rosgraph_msgs.msg import Clock

from vln_robot.execution.mission import MissionSettings
from vln_robot.execution.protocol import StepResult
from vln_robot.motion.step_executor import StepExecutorSettings
from vln_robot.ros.sim import TICK_S
from vln_robot.ros.tools.sim_bringup import SimBringup
from vln_robot.sim.generate import split_episode

# Slow, so that the step outlasts every timeout and only the fault can stop the robot.
SLOW = "/**: {ros__parameters: {max_turn_rad_s: 0.1, max_speed_m_s: 0.05}}"
EXECUTOR = StepExecutorSettings()
DEADLINES = {
    "rgb": MissionSettings().camera_timeout_s,
    "depth": EXECUTOR.sensor_timeout_s,
    "scan": EXECUTOR.sensor_timeout_s,
    "odom": EXECUTOR.odom_timeout_s,
    "navigator": EXECUTOR.navigator_timeout_s,
    "clock": 0.0,
}
FAULTS = [
    *itertools.product(("rgb", "depth", "scan", "odom"), ("lost", "frozen", "late")),
    ("clock", "back"),
    ("clock", "ahead"),
    ("navigator", "hung"),
    ("navigator", "killed"),  # last, since the nodes must then start again
]


def inject(bringup: SimBringup, faults: list[tuple[str, str]], rng: Random, late: dict) -> None:
    client, commands, results, ticks = bringup.client, [], [], []
    node, words = client.node, split_episode("val_unseen", 0).wordings

    def note(twist: Twist) -> None:
        commands.append((now(), bool(twist.linear.x or twist.angular.z)))

    def now() -> np.ndarray:
        return np.array([time.monotonic(), len(ticks) * TICK_S])

    node.create_subscription(Twist, "sim/cmd_vel", note, 100)
    node.create_subscription(Clock, "clock", ticks.append, 100)
    node.subscribe_json("vln/step_result", StepResult, results.append)
    spoil, jump = node.json_publisher("sim/faults"), node.json_publisher("sim/clock_jump")
    navigator = bringup.processes["navigator"]
    for source, how in faults:
        bringup.choose_episode(0)
        client.wait(lambda: False, 0.3)
        commands.clear()
        statuses = client.follow(words)
        while not commands:
            assert (status := next(statuses)).state == "running", status
        client.wait(lambda: False, rng.uniform(0, 0.3))
        results.clear()
        began = now()
        if source == "navigator":
            navigator.send_signal(signal.SIGSTOP if how == "hung" else signal.SIGKILL)
        elif source == "clock":
            jump(rng.uniform(6, 600) * (1 if how == "ahead" else -1))
        else:
            spoil({source: how})
        client.wait(lambda: results and not commands[-1][1], 5)
        client.wait(lambda: False, 0.2)
        stopped = results and results[0].outcome == "aborted" and not commands[-1][1]
        moving = max(k for k, (_, moves) in enumerate(commands) if moves)
        delay_s = commands[moving + 1][0] - began if stopped else np.full(2, np.inf)
        late[source, how].append(delay_s - DEADLINES[source])
        spoil({})
        navigator.send_signal(signal.SIGCONT)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=13, help=f"of {len(FAULTS)} faults")
    parser.add_argument("--only", default="", help="such as killed")
    parser.add_argument("--rolling", action="store_true")
    args, rng, late = parser.parse_args(), Random(0), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        (slow := Path(folder, "slow.yaml")).write_text(SLOW)
        for _ in range(args.rounds):
            given = {"params_file": slow, "image_size": 96, "threads": 1, "rolling": args.rolling}
            with SimBringup({name: str(value) for name, value in given.items()}) as nodes:
                inject(nodes, [one for one in FAULTS if args.only in " ".join(one)], rng, late)
    print("At worst, by the wall clock and by the simulator's:")
    for fault, delays in late.items():
        print(f"{' '.join(fault):18}{len(delays):3} times", np.max(delays, 0).round(2))
    every = np.concatenate(list(late.values()))
    print((every <= 0.3).sum(0), f"of {len(every)} within 0.3 s of the deadline")
