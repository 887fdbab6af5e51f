"""Faults injected into the real nodes in real time: how soon the robot stops, and if it stays."""

from __future__ import annotations

import argparse
import itertools
import os
import resource
import signal
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from geometry_msgs.msg import Twist
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool

from vln_robot.execution.mission import MissionSettings
from vln_robot.execution.protocol import Status, Step
from vln_robot.motion.step_executor import StepExecutorSettings
from vln_robot.ros.bringup.launch_settings import NodePlan
from vln_robot.ros.messaging.estop import ESTOP_TOPIC
from vln_robot.ros.messaging.presence import Heartbeat
from vln_robot.ros.sim import TICK_S
from vln_robot.ros.tools.sim_bringup import START_S, SimBringup
from vln_robot.sim.generate import split_episode

# Slow, so that the step outlasts every timeout, and on a base that never stops by itself.
SLOW = "/**: {ros__parameters: {max_turn_rad_s: 0.1, max_speed_m_s: 0.05, sim_base_timeout_s: 0}}"
WORDS = split_episode("val_unseen", 0).wordings
EXECUTOR = StepExecutorSettings()
DEADLINES_S = {
    "rgb": MissionSettings().camera_timeout_s,
    "depth": EXECUTOR.sensor_timeout_s,
    "scan": EXECUTOR.sensor_timeout_s,
    "odom": EXECUTOR.odom_timeout_s,
    "navigator": EXECUTOR.navigator_timeout_s,
    "drive": 0.5,
}
SIGNALS = {
    "hung": signal.SIGSTOP,
    "quit": signal.SIGQUIT,
    "crashed": signal.SIGSEGV,
    "killed": signal.SIGKILL,
}
STOPS = [  # injected in motion
    *itertools.product(("rgb", "depth", "scan", "odom"), ("lost", "frozen", "late")),
    *itertools.product(("depth", "scan"), ("empty", "stuck")),
    *itertools.product(["clock"], ("back", "ahead")),
    ("estop", "pressed"),
    *itertools.product(["navigator"], ("hung", "killed")),
    *itertools.product(["drive"], SIGNALS),
    *itertools.product(["second"], ("navigator", "drive")),
]
HOLDS = [  # in place before the run, each with the reason that the run must fail for
    ("rgb", "empty", "too_dark"),
    ("depth", "empty", "no_obstacle_sensor"),
    ("scan", "empty", "no_obstacle_sensor"),
    ("drive", "without sensors", "no_obstacle_sensor"),
    ("estop", "contradicted", "estop"),
    ("estop", "restarted", "estop"),
    ("estop", "latched best effort", "estop"),
    ("second", "dry run", "duplicate_node"),
]
SIMULATORS_FAULTS = ("rgb", "depth", "scan", "odom", "clock")  # others get nodes of their own
LATCHED_BEST_EFFORT = QoSProfile(
    depth=1, reliability=ReliabilityPolicy.BEST_EFFORT, durability=DurabilityPolicy.TRANSIENT_LOCAL
)


