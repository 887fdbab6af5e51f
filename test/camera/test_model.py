import numpy as np
import pytest

from vln_robot import Camera, InputError
from vln_robot.camera import Intrinsics
from vln_robot.robot.presets import read_camera


def test_the_mount_follows_rep_103():
    right, down, forward, eye = Camera(height=0.3, x=0.1).camera_to_base[:3].T
    np.testing.assert_allclose(
        [right, down, forward, eye], [[0, -1, 0], [0, 0, -1], [1, 0, 0], [0.1, 0, 0.3]]
    )
    assert Camera(pitch=30).camera_to_base[2, 2] == pytest.approx(0.5)
    assert Camera(yaw=30).camera_to_base[1, 2] == pytest.approx(0.5)


def test_projecting_undoes_unprojecting():
    lens = Intrinsics(64, 48, 50, 55, 30, 25)
    points = lens.unproject(np.array([0, 63, 70]), np.array([47, 3, 3]), np.array([1.0, 4.0, 2.0]))
    columns, rows, inside = lens.project(np.vstack([points, -points[0]]))
    assert (columns[:2].tolist(), rows[:2].tolist()) == ([0, 63], [47, 3])
    assert inside.tolist() == [True, True, False, False]


def test_resizing_keeps_the_field_of_view():
    assert Intrinsics.from_hfov(640, 480, 60).resized(160, 120) == Intrinsics.from_hfov(
        160, 120, 60
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_camera_reads_the_same_typed_or_saved(tmp_path, encoding):
    path = tmp_path / "camera.yaml"
    path.write_bytes("Height: 0.2\r\n\r\nhfov: 60\r\npitch: -10\r\n".encode(encoding))
    expected = Camera(height=0.2, hfov=60, pitch=-10)
    assert read_camera(str(path)) == read_camera("height=0.2, HFOV=60,pitch=-10") == expected


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("hieght=1", "hieght"),
        ("height=tall", "height"),
        ("height=nan", "height"),
        ("hfov=1.57", "degrees"),
        ("kinect", "kinect"),
    ],
)
def test_a_bad_camera_is_named(spec, message):
    with pytest.raises(InputError, match=message):
        read_camera(spec)
