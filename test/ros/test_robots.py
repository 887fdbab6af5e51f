"""The nodes and the tools, on the simulator with the drivers of each robot."""

import json
import secrets
import time
from contextlib import ExitStack

import numpy as np
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Path
from sensor_msgs.msg import Image

from vln_robot import Camera, InputError
from vln_robot.cli.main import main
from vln_robot.execution.protocol import Reason, Step, Truth
from vln_robot.robot.config import RobotConfig
from vln_robot.robot.presets import preset_names, preset_parameters, read_camera
from vln_robot.ros.bringup.launch_settings import plan
from vln_robot.ros.client import Client
from vln_robot.ros.messaging.mounts import Mounts
from vln_robot.ros.tools.sim_bringup import keep_ros_local, node_process
from vln_robot.runtime.profile import Profile
from vln_robot.sim.generate import split_episode

EPISODE = 2
WORDINGS = split_episode("val_unseen", EPISODE).wordings
COMPRESSED = {
    "rgb_topic": "rgb/image/compressed",
    "depth_topic": "depth/image/compressedDepth",
    "sim_best_effort": "rgb depth scan",
}
DRIVERS = [{"robot": name} for name in preset_names("robots")]
DRIVERS += [{"camera": name} for name in ("zed", "orbbec")] + [{"parameters": COMPRESSED}]


@pytest.mark.parametrize("drivers", DRIVERS, ids=lambda drivers: str(*drivers.values())[:12])
def test_each_robot_arrives_untouched(bring_up, world, short_route, brisk, drivers):
    """The TurtleBot 4, whose camera is the blindest, keeps the default limits."""
    arguments, episode = short_route
    limits = {} if drivers.get("robot") == "turtlebot4" else brisk
    drivers = drivers | {"parameters": limits | drivers.get("parameters", {})}
    run = bring_up(**arguments, **drivers).run(episode.wordings)
    world.reset(episode)
    assert run.status.state == "arrived", run.status
    gained_m = world.distance_to_goal(world.pose.xy) - min(map(world.distance_to_goal, run.poses))
    assert gained_m > 2
    assert run.end.contacts == 0


def test_lost_frozen_and_late_sensors_stop_the_robot_with_a_reason(bring_up):
    bringup = bring_up({"max_turn_rad_s": 0.1, "max_speed_m_s": 0.05}, image_size=48, speed=3)
    client = bringup.client
    inject = client.node.json_publisher("sim/faults")
    for stream, fault, reasons in [
        ("rgb", "lost", {"no_camera"}),
        ("rgb", "late", {"no_camera", "clock_skew"}),
        ("depth", "frozen", {"no_camera", "no_obstacle_sensor"}),
        ("odom", "frozen", {"no_odometry"}),
        ("scan", "lost", {"no_obstacle_sensor"}),
    ]:
        inject({})
        client.wait(lambda: False, 0.5)
        bringup.commands.clear()
        statuses = client.follow(WORDINGS)
        while len(bringup.commands) < 3:
            assert next(statuses).state == "running"
        inject({stream: fault})
        *_, status = statuses
        assert status.reason.value in reasons, status
        client.wait(lambda: False, 0.5)
        assert bringup.commands[-1][1:] == (0, 0)


def test_displays_and_diagnostics(bring_up):
    bringup, heard = bring_up({"max_steps": 3}, speed=100, image_size=48), {}
    client = bringup.client
    for kind, topic in ((Image, "vln/debug_image"), (Path, "vln/path")):
        client.node.create_subscription(kind, topic, lambda m: heard.update({type(m): m}), 10)
    client.node.create_subscription(
        DiagnosticArray, "/diagnostics", lambda m: heard.update({m.status[0].name: m.status[0]}), 10
    )
    client.wait(lambda: False, 0.5)
    assert client.go(WORDINGS).reason == Reason.TOO_MANY_STEPS
    name = f"vln_robot: {client.node.get_namespace()}/navigator"
    assert client.wait(lambda: name in heard and "too_many_steps" in heard[name].message, 10)
    assert (len(heard[Path].poses), heard[Image].width) == (3, 448)


