"""One node at a time, with the test as the robot."""

import itertools
import subprocess
import sys
import time
from functools import partial

import msgspec
import numpy as np
import pytest
import yaml
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image
from std_msgs.msg import Bool

from vln_robot import InputError
from vln_robot.core.footprint import Footprint
from vln_robot.core.resources import resource
from vln_robot.execution.mission import MissionSettings
from vln_robot.execution.protocol import Reason, Step, StepResult
from vln_robot.motion.control import Limits
from vln_robot.motion.guard import BlindZone
from vln_robot.motion.step_executor import StepExecutorSettings
from vln_robot.robot.config import RobotConfig, SecondCamera
from vln_robot.ros.bringup.launch_settings import check_names, plan
from vln_robot.ros.drive import DriveSettings
from vln_robot.ros.messaging.messages import header, image_message, time_message
from vln_robot.ros.messaging.node import LATCHED
from vln_robot.ros.messaging.sim_drivers import SimDriverConfig
from vln_robot.ros.navigator import NavigatorSettings
from vln_robot.ros.sim import SimSettings


def test_a_missing_model_leaves_the_node_up(alone, tmp_path):
    process, client = alone("navigator", model=str(tmp_path / "absent"))
    (status,) = client.follow(["turn left"], 60)
    assert (status.reason, process.poll()) == (Reason.BAD_MODEL, None)
    assert "absent" in status.message


def test_a_robot_with_a_best_effort_camera_and_its_own_stepping(alone, frame):
    _, client = alone("navigator", max_steps=3)
    node, steps, pictures = client.node, [], {"rgb": frame.rgb, "depth": frame.depth}
    cameras = {
        name: node.create_publisher(Image, f"{name}/image", qos_profile_sensor_data)
        for name in pictures
    }
    answer = node.json_publisher("vln/step_result")

    def film():
        for name, camera in cameras.items():
            camera.publish(image_message(pictures[name], header(time.time(), "camera")))

    def walk(step):
        steps.append(step.action)
        answer({"run": step.run, "step": step.step, "outcome": "done", "stamp": time.time()})

    node.every(0.05, film)
    node.subscribe_json("vln/step", Step, walk)
    assert (
        list(client.follow(["Turn right and leave the room."], 60))[-1].reason
        == Reason.TOO_MANY_STEPS
    )
    assert steps[:3] == ["right"] * 3

    pictures["rgb"] = np.zeros((4, 4, 3), np.uint8)
    client.wait(lambda: False, 0.3)
    steps.clear()
    status = list(client.follow(["Turn right."]))[-1]
    assert status.reason == Reason.BAD_IMAGE
    assert "4x4" in status.message
    assert set(steps) <= {"stop"}


def test_the_drive_heeds_a_latched_estop_and_stale_odometry(alone):
    _, client = alone("drive", stamped_cmd_vel=True, allow_unguarded=True)
    node, results, speeds, odometry_on = client.node, [], [], [True]
    estop = node.create_publisher(Bool, "vln/estop", LATCHED)
    estop.publish(Bool(data=True))
    odometry, send = node.create_publisher(Odometry, "odom", 1), node.json_publisher("vln/step")
    node.every(
        0.05, lambda: odometry_on and odometry.publish(Odometry(header=header(time.time(), "odom")))
    )
    node.subscribe_json("vln/step_result", StepResult, results.append)
    node.create_subscription(
        TwistStamped, "cmd_vel", lambda m: speeds.append(m.twist.linear.x), 100
    )
    assert client.wait(lambda: node.count_subscribers(node.resolve_topic_name("vln/step")), 60)
    client.wait(lambda: False, 1)
    for unreadable in ("not a step", {"run": 7, "step": 3, "action": "move", "stamp": time.time()}):
        send(unreadable)
    assert client.wait(lambda: len(results) == 2, 10)
    assert [(one.run, one.step, one.outcome, one.reason) for one in results] == [
        ("", -1, "aborted", "bad_step"),
        (7, 3, "aborted", "bad_step"),
    ]
    results.clear()
    send(Step(1, 0, "forward", time.time()))
    assert client.wait(lambda: results, 10)
    assert (results.pop().reason, speeds) == ("estop", [])

    estop.publish(Bool(data=False))
    client.wait(lambda: False, 0.5)
    send(Step(2, 0, "forward", time.time()))
    assert client.wait(lambda: speeds, 10)
    odometry_on.clear()
    assert client.wait(lambda: results and speeds[-1] == 0, 10)
    assert results[0].reason == "no_odometry"


