from random import Random

import numpy as np
import pytest

from vln_robot import Action, Camera
from vln_robot.motion.guard import Footprint, Guard
from vln_robot.pose import Pose
from vln_robot.sim.embedded import Obstacle
from vln_robot.sim.houses.plan import Rect

CAMERA = Camera().sized(96, 96)


@pytest.fixture
def hallway(world):
    """The robot at one end of the hallway, looking along it."""
    rect = world.scene.house.rooms[0].rect
    world.pose = Pose(rect.x0 + 0.5, rect.centre[1], 0)
    return world


def blocked(guard, world):
    camera_to_odom = world.pose.matrix() @ CAMERA.camera_to_base
    guard.see_depth(world.observe(CAMERA).depth, CAMERA.depth, camera_to_odom, 0)
    return guard.blocks(world.pose, 0.25)


@pytest.mark.parametrize("hazard", ["box", "stairs"])
def test_what_has_passed_below_the_view_still_blocks(hallway, hazard):
    x, y = hallway.pose.ahead(1.7).xy
    if hazard == "box":
        hallway.set_obstacle("box", Obstacle(x + 0.2, y, 0.2, height_m=0.15))
    else:
        hallway.add_drop_off(Rect(x, y - 0.5, x + 1.5, y + 0.5))
    guard = Guard(Footprint())
    while not blocked(guard, hallway):
        assert hallway.step(Action.FORWARD)
    assert x - hallway.pose.x < 0.5
    assert not blocked(Guard(Footprint()), hallway)


def test_a_person_who_left_blocks_no_more(hallway):
    guard = Guard(Footprint())
    hallway.set_obstacle("person", Obstacle(*hallway.pose.ahead(0.6).xy))
    assert blocked(guard, hallway)
    guard.see_depth(
        np.zeros((96, 96), np.float32),
        CAMERA.depth,
        hallway.pose.matrix() @ CAMERA.camera_to_base,
        0,
    )
    assert guard.blocks(hallway.pose, 0.25)
    hallway.set_obstacle("person", None)
    assert not blocked(guard, hallway)


def test_too_close_to_measure_blocks():
    guard, pose = Guard(Footprint()), Pose(0, 0, 0)
    guard.see_depth(np.full((96, 96), -np.inf, np.float32), CAMERA.depth, CAMERA.camera_to_base, 0)
    assert guard.blocks(pose, 0.25)
    assert not guard.blocks(pose.turned(3.14), 0.25)


def test_a_random_walk_is_refused_before_it_collides(hallway):
    world = hallway  # where no low furniture is hidden below the view at the start
    guard, rng, refused, collided = Guard(Footprint()), Random(0), 0, 0
    angles = np.linspace(-np.pi, np.pi, 360, endpoint=False)
    for _ in range(600):
        guard.see_scan(world.scan(), angles, world.pose.matrix())
        stopped = blocked(guard, world)
        refused += stopped
        action = Action.LEFT if stopped else rng.choices(list(Action), (0, 8, 1, 1))[0]
        collided += not world.step(action)
    assert refused > 50
    assert collided == 0