def test_a_base_of_the_other_type_is_named(alone):
    _, client = alone("drive", allow_unguarded=True)
    node, results = client.node, []
    node.create_subscription(TwistStamped, "cmd_vel", lambda _: None, 1)
    node.subscribe_json("vln/step_result", dict, results.append)
    send = node.json_publisher("vln/step")
    assert client.wait(lambda: node.count_subscribers(node.resolve_topic_name("vln/step")), 60)
    client.wait(lambda: False, 1)
    send(Step(1, 0, "forward", time.time()))
    assert client.wait(lambda: results, 10)
    assert results[0]["reason"] == "bad_base"
    assert "stamped_cmd_vel to true" in results[0]["message"]


def test_two_robots_do_not_cross(tmp_path):
    domain, truths = keep_ros_local(), {}
    names = [f"robot_{secrets.token_hex(4)}" for _ in range(2)]
    (tmp_path / "short.yaml").write_text("/**: {ros__parameters: {max_steps: 4}}")
    given = {"robot": "turtlebot4", "image_size": "48", "speed": "100", "model": "compact"}
    given["params_file"] = str(tmp_path / "short.yaml")
    with ExitStack() as stack:
        for name in names:
            for node in plan(given | {"namespace": name}, simulated=True):
                stack.enter_context(
                    node_process(node, domain, tmp_path / f"{name}{node.executable}")
                )
        client, other = (stack.enter_context(Client(name, domain)) for name in names)
        for name in names:
            keep = truths.setdefault(name, []).append
            client.node.subscribe_json(f"/{name}/sim/truth", Truth, keep)
        assert other.wait(other.connected, 90)
        assert client.wait(lambda: all(len(one) > 10 for one in truths.values()), 90)
        assert client.go(WORDINGS).reason == Reason.TOO_MANY_STEPS
        assert other._latest.state == "idle"
    assert [len({truth.pose for truth in truths[name]}) > 1 for name in names] == [True, False]


def test_the_mount_comes_from_tf_unless_it_was_typed():
    true = Camera(height=0.5, pitch=-12, x=0.2, depth_to_color=(0.05, 0, 0, 0, 0, 0))
    lowered = np.eye(4) - 0.32 * np.outer(np.eye(4)[2], np.eye(4)[3])
    frames = {"a_optical": lowered @ true.camera_to_base, "b_optical": lowered @ true.depth_to_base}

    def mount(camera, *names):
        config = RobotConfig(robot="go2", camera=camera, base_height_m=0.32)
        return Mounts(config, frames.get).camera(*names, Camera())

    np.testing.assert_allclose(mount("", *frames).depth_to_base, true.depth_to_base, atol=1e-9)
    assert mount("height=0.7", *frames).height == 0.7
    assert mount("", "unknown", "b_optical") == read_camera("go2")


def test_a_profiles_mount_never_overrides_tf(navigator):
    bundle, stated, measured = navigator.bundle, Camera(height=1.2), Camera(height=1.25)
    notes = Profile.of(bundle, "auto", bundle.encoder_weights("auto"), measured, stated, {}).notes
    head = Camera(height=1.2, pitch=-30, yaw=40)
    mounts = Mounts(RobotConfig(), {"head_optical": head.camera_to_base}.get)

    def camera(frame, lens=stated):
        return notes.mounted(mounts.camera(frame, frame, lens).sized(96, 96), 96, 96)

    np.testing.assert_allclose(
        camera("head_optical").camera_to_base, head.camera_to_base, atol=1e-9
    )
    assert camera("unknown").height == measured.height
    with pytest.raises(InputError, match="the profile is for a camera"):
        camera("head_optical", Camera(hfov=60))


