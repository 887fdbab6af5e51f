import threading
from functools import partial

import numpy as np
import pytest

from vln_robot import Action, Finish, Move, Navigator
from vln_robot.core.moment import Moment
from vln_robot.execution.mission import Mission, MissionSettings
from vln_robot.execution.protocol import Reason, Step, StepEnding, StepResult
from vln_robot.execution.worker import ThreadWorker

TEXT = "Turn left and leave the room. Stop by the sofa."


def at(seconds):
    return Moment(100 + seconds, seconds)


class Bench:
    def __init__(self, load, frame, worker=None, **settings):
        self.sent, self.frame = [], frame
        self.mission = Mission(load, MissionSettings(**settings), self.sent.append, worker=worker)

    @property
    def steps(self):
        return [value for value in self.sent if isinstance(value, Step)]

    def show(self, seconds):
        for stream in ("colour", "depth"):
            self.mission.hear(stream, at(seconds).stamp, at(seconds))
        if self.mission.wants(at(seconds).stamp, at(seconds)):
            self.mission.decide(*self.frame, np.eye(4), at(seconds).stamp, lambda: at(seconds))

    def announce(self, step, pose=(0, 0, 0.26)):
        self.mission.hear_ending(StepEnding(step.run, step.step, pose))

    def answer(self, step, seconds, outcome="done", **more):
        result = StepResult(step.run, step.step, outcome, at(seconds).stamp, **more)
        self.mission.finish_step(result, at(seconds))


@pytest.fixture
def bench(navigator, frame):
    bench = Bench(lambda: navigator, frame, max_steps=4, rolling=True)
    bench.mission.start(TEXT, at(0))
    return bench


def test_only_a_frame_from_after_the_step_is_used(bench):
    assert not bench.mission.wants(at(-0.1).stamp, at(0.1))
    bench.show(0.1)
    assert not bench.mission.wants(at(0.5).stamp, at(0.5))
    bench.answer(bench.steps[0], 1)
    assert not bench.mission.wants(at(0.9).stamp, at(1.1))
    assert not bench.mission.wants(at(60).stamp, at(1.1))
    assert bench.mission.wants(at(1.05).stamp, at(1.1))


def test_the_next_step_is_decided_on_a_fresh_frame_once_this_one_is_ending(bench):
    bench.show(0.1)
    bench.announce(Step("another run", 0, "left", 0))
    assert not bench.mission.wants(at(0.5).stamp, at(0.5))
    bench.announce(bench.steps[0])
    assert not bench.mission.wants(at(0.15).stamp, at(0.5))
    bench.show(0.5)
    bench.answer(bench.steps[0], 0.55)
    bench.show(0.6)
    assert [step.step for step in bench.steps] == [0, 1]


def test_rolling_keeps_to_max_steps_and_hears_of_an_overtaken_step(bench):
    for k in range(6):
        bench.show(0.1 + k / 10)
        bench.announce(bench.steps[-1], (0, 0, 0.26 * (k + 1)))
    assert len(bench.steps) == 4
    bench.answer(bench.steps[2], 1, "aborted", reason="no_odometry")
    assert bench.mission.status.reason == Reason.NO_ODOMETRY


@pytest.mark.parametrize(("adaptation", "rolling"), [("auto", False), ("none", True)])
def test_without_rolling_or_a_reference_view_the_robot_stops_first(frame, adaptation, rolling):
    bench = Bench(lambda: Navigator.load("compact", adaptation=adaptation), frame, rolling=rolling)
    bench.mission.start(TEXT, at(0))
    bench.show(0.1)
    bench.announce(bench.steps[0])
    assert not bench.mission.wants(at(0.5).stamp, at(0.5))


def test_it_arrives_only_at_rest(navigator, world, episode):
    bench, time_s = Bench(lambda: navigator, None, rolling=True), 0
    bench.mission.start(episode.wordings[0], at(0))
    while bench.mission.running:
        time_s, count = time_s + 1, len(bench.steps)
        frame, pose = world.observe(navigator.bundle.sized()), world.odometry
        at_rest = not bench.mission.moving
        bench.mission.decide(*frame, pose.matrix(), at(time_s).stamp, partial(at, time_s))
        if len(bench.steps) == count:
            bench.answer(bench.steps[-1], time_s)
        else:
            world.step(Action[bench.steps[-1].action.upper()])
            bench.announce(bench.steps[-1], world.odometry)
    assert (bench.mission.status.state, at_rest) == ("arrived", True)
    assert len(bench.steps) < time_s < len(bench.steps) + 5


