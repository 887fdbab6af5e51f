import math

import numpy as np
import pytest

from vln_robot import Action, Camera
from vln_robot.core.pose import Pose
from vln_robot.mapping import local_map, map_features
from vln_robot.mapping.local_map import HEADINGS, MOST_REACH_M, RADIUS_M, LocalMap
from vln_robot.runtime.architecture import LOCAL_MAP_FEATURES
from vln_robot.sim.embedded import Obstacle

REFERENCE = Camera().sized(96, 96)


def look(world, memory, camera=REFERENCE):
    memory.add(world.observe(camera).depth, camera, world.odometry.matrix())
    return memory.features(world.odometry)


def reach_m(features, heading=0):
    return features[heading] * MOST_REACH_M


@pytest.fixture
def open_floor(world):
    """The robot faces at least two metres of it."""
    while not world.scene.ground.passable(world.pose.xy, world.pose.ahead(2).xy):
        world.step(world.oracle_action())
    return world


@pytest.mark.parametrize("camera", [REFERENCE, Camera(0.25, 60, 5, x=0.1).sized(160, 160)])
def test_a_low_thing_is_remembered_out_of_view_by_any_camera(open_floor, camera):
    world, memory = open_floor, LocalMap()
    world.set_obstacle("box", Obstacle(*world.pose.ahead(1.4).xy, 0.15, 0.3))
    for _ in range(4):
        look(world, memory, camera)
        assert world.step(Action.FORWARD)
    for _ in range(6):
        world.step(Action.LEFT)
        features = look(world, memory, camera)
    assert features.shape == (LOCAL_MAP_FEATURES,)
    assert reach_m(features, HEADINGS - 6) == pytest.approx(0.25 - RADIUS_M, abs=0.04)


def test_a_person_who_has_left_is_forgotten(open_floor):
    world, memory = open_floor, LocalMap()
    world.set_obstacle("person", Obstacle(*world.pose.ahead(1.2).xy))
    assert reach_m(look(world, memory)) < 0.85
    world.set_obstacle("person", None)
    assert reach_m(look(world, memory)) > 1.4


def test_a_bump_into_something_unseen_counts_for_a_while(open_floor):
    memory = LocalMap()
    look(open_floor, memory)
    memory.bump(open_floor.odometry)
    reaches = [reach_m(look(open_floor, memory)) for _ in range(local_map.BUMP_FRAMES + 1)]
    assert reaches[0] < 0.25 < reaches[-1]


def test_mirroring_the_features_is_mirroring_the_world(world):
    plain, flipped = LocalMap(), LocalMap()
    for _ in range(20):
        depth, (x, y, yaw) = world.observe(REFERENCE).depth, world.odometry
        both = []
        for memory, sign in ((plain, 1), (flipped, -1)):
            pose = Pose(x, sign * y, sign * yaw)
            memory.add(depth[:, ::sign], REFERENCE, pose.matrix())
            both.append(memory.features(pose))
        world.step(world.oracle_action())
    assert np.abs(map_features.mirrored(both[0]) - both[1]).mean() < 0.03
    assert np.abs(both[0] - both[1]).mean() > 0.08


def test_the_odometrys_origin_does_not_matter(world):
    depth, features = world.observe(REFERENCE).depth, []
    for pose in (Pose(0, 0, 0), Pose(-4000, 12000, math.pi / 2)):
        memory = LocalMap()
        memory.add(depth, REFERENCE, pose.matrix())
        features.append(memory.features(pose))
    assert np.abs(features[0] - features[1]).mean() < 0.01
