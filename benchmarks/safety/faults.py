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

from geometry_msgs.msg import Twist

from vln_robot.mission import MissionSettings
from vln_robot.motion.pilot import PilotSettings
from vln_robot.protocol import StepResult
from vln_robot.ros.rehearsal import Rehearsal
from vln_robot.sim.generate import split_episode

# Slow, so that the step outlasts every timeout and only the fault can stop the robot.
SLOW = "/**: {ros__parameters: {max_turn_rad_s: 0.1, max_speed_m_s: 0.05}}"
PILOT = PilotSettings()
DEADLINES = {
    "rgb": MissionSettings().camera_timeout_s,
    "depth": PILOT.sensor_timeout_s,
    "scan": PILOT.sensor_timeout_s,
    "odom": PILOT.odom_timeout_s,
    "navigator": PILOT.navigator_timeout_s,
    "clock": 0.0,
}
FAULTS = [
    *itertools.product(("rgb", "depth", "scan", "odom"), ("lost", "frozen", "late")),
    ("clock", "back"),
    ("clock", "ahead"),
    ("navigator", "hung"),
    ("navigator", "killed"),  # last, since the nodes must then start again
]


def inject(rehearsal: Rehearsal, faults: list[tuple[str, str]], rng: Random, late: dict) -> None:
    client, commands, results = rehearsal.client, [], []
    node, words = client.node, split_episode("val_unseen", 0).wordings

    def note(twist: Twist) -> None:
        commands.append((time.monotonic(), bool(twist.linear.x or twist.angular.z)))

    node.create_subscription(Twist, "sim/cmd_vel", note, 100)
    node.subscribe_json("vln/step_result", StepResult, results.append)
    spoil, jump = node.json_publisher("sim/faults"), node.json_publisher("sim/clock_jump")
    navigator = rehearsal.processes["navigator"]
    for source, how in faults:
        rehearsal.choose_episode(0)
        client.wait(lambda: False, 0.3)
        commands.clear()
        statuses = client.follow(words)
        while not commands:
            assert (status := next(statuses)).state == "running", status
        client.wait(lambda: False, rng.uniform(0, 0.3))
        results.clear()
        began = time.monotonic()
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
        delay_s = commands[moving + 1][0] - began if stopped else float("inf")
        late[source, how].append(delay_s - DEADLINES[source])
        spoil({})
        navigator.send_signal(signal.SIGCONT)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=13, help=f"of {len(FAULTS)} faults")
    rng, late = Random(0), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        (slow := Path(folder, "slow.yaml")).write_text(SLOW)
        for _ in range(parser.parse_args().rounds):
            with Rehearsal({"params_file": str(slow), "image_size": "96", "threads": "1"}) as nodes:
                inject(nodes, FAULTS, rng, late)
    for fault, delays in late.items():
        print(f"{' '.join(fault):18}{len(delays):3} times, at worst {max(delays):+.2f} s")
    delays = [delay for each in late.values() for delay in each]
    print(f"{sum(delay <= 0.3 for delay in delays)} of {len(delays)} within 0.3 s of the deadline")
