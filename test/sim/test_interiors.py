import hashlib
import math
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vln_robot import Action, Camera
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.generate import generated_scene, split_episode, split_route
from vln_robot.sim.ground import Body
from vln_robot.sim.interiors.interior import generate_interior
from vln_robot.sim.routes.wording.everyday import EverydaySpeaker


@given(st.sampled_from(["test_v2", "short"]), st.integers(0, 5000))
def test_the_oracle_drives_a_route_of_the_right_length_without_a_bump(split, index):
    episode, world = split_episode(split, index), EmbeddedWorld()
    assert 1.5 <= episode.geodesic_m <= (5 if split == "short" else 15)
    world.reset(episode)
    for _ in range(250):
        if (action := world.oracle_action()) == Action.STOP:
            break
        assert world.step(action)
    assert world.distance_to_goal(world.pose.xy) < 0.75


def test_generator_2_is_frozen():
    """Stored episodes name its houses, so a change needs a generator 3."""
    episodes = [split_episode(split, k) for split in ("test_v2", "short") for k in range(0, 40, 4)]
    digest = hashlib.sha256(repr([(e.scene, e.goal, e.wordings) for e in episodes]).encode())
    assert digest.hexdigest()[:12] == "6e51b8f9bb9e"


def test_homes_have_what_makes_real_ones_hard():
    homes = [generate_interior(seed) for seed in range(40)]
    rooms = [room for home in homes for room in home.rooms]
    assert any(room.type == "hallway" and min(room.rect.size) < 1.1 for room in rooms)
    assert any(room.type == "bathroom" and math.prod(room.rect.size) < 3 for room in rooms)
    assert {room.cut_corner.curved for room in rooms if room.cut_corner} == {True, False}
    assert {door.open_plan for home in homes for door in home.doors} == {True, False}
    assert any({room.colour for room in home.rooms} == {"white"} for home in homes)


@pytest.mark.parametrize("seed", range(0, 16, 2))
def test_no_wall_has_a_gap_to_see_through(seed):
    scene, camera = generated_scene(f"embedded/v2/{seed}", Body()), Camera().sized(48, 48)
    graph, world = scene.ground.graph, EmbeddedWorld()
    world.reset(split_episode("train_v2", 5 * seed))
    for k, (x, y) in enumerate(graph.points[graph.reachable][::97]):
        world.pose = world.pose._replace(x=x, y=y, yaw=k)
        assert np.mean(world.observe(camera).depth == 0) < 0.005


def test_a_mirrored_itinerary_swaps_the_turns():
    checked = 0
    for index in range(40):
        itinerary = split_route("val_v2", index).facts
        plain, mirrored = (
            EverydaySpeaker(Random(index)).tell(one).text.lower()
            for one in (itinerary, itinerary.mirrored())
        )
        checked += plain != mirrored
        assert plain.replace("left", "right") == mirrored.replace("left", "right")
    assert checked > 30
