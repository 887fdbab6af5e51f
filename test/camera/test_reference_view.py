import cv2
import numpy as np
import pytest

from vln_robot import Action, Camera, InputError, Navigator
from vln_robot.camera import Intrinsics, ReferenceView
from vln_robot.camera.reference_view import MOST_PATCHES
from vln_robot.core.pose import Pose
from vln_robot.evaluate.rollout import navigate
from vln_robot.sim.embedded import Obstacle

REFERENCE = Camera().sized(96, 96)
LOW = Camera(height=0.3, pitch=10, color=Intrinsics.from_hfov(320, 240, 60))


@pytest.fixture
def view():
    return ReferenceView(REFERENCE.color)


def look(view, world, camera=LOW):
    view.add(*world.observe(camera), camera.color, world.pose.matrix() @ camera.camera_to_base)
    return view.render(world.pose.matrix() @ REFERENCE.camera_to_base)


def test_a_low_narrow_camera_builds_up_the_true_view(view, world):
    first = look(view, world)[1]
    for _ in range(24):
        world.step(Action.LEFT)
        rgb, depth = look(view, world)
    truth, known = world.observe(REFERENCE), depth > 0
    assert 1.3 * (first > 0).mean() < known.mean() < 1
    assert np.quantile(np.abs(depth - truth.depth)[known], 0.85) < 0.03
    assert np.median(np.abs(rgb - truth.rgb.astype(int))[known]) < 6
    assert not rgb[~known].any()


def test_a_person_hides_what_is_behind_and_leaves_no_ghost(view, world):
    rect = world.scene.house.rooms[0].rect
    world.pose = Pose(rect.x0 + 0.5, rect.centre[1], 0)
    empty = look(view, world, REFERENCE)[1]
    world.set_obstacle("person", Obstacle(*world.pose.ahead(1.5).xy))
    assert look(view, world, REFERENCE)[1][48, 48] == pytest.approx(1.28, abs=0.02)
    world.set_obstacle("person", None)
    np.testing.assert_allclose(look(view, world, REFERENCE)[1], empty, atol=0.05)


def test_memory_is_bounded_and_the_newest_frame_is_kept():
    lens = Intrinsics.from_hfov(256, 256, 90)
    view, rgb, depth = (
        ReferenceView(lens),
        np.full((256, 256, 3), 9, np.uint8),
        np.ones((256, 256), np.float32),
    )
    for step in range(20):
        pose = Pose(1e6 + 5 * step, 0, 0).matrix()
        view.add(rgb, depth, lens, pose)
    assert view._count <= MOST_PATCHES
    np.testing.assert_allclose(view.render(pose)[1], 1, atol=1e-3)
    assert not view.render(Pose(1e6, 0, 0).matrix())[1].any()
    with pytest.raises(InputError, match="rigid"):
        view.render(np.zeros((4, 4)))


def test_a_real_frame_is_rendered_from_its_neighbours(shared):
    folder = shared / "data/rgbd/7scenes"
    (fx, _, cx), (_, fy, cy), _ = np.loadtxt(folder / "camera-intrinsics.txt")
    lens = Intrinsics(640, 480, fx, fy, cx, cy)

    def frame(number):
        stem = folder / f"frame-{25 * number:06}"
        millimetres = cv2.imread(f"{stem}.depth.png", cv2.IMREAD_UNCHANGED)
        depth = (millimetres % 65535 / 1000).astype(np.float32)
        return (
            cv2.imread(f"{stem}.color.jpg")[..., ::-1],
            depth,
            lens,
            np.loadtxt(f"{stem}.pose.txt"),
        )

    for number in range(2, 38, 7):
        view = ReferenceView(lens)
        for offset in (-2, 2, -1, 1):
            view.add(*frame(number + offset))
        _, truth, _, pose = frame(number)
        depth = view.render(pose)[1]
        both = (depth > 0) & (truth > 0)
        assert both.sum() > 0.7 * (truth > 0).sum()
        assert np.median(np.abs(depth - truth)[both]) < 0.02


def test_auto_changes_nothing_on_the_reference_camera(navigator, world, episode):
    plain = Navigator.load("compact", adaptation="none", device="cpu", threads=1)
    trips = []
    for each in (navigator, plain):
        world.reset(episode)
        trips.append([d.probabilities for d in navigate(world, each, episode.wordings).decisions])
    np.testing.assert_array_equal(*trips)


def test_without_a_pose_steps_are_taken_to_be_exact(world, episode):
    with_pose, without = (
        Navigator.load("compact", camera=LOW, device="cpu", threads=1) for _ in range(2)
    )
    for each in (with_pose, without):
        each.reset(episode.wordings)
    for _ in range(10):
        expected = with_pose.step(*world.observe(LOW), pose=world.pose)
        np.testing.assert_allclose(
            without.step(*world.observe(LOW)).probabilities, expected.probabilities, atol=0.02
        )
        assert world.step(expected.action)
