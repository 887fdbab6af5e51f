import numpy as np
import pytest

from vln_robot import Camera, Navigator
from vln_robot.camera.stream import IMAGE, ODOMETRY
from vln_robot.robot.checkup import Checkup, Heard, Survey
from vln_robot.ros.messaging.messages import header, image_message

TOPICS = {"rgb_topic": "/rgb", "depth_topic": "/depth", "odom_topic": "/odom"}
TYPES = {"/rgb": IMAGE, "/depth": IMAGE, "/odom": ODOMETRY}


def faults(frame, *, unit=1, reliable=True, rate_hz=30, lag_s=0.02, types=TYPES, model="compact"):
    stamps = np.arange(0, 3, 1 / rate_hz).tolist()
    images = [image_message(one, header(0, "")) for one in (frame.rgb, unit * frame.depth)]
    heard = [Heard(reliable, stamps, [lag_s], image) for image in images]
    heard.append(Heard(True, np.arange(0, 3, 0.05).tolist(), [0], None))
    survey = Survey(
        "", TOPICS, types, dict(zip(TYPES, heard, strict=True)), 3, {"/cmd_vel": "Twist"}, False
    )
    checkup = Checkup(
        survey, "", "", lambda *_: Camera(), lambda camera: Navigator.load(model, camera)
    )
    return " ".join(one.text for one in checkup.findings if one.level == "fault")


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
    ],
)
def test_each_fault_is_named_with_its_cure(frame, fault, cure):
    assert not faults(frame)
    assert cure in faults(frame, **fault)
