"""Dresses a home in the catalogue's furniture and textures, so that an encoder sees variety."""

from __future__ import annotations

from dataclasses import replace
from random import Random

import numpy as np

from vln_robot.sim.houses.furnish import Item
from vln_robot.sim.houses.house import House
from vln_robot.sim.interiors.catalog import Catalog, Furniture, Pattern
from vln_robot.sim.interiors.colours import furniture_colour, shade_of
from vln_robot.sim.interiors.decor import LABELS, Decor, placed
from vln_robot.sim.interiors.fittings import model
from vln_robot.sim.interiors.furnish import extent
from vln_robot.sim.rendering.mesh import Mesh, Textures
from vln_robot.sim.rendering.shapes import Material, Point, Solid, box, paint

OWN_SHAPES = 0.15  # the share of furniture that keeps our own shape
_UNIT_BOX = box((-0.5, 0.5), (-0.5, 0.5), (0, 1))
_UPHOLSTERED = {"sofa", "armchair", "bed", "rug", "curtain"}


class CatalogDecor(Decor):
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, patterns = catalog, catalog.patterns
        everything = [one for group in patterns.values() for one in group]

        def named(*words: str) -> list[Pattern]:
            return [one for one in everything if any(word in one.name for word in words)]

        self.patterns = {
            "wall": patterns["Wallpaper"] + named("wallpaint", "roughcast", "tadelakt", "bricks"),
            "floor": 3 * named("wooden floor") + named("carpeting", "marble") + patterns["Wood"],
            "tiles": named("tile", "ceramic", "marble", "granite"),
            "furniture": patterns["Wood"],
            "fabric": patterns["Fabric"] + named("leather"),
            "rug": 3 * patterns["Rug"] + patterns["Fabric"],
            "picture": patterns["Miscellaneous"] + patterns["Rug"] + named("mosaic", "glass"),
            "view": named("field", "grass", "sea", "water"),
        }

    @property
    def textures(self) -> Textures:
        return self.catalog.textures

    def material(self, surface: str, colour: str, rng: Random) -> Material:
        """A photographed texture, tinted so that its mean is of that colour."""
        plain = {"wall": 0.65, "ceiling": 1, "furniture": 0.6, "fabric": 0.5}.get(surface, 0.1)
        if rng.random() < plain:
            return Material(0, shade_of(colour, rng))
        pattern = rng.choice(self.patterns[surface])
        tint = shade_of(colour, rng) / pattern.mean.clip(0.15)
        return Material(pattern.texture, tint, max(0.25, pattern.tile_m))

    def furniture(self, house: House, lamps: list[Point], rng: Random) -> Mesh:
        meshes = []
        for item in house.items:
            dresser = _Dresser(self, item, house.rooms[item.room].type, lamps[item.room], rng)
            meshes += dresser.dressed() or [paint(self.shapes(item, lamps[item.room], rng))]
        for room, (x, y, z) in zip(house.rooms, lamps, strict=True):
            if rng.random() < 0.4:
                spot = room.rect.around((x + rng.uniform(-0.4, 0.4), y + 0.3), 0.5, 0.5)
                pendant = Item("lamp", 0, spot, 0, (1, 1, 1), "white", z - 0.25)
                dresser = _Dresser(self, pendant, room.type, (x, y - 1, z - 0.5), rng)
                dresser.add("ceiling lamp", (0.5, 0.5, 0.65))
                meshes += dresser.meshes
        return Mesh.join(meshes)


