import re

import numpy as np
import pytest
from sensor_msgs.msg import LaserScan

from vln_robot import Camera, Navigator
from vln_robot.camera import Intrinsics
from vln_robot.camera.stream import IMAGE, ODOMETRY, SCAN
from vln_robot.robot.checkup import Checkup, Heard, Survey
from vln_robot.ros.messaging.messages import camera_info, header, image_message

TOPICS = {"rgb_topic": "/rgb", "depth_topic": "/depth", "odom_topic": "/odom"}
TYPES = {"/rgb": IMAGE, "/depth": IMAGE, "/odom": ODOMETRY}


def examine(
    frame, *, unit=1, reliable=True, rate_hz=30, lag_s=0.02, types=TYPES, model="compact", **extra
):
    """`extra` may have CameraInfo's `lens`, a laser's `ranges`, `stated`, `robot` and `in_tf`."""
    stamps, topics = np.arange(0, 3, 1 / rate_hz).tolist(), dict(TOPICS)
    images = [image_message(one, header(0, "")) for one in (frame.rgb, unit * frame.depth)]
    heard = {
        "/rgb": Heard(reliable, stamps, [lag_s], images[0]),
        "/depth": Heard(reliable, stamps, [lag_s], images[1]),
        "/odom": Heard(True, np.arange(0, 3, 0.05).tolist(), [0], None),
    }
    if lens := extra.get("lens"):
        topics["rgb_info_topic"] = "/info"
        heard["/info"] = Heard(True, stamps, [0], camera_info(lens(frame), header(0, "")))
    if "ranges" in extra:
        scan = LaserScan(range_min=0.12, range_max=12.0, ranges=[extra["ranges"]] * 360)
        topics["scan_topic"], types = "/scan", types | {"/scan": SCAN}
        heard["/scan"] = Heard(True, stamps, [0], scan)
    return Checkup(
        Survey("", topics, types, heard, 3, {"/cmd_vel": "Twist"}, False),
        extra.get("robot", ""),
        "",
        lambda *_: extra.get("stated", Camera()),
        lambda camera: Navigator.load(model, camera),
        extra.get("in_tf"),
    )


def faults(frame, **options):
    return " ".join(one.text for one in examine(frame, **options).findings if one.level == "fault")


def lens_of_half_the_size(frame):
    side = len(frame.rgb)
    return Intrinsics(side, side, side / 4, side / 4, side / 4, side / 4)


@pytest.mark.parametrize(
    ("fault", "cure"),
    [
        ({"unit": 1000}, "metres for 32FC1"),
        ({"unit": 0}, "almost no readings"),
        ({"reliable": False, "rate_hz": 0.6}, "publish them reliably"),
        ({"rate_hz": 1}, "raise it"),
        ({"lag_s": -40}, "+40.00 s"),
        ({"types": TYPES | {"/odom": IMAGE}}, "expected nav_msgs/msg/Odometry"),
        ({"model": "absent"}, "no model"),
        ({"lens": lens_of_half_the_size}, "publish the K of this resolution"),
        ({"ranges": np.inf}, "no returns"),
        ({"ranges": 0.12}, "no returns"),
        ({"ranges": 0.0}, "no returns"),
    ],
)
def test_each_fault_is_named_with_its_cure(frame, fault, cure):
    assert not faults(frame, ranges=2.0)
    assert cure in faults(frame, **fault)


@pytest.mark.parametrize(
    ("options", "written", "cure"),
    [
        ({}, True, "the parameter file has the floor's"),
        ({"in_tf": lambda _: True}, False, "URDF"),
        ({"in_tf": lambda _: False, "robot": "stretch"}, False, "publish it in TF"),
        ({"types": TYPES | {"/tf": "tf2_msgs/msg/TFMessage"}}, False, "tf2_ros is missing"),
    ],
)
def test_the_floors_mount_is_never_written_over_tf(world, options, written, cure):
    frame = world.observe(Camera(height=0.5, pitch=-20).sized(96, 96))
    checkup = examine(frame, stated=Camera(height=0.4, pitch=-20), **options)
    (finding,) = (one for one in checkup.findings if one.subject == "mount")
    assert cure in finding.text
    spec = checkup.parameters["camera"]
    assert re.fullmatch(r"height=0\.(50|49)\d,pitch=[^,]+,roll=[^,]+" if written else "", spec)
    assert any("x, y and yaw" in note for note in checkup.unmeasured)