class Trials:
    def __init__(self, bringup: SimBringup, rng: Random) -> None:
        self.bringup, self.client, self.rng = bringup, bringup.client, rng
        self.node = node = bringup.client.node
        self.commands: list[tuple[np.ndarray, bool]] = []
        self.ticks: list[Clock] = []
        self.beats: dict[str, Heartbeat] = {}
        node.create_subscription(Twist, "sim/cmd_vel", self._on_command, 100)
        node.create_subscription(Clock, "clock", self.ticks.append, 100)
        node.subscribe_json(
            "vln/nodes",
            Heartbeat,
            lambda one: self.beats.update({one.id: one}),
            qos_profile_sensor_data,
        )
        self.spoil, self.jump = map(node.json_publisher, ("sim/faults", "sim/clock_jump"))
        self.statuses: list[Status] = []
        node.subscribe_json("vln/status", Status, self.statuses.append)
        self.step = node.json_publisher("vln/step")
        self.buttons = [node.create_publisher(Bool, ESTOP_TOPIC, 1)]
        self._pause(1)

    def outcome(self, fault: tuple[str, ...]) -> str:
        if fault in HOLDS:
            return "refused, with no motion" if self.holds(*fault) else "NOT REFUSED"
        delay_s, deadline_s = self.stop_delay_s(*fault).round(2), DEADLINES_S.get(fault[0], 0)
        return f"stopped after {delay_s} s; the deadline is {deadline_s} s"

    def stop_delay_s(self, source: str, how: str) -> np.ndarray:
        """By the wall clock and by the simulator's; infinite if the robot didn't stop."""
        if source == "second":  # one long step, since a copy takes seconds to start
            self.step(
                Step(f"turn {self._now()}", 0, "turn", self.bringup.truth.stamp, angle_rad=12)
            )
        else:
            assert next(self.client.follow(WORDS)).state == "running"
        assert self.client.wait(lambda: self.commands, 10), f"no start: {self.statuses[-1]}"
        self._pause(self.rng.uniform(0, 0.3))
        if source == "second":
            self._start(self.bringup.plans[how])
        began = self._now()
        if source in self.bringup.processes:
            self.bringup.processes[source].send_signal(SIGNALS[how])
        elif source == "clock":
            self.jump(self.rng.uniform(6, 600) * (1 if how == "ahead" else -1))
        elif source == "estop":
            self.buttons[0].publish(Bool(data=True))
        elif source != "second":
            self.spoil({source: how})
        self.client.wait(lambda: not self.commands[-1][1], 5)
        self._pause(1.0)
        moving = max(k for k, (_, moves) in enumerate(self.commands) if moves)
        stopped = moving + 1 < len(self.commands)
        for process in self.bringup.processes.values():
            process.send_signal(signal.SIGCONT)
        return self.commands[moving + 1][0] - began if stopped else np.full(2, np.inf)

    def holds(self, source: str, how: str, reason: str) -> bool:
        """Whether a run fails for this reason, with no motion."""
        drive = self.bringup.plans["drive"]
        if how == "empty":
            self.spoil({source: how})
        elif how == "without sensors":
            nowhere = {"depth_topic": "no_depth", "scan_topic": "no_scan"}
            self._restart(replace(drive, parameters={**drive.parameters, **nowhere}))
        elif how == "dry run":
            self._start(replace(drive, parameters={**drive.parameters, "dry_run": True}))
        elif how == "latched best effort":
            for name in ("navigator", "drive"):
                self._end(name)
            self._button(LATCHED_BEST_EFFORT).publish(Bool(data=True))
            self._revive()
        else:
            self.buttons[0].publish(Bool(data=True))
            self._pause(0.3)
            if how == "contradicted":
                self._button(1).publish(Bool(data=False))
            else:
                self._end("navigator")
                self._restart(drive)
                self._revive()
        self._pause(2)
        for status in self.client.follow(WORDS):
            if self.commands or status.state != "running":
                break
        return status.reason == reason and not self.commands

    def mend(self) -> None:
        """Takes a fault of the simulator's away, and puts the robot back at its start."""
        self.spoil({})
        self.client.cancel()
        self.bringup.choose_episode(0)
        self._pause(0.5)
        self.commands.clear()

    def _on_command(self, twist: Twist) -> None:
        self.commands.append((self._now(), bool(twist.linear.x or twist.angular.z)))

    def _now(self) -> np.ndarray:
        return np.array([time.monotonic(), len(self.ticks) * TICK_S])

    def _pause(self, duration_s: float) -> None:
        self.client.wait(lambda: False, duration_s)

    def _button(self, qos: QoSProfile | int) -> Publisher:
        """A second publisher of the e-stop."""
        self.buttons.append(self.node.create_publisher(Bool, ESTOP_TOPIC, qos))
        self._pause(0.5)
        return self.buttons[-1]

    def _start(self, plan: NodePlan) -> None:
        """Returns at its first heartbeat."""
        known = set(self.beats)
        self.bringup.start_another(plan)
        assert self.client.wait(lambda: self.beats.keys() - known, START_S)

    def _end(self, name: str) -> None:
        self.bringup.processes[name].terminate()
        self.bringup.processes[name].wait()

    def _restart(self, plan: NodePlan) -> None:
        self._end(plan.executable)
        self._start(plan)

    def _revive(self) -> None:
        for name, process in self.bringup.processes.items():
            if process.poll() is not None:
                self._start(self.bringup.plans[name])
                self._pause(4)  # for the others to discover it


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1, help=f"of {len(STOPS + HOLDS)} faults")
    parser.add_argument("--only", default="", help="such as killed")
    parser.add_argument("--rolling", action="store_true")
    args, rng = parser.parse_args(), Random(0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ROS_HOME"] = folder  # which holds the e-stop's state
        (slow := Path(folder, "slow.yaml")).write_text(SLOW)
        given = {"params_file": slow, "image_size": 96, "threads": 1, "rolling": args.rolling}
        given["model"] = "compact"
        faults = [one for one in STOPS + HOLDS if args.only in " ".join(one)] * args.rounds
        shared = [one for one in faults if one[0] in SIMULATORS_FAULTS]
        alone = [[one] for one in faults if one[0] not in SIMULATORS_FAULTS]
        print("Delays are by the wall clock, and by the simulator's.")
        for group in filter(None, [shared, *alone]):
            with SimBringup({name: str(value) for name, value in given.items()}) as nodes:
                trials = Trials(nodes, rng)
                for fault in group:
                    print(f"{fault[0]:10}{fault[1]:20}{trials.outcome(fault)}", flush=True)
                    if group is shared:
                        trials.mend()