class _Dresser:
    """Puts models together in one item's frame, in which it is centred and faces +y."""

    def __init__(
        self, decor: CatalogDecor, item: Item, room: str, lamp: Point, rng: Random
    ) -> None:
        self.decor, self.item, self.room, self.lamp, self.rng = decor, item, room, lamp, rng
        self.width, self.depth = extent(item)
        self.meshes: list[Mesh] = []

    def dressed(self) -> list[Mesh]:
        """Empty where the catalogue has nothing for it."""
        kind, size = self.item.kind, (self.width, self.depth)
        if self.rng.random() < OWN_SHAPES:
            return []
        if composed := getattr(self, f"_{kind.replace(' ', '_')}", None):
            composed()
        elif kind in self.decor.catalog.furniture:
            self.add(kind, (*size, self._own_height()))
        return self.meshes

    def add(
        self, use: str, size: Point, at: Point = (0, 0, 0), label: str = "", turned: bool = False
    ) -> float:
        """A model of about that shape, stretched to that width and depth. Returns its top."""
        rng, models = self.rng, self.decor.catalog.furniture[use]

        def misfit(one: Furniture) -> float:
            return float(np.abs(np.log(one.size_m / size)).sum()) + rng.uniform(0, 1.3)

        chosen = min(rng.sample(models, min(4, len(models))), key=misfit)
        height = float(np.clip(chosen.size_m[2], 0.8 * size[2], 1.2 * size[2]))
        height = float(chosen.size_m[2]) if use in ("bed", "sofa", "shower") else height
        scale = np.array([*size[:2], height]) * ((-1, -1, 1) if turned else 1)
        for rank, piece in enumerate(chosen.pieces):
            material = Material(piece.texture, (1, 1, 1) if piece.texture else tuple(piece.colour))
            own_uv = piece.uv
            if rank == 0 and use not in ("plant", "vase", "screen") and rng.random() < 0.65:
                colour = furniture_colour(rng) if label else self.item.colour
                surface = "fabric" if use in _UPHOLSTERED else "furniture"
                material, own_uv = self.decor.material(surface, colour, rng), None
            self._put(piece.corners * scale + at, material, label, own_uv)
        return at[2] + height

    def _put(
        self, corners: np.ndarray, material: Material, label: str = "", uv: np.ndarray | None = None
    ) -> None:
        number = LABELS.index(label or self.item.kind)
        mesh = paint([Solid(placed(corners, self.item), material, self.lamp, number)])
        self.meshes.append(mesh if uv is None else replace(mesh, uv=uv))

    def _slab(self, size: Point, at: Point, material: Material, label: str = "") -> None:
        self._put(_UNIT_BOX * size + at, material, label)

    def _own_height(self) -> float:
        top = max(layer[..., 2].max() for layer in model(self.item.kind).layers if len(layer))
        return float(top) * self.item.scale[2]

    def _plain(self, *colours: str) -> Material:
        return Material(0, shade_of(self.rng.choice(colours), self.rng))

    def _picture(self, surface: str, tile_m: float, brightness: float = 1) -> Material:
        texture = self.rng.choice(self.decor.patterns[surface]).texture
        return Material(texture, (brightness,) * 3, tile_m)

    def _ornament(self, top: float, chance: float) -> None:
        if self.rng.random() < chance:
            use, label, size = self.rng.choice(
                [("vase", "vase", (0.3, 0.3, 0.4)), ("table lamp", "lamp", (0.32, 0.32, 0.55))]
            )
            self.add(use, size, (self.rng.uniform(-0.3, 0.3) * self.width, 0, top), label)

    def _sofa(self) -> None:
        self.add("sofa", (self.width, self.depth, 0.85))
        for side in (-1, 1)[: self.rng.randint(0, 2)]:
            cushion = self.decor.material("fabric", furniture_colour(self.rng), self.rng)
            self._slab((0.4, 0.14, 0.36), (side * (self.width / 2 - 0.45), -0.05, 0.45), cushion)

    def _dining_table(self) -> None:
        self.add("table", (self.width, self.depth - 0.5, 0.75))
        seed = self.rng.random()
        for side, x in ((-1, -0.25), (-1, 0.25), (1, -0.25), (1, 0.25)):
            self.rng = Random(seed)  # four of a kind
            at = (x * self.width, side * (self.depth / 2 - 0.24), 0)
            self.add("chair", (0.45, 0.48, 0.9), at, "chair", turned=side > 0)

    def _television(self) -> None:
        top = self.add("tv stand", (self.width, self.depth, 0.5), label="cabinet")
        lift = self.rng.choice([0, 0, 0.4])
        self.add("screen", (0.85 * self.width, 0.12, 0.55 * self.width), (0, -0.1, top + lift))

    def _desk(self) -> None:
        top = self.add("desk", (self.width, self.depth, 0.78))
        if self.rng.random() < 0.7:
            self.add("computer", (0.45, 0.3, 0.4), (0, -0.1, min(top, 0.78)))

    def _nightstand(self) -> None:
        top = self.add("nightstand", (self.width, self.depth, 0.52))
        if self.rng.random() < 0.7:
            self.add("table lamp", (0.28, 0.28, 0.45), (0, 0, top), "lamp")

    def _cabinet(self) -> None:
        self._ornament(self.add(self.item.kind, (self.width, self.depth, 0.95)), 0.4)

    _dresser = _cabinet

    def _counter(self) -> None:
        count, seed = max(1, round(self.width / 0.6)), self.rng.random()
        places = [(k + 0.5) * self.width / count - self.width / 2 for k in range(count)]
        for x in places:
            self.rng = Random(seed)
            self.add("counter", (self.width / count, self.depth, 0.87), (x, 0, 0))
            if self.rng.random() < 0.75:
                self.add("wall cabinet", (self.width / count, 0.33, 0.7), (x, -0.14, 1.45))
        worktop = self.decor.material("tiles", furniture_colour(self.rng), self.rng)
        self._slab((self.width, self.depth, 0.04), (0, 0, 0.88), worktop)
        self.add("appliance", (0.3, 0.28, 0.3), (self.rng.choice(places), -0.08, 0.92))

    def _stove(self) -> None:
        self.add("stove", (self.width, self.depth, 0.9))
        if self.rng.random() < 0.7:
            self.add("hood", (self.width, 0.45, 0.6), (0, -0.08, 1.55))

    def _sink(self) -> None:
        bathroom = self.room == "bathroom"
        self.add("sink" if bathroom else "kitchen sink", (self.width, self.depth, 0.95))
        if bathroom and self.rng.random() < 0.5:
            self.add("towel", (0.4, 0.1, 0.55), (0.6, 0.06 - self.depth / 2, 0.9), "structure")

    def _rug(self) -> None:
        self._slab((self.width, self.depth, 0.015), (0, 0, 0), self._picture("rug", self.width))

    def _painting(self) -> None:
        rng, count = self.rng, self.rng.choice([1, 1, 1, 2, 3])
        width, height = self.width / count - 0.04, rng.uniform(0.35, 0.95)
        frame = self._plain("black", "black", "brown", "white", "yellow")
        mount, bottom = rng.choice([0, 0, 0.06, 0.1]), 1.55 - height / 2
        for k in range(count):
            x = (k + 0.5) * self.width / count - self.width / 2
            fills = [frame, self._plain("white"), self._picture("picture", rng.uniform(0.6, 3))]
            for layer, (inset, fill) in enumerate(zip((0, 0.03, 0.03 + mount), fills, strict=True)):
                size = (max(0.05, width - 2 * inset), 0.02 + 0.01 * layer, height - 2 * inset)
                self._slab(size, (x, 0, bottom + inset), fill)

    def _window(self) -> None:
        rng, bottom = self.rng, self.rng.choice([0.05, 0.7, 0.9, 1.0])
        size = (0.8 * self.width, 0.06, 2.15 - bottom)
        view = rng.choice(
            [
                self._picture("view", 2, rng.uniform(1.2, 3)),
                self._picture("view", 2, rng.uniform(2, 5)),
                Material(0, (2, 2, 2)),
                self._plain("black", "blue", "turquoise"),
            ]
        )
        self._slab((size[0], 0.02, size[2]), (0, -0.01, bottom), view)
        frame = self._plain("white", "white", "white", "black", "brown")
        for x in np.linspace(-0.5, 0.5, rng.randint(2, 4)) * size[0]:
            self._slab((0.05, 0.06, size[2]), (x, 0, bottom), frame)
        for z in np.linspace(bottom, 2.15, rng.randint(2, 5)):
            self._slab((size[0], 0.05, 0.04), (0, 0, z - 0.02), frame)
        if rng.random() < 0.55:
            seed = rng.random()
            for side in (-1, 1):
                self.rng = Random(seed)
                self.add("curtain", (0.4, 0.08, 2.2), (side * size[0] / 2, 0.05, 0.05))
