"""A home of generator 2, from its seed."""

from random import Random

from vln_robot.sim.houses.house import House
from vln_robot.sim.interiors.furnish import furnish
from vln_robot.sim.interiors.layout import draw_layout


def generate_interior(seed: int) -> House:
    rng = Random(f"interior {seed}")
    rooms, doors = draw_layout(rng)
    sparse = rng.random() < 0.25
    items = [
        item
        for index, room in enumerate(rooms)
        for item in furnish(index, room, doors, rng, sparse=sparse)
    ]
    return House(seed, tuple(rooms), tuple(doors), tuple(items))
