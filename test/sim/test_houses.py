import math
from collections import defaultdict

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vln_robot.sim.ground import Body
from vln_robot.sim.houses.build import LABELS, build_mesh
from vln_robot.sim.houses.furniture import KINDS
from vln_robot.sim.houses.house import House
from vln_robot.sim.houses.plan import ROOM_TYPES
from vln_robot.sim.scene import Scene


@given(st.integers(0, 10**12))
def test_a_house_has_loops_dead_ends_and_doors_that_the_body_reaches(seed):
    house = House.generate(seed)
    assert house == House.generate(seed)
    assert 5 <= len(house.rooms) <= 12
    assert len(house.doors) >= len(house.rooms)
    assert any(len(house.doors_of(room)) == 1 for room in range(len(house.rooms)))
    assert all(house.room_at(item.rect.centre) == item.room for item in house.items)
    graph = Scene(house, Body()).ground.graph
    assert all(
        math.dist(graph.points[graph.node_at(door.centre)], door.centre) < 0.2
        for door in house.doors
    )


def test_everything_appears_and_no_colour_gives_it_away():
    houses, tints = [House.generate(seed) for seed in range(150)], defaultdict(list)
    assert {room.type for house in houses for room in house.rooms} == set(ROOM_TYPES)
    for mesh in map(build_mesh, houses):
        for start in mesh.part_starts[:-1]:
            tints[LABELS[mesh.label[start]]].append(mesh.tint[start] / mesh.tint[start].sum())
    assert len(KINDS) >= 25
    for kind in KINDS:
        assert np.abs(np.mean(tints[kind], 0) - 1 / 3).max() < 0.04
        assert np.std(tints[kind], 0).min() > 0.03
