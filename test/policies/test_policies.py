import json
import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from vln_robot import Finish, InputError, Move, Observation, Turn, VlnError, load_policy
from vln_robot.core.action import STEP_M, TURN_RAD
from vln_robot.core.command import command_of, whole_steps
from vln_robot.core.pose import Pose, wrap
from vln_robot.evaluate.rollout import navigate
from vln_robot.execution.protocol import Reason
from vln_robot.sim.episode import write_episodes

ROOT = Path(__file__).parents[2]
ROUTE = "Turn left and leave the room."


@pytest.fixture(scope="module")
def auto():
    return load_policy("auto", model="compact", device="cpu", threads=1)


def test_a_route_gets_the_navigators_own_decisions(auto, navigator, world, episode):
    camera = navigator.bundle.sized()
    auto.reset(episode.wordings)
    navigator.reset(episode.wordings)
    for _ in range(10):
        frame = world.observe(camera)
        decision = navigator.step(*frame, world.odometry)
        assert auto.act(Observation(*frame, camera, world.odometry)) == command_of(decision.action)
        assert auto.explanation.probabilities == decision.probabilities.tolist()
        world.step(decision.action)


def test_a_motion_is_given_exactly_and_ends_where_it_is_blocked(auto, frame):
    seen = Observation(frame.rgb)
    auto.reset("go forward 2 metres and turn left")
    assert [auto.act(seen), auto.act(seen)] == [Move(2), Turn(math.pi / 2)]
    assert auto.act(seen).arrived
    auto.reset("back up 30 cm and turn left")
    assert auto.act(seen) == Move(-0.3)
    finish = auto.act(replace(seen, blocked=True, blocked_by="a wall"))
    assert (finish.arrived, finish.reason) == (False, "blocked")
    assert finish.message == "could not go back 0.3 m: a wall"


@pytest.mark.parametrize("text", ["go forward 11 m", "spin 3 times", "turn left, " * 21])
def test_a_motion_past_the_limits_is_refused(auto, text):
    with pytest.raises(InputError, match="at most"):
        auto.reset(text)


def test_no_stop_goal_or_refusal_moves_the_robot(auto, frame):
    phrases = yaml.safe_load((ROOT / "test/language/requests.yaml").read_text("utf-8"))
    for text in phrases["stop"] + phrases["goal"] + phrases["refused"]:
        auto.reset("turn left")
        try:
            auto.reset(text)
        except InputError:
            with pytest.raises(VlnError, match="no instruction"):
                auto.act(Observation(*frame))
        else:
            finish = auto.act(Observation(*frame))
            assert not finish.arrived, text
            assert ("describe the way" in finish.message) == (text in phrases["goal"])


def test_in_the_dark_it_fails_but_turns_away_from_black_furniture(auto, frame):
    noisy = np.random.default_rng(0).normal(5, 8, frame.rgb.shape).clip(0, 255).astype(np.uint8)
    noisy[:6, :6] = 255
    for rgb in (np.zeros_like(noisy), noisy):
        auto.reset(ROUTE)
        assert auto.act(Observation(rgb, frame.depth)).reason == "too_dark"
    auto.reset(ROUTE)
    assert auto.act(Observation(frame.rgb // 3, frame.depth)) == Turn(TURN_RAD)
    commands = [auto.act(Observation(noisy, np.full_like(frame.depth, 0.4))) for _ in range(13)]
    assert (commands[0], commands[-1].reason) == (Turn(TURN_RAD), "too_dark")
    assert not any(isinstance(command, Move) for command in commands)


def test_a_policy_is_found_by_its_entry_point(tmp_path, monkeypatch):
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    points = "[vln_robot.policies]\nscripted = example_policies:Scripted\n"
    (tmp_path / "mine-1.dist-info/entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    assert type(load_policy("scripted")).__name__ == "Scripted"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cmaa", "choose auto, cma, motion"),
        ("absent.module:Class", "PYTHONPATH"),
        ("example_policies:Absent", "no attribute 'Absent'"),
        ("example_policies:time", "is no policy"),
        ("example_policies:NeedsAnArgument", "could not be made"),
        ("a b:", "could not be imported"),
    ],
)
def test_an_unusable_policy_is_named_in_one_line(cli, name, message):
    status, _, error = cli("evaluate", "--policy", name)
    assert (status, error.count("\n")) == (2, 1)
    assert message in error