def test_doctor_finds_a_robot_and_record_feeds_replay(alone, beside, tmp_path, capsys):
    _, client = alone(
        "sim", robot="turtlebot4", camera="height=0.31,pitch=-8", image_size=96, episode=EPISODE
    )
    assert client.wait(
        lambda: client.node.count_publishers(client.node.resolve_topic_name("odom")), 90
    )
    path = tmp_path / "robot.yaml"
    status, result, error = beside(client, "doctor", "--model=compact", "--output", path)
    levels = {one["subject"]: one["level"] for one in result["findings"]}
    assert list(map(levels.get, ("colour", "depth", "mount"))) == ["ok", "ok", "warning"], result
    found = result["parameters"]
    expected = preset_parameters("turtlebot4", "")
    assert all(found[key] == expected[key] for key in expected if key.endswith("_topic"))
    assert found["stamped_cmd_vel"]
    camera = read_camera(found["camera"])
    assert (camera.height, camera.pitch) == pytest.approx((0.31, -8), rel=0.05)
    if levels.get("clock") != "fault":  # the simulator's own clock falls behind on a busy computer
        assert status == 0, error
        assert yaml.safe_load(path.read_text())["/**"]["ros__parameters"] == found

    for name in ("run", "run.bag"):
        status, result, error = beside(client, "record", tmp_path / name, "--duration=2")
        assert status == 0, error
    film = [
        "--model=compact",
        "--instruction=turn left",
        "--camera=turtlebot4",
        "--json",
    ]
    for bag in (tmp_path / "run", *tmp_path.glob("run/*.mcap"), tmp_path / "run.bag"):
        assert main(["replay", str(bag), f"--output={tmp_path / bag.name}.gif", *film]) == 0
        decisions = list(map(json.loads, capsys.readouterr().out.splitlines()))
        assert len(decisions) > 4
        assert {(one["step"], one["action"]) for one in decisions} == {(0, "left")}


def test_a_turtlebot_4_as_delivered_is_told_how_to_turn_depth_on(alone, beside, tmp_path):
    _, client = alone("navigator", robot="turtlebot4", frame_wait_s=1.0)
    colour = client.node.create_publisher(Image, "oakd/rgb/preview/image_raw", 1)
    image = Image(width=250, height=250, step=750, encoding="bgr8", data=bytes(187_500))
    client.node.every(0.1, lambda: colour.publish(image))
    assert "i_pipeline_type" in client.go("turn left", 90).message
    options = "--robot=turtlebot4", "--policy=motion", "--output", tmp_path / "a"
    status, result, _ = beside(client, "doctor", *options)
    assert result["parameters"]["policy"] == "motion"
    assert ("policy", "ok") in {(one["subject"], one["level"]) for one in result["findings"]}
    texts = {one["subject"]: one["text"] for one in result["findings"] if one["level"] == "fault"}
    assert (status, result["file"]) == (1, None)
    assert "i_pipeline_type" in texts["depth"]
    assert "frozen" in texts["colour"]
    assert texts.keys() >= {"clock", "odometry", "base"}


def test_calibration_waits_for_go_and_its_profile_is_used_at_once(
    bring_up, beside, brisk, tmp_path, first_format
):
    parameters = {"second_camera": "height=1.2,hfov=80", "max_steps": 2}
    arguments = {"camera": "height=0.4,hfov=70", "profile": tmp_path / "profile", "image_size": 96}
    arguments |= {"model": first_format, "speed": 100, "episode": EPISODE}
    bringup = bring_up(parameters | brisk, calibrating=True, **arguments)
    client = bringup.client
    status, _, error = beside(client, "calibrate", input="no\n")
    assert (status, bringup.commands) == (1, []), error
    status, result, error = beside(client, "calibrate", input="go\n")
    assert status == 0, error
    assert result["mount"]["height"] == pytest.approx(0.4, abs=0.02)
    assert result["samples"] > 40
    assert result["profile"] == str(tmp_path / "profile")
    assert bringup.truth.contacts == 0
    assert client.go(WORDINGS).reason == Reason.TOO_MANY_STEPS
    assert f"now using {tmp_path}" in (bringup._logs / "navigator").read_text()
    (tmp_path / "profile" / "profile.json").write_text("{")
    assert client.go(WORDINGS).reason == Reason.BAD_PROFILE
