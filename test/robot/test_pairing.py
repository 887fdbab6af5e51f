import pytest
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image

from vln_robot.robot.pairing import FramePairer
from vln_robot.ros.messaging.messages import header


def test_the_nearest_depth_is_paired_with_the_pose_at_its_time():
    pairer = FramePairer()
    for stamp in (10.0, 10.1, 10.2):
        pairer.add_depth(Image(header=header(stamp, "")))
    for stamp, x in ((10.05, 1.0), (10.25, 2.0)):
        odometry = Odometry(header=header(stamp, "odom"))
        odometry.pose.pose.position.x = x
        pairer.add_odometry(odometry)
    for stamp, depth_stamp, x in ((10.12, 10.1, 1.25), (9.9, 10.0, 1.0)):
        pairer.add_color(Image(header=header(stamp, "")))
        pair = pairer.pair()
        assert (pair.stamps.depth, pair.pose[0, 3]) == pytest.approx((depth_stamp, x))
    pairer.forget_odometry()
    assert pairer.pair().pose is None
    pairer.add_color(Image(header=header(13, "")))
    assert pairer.pair() is None
