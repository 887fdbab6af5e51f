"""What must stop the robot, or keep it from starting, with real nodes."""

import os
import re
import secrets
import signal
import time
from dataclasses import replace

import yaml
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool

from vln_robot.execution.protocol import Reason, Step, StepResult
from vln_robot.ros.messaging.messages import header

SLOW = {"max_turn_rad_s": 0.2, "sim_base_timeout_s": 0.0}
LONG_TURN = {"action": "turn", "angle_rad": 12}
SHORT_TURN = {"action": "turn", "angle_rad": 0.05}


class Operator:
    """Sends each step as a run of its own, and listens to the drive."""

    def __init__(self, client, now=time.time):
        self.client, self._now, self.results, self.health = client, now, {}, None
        node = client.node
        self._send = node.json_publisher("vln/step")
        node.subscribe_json(
            "vln/step_result", StepResult, lambda one: self.results.setdefault(one.run, one)
        )
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)
        self.await_drive()

    def _on_diagnostics(self, array):
        if array.status[0].name.endswith(f"{self.client.node.get_namespace()}/drive"):
            self.health = array.status[0]

    def await_drive(self):
        """Until it has answered a step that it can't read, and then reported its health."""
        probe = secrets.token_hex(4)
        for _ in range(200):
            self._send({"run": probe})
            if self.client.wait(lambda: probe in self.results, 0.3):
                break
        self.health = None
        assert self.client.wait(lambda: self.health, 10)

    def begin(self, **step):
        self._send(Step(run := secrets.token_hex(4), 0, stamp=self._now(), **step))
        return run

    def result(self, run):
        assert self.client.wait(lambda: run in self.results, 30)
        return self.results[run]

    def do(self, **step):
        return self.result(self.begin(**step))


def operator_of(bringup):
    return Operator(bringup.client, lambda: bringup.truth.stamp)


def set_off(bringup, operator):
    bringup.commands.clear()
    run = operator.begin(**LONG_TURN)
    assert bringup.client.wait(lambda: len(bringup.commands) > 3, 10), operator.results.get(run)
    assert any(bringup.commands[-1][1:])
    return run


def restart_drive(bringup, operator, plan=None):
    bringup.processes["drive"].kill()
    bringup.processes["drive"].wait()
    bringup.start_another(plan or bringup.plans["drive"])
    operator.await_drive()


def test_a_sensor_that_is_empty_or_stuck_stops_the_robot(bring_up):
    bringup = bring_up(SLOW, image_size=48, speed=3, policy="motion")
    client, operator = bringup.client, operator_of(bringup)
    inject = client.node.json_publisher("sim/faults")
    for stream, fault, words in [
        ("depth", "stuck", "depth image stays the same"),
        ("scan", "stuck", "laser scan stays the same"),
        ("scan", "empty", "no returns"),
        ("depth", "empty", "depth image is empty"),
    ]:
        inject({})
        run = set_off(bringup, operator)
        inject({stream: fault})
        result = operator.result(run)
        assert (result.reason, words in result.message) == ("no_obstacle_sensor", True), result
        assert client.wait(lambda: bringup.commands[-1][1:] == (0, 0), 5)
    assert client.wait(lambda: words in operator.health.message, 5)
    bringup.commands.clear()
    assert operator.do(action="forward").outcome == "aborted"
    assert not bringup.commands


def test_nothing_moves_without_a_sensor_or_without_a_size(alone):
    _, client = alone("drive")
    node, commands = client.node, []
    odometry = node.create_publisher(Odometry, "odom", 1)
    node.every(0.05, lambda: odometry.publish(Odometry(header=header(time.time(), "odom"))))
    node.create_subscription(Twist, "cmd_vel", commands.append, 10)
    operator = Operator(client)
    assert "allow_unguarded" in operator.do(action="forward").message
    assert "allow_unguarded" in operator.health.message
    laser = node.create_publisher(LaserScan, "scan", 1)
    scan = {"range_max": 10.0, "angle_increment": 0.1, "ranges": [3.0] * 63}
    node.every(0.1, lambda: laser.publish(LaserScan(header=header(time.time(), ""), **scan)))
    result = operator.do(action="forward")
    assert (result.reason, "robot_radius_m" in result.message) == ("unknown_body", True)
    assert not commands