def test_a_late_answer_is_not_taken_for_the_current_step(bench):
    bench.show(0.1)
    bench.answer(bench.steps[0], 1)
    bench.show(1.1)
    bench.answer(bench.steps[0], 1.2)
    bench.answer(Step("another run", 1, "left", 0), 1.2)
    bench.show(1.3)
    assert len(bench.steps) == 2


def test_a_new_instruction_stops_the_robot_and_waits_for_it(bench):
    bench.show(0.1)
    bench.mission.start(TEXT, at(0.2))
    bench.show(0.3)
    assert [step.action for step in bench.steps] == ["left", "stop"]
    bench.answer(bench.steps[0], 0.4, "aborted")
    bench.show(0.5)
    assert bench.mission.running
    assert (bench.steps[-1].run, bench.steps[-1].step) == (bench.mission.status.run, 0)


@pytest.mark.parametrize("text", ["", " \n", "qzx wvvk", "left " * 300, "[]", "[1]", '["left", "'])
def test_a_bad_instruction_fails_and_the_next_works(bench, text):
    bench.mission.start(text, at(1))
    bench.show(1.1)
    assert bench.mission.status.reason == Reason.BAD_INSTRUCTION
    assert [step.action for step in bench.steps] == ["stop"]
    bench.mission.start('["Go to the zorblax and stop.", "Turn left."]', at(2))
    assert bench.mission.running
    assert bench.mission.status.unknown_words == ("zorblax",)


def test_a_missing_model_fails_each_run_until_it_is_there(tmp_path, navigator, frame):
    bench = Bench(lambda: Navigator.load(tmp_path / "model"), frame)
    bench.mission.start(TEXT, at(0))
    assert bench.mission.status.reason == Reason.BAD_MODEL
    (tmp_path / "model").symlink_to(navigator.bundle.folder)
    bench.mission.start(TEXT, at(1))
    assert bench.mission.running


def test_a_camera_that_freezes_during_a_step_stops_it(bench):
    bench.show(0.1)
    bench.mission.hear("colour", at(0.1).stamp, at(1))
    bench.mission.hear("depth", at(1).stamp, at(1))
    bench.mission.watch(at(1.2), drive_listens=True)
    assert bench.mission.status.reason == Reason.NO_CAMERA
    assert bench.steps[-1].action == "stop"


@pytest.mark.parametrize(
    ("streams", "skew", "listens", "reason", "message"),
    [
        (["colour"], 0, True, Reason.NO_CAMERA, "no depth image"),
        (["colour", "depth"], 0, False, Reason.NO_DRIVE, "vln/step"),
        (["colour", "depth"], -30, True, Reason.CLOCK_SKEW, "-30.0 s"),
    ],
)
def test_a_run_that_cannot_begin_says_why(bench, streams, skew, listens, reason, message):
    for stream in streams:
        bench.mission.hear(stream, at(6 + skew).stamp, at(6))
    bench.mission.watch(at(6), drive_listens=listens)
    assert bench.mission.status.reason == reason
    assert message in bench.mission.status.message


def test_a_paused_simulator_is_no_fault(navigator, frame):
    bench = Bench(lambda: navigator, frame)
    bench.mission.start(TEXT, Moment(5, 0, simulated=True))
    bench.mission.watch(Moment(5, 600, simulated=True), drive_listens=True)
    assert bench.mission.running


def test_limits_and_the_drive_end_a_run(bench):
    for second in range(1, 5):
        bench.show(second)
        bench.answer(bench.steps[-1], second + 0.5)
    assert bench.mission.status.reason == Reason.TOO_MANY_STEPS
    bench.mission.start(TEXT, at(6))
    bench.show(7)
    bench.answer(bench.steps[-1], 8, "aborted", reason="no_odometry")
    assert bench.mission.status.reason == Reason.NO_ODOMETRY


def test_no_run_starts_under_the_estop(bench):
    bench.mission.set_estop(True, at(1))
    bench.mission.start(TEXT, at(2))
    bench.mission.set_estop(False, at(3))
    assert (bench.mission.status.state, bench.mission.status.reason) == ("failed", Reason.ESTOP)


def test_a_run_that_takes_too_long_fails(navigator, frame):
    bench = Bench(lambda: navigator, frame, max_run_s=2)
    bench.mission.start(TEXT, at(0))
    bench.show(2.1)
    bench.mission.watch(at(2.1), drive_listens=True)
    assert bench.mission.status.reason == Reason.OUT_OF_TIME


