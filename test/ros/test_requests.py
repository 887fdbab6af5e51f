"""Each kind of request, and policies that misbehave, on real nodes."""

import math
import os
import time
from pathlib import Path

import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, String

from vln_robot.core.pose import Pose, wrap
from vln_robot.execution.protocol import Reason, Step, StepResult
from vln_robot.ros.messaging.messages import header, image_message
from vln_robot.ros.messaging.node import LATCHED
from vln_robot.runtime.profile import Profile

ROUTE = "Turn around, walk down the hall and stop by the sofa."


def test_motions_are_exact_and_nothing_else_moves_the_robot(bring_up):
    bringup = bring_up(speed=100, image_size=64)
    client = bringup.client
    for text in ("I love you", "don't go into the kitchen", "go to the kitchen", "Do not move."):
        status = client.go(text)
        assert status.succeeded == (status.kind == "stop") == (text == "Do not move.")
        assert ("describe the way" in status.message) == (status.kind == "goal")
    assert not any(forward or turn for _, forward, turn in bringup.commands)

    start = Pose(*bringup.truth.pose)
    run = bringup.run(["turn left 100 degrees, go forward 40 cm and back up 30 cm"])
    assert (run.status.state, run.status.kind) == ("arrived", "motion"), run.status
    expected, end = start.turned(math.radians(100)).ahead(0.1), Pose(*run.end.pose)
    assert math.dist(end.xy, expected.xy) < 0.03
    assert abs(wrap(end.yaw - expected.yaw)) < math.radians(3)

    status = client.go("back up 5 m")
    assert (status.reason, bringup.truth.contacts) == (Reason.BLOCKED, 0)
    assert "could not go back 5 m" in status.message


def test_stop_and_cancel_return_once_the_robot_is_at_rest(bring_up, beside):
    bringup = bring_up({"max_turn_rad_s": 0.1}, image_size=48, policy="motion")
    client = bringup.client
    for verb in (["go", "STOP!"], ["cancel"]):
        bringup.commands.clear()
        statuses = client.follow(["spin twice"])
        while len(bringup.commands) < 3:
            assert next(statuses).state == "running"
        code, result, error = beside(client, *verb)
        assert (code, result["kind"], result["state"]) == (0, "stop", "cancelled"), error
        assert bringup.commands[-1][1:] == (0, 0)
        count = len(bringup.commands)
        assert not client.wait(lambda count=count: len(bringup.commands) > count, 0.5)


def robot_with(client, rgb, depth):
    """Publishes these images, and answers steps at once; the list fills with their actions."""
    node, actions = client.node, []
    cameras = [node.create_publisher(Image, f"{name}/image", 1) for name in ("rgb", "depth")]
    answer = node.json_publisher("vln/step_result")

    def film():
        for camera, pixels in zip(cameras, (rgb, depth), strict=True):
            camera.publish(image_message(pixels, header(time.time(), "camera")))

    def walk(step):
        actions.append(step.action)
        answer(StepResult(step.run, step.step, "done", time.time()))

    node.every(0.1, film)
    node.subscribe_json("vln/step", Step, walk)
    return actions


def test_in_the_dark_a_run_fails_without_moving(alone, frame):
    _, client = alone("navigator")
    actions = robot_with(client, np.zeros_like(frame.rgb), frame.depth)
    status = client.go(ROUTE, 90)
    assert (status.state, status.reason) == ("failed", Reason.TOO_DARK)
    assert set(actions) <= {"stop"}


def test_a_policy_that_hangs_holds_nothing_up(alone, frame, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1] / "policies"), os.pathsep)
    process, client = alone("navigator", policy="example_policies:Slow")
    actions = robot_with(client, *frame)
    estop = client.node.create_publisher(Bool, "vln/estop", 1)

    def beats(text, count=15):
        statuses = client.follow([text], 90)
        assert [next(statuses).state for _ in range(count)] == ["running"] * count
        return statuses

    statuses = beats("spin 3")
    assert client.cancel()
    assert list(statuses)[-1].reason == Reason.CANCELLED
    assert client.go("done").state == "arrived"

    statuses = beats("sleep 1e9")
    estop.publish(Bool(data=True))
    assert list(statuses)[-1].reason == Reason.ESTOP
    assert client.go("stop").succeeded
    assert set(actions) == {"stop"}
    process.terminate()
    assert process.wait(20) == 0


def test_a_new_or_damaged_profile_needs_no_restart(alone, frame, navigator, tmp_path):
    _, client = alone("navigator", max_steps=1)
    robot_with(client, *frame)
    bundle = navigator.bundle
    weights = bundle.encoder_weights("auto")
    Profile.of(bundle, "auto", weights, bundle.camera, bundle.camera, {}).save(tmp_path / "profile")
    assert client.wait(client.connected, 90)
    announce = client.node.create_publisher(String, "vln/profile", LATCHED)
    announce.publish(String(data=str(tmp_path / "profile")))
    assert client.wait(announce.get_subscription_count, 30)
    client.wait(lambda: False, 0.5)
    assert client.go(ROUTE).reason == Reason.TOO_MANY_STEPS
    assert f"now using {tmp_path}" in (tmp_path / "node.log").read_text()
    (tmp_path / "profile" / "profile.json").write_text("{")
    assert client.go(ROUTE).reason == Reason.BAD_PROFILE
