"""A mesh that is ready to be rendered and walked in; and a generated house as one."""

from __future__ import annotations

from functools import cached_property, lru_cache

import numpy as np

from vln_robot.camera import Intrinsics
from vln_robot.sim.ground import Body, Ground
from vln_robot.sim.houses.build import build_mesh
from vln_robot.sim.houses.house import House
from vln_robot.sim.houses.materials import textures
from vln_robot.sim.rendering.mesh import Mesh, Textures
from vln_robot.sim.rendering.render import Picture, render


class Place:
    """`floor_m` is the height that its floor had in its file; see `Ground` for `patch_m`."""

    def __init__(
        self, mesh: Mesh, textures: Textures, body: Body, patch_m: float = 0, floor_m: float = 0
    ) -> None:
        self.mesh, self.textures, self.body = mesh, textures, body
        self._patch_m, self.floor_m = patch_m, floor_m

    @cached_property
    def ground(self) -> Ground:
        return Ground(self.mesh, self.body, self._patch_m)

    def render(self, lens: Intrinsics, camera_to_world: np.ndarray) -> Picture:
        return render(self.mesh, self.textures, lens, camera_to_world)


class Scene(Place):
    def __init__(self, house: House, body: Body) -> None:
        super().__init__(build_mesh(house), textures(), body)
        self.house = house


@lru_cache(maxsize=4)
def scene_of(house_seed: int, body: Body) -> Scene:
    return Scene(House.generate(house_seed), body)
