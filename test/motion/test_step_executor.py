import math
from collections import deque

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

from vln_robot import Action
from vln_robot.core.footprint import Footprint
from vln_robot.core.moment import Moment
from vln_robot.core.pose import Pose, wrap
from vln_robot.execution.protocol import Status, Step, StepEnding, StepResult
from vln_robot.motion.control import Limits, Velocity
from vln_robot.motion.guard import Guard
from vln_robot.motion.step_executor import StepExecutor, StepExecutorSettings


def post_at(range_m, bearing):
    """A scan's ranges and angles."""
    return np.array([range_m, *[np.inf] * 359]), bearing + np.radians(np.arange(360))


class Robot:
    """A step executor on a base that obeys late and inexactly."""

    def __init__(self, tick_s=0.05, lag_ticks=0, gain=(1, 1), veer=0, limits=None, **settings):
        self.pose, self.time, self.tick_s, self.gain, self.veer = (
            Pose(3, -2, 3),
            50.0,
            tick_s,
            gain,
            veer,
        )
        self.commands, self.results, self.steps = [Velocity()], [], 0
        self.endings, self.track = [], [self.pose]
        self._queue = deque([Velocity()] * lag_ticks)
        self.executor = StepExecutor(
            StepExecutorSettings(**{"allow_unguarded": True, "simulated": True} | settings),
            limits or Limits(),
            Guard(Footprint()),
            self._receive,
        )
        self.tick()

    @property
    def now(self):
        return Moment(self.time, self.time)

    def _receive(self, value):
        lists = {Velocity: self.commands, StepEnding: self.endings, StepResult: self.results}
        lists[type(value)].append(value)

    def tick(self, count=1, odometry=True):
        for _ in range(count):
            self._queue.append(self.commands[-1])
            forward, turn = np.multiply(self._queue.popleft(), self.gain) * self.tick_s
            self.pose = self.pose.ahead(forward).turned(turn + self.veer * forward)
            self.time += self.tick_s
            self.track.append(self.pose)
            if odometry:
                self.executor.hear_odometry(self.time, self.pose.matrix(), self.now)
            self.executor.watch(self.now)

    def begin(self, action, run="a", **size):
        self.executor.take_step(Step(run, self.steps, action, self.time, **size), self.now)
        self.steps += 1

    def do(self, action, run="a", **size):
        self.begin(action, run, **size)
        return self.rest()

    def roll(self, action):
        """Returns once the step's end has been announced."""
        self.begin(action)
        while len(self.results) < self.steps and self.steps - 1 not in (
            e.step for e in self.endings
        ):
            self.tick()

    def rest(self):
        while len(self.results) < self.steps:
            self.tick()
        return self.results[-1]

    def assert_within_limits(self):
        commands, most = np.array(self.commands), np.array([0.5, 1.5]) * self.tick_s
        assert (np.abs(commands).max(0) <= (0.2, 0.6)).all()
        assert (np.abs(np.diff(commands, axis=0)).max(0) <= most + 1e-9).all()


ROUTES_AND_BASES = (
    st.lists(st.sampled_from(list(Action)[1:]), min_size=30, max_size=60),
    st.sampled_from([0.02, 0.05]),
    st.integers(0, 2),
    st.tuples(st.floats(0.85, 1.15), st.floats(0.85, 1.15)),
    st.floats(-0.03, 0.03),
)


@settings(max_examples=20)
@given(*ROUTES_AND_BASES)
def test_steps_are_exact_and_errors_do_not_add_up(actions, tick_s, lag_ticks, gain, veer):
    robot = Robot(tick_s, lag_ticks, gain, veer)
    ideal = robot.pose
    for action in actions:
        assert robot.do(action.name.lower()).outcome == "done"
        ideal = ideal.after(action)
        assert math.dist(robot.pose.xy, ideal.xy) < 0.02
        assert abs(wrap(robot.pose.yaw - ideal.yaw)) < math.radians(2)
    robot.assert_within_limits()