def test_a_halt_is_confirmed_once_the_robot_is_at_rest(bench):
    bench.show(0.1)
    bench.mission.start("STOP!", at(0.2))
    assert (bench.sent[-1].reason, bench.sent[-1].kind) == (Reason.CANCELLED, "route")
    assert bench.steps[-1].action == "stop"
    step = bench.steps[0]
    bench.mission.finish_step(StepResult(step.run, 0, "aborted", at(0.7).stamp), at(0.3))
    bench.mission.watch(at(0.6), drive_listens=True)
    assert not bench.sent[-1].succeeded
    bench.mission.watch(at(0.7), drive_listens=True)
    assert bench.sent[-1].succeeded
    assert not bench.mission.wants(at(1).stamp, at(1))


def test_a_halt_that_the_drive_never_answers_is_not_confirmed(bench):
    bench.show(0.1)
    bench.mission.start("halt", at(0.2))
    bench.mission.watch(at(6), drive_listens=True)
    assert (bench.sent[-1].kind, bench.sent[-1].reason) == ("stop", Reason.NO_DRIVE)


def test_a_halt_needs_no_model_and_works_under_the_estop(tmp_path, frame):
    bench = Bench(lambda: Navigator.load(tmp_path), frame)
    bench.mission.set_estop(True, at(0))
    bench.mission.start("Do not move.", at(1))
    assert (bench.mission.status.succeeded, bench.steps) == (True, [])


class Giving:
    def __init__(self, command, gate=None):
        self.command, self.gate, self.entered = command, gate, threading.Event()

    def reset(self, text):
        pass

    def act(self, observation):
        self.entered.set()
        if self.gate:
            self.gate.wait()
        return self.command


def test_a_doubted_stop_fails_with_its_confidence(frame):
    bench = Bench(lambda: Giving(Finish(False, "unsure", confidence=0.2)), frame)
    bench.mission.start(TEXT, at(0))
    bench.show(0.1)
    status = bench.sent[-1]
    assert (status.state, status.reason, status.confidence) == ("failed", Reason.UNSURE, 0.2)


def test_a_long_step_is_given_its_time(frame):
    bench = Bench(lambda: Giving(Move(3)), frame)
    bench.mission.start(TEXT, at(0))
    for seconds, running in ((0.1, True), (100, True), (140, False)):
        bench.show(seconds)
        bench.mission.watch(at(seconds), drive_listens=True)
        assert bench.mission.running == running
    assert (bench.steps[0].action, bench.steps[0].distance_m) == ("move", 3)
    assert bench.mission.status.reason == Reason.NO_DRIVE


def test_a_policy_that_hangs_fails_its_run_and_is_replaced(frame):
    gate, answers = threading.Event(), threading.Semaphore(0)
    hung = Giving(Move(1), gate)
    policies = iter([hung, hung, Giving(Finish(True))])
    bench = Bench(lambda: next(policies), frame, ThreadWorker(answers.release))

    def answered(seconds):
        assert answers.acquire(timeout=30)
        bench.mission.watch(at(seconds), drive_listens=True)

    answered(0)
    bench.mission.start(TEXT, at(0))
    answered(0)
    bench.show(1)
    assert hung.entered.wait(30)
    bench.mission.watch(at(50), drive_listens=True)
    assert bench.sent[-1].state == "running"
    bench.mission.watch(at(62), drive_listens=True)
    assert bench.sent[-1].reason == Reason.BAD_POLICY

    bench.mission.start(TEXT, at(63))
    bench.mission.watch(at(70), drive_listens=True)
    answered(70)
    bench.show(70.1)
    answered(70.1)
    gate.set()
    answered(71)
    assert bench.mission.status.state == "arrived"
    assert {step.action for step in bench.steps} == {"stop"}


@pytest.mark.parametrize("starts", [True, False])
def test_a_run_waits_for_the_simulators_clock_but_not_for_ever(navigator, frame, starts):
    bench = Bench(lambda: navigator, frame)
    mission = bench.mission
    mission.start(TEXT, Moment(0, 0, simulated=True))
    for seconds in (1, 2) if starts else (1, 6):
        now = Moment((100 + seconds) if starts else 0, seconds, simulated=True)
        mission.watch(now, drive_listens=True)
    assert mission.wants(100 + seconds, now) == mission.running == starts
    assert starts or "/clock hasn't started" in mission.status.message
