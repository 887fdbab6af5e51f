import math
from random import Random

import numpy as np
import pytest

from vln_robot import Action, Camera
from vln_robot.core.action import TURN_RAD
from vln_robot.core.footprint import Footprint
from vln_robot.core.pose import Pose
from vln_robot.motion.guard import Guard
from vln_robot.sim.embedded import EmbeddedWorld, Obstacle
from vln_robot.sim.ground import Body
from vln_robot.sim.houses.plan import Rect
from vln_robot.sim.noise import SensorNoise

HIGH, LOW = Camera().sized(96, 96), Camera(height=0.25, hfov=70).sized(96, 96)
BOX = Footprint(robot_front_m=0.35, robot_back_m=0.35, robot_width_m=0.31, robot_height_m=0.5)
ANGLES = np.linspace(-np.pi, np.pi, 360, endpoint=False)
ORIGIN = Pose(0, 0, 0)


@pytest.fixture
def hallway(world):
    """The robot at one end of the hallway, looking along it."""
    rect = world.scene.house.rooms[0].rect
    world.pose = Pose(rect.x0 + 0.5, rect.centre[1], 0)
    return world


def refusal(guard, world, camera=HIGH, spoil=lambda depth: depth):
    camera_to_odom = world.pose.matrix() @ camera.camera_to_base
    guard.see_depth(spoil(world.observe(camera).depth), camera.depth, camera_to_odom, 0)
    return guard.refusal(world.pose, 0.25)


def drive_until_refused(guard, world, *look):
    while not (reason := refusal(guard, world, *look)):
        guard.pace(world.pose)
        assert world.step(Action.FORWARD)
    return reason


@pytest.mark.parametrize("hazard", ["box", "stairs"])
def test_what_has_passed_below_the_view_still_blocks(hallway, hazard):
    x, y = hallway.pose.ahead(1.7).xy
    if hazard == "box":
        hallway.set_obstacle("box", Obstacle(x + 0.2, y, 0.2, height_m=0.15))
    else:
        hallway.add_drop_off(Rect(x, y - 0.5, x + 1.5, y + 0.5))
    drive_until_refused(Guard(Footprint()), hallway)
    assert x - hallway.pose.x < 1
    assert not refusal(Guard(Footprint()), hallway)


def test_what_is_nearer_than_the_minimum_range_still_blocks(hallway):
    hallway.noise, x = SensorNoise(min_range_m=0.8), hallway.pose.x + 1.5
    hallway.set_obstacle("post", Obstacle(x, hallway.pose.y, 0.1))
    assert "in the way" in drive_until_refused(Guard(Footprint()), hallway, LOW)
    assert x - hallway.pose.x < 0.6


def test_the_camera_passes_under_what_the_body_does_not():
    for height_m, blocked in ((0.5, False), (1.0, True)):
        guard, depth = Guard(Footprint(robot_height_m=height_m)), np.zeros((96, 96), np.float32)
        depth[:4] = 0.8  # a bar, 0.8 m up
        guard.see_depth(depth, LOW.depth, LOW.camera_to_base, 0)
        assert ("in the way" in guard.refusal(ORIGIN.ahead(0.4), 0.25)) == blocked


def test_a_person_who_left_blocks_no_more(hallway):
    guard = Guard(Footprint())
    hallway.set_obstacle("person", Obstacle(*hallway.pose.ahead(1.6).xy))
    drive_until_refused(guard, hallway)  # by now their feet are below the view
    assert "in the way" in refusal(guard, hallway, spoil=np.zeros_like)
    hallway.set_obstacle("person", None)
    assert [bool(refusal(guard, hallway)) for _ in range(3)] == [True, True, False]


@pytest.mark.parametrize("value", [-np.inf, 0, np.nan])
def test_a_camera_that_is_too_close_or_covered_blocks(hallway, value):
    guard = Guard(Footprint())
    assert "too close" in refusal(guard, hallway, LOW, lambda depth: np.full_like(depth, value))
    assert not guard.refusal(hallway.pose, 0, TURN_RAD)


