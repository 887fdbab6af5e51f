"""The sim, navigator and drive processes, over real DDS."""

import json
import math
import os
import re
import shlex
import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image as Picture
from sensor_msgs.msg import Image
from std_msgs.msg import Bool

from vln_robot import Action
from vln_robot.camera.decode import decode_color, decode_depth
from vln_robot.core.moment import seconds
from vln_robot.core.pose import wrap
from vln_robot.execution.protocol import Reason
from vln_robot.sim.generate import split_episode


def test_episodes_finish_with_the_actions_of_the_python_navigator(
    bring_up, brisk, navigator, world
):
    bringup, frames, successes = bring_up(brisk, speed=100, image_size=96), {}, 0
    for name, decode in (("rgb", decode_color), ("depth", decode_depth)):

        def keep(image, name=name, decode=decode):
            frames[name, round(seconds(image), 3)] = decode(image)

        bringup.client.node.create_subscription(Image, f"{name}/image", keep, 500)
    for index in (14, 31, 39):
        episode = split_episode("val_unseen", index)
        bringup.choose_episode(index)
        run = bringup.run(episode.wordings)
        world.reset(episode)
        successes += run.status.state == "arrived" and world.distance_to_goal(run.end.pose[:2]) < 3
        navigator.reset(episode.wordings)
        ideal, last = episode.start, None
        for report, pose, result in zip(
            run.decision_reports, run.poses, [*run.results, None], strict=False
        ):
            frame = [frames[name, round(report.frame_stamp, 3)] for name in ("rgb", "depth")]
            decision = navigator.step(*frame, blocked=bool(last and last.outcome == "blocked"))
            assert decision.action == Action[report.step.action.upper()]
            np.testing.assert_allclose(decision.probabilities, report.probabilities, atol=1e-5)
            assert not last or report.frame_stamp > last.stamp
            ideal = (
                ideal._replace(x=pose.x, y=pose.y) if last and last.outcome == "blocked" else ideal
            )
            assert math.dist(pose.xy, ideal.xy) < 0.02
            assert abs(wrap(pose.yaw - ideal.yaw)) < math.radians(2)
            ideal, last = ideal.after(decision.action), result
    assert successes >= 2


def test_the_robot_rolls_from_step_to_step(bring_up, world, short_route):
    arguments, episode = short_route
    bringup = bring_up(**arguments | {"speed": 4, "rolling": True})
    world.reset(episode)
    run = bringup.run(episode.wordings)
    assert (run.status.state, run.end.contacts) == ("arrived", 0)
    assert world.distance_to_goal(run.end.pose[:2]) < 3
    assert [one.step for one in run.results] == list(range(run.status.step - 1))
    moves = np.array(bringup.commands)[:, 1:].any(1)
    assert (moves[:-1] & ~moves[1:]).sum() < len(run.results) / 3
    assert run.decision_reports[-1].frame_stamp > run.results[-1].stamp


def set_off(bringup, episode):
    """Starts a run, and returns its statuses once the robot is moving."""
    statuses = bringup.client.follow(episode.wordings)
    bringup.commands.clear()
    while not (bringup.commands and any(bringup.commands[-1][1:])):
        status = next(statuses)
        assert status.state == "running", status
    return statuses


def assert_comes_to_rest(bringup):
    """The last command is zero, and none follows."""
    bringup.client.wait(lambda: False, 1.5)
    count = len(bringup.commands)
    assert not bringup.client.wait(lambda: len(bringup.commands) > count, 0.5)
    assert bringup.commands[-1][1:] == (0, 0)


def test_cancel_estop_and_bad_instructions(bring_up, episode):
    bringup = bring_up(image_size=48)
    client = bringup.client
    estop = client.node.create_publisher(Bool, "vln/estop", 1)
    for text in ("", "zzqx vvkw", "left " * 500):
        assert [status.reason for status in client.follow([text])] == [Reason.BAD_INSTRUCTION]
    assert not bringup.commands

    statuses = set_off(bringup, episode)
    assert client.cancel()
    assert list(statuses)[-1].state == "cancelled"
    assert_comes_to_rest(bringup)

    statuses = set_off(bringup, episode)
    estop.publish(Bool(data=True))
    assert list(statuses)[-1].reason == Reason.ESTOP
    assert list(client.follow(episode.wordings))[-1].reason == Reason.ESTOP
    estop.publish(Bool(data=False))
    assert_comes_to_rest(bringup)
    set_off(bringup, episode)


@pytest.mark.parametrize(
    ("node", "how", "reason"),
    [
        ("navigator", signal.SIGKILL, "no_navigator"),
        ("drive", signal.SIGINT, "shutdown"),
        ("drive", signal.SIGTERM, "shutdown"),
    ],
)
def test_a_dying_node_stops_the_robot_in_mid_step(bring_up, episode, node, how, reason):
    bringup = bring_up({"max_turn_rad_s": 0.1, "max_speed_m_s": 0.05}, image_size=48)
    set_off(bringup, episode)
    bringup.processes[node].send_signal(how)
    assert_comes_to_rest(bringup)
    assert bringup._results[-1].reason == reason


def test_go_follows_the_simulators_hint_and_ctrl_c_cancels_it(bring_up, short_route, brisk):
    arguments, episode = short_route
    bringup = bring_up(brisk, **arguments)
    node = bringup.client.node
    environment = os.environ | {"ROS_DOMAIN_ID": str(node.context.get_domain_id())}
    go = [sys.executable, "-m", "vln_robot", "go", "--json", "--namespace", node.get_namespace()]
    program, *hint = shlex.split(re.findall("try: (.*)", (bringup._logs / "sim").read_text())[0])
    assert program == "vln-robot"
    command = [*go[:3], *hint, "--json", "--also", f"{episode.wordings[1]} zorblax"]
    done = subprocess.run(command, env=environment, capture_output=True, timeout=120, check=True)
    assert (
        json.loads(done.stdout).items()
        >= {"state": "arrived", "unknown_words": ["zorblax"]}.items()
    )
    assert subprocess.run([*go, "zzqx"], env=environment, timeout=60).returncode == 2
    assert bringup.client.wait(lambda: bringup.client._latest.state == "failed", 30)
    bringup.choose_episode(0)
    episode = split_episode("val_unseen", 0)
    with subprocess.Popen([*go, *episode.wordings[:1]], env=environment) as process:
        assert bringup.client.wait(lambda: bringup.client._latest.state == "running", 30)
        process.send_signal(signal.SIGINT)
    assert_comes_to_rest(bringup)
    assert (process.returncode, bringup.client._latest.state) == (1, "cancelled")


def test_the_demo(tmp_path):
    command = [sys.executable, "-m", "vln_robot", "demo", "--model=compact", "--seed=9", "--json"]
    result = json.loads(
        subprocess.run(
            command, cwd=tmp_path, stdout=subprocess.PIPE, check=True, timeout=300
        ).stdout
    )
    assert result.items() >= {"state": "arrived", "success": True}.items()
    assert result["ne"] < 3
    with Picture.open(tmp_path / "demo.gif") as film:
        assert film.n_frames == result["steps"]
    assert (tmp_path / "demo-house.png").exists()