def test_a_wrong_mount_is_corrected_or_refused(bring_up, tmp_path):
    sections = {"/**/sim": {"camera": "height=0.36"}, "/**/drive": {"camera": "height=0.3"}}
    file = tmp_path / "mounts.yaml"
    file.write_text(yaml.safe_dump({k: {"ros__parameters": v} for k, v in sections.items()}))
    bringup = bring_up(params_file=file, image_size=64, speed=10, episode=2, policy="motion")
    operator = operator_of(bringup)
    assert operator.do(action="move", distance_m=0.1).outcome == "done"
    operator.await_drive()
    values = {one.key: one.value for one in operator.health.values}
    assert re.match("by the floor the camera is at height=0.3[56]", values["mount correction"])

    drive = bringup.plans["drive"]
    parameters = {**drive.parameters, "camera": "height=0.2"}
    restart_drive(bringup, operator, replace(drive, files=(), parameters=parameters))
    bringup.commands.clear()
    assert operator.do(action="forward").reason == "bad_mount"
    assert not any(any(command[1:]) for command in bringup.commands)


def test_a_pressed_estop_holds(bring_up, beside):
    bringup = bring_up(image_size=48, speed=10, policy="motion")
    client, operator = bringup.client, operator_of(bringup)
    node = client.node

    def released():
        client.wait(lambda: False, 0.5)
        result = operator.do(**SHORT_TURN)
        assert result.outcome == "done" or result.reason == "estop", result
        return result.outcome == "done"

    # Latched, best effort, while no node listens.
    bringup.processes["navigator"].terminate()
    bringup.processes["navigator"].wait()
    bringup.processes["drive"].kill()
    latched = QoSProfile(
        depth=1,
        reliability=ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL,
    )
    button = node.create_publisher(Bool, "vln/estop", latched)
    button.publish(Bool(data=True))
    restart_drive(bringup, operator)
    assert not released()

    node.destroy_publisher(button)
    restart_drive(bringup, operator)
    assert not released()

    first, second = (node.create_publisher(Bool, "vln/estop", 1) for _ in range(2))
    client.wait(lambda: False, 0.5)
    second.publish(Bool(data=False))
    assert not released()
    assert beside(client, "estop", "--release")[:2] == (0, {"pressed": False, "nodes": ["drive"]})
    assert released()

    node.destroy_publisher(first)
    node.every(0.2, lambda: second.publish(Bool(data=False)))
    assert beside(client, "estop")[0] == 0
    assert not released()


def test_a_second_copy_is_refused_by_name(bring_up, episode):
    bringup = bring_up(SLOW, image_size=48)
    client, operator = bringup.client, operator_of(bringup)
    run = set_off(bringup, operator)
    second = bringup.start_another(bringup.plans["navigator"])
    result = operator.result(run)
    assert (result.reason, "`navigator` runs twice" in result.message) == ("duplicate_node", True)
    assert second.wait(30) == 2
    log = (bringup._logs / "second_navigator").read_text()
    assert "another `navigator` already runs" in log
    assert f"process {bringup.processes['navigator'].pid}" in log

    drive = bringup.plans["drive"]
    dry = bringup.start_another(replace(drive, parameters={**drive.parameters, "dry_run": True}))
    assert client.wait(lambda: dry.poll() == 2, 60)
    bringup.commands.clear()
    assert client.go(episode.wordings).reason == Reason.DUPLICATE_NODE
    assert not bringup.commands


def test_a_base_with_no_timeout_stops_when_the_drive_hangs_or_dies(bring_up):
    bringup = bring_up(SLOW, image_size=48, policy="motion")
    client, operator = bringup.client, operator_of(bringup)

    def comes_to_rest():
        assert client.wait(lambda: bringup.commands[-1][1:] == (0, 0), 5)
        client.wait(lambda: False, 0.7)
        pose = bringup.truth.pose
        return not client.wait(lambda: bringup.truth.pose != pose, 0.4)

    drive, run = bringup.processes["drive"], set_off(bringup, operator)
    assert watchdog_of(drive) != os.getpgid(drive.pid), "the terminal's signals would reach it"
    drive.send_signal(signal.SIGSTOP)
    assert comes_to_rest()
    drive.send_signal(signal.SIGCONT)
    assert operator.result(run).outcome == "aborted"

    set_off(bringup, operator)
    drive.kill()
    assert comes_to_rest()


def watchdog_of(drive):
    """Its process group."""
    with open(f"/proc/{drive.pid}/task/{drive.pid}/children") as children:
        return os.getpgid(int(children.read()))
