"""A generated house as a GLB file, z up like Matterport's, so that Habitat opens it as it is."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from vln_robot.core.files import replacing
from vln_robot.sim.axes import Z_UP, scene_to_ours
from vln_robot.sim.episode import Episode
from vln_robot.sim.generate import generated_scene
from vln_robot.sim.ground import Body
from vln_robot.sim.rendering.shapes import normals
from vln_robot.sim.scene import Place

UP, FRONT = Z_UP
_LIGHT = np.array([0.12, 0.06, 0.1])


def exported(episodes: Iterable[Episode], folder: Path) -> Iterator[Episode]:
    """Writes each house once, under `folder`, and names that file as its episodes' scene."""
    for episode in episodes:
        name = f"{episode.scene}.glb"
        if not (folder / name).exists():
            write_glb(folder / name, generated_scene(episode.scene, Body()))
        yield replace(episode, scene=name)


def write_glb(path: Path, place: Place) -> None:
    """Habitat doesn't light a scene, so each face gets a shade by the way that it faces."""
    mesh, scene = place.mesh, trimesh.Scene()
    corners, facing = mesh.corners @ scene_to_ours(UP, FRONT), normals(mesh.corners)
    shade = 0.85 + facing @ _LIGHT / np.linalg.norm(facing, axis=1)
    colours = np.column_stack([mesh.tint * shade[:, None], np.ones(len(shade))]).clip(0, 1)
    for texture in np.unique(mesh.texture):
        own = mesh.texture == texture
        u, v = mesh.uv[own].reshape(-1, 2).T
        image = Image.fromarray(place.textures.image(texture))
        visual = TextureVisuals(
            np.column_stack([u, 1 - v]), PBRMaterial(baseColorTexture=image, metallicFactor=0)
        )
        visual.vertex_attributes["color"] = np.rint(255 * colours[own].repeat(3, 0)).astype(
            np.uint8
        )
        faces = np.arange(len(u)).reshape(-1, 3)
        scene.add_geometry(
            trimesh.Trimesh(corners[own].reshape(-1, 3), faces, visual=visual, process=False)
        )
    with replacing(path) as scratch:
        scratch.write_bytes(scene.export(file_type="glb"))
    with replacing(path.with_suffix(".stage_config.json")) as scratch:
        stage = {"render_asset": path.name, "up": UP, "front": FRONT, "units_to_meters": 1}
        scratch.write_text(json.dumps(stage))
