"""A generated house, ready to be rendered and walked in."""

from __future__ import annotations

from functools import cached_property, lru_cache

import numpy as np

from vln_robot.camera import Intrinsics
from vln_robot.sim.ground import Body, Ground
from vln_robot.sim.houses.build import build_mesh
from vln_robot.sim.houses.house import House
from vln_robot.sim.houses.materials import textures
from vln_robot.sim.mesh import Mesh
from vln_robot.sim.render import Picture, render


class Scene:
    def __init__(self, house: House, body: Body, mesh: Mesh | None = None) -> None:
        self.house = house
        self.body = body
        self.mesh = mesh or build_mesh(house)

    @cached_property
    def ground(self) -> Ground:
        return Ground(self.mesh, self.body)

    def render(self, lens: Intrinsics, camera_to_world: np.ndarray) -> Picture:
        return render(self.mesh, textures(), lens, camera_to_world)


@lru_cache(maxsize=4)
def scene_of(house_seed: int, body: Body) -> Scene:
    return Scene(House.generate(house_seed), body)