@pytest.mark.parametrize(
    ("script", "reason", "message"),
    [
        ("Move(11)", Reason.BAD_POLICY, "at most 10 m"),
        ("Turn(float('nan'))", Reason.BAD_POLICY, "720 degrees"),
        ("Move('1')", Reason.BAD_POLICY, "Move(distance_m='1')"),
        ("None", Reason.BAD_POLICY, "expected Move, Turn or Finish"),
        ("Turn(1)", Reason.BAD_POLICY, "IndexError"),
        ("1 / 0", Reason.BAD_POLICY, "`reset`: ZeroDivisionError"),
        ("*[Turn(3.15)] * 6", Reason.SPINNING, "kept turning"),
        ("*[Move(10)] * 22", Reason.BLOCKED, "clear the way"),
        ("*[Move(0)] * 500", Reason.TOO_MANY_STEPS, "500 steps"),
        ("Finish(False, 'bored', 'of this')", Reason.GAVE_UP, "bored: of this"),
        ("Finish(False, 'not_found', 'no sofa')", Reason.NOT_FOUND, "no sofa"),
    ],
)
def test_every_policy_is_held_to_a_missions_rules(
    world, monkeypatch, frame, script, reason, message
):
    monkeypatch.setattr(world, "observe", lambda _: frame)
    status = navigate(world, load_policy("example_policies:Scripted"), [script]).status
    assert (status.state, status.reason) == ("failed", reason)
    assert message in status.message


def test_numpys_numbers_are_taken_and_a_confidence_is_passed_on(world):
    class Numeric:
        def reset(self, text):
            self.commands = iter(
                [Turn(np.float32(0.5)), Finish(np.True_, confidence=np.float32(1))]
            )

        def act(self, observation):
            return next(self.commands)

    trip = navigate(world, Numeric(), ["anything"])
    assert (trip.actions, trip.status.state, trip.status.confidence) == ("LS", "arrived", 1)
    assert world.odometry.yaw == pytest.approx(0.5)


@given(st.floats(-10, 10), st.floats(-12, 12))
def test_whole_steps_come_within_half_a_step(distance_m, angle_rad):
    pose = Pose(0, 0, 0)
    for action in whole_steps(Move(distance_m)) + whole_steps(Turn(angle_rad)):
        pose = pose.after(action)
    assert math.dist(pose.xy, (distance_m, 0)) < STEP_M / 2 + 1e-9
    assert abs(wrap(pose.yaw - angle_rad)) < TURN_RAD / 2 + 1e-9


def test_the_manuals_example(cli, tmp_path, monkeypatch, shared, episode, navigator):
    code = re.findall(r"```python\n(.*?)```", (ROOT / "docs/policies.md").read_text(), re.DOTALL)[0]
    assert code.count("\n") <= 20
    (tmp_path / "wanderer.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    write_episodes(
        tmp_path / "one.json", [replace(episode, wordings=("go",))], navigator.vocabulary
    )
    policy = "--policy=wanderer:Wanderer"
    status, summary, _ = cli("evaluate", policy, "--data=one.json", "--output=out")
    assert (status, summary["arrived"]) == (0, 1)
    assert summary["tl"] > 1
    assert cli("predict", policy, "--data=one.json", "--output=paths.json")[0] == 0
    (path,) = json.loads((tmp_path / "paths.json").read_text()).values()
    places = np.array([state["position"] for state in path])
    assert 0.2 < np.linalg.norm(np.diff(places, axis=0), axis=1).max() < STEP_M + 1e-6
    _, decision, _ = cli("replay", shared / "data/bags/spot_raw.bag", policy, "--instruction=go")
    assert decision["action"] in ("forward", "left")