def test_a_drive_that_has_just_started_waits_for_a_slow_camera_to_be_found(alone):
    _, client = alone("drive", robot_radius_m=0.2, max_step_age_s=30.0)
    node, results, commands = client.node, [], []
    odometry, send = node.create_publisher(Odometry, "odom", 1), node.json_publisher("vln/step")
    node.every(0.02, lambda: odometry.publish(Odometry(header=header(time.time(), "odom"))))
    node.subscribe_json("vln/step_result", StepResult, results.append)
    node.create_subscription(Twist, "cmd_vel", commands.append, 100)
    assert client.wait(lambda: node.count_subscribers(node.resolve_topic_name("vln/step")), 60)
    repeat = node.create_timer(0.05, partial(send, Step(1, 0, "forward", time.time())))
    client.wait(lambda: False, 0.2)
    node.create_publisher(Image, "depth/image", 1)
    assert client.wait(lambda: results, 10)
    repeat.cancel()
    assert (results[0].reason, commands) == ("no_obstacle_sensor", [])
    assert "no current depth image" in results[0].message


def test_a_drive_that_hears_a_step_before_the_clock_carries_it_out(alone):
    _, client = alone("drive", use_sim_time=True, allow_unguarded=True)
    node, results, commands = client.node, [], []
    clock = node.create_publisher(Clock, "clock", 1)
    odometry, send = node.create_publisher(Odometry, "odom", 1), node.json_publisher("vln/step")
    node.subscribe_json("vln/step_result", StepResult, results.append)
    node.create_subscription(Twist, "cmd_vel", commands.append, 100)
    probe = node.create_timer(0.1, partial(send, "not a step"))
    assert client.wait(lambda: results and clock.get_subscription_count(), 60)
    probe.cancel()
    send(Step(1, 0, "forward", 1000.0))
    assert not client.wait(lambda: commands, 0.3)
    stamps = itertools.count(1000.0, 0.02)

    def tick():
        clock.publish(Clock(clock=time_message(stamp := next(stamps))))
        odometry.publish(Odometry(header=header(stamp, "odom")))

    node.every(0.02, tick)
    assert client.wait(lambda: commands, 10), results[-1]
    assert commands[0].linear.x > 0


@pytest.mark.parametrize("parameters", [{"max_speed_m_s": 20}, {"max_speed": 0.05}])
def test_an_unsafe_or_misspelt_parameter_is_refused_at_start(alone, tmp_path, parameters):
    process, _ = alone("drive", **parameters)
    assert process.wait(60) == 2
    assert "max_speed_m_s" in (tmp_path / "node.log").read_text()


def test_a_malformed_file_is_refused_in_one_line(alone, tmp_path):
    (file := tmp_path / "robot.yaml").write_text("/**:\n\tros__parameters:\n")
    process, _ = alone("drive", file)
    assert process.wait(60) == 2
    (line,) = (tmp_path / "node.log").read_text().splitlines()
    assert "line 2 has a tab" in line


def test_the_launch_files_need_only_ros_and_the_standard_library():
    """`ros2 launch` can't be installed from PyPI, so only its names are supplied."""
    script = """
import runpy, sys
from unittest.mock import MagicMock
for name in "launch launch.actions launch_ros.actions launch_ros.parameter_descriptions".split():
    sys.modules[name] = MagicMock()
context = MagicMock(launch_configurations={"robot": "turtlebot4"}, argv=[])
for path in sys.argv[1:]:
    runpy.run_path(path)["generate_launch_description"]()
    print(len(sys.modules["launch.actions"].OpaqueFunction.call_args.kwargs["function"](context)))
"""
    files = sorted(resource("launch").glob("*.launch.py"))
    command = [sys.executable, "-S", "-E", "-c", script, *files]
    done = subprocess.run(command, cwd=resource(), capture_output=True, text=True)
    assert done.stdout.split() == ["3", "2", "3"], done.stderr


def test_a_misspelt_launch_argument_is_refused():
    for included in (False, True):
        with pytest.raises(InputError, match="nearest is 'dry_run'"):
            check_names(["robot", "dryrun"], simulated=False, included=included)
    with pytest.raises(InputError, match="params_file"):
        check_names(["max_speed_m_s"], simulated=False, included=False)
    check_names(["use_rviz", "robot_name"], simulated=False, included=True)


def test_the_parameter_file_lists_every_default():
    shapes = (
        NavigatorSettings,
        MissionSettings,
        DriveSettings,
        RobotConfig,
        SecondCamera,
        SimDriverConfig,
        BlindZone,
        StepExecutorSettings,
        Limits,
        Footprint,
        SimSettings,
    )
    defaults = {
        name: value for shape in shapes for name, value in msgspec.structs.asdict(shape()).items()
    }
    assert (
        yaml.safe_load(resource("config", "nodes.yaml").read_text())["/**"]["ros__parameters"]
        == defaults
    )


def test_the_plan():
    navigator, drive = plan(
        {"camera": "height=0.3", "dry_run": "True", "model": ""}, simulated=False
    )
    assert navigator.parameters == {"camera": "height=0.3"}
    assert drive.parameters == {"camera": "height=0.3", "dry_run": True}
    assert plan({}, simulated=True)[-1].parameters["cmd_vel_topic"] == "sim/cmd_vel"
    with pytest.raises(InputError, match="true or false"):
        plan({"dry_run": "ture"}, simulated=False)