def test_a_drop_that_gives_no_reading_is_not_driven_into(hallway):
    x, y = hallway.pose.ahead(1.5).xy
    hallway.add_drop_off(Rect(x, y - 0.55, x + 2, y + 0.55))
    rows = (np.arange(96)[:, None] - LOW.depth.cy) / LOW.depth.fy

    def dark(depth):
        return np.where(rows * depth > LOW.height + 0.005, 0, depth)

    guard = Guard(Footprint())
    guard.see_scan(hallway.scan(), ANGLES, hallway.pose.matrix())
    assert "no depth reading" in drive_until_refused(guard, hallway, LOW, dark)


def test_the_blind_zone_is_crossed_slowly_and_only_so_far(hallway):
    guard, paces = Guard(Footprint()), []
    for _ in range(7):
        assert not refusal(guard, hallway)
        paces.append(guard.pace(hallway.pose))
        hallway.step(Action.FORWARD)
    assert paces[:4] == [0.1] * 4
    assert paces[-1] == math.inf

    guard, pose, skyward = Guard(Footprint()), ORIGIN, Camera(pitch=60).sized(96, 96)
    while not guard.refusal(pose, 0.25) and pose.x < 20:
        guard.see_depth(
            np.full((96, 96), 3.0), skyward.depth, pose.matrix() @ skyward.camera_to_base, 0
        )
        guard.pace(pose := pose.ahead(0.25))
    assert "no floor has been seen" in guard.refusal(pose, 0.25)
    guard.begin_run(0)
    assert not guard.refusal(pose, 0.25)


def test_a_box_may_pass_what_it_may_not_turn_into():
    guard = Guard(BOX)
    guard.see_scan(np.where(np.abs(ANGLES - 0.7) < 0.005, 0.34, np.inf), ANGLES, np.eye(4))
    assert not guard.refusal(ORIGIN, 0.25)
    assert guard.refusal(ORIGIN, 0, TURN_RAD)
    assert not guard.refusal(ORIGIN, 0, -TURN_RAD)


@pytest.mark.parametrize(("footprint", "refused"), [(BOX, True), (Footprint(), False)])
def test_no_corner_swings_over_unseen_floor_beside_a_drop(footprint, refused):
    guard, depth = Guard(footprint), np.zeros((96, 96), np.float32)
    depth[78:84, :8] = 2.0  # the floor is missing 0.55 m ahead, to the left
    guard.see_depth(depth, LOW.depth, LOW.camera_to_base, 0)
    assert ("beside a drop" in guard.refusal(ORIGIN, 0, TURN_RAD)) == refused


@pytest.mark.parametrize("footprint", [Footprint(robot_height_m=0.4), BOX])
def test_a_random_walk_is_refused_before_it_collides(hallway, episode, footprint):
    world = EmbeddedWorld(Body.of(footprint))
    world.reset(episode)
    world.pose = hallway.pose.ahead(0.3)
    guard, rng, refused = Guard(footprint), Random(0), 0
    for _ in range(400):
        guard.see_scan(world.scan(), ANGLES, world.pose.matrix())
        refusal(guard, world, LOW)
        action = rng.choices(list(Action), (0, 6, 3, 1))[0]
        end = ORIGIN.after(action)
        if guard.refusal(world.pose, end.x, end.yaw):
            refused += 1
        else:
            assert world.step(action)
    assert 20 < refused < 350


def test_a_box_does_not_swing_a_corner_over_an_edge_with_nothing_below():
    camera, box = (
        Camera(1.0, pitch=-50).sized(96, 96),
        Footprint(robot_front_m=0.35, robot_back_m=0.35, robot_width_m=0.31),
    )
    rows, columns = np.indices((96, 96))
    rays = (
        camera.depth.unproject(columns, rows, np.ones((96, 96))) @ camera.camera_to_base[:3, :3].T
    )
    depth = (1 / -rays[..., 2]).astype(np.float32)
    refusals = []
    for edge_m in (0.3, 1.0):  # to the left
        guard, seen = Guard(box), np.where(rays[..., 1] * depth < edge_m, depth, np.float32(0))
        guard.see_depth(seen, camera.depth, camera.camera_to_base, 0)
        refusals.append(guard.refusal(Pose(1, 0, 0), 0, 1.0))
    assert refusals == ["the floor there gives no depth reading", ""]