@settings(max_examples=20)
@given(*ROUTES_AND_BASES, st.randoms(use_true_random=True))
def test_rolling_keeps_to_the_steps_however_late_they_come(actions, tick_s, lag, gain, veer, rng):
    robot = Robot(tick_s, lag, gain, veer)
    ideal, line = robot.pose, [robot.pose.xy]
    for action in actions:
        robot.roll(action.name.lower())
        robot.tick(rng.choice([0, 1, 2, 5, 12, 40]))
        line += [ideal.after(action, m).xy for m in np.linspace(0, 0.25, 50)]
        ideal = ideal.after(action)
        assert robot.endings[-1].pose == pytest.approx(ideal)
    robot.rest()
    assert [(one.step, one.outcome) for one in robot.results] == [
        (k, "done") for k in range(len(actions))
    ]
    assert KDTree(line).query(np.array(robot.track)[:, :2])[0].max() < 0.05
    assert math.dist(robot.pose.xy, ideal.xy) < 0.05
    robot.assert_within_limits()


@settings(max_examples=15)
@given(
    st.sampled_from([math.pi, -math.pi, math.tau, -2 * math.tau]) | st.floats(-7, 7),
    st.sampled_from([0, 10]) | st.floats(0, 2),
    *ROUTES_AND_BASES[1:],
)
def test_any_turn_and_move_is_exact(angle_rad, distance_m, tick_s, lag_ticks, gain, veer):
    robot = Robot(tick_s, lag_ticks, gain, veer)
    ideal = robot.pose.turned(angle_rad)
    assert robot.do("turn", angle_rad=angle_rad).outcome == "done"
    yaws = np.unwrap([pose.yaw for pose in robot.track])
    assert yaws[-1] - yaws[0] == pytest.approx(angle_rad, abs=math.radians(3))
    for move_m in (distance_m, -min(distance_m, 0.5)):
        assert robot.do("move", distance_m=move_m).outcome == "done"
        ideal = ideal.ahead(move_m)
        assert math.dist(robot.pose.xy, ideal.xy) < 0.03
        assert abs(wrap(robot.pose.yaw - ideal.yaw)) < math.radians(3)
    robot.assert_within_limits()


def test_a_sharp_corner_is_not_cut_by_a_step_that_comes_early():
    robot = Robot()
    ideal = robot.pose.ahead(0.25)
    robot.roll("forward")
    robot.do("turn", angle_rad=math.pi)
    assert math.dist(robot.pose.xy, ideal.xy) < 0.01


@pytest.mark.parametrize(
    ("action", "size"),
    [
        ("move", {"distance_m": 10.1}),
        ("move", {"distance_m": math.nan}),
        ("turn", {"angle_rad": -90}),
        ("move", {"distance_m": 1, "angle_rad": 1}),
        ("forward", {"distance_m": 1}),
    ],
)
def test_an_unusable_step_is_answered_and_stops_the_robot(action, size):
    robot = Robot()
    robot.begin("forward")
    robot.tick(3)
    robot.begin(action, **size)
    assert [(one.outcome, one.reason) for one in robot.results] == [("aborted", "bad_step")] * 2
    assert robot.commands[-1] == Velocity()


def test_a_long_move_that_is_driven_back_is_stopped():
    robot = Robot()
    robot.begin("move", distance_m=5)
    robot.tick(300)
    robot.gain, there = (-1, 1), robot.pose
    assert robot.rest().reason == "bad_odometry"
    assert math.dist(robot.pose.xy, there.xy) < 0.4


def test_a_rolling_robot_takes_a_slight_corner_at_speed():
    robot = Robot()
    for action in ("forward", "left", "forward", "right", "forward"):
        robot.roll(action)
    assert {one.forward_m_s for one in robot.commands[10:]} == {0.2}


def test_a_step_that_the_guard_refuses_lets_the_one_before_end_gently():
    robot = Robot()
    end = robot.pose.after(Action.FORWARD)
    robot.executor.guard.see_scan(*post_at(0.6, 0), robot.pose.matrix())
    robot.roll("forward")
    robot.roll("forward")
    assert [one.outcome for one in robot.results] == ["done", "blocked"]
    assert math.dist(robot.pose.xy, end.xy) < 0.01
    robot.assert_within_limits()


