"""A mesh that is ready to be rendered and walked in; and a generated house as one."""

from __future__ import annotations

from functools import cached_property, lru_cache

import numpy as np

from vln_robot.camera import Intrinsics
from vln_robot.sim.ground import Body, Ground
from vln_robot.sim.houses.build import build_mesh
from vln_robot.sim.houses.house import House
from vln_robot.sim.houses.materials import textures
from vln_robot.sim.interiors.build import build_interior
from vln_robot.sim.interiors.decor import LABELS, Decor
from vln_robot.sim.interiors.interior import generate_interior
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
    """A generated house. One of generator 2 has a `decor`."""

    def __init__(self, house: House, body: Body, decor: Decor | None = None) -> None:
        mesh = build_interior(house, decor) if decor else build_mesh(house)
        super().__init__(mesh, decor.textures if decor else textures(), body)
        self.house, self.decor = house, decor
        self._clear_windows = bool(decor) and house.seed % 2 == 1

    def render(self, lens: Intrinsics, camera_to_world: np.ndarray) -> Picture:
        picture = super().render(lens, camera_to_world)
        if self._clear_windows:  # a depth camera gets no reading through them
            picture.depth[self.mesh.label[picture.triangle] == LABELS.index("window")] = 0
        return picture


PLAIN_DECOR = Decor()


@lru_cache(maxsize=4)
def scene_of(house_seed: int, body: Body, generator: int = 1) -> Scene:
    if generator == 1:
        return Scene(House.generate(house_seed), body)
    return Scene(generate_interior(house_seed), body, PLAIN_DECOR)
