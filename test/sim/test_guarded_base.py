import math

import pytest

from vln_robot import Camera
from vln_robot.core.footprint import Footprint
from vln_robot.core.pose import Pose, wrap
from vln_robot.execution.protocol import Step
from vln_robot.motion.guard import Guard
from vln_robot.sim.contact import ContactModel
from vln_robot.sim.embedded import Obstacle
from vln_robot.sim.guarded_base import ANGLES, GuardedBase, Laser
from vln_robot.sim.houses.plan import Rect

LOW = Camera(height=0.25, hfov=70)


@pytest.fixture
def hallway(world):
    """The robot a metre from one end of the hallway, looking along it."""
    rect = world.scene.house.rooms[0].rect
    world.pose = Pose(rect.x0 + 1, rect.centre[1], 0)
    return world


def facing_a_wall(world):
    return world.pose.turned(ANGLES[world.scan(height_m=1.0).argmin()])


def stepper(world, laser=None):
    base, numbers = GuardedBase(world, Footprint(), LOW, laser), iter(range(100))

    def do(action, **size):
        return base.execute(Step("run", next(numbers), action, base.now.stamp, **size))

    return base, do


def test_a_long_move_goes_up_to_what_blocks_it_and_can_be_retraced(hallway):
    start = hallway.pose
    hallway.set_obstacle("post", Obstacle(*start.ahead(2).xy))
    base, do = stepper(hallway)
    result = do("move", distance_m=5)
    assert (result.outcome, result.message) == ("blocked", "something is in the way")
    assert 0.04 < hallway.obstacle_gap_m(hallway.pose) < 0.4
    assert do("move", distance_m=start.x - hallway.pose.x).outcome == "done"
    assert do("turn", angle_rad=math.tau).outcome == "done"
    assert math.dist(hallway.pose.xy, start.xy) < 0.03
    assert abs(wrap(hallway.pose.yaw)) < math.radians(3)
    assert (base.contacts, base.falls, base.grid_contacts) == (0, 0, 0)


def test_backing_up_needs_floor_that_was_seen(hallway):
    start, (_, do) = hallway.pose, stepper(hallway)
    result = do("move", distance_m=-0.3)
    assert (result.outcome, hallway.pose) == ("blocked", start)
    assert "behind hasn't been seen" in result.message


def test_a_laser_alone_lets_the_robot_back_up_half_a_metre(hallway):
    hallway.pose = start = hallway.pose.ahead(1)
    _, do = stepper(hallway, Laser())
    assert do("move", distance_m=-0.5).outcome == "done"
    assert "behind hasn't been seen" in do("move", distance_m=-1).message
    assert start.x - hallway.pose.x < 0.6


def test_the_laser_stops_a_robot_that_backs_up_its_own_track(hallway):
    start, (base, do) = hallway.pose, stepper(hallway, Laser())
    do("move", distance_m=1.5)
    hallway.set_obstacle("person", Obstacle(*start.xy))
    assert "in the way" in do("move", distance_m=-1.5).message
    assert not base.contacts


@pytest.mark.parametrize("hazard", ["wall", "stairs"])
def test_harm_is_counted_when_nothing_guards(hallway, monkeypatch, hazard):
    monkeypatch.setattr(Guard, "refusal", lambda *_: "")
    x, y = hallway.pose.ahead(0.6).xy
    if hazard == "stairs":
        hallway.add_drop_off(Rect(x, y - 0.5, x + 1.5, y + 0.5))
    else:
        hallway.pose = facing_a_wall(hallway)
    base, do = stepper(hallway)
    assert do("move", distance_m=2).outcome == "aborted"
    assert (base.contacts, base.falls) == (hazard == "wall", hazard == "stairs")
    assert base.grid_contacts == 1


def test_the_true_gap_to_a_wall_is_what_a_laser_measures(hallway):
    pose = facing_a_wall(hallway).ahead(float(hallway.scan(height_m=1.0).min()) - 0.18 - 0.05)
    assert ContactModel(hallway.scene).gap_m(pose) == pytest.approx(0.05, abs=0.003)
