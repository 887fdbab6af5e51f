import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vln_robot import Action, Camera
from vln_robot.camera import Intrinsics
from vln_robot.core.pose import Pose
from vln_robot.sim.embedded import EmbeddedWorld, Obstacle
from vln_robot.sim.generate import split_episode
from vln_robot.sim.ground import VLNCE_BODY, Body, Ground
from vln_robot.sim.houses.build import LABELS
from vln_robot.sim.houses.furnish import WALL_M, Item
from vln_robot.sim.houses.house import House
from vln_robot.sim.houses.plan import Rect, Room
from vln_robot.sim.noise import SensorNoise
from vln_robot.sim.rendering.mesh import Mesh
from vln_robot.sim.rendering.shapes import normals, paint
from vln_robot.sim.scene import Scene

LEVEL = Camera().sized(65, 65)
HALL = Room("gym", Rect(0, 0, 8, 6).grown(WALL_M))


def in_a_hall(pose, body=None, items=()):
    """A world whose only room has its walls at x = 0 and 8, and y = 0 and 6."""
    world = EmbeddedWorld(body)
    world.reset(split_episode("val_unseen", 0))
    world.scene = world._built = Scene(House(0, (HALL,), (), items), world.body)
    world.pose = pose
    return world


@given(
    st.floats(0.1, 2),
    st.floats(30, 150),
    st.floats(-89, 89),
    st.floats(-180, 180),
    st.floats(-3, 3),
)
def test_depth_is_what_casting_rays_at_every_triangle_gives(height, hfov, pitch, roll, yaw):
    world, episode = EmbeddedWorld(), split_episode("val_unseen", 1)
    world.reset(episode)
    world.pose = episode.start.turned(yaw)
    lens = Intrinsics.from_hfov(16, 12, hfov)
    camera = Camera(height=height, pitch=pitch, roll=roll, color=lens)
    rows, columns = np.indices((12, 16))[:, ::3, ::3]
    pose = world.pose.matrix() @ camera.camera_to_base
    rays = lens.unproject(columns, rows, np.ones(rows.shape)).reshape(-1, 3) @ pose[:3, :3].T
    corners = world.scene.mesh.corners - pose[:3, 3]
    inside = np.all(
        [np.cross(corners[:, k], corners[:, k - 1]) @ rays.T >= -1e-9 for k in range(3)], 0
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        depths = (normals(corners) * corners[:, 0]).sum(1, keepdims=True) / (
            normals(corners) @ rays.T
        )
    expected = np.where(inside & (depths > 0), depths, np.inf).min(0)
    depth = world.observe(camera).depth
    assert depth.min() > 0
    np.testing.assert_allclose(depth[rows, columns].ravel(), expected, rtol=1e-3)


def test_left_is_left_in_the_image_and_in_the_scan():
    world = in_a_hall(Pose(2, 5, 0))
    depth = world.observe(LEVEL).depth
    assert depth[32, [0, 32, 64]] == pytest.approx([65 / 64, 6, 5 * 65 / 64], rel=1e-3)
    assert world.scan(4) == pytest.approx([2, 5, 6, 1], rel=1e-3)


def test_a_low_camera_sees_under_the_table():
    table = Item("dining table", 0, Rect.around((4, 3), 1.5, 1.4), 0, (1, 1, 1))
    world, camera = in_a_hall(Pose(2.6, 3, 0), items=(table,)), Camera(height=0.2).sized(65, 65)
    picture = world.scene.render(camera.color, world.pose.matrix() @ camera.camera_to_base)
    assert picture.depth[32, 32] == pytest.approx(5.4)
    seen = picture.triangle[
        world.scene.mesh.label[picture.triangle] == LABELS.index("dining table")
    ]
    assert (normals(world.scene.mesh.corners[seen])[:, 2] < -1).any()


def test_a_blocked_step_is_refused_unless_the_body_slides():
    start = Pose(4, 5.75, math.radians(45))
    rigid, sliding = in_a_hall(start, Body()), in_a_hall(start, VLNCE_BODY)
    assert not rigid.step(Action.FORWARD)
    assert rigid.pose == pytest.approx(start)
    assert not sliding.step(Action.FORWARD)
    assert sliding.pose.xy == pytest.approx((4.177, 5.9), abs=0.03)


def test_an_obstacle_is_seen_blocks_and_moves_away():
    world = in_a_hall(Pose(2, 3, 0))
    world.set_obstacle("person", Obstacle(2.55, 3, radius_m=0.2))
    assert world.observe(LEVEL).depth[32, 32] == pytest.approx(0.35, abs=0.01)
    assert world.scan(4)[2] == pytest.approx(0.35, abs=0.01)
    assert not world.step(Action.FORWARD)
    world.set_obstacle("person", Obstacle(5, 5))
    assert world.step(Action.FORWARD)


def test_a_drop_off_shows_in_depth_but_not_to_the_laser():
    world, down = in_a_hall(Pose(2, 3, 0)), Camera(pitch=-45).sized(65, 65)
    floor = world.observe(down).depth[32, 32]
    world.add_drop_off(Rect(2.3, 2, 4.5, 4))
    assert world.observe(down).depth[32, 32] > floor + 0.5
    assert world.scan(4)[2] == pytest.approx(6)
    assert not world.step(Action.FORWARD)


def test_noise_holes_and_range_limits():
    world = in_a_hall(Pose(2, 3, 0))
    clean = world.observe(LEVEL)
    world.noise = SensorNoise(
        color_sigma=3, depth_sigma=0.002, holes=0.2, min_range_m=1.5, max_range_m=5
    )
    rgb, depth = world.observe(LEVEL)
    assert np.std(rgb - clean.rgb.astype(float)) == pytest.approx(3, abs=0.4)
    assert 1.5 <= depth[depth > 0].min() <= depth.max() <= 5
    assert (depth[(clean.depth > 1.6) & (clean.depth < 4.8)] == 0).mean() == pytest.approx(
        0.2, abs=0.08
    )


def test_odometry_starts_at_zero_and_drifts():
    world = in_a_hall(Pose(2, 3, 0.5))
    world.noise = SensorNoise(drift=0.02)
    for action in [Action.FORWARD] * 4 + [Action.LEFT] * 6:
        world.step(action)
    assert world.odometry == pytest.approx((1.02, 0, 1.02 * math.pi / 2))


def test_the_geodesic_goes_round_what_is_in_the_way():
    world = in_a_hall(Pose(1, 3, 0))
    assert world.scene.ground.field((7, 4.3)).distance((1, 3)) == pytest.approx(math.hypot(6, 1.3))
    pillar = paint([Obstacle(4, 3, radius_m=1.32).solid()])
    ground = Ground(Mesh.join([world.scene.mesh, pillar]), Body())
    tangents_and_arc = 2 * math.sqrt(3**2 - 1.5**2) + 1.5 * math.pi / 3
    assert ground.field((7, 3)).distance((1, 3)) == pytest.approx(tangents_and_arc, rel=0.01)
