"""Whatever the optics and the mount, the same scene gives the same reference view."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vln_robot import Action, Camera, InputError
from vln_robot.camera import Intrinsics
from vln_robot.camera.mount import disagreement, measure_mount
from vln_robot.camera.reproject import Reprojector
from vln_robot.camera.stream import intrinsics_of
from vln_robot.core.pose import transform
from vln_robot.robot.presets import preset_names, preset_parameters, read_camera
from vln_robot.runtime.camera_adapter import CameraAdapter
from vln_robot.sim.noise import SensorNoise

LENS, REFERENCE = Intrinsics.from_hfov(320, 240, 80), Camera().sized(96, 96)
CAMERAS = {
    "plumb_bob": Camera(color=replace(LENS, distortion=(-0.25, 0.08, 0.001, 0.001, 0))),
    "rational": Camera(
        color=replace(
            LENS, distortion=(0.5, 0.1, 0, 0, 0, 0.7, 0.1, 0), model="rational_polynomial"
        )
    ),
    "equidistant": Camera(color=replace(LENS, distortion=(0.05, 0, 0, 0), model="equidistant")),
    "on its side": Camera(roll=90, color=LENS),
    "not aligned": Camera(
        color=LENS, depth=Intrinsics.from_hfov(320, 240, 70), depth_to_color=(0.1, 0, 0, 0, 0.03, 0)
    ),
}


@pytest.mark.parametrize("name", CAMERAS)
def test_the_reference_view_is_right(world, name):
    def errors(believed):
        reprojector = Reprojector(REFERENCE, 96)
        reprojector.add(*world.observe(camera), believed, world.pose.matrix())
        (rgb, depth), truth = reprojector.render(world.pose.matrix()), world.observe(REFERENCE)
        known = depth > 0
        assert known.mean() > 0.25
        return np.abs(rgb - truth.rgb.astype(int))[known].mean(), np.median(
            np.abs(depth - truth.depth)[known]
        )

    camera = CAMERAS[name]
    colour, depth = errors(camera)
    assert depth < 0.01
    assert colour < 0.95 * errors(Camera(color=LENS, depth=camera.depth))[0]


def test_a_sideways_image_is_turned_upright_without_reprojection(world, navigator):
    camera = Camera(roll=90).sized(96, 96)
    _, depth = CameraAdapter(navigator.bundle, "none").images(
        *world.observe(camera), camera, np.eye(4)
    )
    assert np.median(np.abs(depth - world.observe(REFERENCE).depth)) < 1e-3


def test_a_base_that_pitches_is_seen_through(world):
    nodding, camera = transform((0, 0, 0), (0, 0.05, 0, 1)), Camera(0.4, color=LENS)
    reprojector = Reprojector(REFERENCE, 96)
    frame = world.observe(camera.mounted_at(nodding @ camera.camera_to_base))
    reprojector.add(*frame, camera, nodding)
    depth = reprojector.render(nodding)[1]
    assert np.median(np.abs(depth - world.observe(REFERENCE).depth)[depth > 0]) < 0.01


@given(st.tuples(st.floats(0.1, 2), st.floats(-80, 80), st.floats(-170, 170), st.floats(-170, 170)))
def test_a_mount_is_read_back_from_its_transform(mount):
    camera = Camera(**dict(zip(("height", "pitch", "roll", "yaw"), mount, strict=True)))
    back = Camera().mounted_at(camera.camera_to_base)
    assert (back.height, back.pitch, back.roll, back.yaw) == pytest.approx(mount, abs=1e-6)


@pytest.mark.parametrize(
    ("height", "pitch", "roll"), [(0.15, 5, 0), (0.4, -10, 3), (1.0, -20, -4), (1.5, -25, 88)]
)
def test_the_mount_is_measured_from_the_floor(world, height, pitch, roll):
    true = Camera(height, pitch=pitch, roll=roll, color=LENS.resized(160, 120))
    stated = Camera(roll=90 * round(roll / 90), color=true.color)
    world.noise, depths = SensorNoise(depth_sigma=0.003, holes=0.05, min_range_m=0.3), []
    for _ in range(24):
        depths.append(world.observe(true).depth)
        world.step(Action.LEFT)
    measured = measure_mount(stated, depths, [np.eye(4)] * 24)
    assert not disagreement(true, measured)
    assert "but TF or the parameters say height=1.250" in disagreement(stated, measured)
    assert measure_mount(stated, [np.ones((120, 160), np.float32)], [np.eye(4)]) is None


def test_camera_info_wins_over_the_preset_and_zeros_are_uncalibrated():
    k, p = [615, 0, 320, 0, 615, 240, 0, 0, 1], [500, 0, 320, 0, 0, 500, 240, 0, 0, 0, 1, 0]
    info = SimpleNamespace(
        width=640, height=480, k=k, p=p, d=[0.1, 0, 0, 0, 0], distortion_model=""
    )
    lens = intrinsics_of(info, "color/image_raw", 640, 480)
    assert read_camera("realsense").with_lenses(lens, None).hfov == pytest.approx(55, abs=0.1)
    assert intrinsics_of(info, "depth/image_rect_raw", 640, 480) == Intrinsics(
        640, 480, 500, 500, 320, 240
    )
    info.k = info.p = [0] * 12
    with pytest.raises(InputError, match="uncalibrated"):
        intrinsics_of(info, "depth/image_rect_raw", 640, 480)


@pytest.mark.parametrize(
    ("name", "fx", "k1"),
    [
        ("oak_rgb", 1007.04, 0.081),
        ("raspicam_v2_1280x960", 999.46, 0.164),
        ("usb_cam", 438.78, -0.362),
    ],
)
def test_camera_calibrations_yaml_is_read_as_it_is(shared, name, fx, k1):
    camera = read_camera(f"{shared}/data/calibration/{name}.yaml,height=0.4")
    assert (camera.height, camera.color.fx, camera.color.distortion[0]) == pytest.approx(
        (0.4, fx, k1), abs=0.01
    )


def test_presets_combine(monkeypatch):
    assert all(read_camera(name).color for name in preset_names("cameras") + preset_names("robots"))
    swapped = read_camera("ZED,pitch=-5", "turtlebot4")
    assert (swapped.height, swapped.pitch, swapped.color) == (0.244, -5, read_camera("zed").color)
    assert preset_parameters("turtlebot4", "zed")["rgb_topic"].startswith("zed/")
    assert preset_parameters("turtlebot4", "height=0.3")["rgb_topic"].startswith("oakd/")
    for distro, stamped in (("jazzy", True), ("humble", False)):
        monkeypatch.setenv("ROS_DISTRO", distro)
        assert preset_parameters("turtlebot4", "")["stamped_cmd_vel"] == stamped
    with pytest.raises(InputError, match="turtlebot4"):
        read_camera("", "roomba")
