"""Artists' furniture from Sweet Home 3D's libraries, and photographed textures, for training.

Debian's `sweethome3d-furniture` has the libraries. The program's own built-in furniture, which the
outside test homes use, is not among them.
"""

from __future__ import annotations

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import cv2
import msgspec
import numpy as np
from PIL import Image

from vln_robot.core.errors import InputError
from vln_robot.core.files import read_json, reading
from vln_robot.sim.houses.materials import textures as drawn_textures
from vln_robot.sim.rendering.mesh import Textures
from vln_robot.sim.rendering.shapes import normals

MOST_TRIANGLES, TEXTURE_SIDE = 2500, 128
_Y_UP = np.array([[-1, 0, 0], [0, 0, 1], [0, 1, 0]])  # to z up, with the front towards +y

# What we use the libraries' models for, by their names there.
_USES = {
    "sofa": "(corner |clear |burlap |winchester |rattan |convertible |futon )?(sofa|couch)( .*)?",
    "armchair": "(winchester |modern |rattan )?armchair",
    "chair": "(oak |osaka |plastic |cafe |folding |teck )?chair( with cushion)?",
    "stool": "(bar )?stool|bar chair",
    "coffee table": "coffee table|rattan table|glass table",
    "table": "(oak |black |round |cafe |glass )?table( with tablecloth| on trestles)?",
    "desk": "(wooden )?desk( table)?|wooden .*table|dressing table",
    "computer": "apple imac.*|laptop|apple ibook",
    "screen": "tv|tv 16:9|wall flat tv",
    "tv stand": "tv stand|television cabinet",
    "lamp": "lamp|pedestal vase lamp",
    "table lamp": "(little|desk) lamp|lamp|pedestal vase lamp",
    "ceiling lamp": "hanging light|(pendant|chandelier|ceiling) lamp|japanese lantern",
    "bookshelf": "(full )?bookcase|(vertical )?shelves",
    "plant": "(little |decorative |indoor |spider )?plant|yucca|ficus|bamboo|spathiphyllum|cactus",
    "vase": "tulips|flowers|orchids|white lily|(little|succulent|decorative) plant|bonsai tree",
    "piano": "upright piano",
    "fireplace": "fireplace",
    "cabinet": "cupboard|filing cabinet|television cabinet|dresser with drawers",
    "dresser": "chest|dresser with drawers|changing table",
    "wardrobe": "wardrobe",
    "nightstand": "bedside table",
    "bed": "(iron |child |bunk |day |captain's |mezzanine )?bed",
    "crib": "crib|baby bed",
    "fridge": "(large )?fridge|refrigerator",
    "stove": "(large )?stove|cooker",
    "hood": "(range )?hood",
    "counter": "(small )?lower cabinet|drawers cabinet",
    "wall cabinet": "(small )?upper cabinet|glass door cabinet|upper shelves cabinet",
    "kitchen sink": "sink cabinet|sink",
    "island": "island",
    "appliance": "microwave|coffee (maker|machine|brewer)|toaster|mixer|blender|knife stand"
    "|bowl with fruits|teapot|utensils pot|bread box",
    "toilet": "toilets unit",
    "sink": "washbasin|(double )?vanity|small lavatory",
    "bathtub": "bath|corner bathtub|island bath",
    "shower": "shower (stall|curtain)",
    "towel": "towel( rack)?",
    "washing machine": "(clothes )?washing machine|dryer machine",
    "basket": "clothes basket|dustbin|bullet trash can|recycling bin",
    "treadmill": "treadmill",
    "bicycle": "bike|bicycle|indoor bike",
    "weights": "abdominal bench|fitness tower",
    "bench": "(painted |piano )?bench|wood bank",
    "radiator": "radiator",
    "stairs": "spiral staircase|iron railing",
    "door": "(exterior |double |glass )?door( with panes)?",
    "curtain": "curtain",
    "box": "(open )?(cardboard )?box|suitcase|backpack|crate|trunck|teddy bear|rocking horse|puff",
}


class Piece(NamedTuple):
    """The triangles of one material."""

    corners: np.ndarray  # (N, 3, 3), in a unit cube that stands on the origin
    uv: np.ndarray | None  # (N, 3, 2), if it keeps a texture of its own
    texture: int
    colour: np.ndarray


class Furniture(NamedTuple):
    pieces: list[Piece]  # the largest first
    size_m: np.ndarray  # width, depth and height


class Pattern(NamedTuple):
    texture: int
    name: str
    tile_m: float
    mean: np.ndarray  # its colour, from 0 to 1


class _Listed(msgspec.Struct):
    file: str
    name: str
    category: str
    width_m: float