@pytest.mark.parametrize("bearing", [0.18, 0.22, 0.26, 0.3])
def test_a_box_that_rolls_out_of_a_turn_keeps_its_margin(bearing):
    body = Footprint(robot_front_m=0.35, robot_back_m=0.35, robot_width_m=0.31)
    robot = Robot()
    robot.executor.guard, start = Guard(body), robot.pose
    robot.executor.guard.see_scan(*post_at(0.4375, bearing), start.matrix())
    for action in ("left", "left", "left", "forward"):
        robot.roll(action)
    robot.rest()
    post = start.turned(bearing).ahead(0.4375).xy
    gaps = body.gap(np.array([complex(*pose.local(post)) for pose in robot.track]))
    assert gaps.min() > body.margin_m


def test_what_appears_in_a_corner_stops_a_rolling_robot():
    robot = Robot()
    for action in ("forward", "left"):
        robot.roll(action)
    robot.begin("forward")
    robot.executor.guard.see_scan(*post_at(0.26, -0.1), robot.pose.matrix())
    robot.tick()
    assert (robot.results[-1].outcome, robot.commands[-1]) == ("blocked", Velocity())


def lose_odometry(robot):
    robot.tick(11, odometry=False)


def freeze_odometry(robot):
    stamp = robot.time
    for _ in range(11):
        robot.tick(odometry=False)
        robot.executor.hear_odometry(stamp, robot.pose.matrix(), robot.now)


def delay_odometry(robot):
    for _ in range(11):
        robot.tick(odometry=False)
        robot.executor.hear_odometry(robot.time - 3, robot.pose.matrix(), robot.now)


def set_the_clock(robot):
    robot.executor.watch(Moment(robot.time + 0.4, robot.time))


def jump(robot):
    robot.pose = robot.pose.ahead(1)
    robot.tick()


def lose_navigator(robot):
    robot.executor.hear_status(Status("running", run="a"), robot.now)
    robot.tick(11)


def lose_laser(robot):
    robot.executor.sensors.hear("laser scan", robot.time, robot.now)
    robot.tick(21)


def press_and_release(robot):
    robot.executor.set_estop(True, robot.now)
    robot.executor.set_estop(False, robot.now)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lose_odometry, "no_odometry"),
        (freeze_odometry, "no_odometry"),
        (delay_odometry, "clock_skew"),
        (set_the_clock, "clock_skew"),
        (jump, "bad_odometry"),
        (lose_navigator, "no_navigator"),
        (lose_laser, "no_obstacle_sensor"),
        (press_and_release, "estop"),
        (lambda robot: robot.begin("stop"), "cancelled"),
        (
            lambda robot: robot.executor.hear_status(Status("failed", run="a"), robot.now),
            "cancelled",
        ),
    ],
)
@pytest.mark.parametrize("before", [(), ("forward", "left")])
def test_a_fault_stops_the_robot_and_its_run_never_resumes(fault, reason, before):
    robot = Robot()
    for action in before:
        robot.roll(action)
    robot.begin("forward")
    robot.tick(3)
    assert robot.commands[-1].forward_m_s > 0
    fault(robot)
    assert robot.commands[-1] == Velocity()
    assert (robot.results[-1].outcome, robot.results[-1].reason) == ("aborted", reason)
    sent = len(robot.commands)
    robot.tick()
    robot.begin("forward")
    robot.tick(3)
    assert len(robot.commands) == sent


def test_a_step_waits_a_moment_for_a_sensor_that_is_only_starting():
    robot = Robot()
    robot.executor.sensors.expect("depth image")
    assert robot.do("left").reason == "no_obstacle_sensor"
    robot.begin("left", run="b")
    robot.tick(10)
    assert len(robot.commands) == 1
    robot.executor.sensors.hear("depth image", robot.time, robot.now)
    robot.tick()
    assert robot.commands[-1].turn_rad_s > 0


def test_an_estop_between_steps_ends_the_run_but_not_the_next():
    robot = Robot()
    robot.do("left")
    press_and_release(robot)
    assert robot.do("left").reason == "estop"
    assert robot.do("left", run="b").outcome == "done"


