"""What a home's surfaces and furniture look like when nothing is installed: our own shapes."""

from __future__ import annotations

import math
from random import Random

import numpy as np

from vln_robot.core.pose import Pose
from vln_robot.sim.houses.build import LABELS as FIRST_LABELS
from vln_robot.sim.houses.furnish import Item
from vln_robot.sim.houses.house import House
from vln_robot.sim.houses.materials import material, textures
from vln_robot.sim.interiors.colours import furniture_colour, shade_of
from vln_robot.sim.interiors.fittings import FITTINGS, model
from vln_robot.sim.rendering.mesh import Mesh, Textures
from vln_robot.sim.rendering.shapes import Material, Point, Solid, paint

LABELS = (*FIRST_LABELS, *FITTINGS)


class Decor:
    """`CatalogDecor` has photographed textures and artists' models instead."""

    @property
    def textures(self) -> Textures:
        return textures()

    def material(self, surface: str, colour: str, rng: Random) -> Material:
        """`surface` is `wall`, `floor`, `tiles`, `ceiling` or `furniture`."""
        bold = {"wall": 0.3, "ceiling": 0.05}.get(surface, 0.7)
        return material(rng, np.ones(3), (1, 1), bold)._replace(tint=shade_of(colour, rng))

    def furniture(self, house: House, lamps: list[Point], rng: Random) -> Mesh:
        """`lamps` has one for each room."""
        return paint(
            [one for item in house.items for one in self.shapes(item, lamps[item.room], rng)]
        )

    def shapes(self, item: Item, lamp: Point, rng: Random) -> list[Solid]:
        colours = [item.colour, furniture_colour(rng), furniture_colour(rng)]
        if item.kind == "plant":
            colours[0] = "green"
        if item.kind == "window":
            colours[2] = rng.choice(["white", "white", "blue", "black", "turquoise"])
        return [
            Solid(
                placed(layer * item.scale, item),
                self.material("furniture", colour, rng),
                lamp,
                LABELS.index(item.kind),
            )
            for layer, colour in zip(model(item.kind).layers, colours, strict=True)
            if len(layer)
        ]


def placed(triangles: np.ndarray, item: Item) -> np.ndarray:
    """From the item's own frame, in which it faces +y, to the house's."""
    pose = Pose(*item.rect.centre, item.quarter_turns * math.pi / 2).matrix()
    return triangles @ pose[:3, :3].T + (*item.rect.centre, item.elevation_m)