class Catalog:
    """`libraries` holds .sh3f files; `photographs` holds images, and an index.json of them."""

    def __init__(self, libraries: Path, photographs: Path) -> None:
        drawn = drawn_textures()
        self._images = [drawn.image(index) for index in range(len(drawn.sides))]
        self.patterns: dict[str, list[Pattern]] = defaultdict(list)
        for one in read_json(photographs / "index.json", list[_Listed], "an index of textures"):
            with reading(photographs / one.file, "a texture"):
                index, mean = self._keep(Image.open(photographs / one.file))
            self.patterns[one.category].append(Pattern(index, one.name.lower(), one.width_m, mean))
        self.furniture: dict[str, list[Furniture]] = defaultdict(list)
        for path in sorted(libraries.glob("*.sh3f")):
            with reading(path, "a furniture library"), zipfile.ZipFile(path) as archive:
                for entry in _entries(archive):
                    name = entry["name"].lower()
                    uses = [use for use, names in _USES.items() if re.fullmatch(names, name)]
                    if uses and (entry["category"] != "Exterior" or "plant" not in uses):
                        model = self._read(archive, entry)
                        for use in uses:
                            self.furniture[use].append(model)
        if not self.furniture:
            raise InputError(f"{libraries} has no furniture: apt install sweethome3d-furniture")
        self.textures = Textures(self._images)

    def _keep(self, image: Image.Image) -> tuple[int, np.ndarray]:
        size = TEXTURE_SIDE, TEXTURE_SIDE
        pixels = cv2.resize(np.asarray(image.convert("RGB")), size, interpolation=cv2.INTER_AREA)
        self._images.append(pixels)
        return len(self._images) - 1, pixels.mean((0, 1)) / 255

    def _read(self, archive: zipfile.ZipFile, entry: dict[str, str]) -> Furniture:
        import trimesh

        path = PurePosixPath(entry["model"].lstrip("/"))
        beside = [name for name in archive.namelist() if PurePosixPath(name).parent == path.parent]
        files = {PurePosixPath(name).name: archive.read(name) for name in beside}
        scene = trimesh.load_scene(
            io.BytesIO(files[path.name]), "obj", resolver=trimesh.resolvers.ZipResolver(files)
        )
        meshes: list[Any] = [one for one in scene.geometry.values() if hasattr(one, "faces")]
        meshes = sorted(meshes, key=lambda mesh: -mesh.area)
        kept = min(1, MOST_TRIANGLES / sum(len(mesh.faces) for mesh in meshes))
        rotation = np.array(entry.get("modelRotation", "1 0 0 0 1 0 0 0 1").split(), float)
        pieces = [self._piece(mesh, kept, _Y_UP @ rotation.reshape(3, 3)) for mesh in meshes]
        points = np.concatenate([piece.corners for piece in pieces]).reshape(-1, 3)
        low, span = points.min(0), np.ptp(points, axis=0).clip(1e-6)
        unit = [
            piece._replace(
                corners=((piece.corners - low) / span - (0.5, 0.5, 0)).astype(np.float32)
            )
            for piece in pieces
            if len(piece.corners)
        ]
        sizes = [float(entry[side]) / 100 for side in ("width", "depth", "height")]
        return Furniture(unit, np.array(sizes))

    def _piece(self, mesh: Any, kept: float, rotation: np.ndarray) -> Piece:
        """Both sides of each face, since the models don't agree on which is the outside."""
        material = getattr(mesh.visual, "material", None)
        image, uv = getattr(material, "image", None), getattr(mesh.visual, "uv", None)
        texture, colour = 0, np.array(getattr(material, "diffuse", (200, 200, 200)))[:3] / 255
        if image is not None:
            texture, colour = self._keep(image)
        if (wanted := max(200, int(kept * len(mesh.faces)))) < 0.7 * len(mesh.faces):
            mesh = type(mesh)(mesh.vertices, mesh.faces).simplify_quadric_decimation(
                face_count=wanted
            )
            uv = None
        corners = np.asarray(mesh.vertices) @ rotation.T
        faces = np.asarray(mesh.faces)
        faces = faces[np.linalg.norm(normals(corners[faces]), axis=1) > 0]
        faces = np.concatenate([faces, faces[:, ::-1]])
        if image is None or uv is None:
            return Piece(corners[faces], None, 0, colour)
        return Piece(corners[faces], (uv * (1, -1))[faces].astype(np.float32), texture, colour)


def _entries(archive: zipfile.ZipFile) -> Iterator[dict[str, str]]:
    """The catalogue is a Java properties file, whose keys end in the number of their model."""
    text = archive.read("PluginFurnitureCatalog.properties").decode("latin-1")
    entries: dict[str, dict[str, str]] = defaultdict(dict)
    for key, number, value in re.findall(r"^(\w+)#(\d+)=(.*?)\r?$", text, re.MULTILINE):
        entries[number][key] = value
    return iter(entries.values())