def test_old_and_repeated_steps_are_never_carried_out():
    robot = Robot()
    robot.do("left")
    robot.do("left")
    sent = len(robot.commands)
    for step in (
        Step("a", 1, "forward", robot.time),
        Step("a", 0, "forward", robot.time),
        Step("a", 2, "forward", robot.time - 2),
    ):
        robot.executor.take_step(step, robot.now)
        robot.tick(3)
    assert len(robot.commands) == sent
    assert robot.results[-1].reason == "old_step"


@pytest.mark.parametrize(
    ("action", "gain", "outcome"),
    [
        ("left", (1, -1), "aborted"),
        ("forward", (-1, 1), "aborted"),
        ("left", (0, 0), "aborted"),
        ("forward", (0, 0), "aborted"),
    ],
)
def test_a_base_that_disobeys_is_stopped(action, gain, outcome):
    robot = Robot(gain=gain)
    assert robot.do(action).outcome == outcome
    assert robot.commands[-1] == Velocity()
    assert robot.time < 52


def test_an_obstacle_refuses_a_step_but_allows_a_turn():
    robot = Robot()
    robot.executor.guard.see_scan(*post_at(0.4, 0), robot.pose.matrix())
    assert robot.do("forward").outcome == "blocked"
    assert not np.any(robot.commands)
    assert robot.do("left").outcome == "done"


def test_the_slowest_limits_still_finish_a_step():
    robot = Robot(limits=Limits(max_speed_m_s=0.03, max_acceleration_m_s2=0.05))
    assert robot.do("forward").outcome == "done"


def test_a_dry_run_answers_and_sends_no_velocity():
    robot = Robot(dry_run=True)
    assert [robot.do(action).outcome for action in ("forward", "left", "forward")] == ["done"] * 3
    assert len(robot.commands) == 1


def test_a_paused_simulator_is_no_fault():
    robot = Robot()
    robot.begin("forward")
    robot.tick(3)
    for waited in range(1, 60):
        robot.executor.watch(Moment(robot.time, robot.time + waited, simulated=True))
    assert not robot.results


class SimulatedRobot(Robot):
    """Its drive has `use_sim_time`, and hears `/clock` only once `hears_clock` is set."""

    hears_clock = False

    @property
    def now(self):
        return Moment(self.time if self.hears_clock else 0.0, self.time, simulated=True)


def test_a_step_that_comes_before_the_first_clock_message_waits_for_it():
    robot = SimulatedRobot()
    robot.begin("forward")
    robot.tick(5)
    assert (robot.results, robot.commands) == ([], [Velocity()])
    robot.hears_clock = True
    assert robot.rest().outcome == "done"


@pytest.mark.parametrize("stamp", [0.0, 50.0])
def test_a_clock_that_never_starts_is_named(stamp):
    robot = SimulatedRobot()
    robot.executor.take_step(Step("a", 0, "forward", stamp), robot.now)
    robot.tick(100)
    (result,) = robot.results
    assert (result.reason, robot.commands) == ("clock_skew", [Velocity()])
    assert "/clock hasn't started" in result.message


def test_a_step_on_the_wall_clock_never_moves_a_simulated_robot():
    robot = SimulatedRobot()
    robot.hears_clock = True
    robot.executor.take_step(Step("a", 0, "forward", 1.8e9), robot.now)
    robot.tick(100)
    (result,) = robot.results
    assert (result.reason, robot.commands) == ("old_step", [Velocity()])
    assert "check use_sim_time" in result.message


@pytest.mark.parametrize("reason", ["estop", "cancelled"])
def test_a_step_that_waits_for_the_clock_can_be_stopped(reason):
    robot = SimulatedRobot()
    robot.begin("forward")
    if reason == "estop":
        robot.executor.set_estop(True, robot.now)
        robot.executor.set_estop(False, robot.now)
    else:
        robot.begin("stop")
    robot.hears_clock = True
    robot.tick(10)
    assert ([one.reason for one in robot.results], robot.commands) == ([reason], [Velocity()])
