"""A GLB or OBJ file as a scene of the embedded world."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import cv2
import msgspec
import numpy as np
from scipy.spatial import KDTree

from vln_robot.core.errors import InputError
from vln_robot.core.files import read_json
from vln_robot.sim.axes import Y_UP, Z_UP, Position, scene_to_ours
from vln_robot.sim.ground import Body
from vln_robot.sim.rendering.lighting import daylight, without_lamps
from vln_robot.sim.rendering.mesh import Mesh, Textures
from vln_robot.sim.rendering.shapes import normals
from vln_robot.sim.scene import Place

SUFFIXES = (".glb", ".obj")
MOST_TRIANGLES, WIDEST_M = 10_000_000, 150
LARGEST_TEXTURE, PART_TRIANGLES = 2048, 256
PATCH_M = 0.15  # holes this small in a scanned floor are taken to be floor


class _Stage(msgspec.Struct):
    """What we read of Habitat's NAME.stage_config.json."""

    up: Position | None = None
    front: Position | None = None
    units_to_meters: Annotated[float, msgspec.Meta(gt=0, le=1000)] | None = None


class _Material(msgspec.Struct):
    name: str | None = None
    extensions: dict[str, Any] = {}


class _Gltf(msgspec.Struct):
    materials: list[_Material] = []


@lru_cache(maxsize=2)
def open_scene_file(path: Path, body: Body, height_m: float | None = None) -> Place:
    """One storey, with its floor at z = 0: the one nearest to this height, or else the largest."""
    mesh, textures = _read(path)
    floor_m = _floor(mesh, height_m, path)
    lowered = replace(mesh, corners=mesh.corners - np.array([0, 0, floor_m], np.float32))
    return Place(lowered, textures, body, PATCH_M, floor_m)


