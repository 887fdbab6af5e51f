import json
import math

import numpy as np
import pytest
import trimesh
from PIL import Image

from vln_robot import Camera, InputError
from vln_robot.sim.contract import check_world
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.export import write_glb
from vln_robot.sim.ground import Body
from vln_robot.sim.scene_file import open_scene_file

CAMERA = Camera(0.9, pitch=-10).sized(96, 96)


def views(place, episode):
    poses = (episode.start.turned(k * math.tau / 6).matrix() for k in range(6))
    pictures = [place.render(CAMERA.color, pose @ CAMERA.camera_to_base) for pose in poses]
    return np.array([one.rgb for one in pictures], float), np.array([one.depth for one in pictures])


@pytest.fixture
def glb(world, tmp_path):
    write_glb(tmp_path / "house.glb", world.scene)
    return tmp_path / "house.glb"


def test_an_exported_house_opens_as_it_was(glb, world, episode):
    again = open_scene_file(glb, Body())
    (rgb, depth), (true_rgb, true_depth) = views(again, episode), views(world.scene, episode)
    assert (
        np.abs(depth - true_depth) < 0.01
    ).mean() > 0.9995  # a ray along an edge may go either way
    assert np.corrcoef(rgb.ravel(), true_rgb.ravel())[0, 1] > 0.9
    distance = again.ground.field(episode.goal).distance(episode.start.xy)
    assert distance == pytest.approx(episode.geodesic_m, abs=0.05)


@pytest.mark.parametrize(("name", "scale"), [("y up.GLB", 1), ("cm.obj", 100), ("mm.glb", 1000)])
def test_the_up_axis_the_unit_and_the_floor_are_found(glb, world, episode, name, scale):
    scene = trimesh.load_scene(glb)
    scene.apply_transform(
        [[scale, 0, 0, 0], [0, 0, scale, -1.4 * scale], [0, -scale, 0, 0], [0, 0, 0, 1]]
    )
    scene.export(glb.with_name(name), name[-3:].lower())
    place = open_scene_file(glb.with_name(name), Body())
    assert place.floor_m == pytest.approx(-1.4, abs=0.01)
    assert (
        np.quantile(np.abs(views(place, episode)[1] - views(world.scene, episode)[1]), 0.99) < 0.01
    )


def test_a_texture_is_the_right_way_up(tmp_path):
    """A wall to the north of a floor, z up, whose picture is red at the top left."""
    picture = np.full((4, 4, 3), 255, np.uint8)
    picture[:2, :2] = (255, 0, 0)
    Image.fromarray(picture).save(tmp_path / "wall.png")
    (tmp_path / "room.mtl").write_text("newmtl wall\nmap_Kd wall.png\n")
    corners = ["-1 2 0", "1 2 0", "1 2 2", "-1 2 2", "-1 -2 0", "1 -2 0"]
    lines = [
        "mtllib room.mtl",
        *(f"v {one}" for one in corners),
        "vt 0 0",
        "vt 1 0",
        "vt 1 1",
        "vt 0 1",
    ]
    lines += ["usemtl wall", "f 1/1 2/2 3/3 4/4", "f 5/2 6/2 2/2 1/2"]
    (tmp_path / "room.obj").write_bytes("\r\n".join(lines).encode())
    camera = Camera(height=1).sized(64, 64)
    rgb = (
        open_scene_file(tmp_path / "room.obj", Body())
        .render(camera.color, camera.camera_to_base)
        .rgb
    )
    assert (rgb[[24, 24, 40], [24, 40, 24], 1] < 100).tolist() == [True, False, False]


def test_a_scan_and_a_house_keep_the_contract(glb):
    for dataset in (EpisodeDataset(data=str(glb)), EpisodeDataset("val_unseen")):
        failed = [
            one for one in check_world(dataset.open(), dataset.episode(1)) if not one[1] <= one[2]
        ]
        assert not failed


def test_a_scan_is_evaluated_and_drawn(glb, cli, tmp_path):
    options = ["--episodes=3", "--agent=oracle", "--output", tmp_path / "out"]
    assert cli("evaluate", "--data", glb, *options)[1]["sr_room"] == 1


def test_a_bad_scan_is_named(glb):
    glb.with_suffix(".stage_config.json").write_text(json.dumps({"units_to_meters": 100}))
    with pytest.raises(InputError, match="m across"):
        open_scene_file(glb, Body())
    for name, content in (("cut.glb", glb.read_bytes()[:999]), ("empty.obj", b"v 0 0 0\n")):
        glb.with_name(name).write_bytes(content)
        with pytest.raises(InputError, match=name):
            open_scene_file(glb.with_name(name), Body())


def white_room(path, unlit=False, painted=False):
    room = trimesh.creation.box((4, 4, 2.5))
    room.invert()
    room.apply_translation((0, 0, 1.25))
    if painted:
        room.visual.vertex_colors = (255, 255, 255)
    else:
        material = trimesh.visual.material.PBRMaterial(name="paint", baseColorFactor=(255,) * 4)
        room.visual = trimesh.visual.TextureVisuals(material=material)

    def mark(tree):
        if unlit:
            tree["materials"][0]["extensions"] = {"KHR_materials_unlit": {}}

    path.write_bytes(trimesh.exchange.gltf.export_glb(room.scene(), tree_postprocessor=mark))
    return open_scene_file(path, Body())


@pytest.mark.parametrize(("options", "shades"), [({}, 5), ({"unlit": 1}, 1), ({"painted": 1}, 1)])
def test_white_walls_are_lit_unless_they_are_unlit_or_scanned(tmp_path, options, shades):
    camera = Camera(hfov=120).sized(32, 32)
    place = white_room(tmp_path / "room.glb", **options)
    assert len(np.unique(place.render(camera.color, camera.camera_to_base).rgb)) == shades


@pytest.mark.parametrize("unit", [-1, 0])
def test_a_unit_that_is_not_positive_is_refused(glb, unit):
    glb.with_suffix(".stage_config.json").write_text(json.dumps({"units_to_meters": unit}))
    with pytest.raises(InputError, match="units_to_meters"):
        open_scene_file(glb, Body())


def test_a_huge_floor_gets_a_coarser_graph_and_true_distances(tmp_path):
    trimesh.creation.box((75, 75, 0.1)).export(tmp_path / "hangar.glb")
    ground = open_scene_file(tmp_path / "hangar.glb", Body()).ground
    assert len(ground.graph.points) < 150_000
    assert ground.field((0, 0)).distance((12, 5)) == pytest.approx(13, abs=0.05)
