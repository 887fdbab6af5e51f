from dataclasses import replace

import numpy as np
import pytest

from vln_robot import Camera
from vln_robot.core.footprint import Footprint
from vln_robot.core.moment import Moment
from vln_robot.core.pose import Pose
from vln_robot.motion.guard import Guard
from vln_robot.motion.scan import Scan
from vln_robot.motion.sensors import DEPTH, LASER, SensorMonitor
from vln_robot.sim.embedded import Obstacle
from vln_robot.sim.guarded_base import ANGLES
from vln_robot.sim.noise import SensorNoise

TRUE = Camera(height=0.36, hfov=70).sized(96, 96)


class Robot:
    """At one end of the hallway, looking along it."""

    def __init__(self, world):
        rect = world.scene.house.rooms[0].rect
        world.pose = Pose(rect.x0 + 0.5, rect.centre[1], 0)
        self.world, self.guard, self.now = world, Guard(Footprint()), Moment(0, 0)
        self.sensors = SensorMonitor(self.guard, 0.5, 1.0)
        self.sensors.expect(DEPTH)

    def look(self, camera=TRUE, depth=None, ranges=None, guessed=False):
        self.now = now = Moment(self.now.stamp + 0.6, self.now.steady + 0.6)
        self.sensors.trail.add(now.stamp, self.world.pose.matrix())
        if ranges is not None:
            self.sensors.expect(LASER)
            self.sensors.see_scan(Scan(ranges, ANGLES), np.eye(4), now.stamp, now)
        depth = self.world.observe_depth(TRUE) if depth is None else depth
        self.sensors.see_depth(depth, camera, now.stamp, now, guessed=guessed)

    def fault(self, name):
        return (self.sensors.fault(name, self.now) or (None, ""))[1]


@pytest.fixture
def robot(world):
    return Robot(world)


@pytest.mark.parametrize("value", [0, np.nan, np.inf, -np.inf, 0.05])
def test_an_empty_or_covered_camera_has_seen_nothing_whatever_the_laser_says(robot, value):
    robot.look(depth=np.full((96, 96), value, np.float32), ranges=robot.world.scan())
    assert "is empty" in robot.fault(DEPTH)
    assert robot.guard.refusal(robot.world.pose, 0.25)


def test_a_wall_within_the_minimum_range_lets_the_robot_turn_away(robot):
    world = robot.world
    world.noise = SensorNoise(min_range_m=0.8)
    ranges = world.scan()
    world.pose = world.pose.turned(ANGLES[ranges.argmin()])
    world.set_obstacle("cupboard", Obstacle(*world.pose.ahead(2.5).xy, radius_m=2, height_m=2))
    robot.look(ranges=world.scan())
    assert not robot.guard.shows_something(world.observe_depth(TRUE))
    assert not robot.fault(DEPTH)
    assert robot.guard.refusal(world.pose, 0.1)
    assert not robot.guard.refusal(world.pose, 0, np.pi)


def test_a_post_does_not_explain_an_empty_image(robot):
    robot.world.set_obstacle("post", Obstacle(*robot.world.pose.ahead(0.4).xy, radius_m=0.05))
    robot.look(depth=np.zeros((96, 96), np.float32), ranges=robot.world.scan())
    assert "is empty" in robot.fault(DEPTH)


def test_readings_may_stay_the_same_only_at_rest(robot):
    same = {"depth": robot.world.observe_depth(TRUE), "ranges": robot.world.scan()}
    robot.look(**same)
    robot.world.pose = robot.world.pose.ahead(0.05)  # odometry that lagged the first reading
    for _ in range(4):
        robot.look(**same)
    assert (robot.fault(DEPTH), robot.fault(LASER)) == ("", "")
    robot.world.pose = robot.world.pose.ahead(0.05)
    for _ in range(2):
        robot.look(**same)
    assert all("stays the same" in robot.fault(name) for name in (DEPTH, LASER))


def test_a_laser_alone_must_have_readings_ahead(robot):
    ranges = robot.world.scan()
    robot.guard.see_scan(np.where(np.abs(ANGLES) < 1, np.nan, ranges), ANGLES, np.eye(4))
    assert "no reading ahead" in robot.guard.refusal(Pose(0, 0, 0), 0.25)


def test_a_mount_that_is_6_cm_off_hides_no_8_cm_box(robot):
    world, stated = robot.world, replace(TRUE, height=0.30)
    world.set_obstacle("box", Obstacle(*world.pose.ahead(1.5).xy, 0.15, height_m=0.08))
    while not robot.guard.refusal(world.pose, 0.25):
        robot.look(stated, guessed=True)
        assert not robot.sensors.mount_check.objection
        assert world.move(0.05, 0)
    assert "height=0.36" in robot.sensors.mount_check.correction


@pytest.mark.parametrize("wrong", [{"height": 0.2}, {"height": 1.25}, {"pitch": -15}])
def test_a_mount_that_is_far_off_is_refused_with_the_true_one(robot, wrong):
    robot.look(replace(TRUE, **wrong), guessed=True)
    reason, message = robot.sensors.mount_check.objection
    assert reason == "bad_mount"
    assert "set camera to height=0.36" in message


@pytest.mark.parametrize("guessed", [True, False])
def test_a_guessed_mount_waits_for_the_floor(robot, guessed):
    robot.look(depth=np.full((96, 96), 0.5, np.float32), guessed=guessed)
    assert bool(robot.sensors.mount_check.objection) == guessed
    robot.look(guessed=guessed)
    assert not robot.sensors.mount_check.objection