@lru_cache(maxsize=1)
def _read(path: Path) -> tuple[Mesh, Textures]:
    import trimesh

    try:
        scene: Any = trimesh.load_scene(path, process=False)
        nodes = [scene.graph[name] for name in scene.graph.nodes_geometry]
        images: dict[object, tuple[int, np.ndarray]] = {
            None: (0, np.full((1, 1, 3), 255, np.uint8))
        }
        unlit = _unlit_materials(path)
        pieces = [
            _piece(scene.geometry[name], pose, images, unlit)
            for pose, name in nodes
            if len(getattr(scene.geometry[name], "faces", ()))
        ]
    except Exception as error:  # trimesh passes on whatever its parsers meet
        raise InputError(f"cannot read {path} as a GLB or OBJ scene: {error}") from error
    if not 0 < (count := sum(len(piece[0]) for piece in pieces)) <= MOST_TRIANGLES:
        raise InputError(f"{path} has {count} triangles: expected 1 to {MOST_TRIANGLES}")
    corners, uv, texture, tint, lit, painted = map(np.concatenate, zip(*pieces, strict=True))
    if not np.isfinite(corners).all():
        raise InputError(f"{path} has corners that are not numbers: export it again")
    corners = (
        (corners.reshape(-1, 3) @ _to_ours(path, corners).T).reshape(-1, 3, 3).astype(np.float32)
    )
    if (width_m := np.ptp(corners.reshape(-1, 3), axis=0).max()) > WIDEST_M:
        raise InputError(
            f"{path} is {width_m:.0f} m across: crop it to {WIDEST_M} m, or give its "
            f"units_to_meters in {_stage_file(path)}"
        )
    # Neighbours in a k-d tree's order are neighbours in space, so runs of them are culled together.
    order = KDTree(corners.mean(1), PART_TRIANGLES // 4, balanced_tree=False).indices
    order = order[np.linalg.norm(normals(corners), axis=1)[order] > 1e-12]
    parts = np.diff([*range(0, len(order), PART_TRIANGLES), len(order)])
    corners, uv, texture, tint, lit = (part[order] for part in (corners, uv, texture, tint, lit))
    mesh = Mesh(
        corners, uv, texture, tint, np.zeros_like(tint), np.zeros(len(order), np.uint8), parts
    )
    brightness = np.where(lit & (not _is_scan(mesh, painted[order])), daylight(corners), 1)
    return without_lamps(mesh, brightness), Textures([image for _, image in images.values()])


def _piece(
    geometry: Any,
    pose: np.ndarray,
    images: dict[object, tuple[int, np.ndarray]],
    unlit: set[str | None],
) -> list[np.ndarray]:
    """For each triangle: corners, uv, texture, tint, whether lit, and whether coloured by vertex.

    Its image goes into `images`.
    """
    visual, faces = geometry.visual, np.asarray(geometry.faces)
    material = getattr(visual, "material", None)
    if np.linalg.det(pose) < 0:
        faces = faces[:, ::-1]
    if getattr(material, "doubleSided", False):
        faces = np.concatenate([faces, faces[:, ::-1]])
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    uv: np.ndarray = np.zeros((len(geometry.vertices), 2))
    key = None
    if image is not None and visual.uv is not None:
        uv, key = np.column_stack([visual.uv[:, 0], 1 - visual.uv[:, 1]]), id(image)
        if key not in images:
            side = min(LARGEST_TEXTURE, 2 ** math.ceil(math.log2(max(image.size))))
            pixels = cv2.resize(
                np.asarray(image.convert("RGB")), (side, side), interpolation=cv2.INTER_AREA
            )
            images[key] = len(images), pixels
    colours = visual.vertex_attributes.get("color") if material else visual.vertex_colors
    painted = np.full(len(faces), colours is not None and bool(material or visual.defined))
    colours = np.ones((len(uv), 3)) if colours is None else _shares(colours)
    factor = getattr(
        material, "baseColorFactor", None if key else getattr(material, "diffuse", None)
    )
    tint = colours[faces].mean(1) * (1 if factor is None else _shares(factor))
    vertices = np.asarray(geometry.vertices) @ pose[:3, :3].T + pose[:3, 3]
    texture = np.full(len(faces), images[key][0], np.int32)
    lit = np.full(len(faces), getattr(material, "name", None) not in unlit)
    surface = uv[faces].astype(np.float32), texture, tint.astype(np.float32)
    return [vertices[faces], *surface, lit, painted]


def _unlit_materials(path: Path) -> set[str | None]:
    """The names of those that have KHR_materials_unlit, which trimesh doesn't pass on."""
    if path.suffix.lower() != ".glb":
        return set()
    with path.open("rb") as file:
        length = int.from_bytes(file.read(20)[12:16], "little")  # of the JSON chunk, which is first
        materials = msgspec.json.decode(file.read(length), type=_Gltf).materials
    return {one.name for one in materials if "KHR_materials_unlit" in one.extensions}


def _is_scan(mesh: Mesh, painted: np.ndarray) -> bool:
    """A scan's light is in its colours: those of its vertices, or of textures that never repeat."""
    in_atlas = (mesh.texture > 0) & (np.abs(mesh.uv - 0.5).max((1, 2)) < 0.51)
    areas = np.linalg.norm(normals(mesh.corners), axis=1)
    return bool(areas[painted | in_atlas].sum() > 0.9 * areas.sum())


def _shares(colours: np.ndarray) -> np.ndarray:
    top = 1 if colours.dtype.kind == "f" else np.iinfo(colours.dtype).max
    return colours[..., :3] / top


def _to_ours(path: Path, corners: np.ndarray) -> np.ndarray:
    """glTF says y up and metres, Matterport's files are z up, and an OBJ says nothing.

    So, unless told: up is the axis that more of the surface faces, since floors and ceilings
    outweigh the walls that run one way; and the unit is that which makes a building's height.
    """
    told = _stage_file(path)
    stage = read_json(told, _Stage, "a stage's settings") if told.exists() else _Stage()
    _, y, z = np.abs(normals(corners)).sum(0)
    up, front = Z_UP if (abs(stage.up[2]) > 0.5 if stage.up else z > y) else Y_UP
    rotation = scene_to_ours(stage.up or up, stage.front or front)
    if abs(np.linalg.det(rotation) - 1) > 0.01:
        raise InputError(f"in {told}, `up` and `front` must be unit vectors at a right angle")
    height = np.ptp(corners.reshape(-1, 3) @ rotation[2])
    return rotation * (
        stage.units_to_meters or (1 if height < 50 else 0.01 if height < 1500 else 0.001)
    )


def _stage_file(path: Path) -> Path:
    return path.with_suffix(".stage_config.json")


def _floor(mesh: Mesh, near_m: float | None, path: Path) -> float:
    """A floor is a height at which much surface faces up; a bed or a table has much less."""
    facing = normals(mesh.corners)
    level = facing[:, 2] > 0.9 * np.linalg.norm(facing, axis=1)
    heights, areas = mesh.corners[level, :, 2].mean(1), facing[level, 2] / 2
    if areas.sum() < 1:
        raise InputError(
            f"{path} has no floor: give its `up` and `units_to_meters` in {_stage_file(path)}"
        )
    bins = ((heights - heights.min()) / 0.02).astype(int)
    near = np.convolve(np.bincount(bins, areas), np.ones(5))[2:-2][bins]
    if near_m is not None:
        near = near * (np.abs(heights - near_m) < 0.5)
    if not near.any():
        raise InputError(
            f"{path} has no floor at the start's {near_m:.2f} m: see {_stage_file(path)}"
        )
    on = np.abs(bins - bins[near.argmax()]) <= 2
    order = np.argsort(heights[on])
    middle = np.searchsorted(areas[on][order].cumsum(), areas[on].sum() / 2)
    return float(heights[on][order[middle]])
