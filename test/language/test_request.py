import math
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from vln_robot import InputError, Move, Turn, understand
from vln_robot.core.files import read_json
from vln_robot.core.moment import Moment
from vln_robot.execution.mission import Mission, MissionSettings
from vln_robot.language import request
from vln_robot.policies.auto import AutoPolicy
from vln_robot.policies.motion import MotionPolicy
from vln_robot.sim.episode import read_episodes

PHRASES = yaml.safe_load((Path(__file__).parent / "requests.yaml").read_text("utf-8"))
MOVING = ("motion", "route")


def kind_of(text):
    try:
        return understand(text).kind
    except InputError:
        return "refused"


def left(degrees):
    return Turn(pytest.approx(math.radians(degrees)))


def test_phrases_are_sorted_and_no_stop_or_refusal_becomes_a_movement():
    labelled = [(text, kind) for kind, texts in PHRASES.items() for text in texts]
    wrong = [(text, kind, kind_of(text)) for text, kind in labelled if kind_of(text) != kind]
    assert len(labelled) >= 300
    assert len(wrong) <= 0.01 * len(labelled), wrong
    assert not [one for one in wrong if one[1] == "stop" or one[2] in MOVING]


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("go forward 2 metres and turn left", [Move(2), left(90)]),
        ("back up 30 cm", [Move(-0.3)]),
        ("three feet ahead", [Move(0.9144)]),
        ("turn around to the right", [left(-180)]),
        ("a metre and a half backwards", [Move(-1.5)]),
        ("forward 1½ m right 45°", [Move(1.5), left(-45)]),
        ("go 1,5 m", [Move(1.5)]),
        ("go 1,500 mm", [Move(1.5)]),
        ("move .5m", [Move(0.5)]),
        ("move forward -1 m", [Move(-1)]),
        ("reverse three quarters of a metre", [Move(-0.75)]),
        ("go one point two five meters", [Move(1.25)]),
        ("drive 5 feet 6 inches", [Move(1.6764)]),
        ("rotate clockwise two hundred and seventy degrees", [left(-270)]),
        ("turn forty-five degrees left", [left(45)]),
        ("step forward", [Move(0.25)]),
        ("turn right, 45 degrees", [left(-45)]),
        ("half a turn", [left(180)]),
        ("move 1 m to the right", [left(-90), Move(1)]),
        ("Right, turn left.", [left(90)]),
        ("don't turn left, turn right", [left(-90)]),
    ],
)
def test_a_motion_has_the_sizes_that_were_asked(text, commands):
    assert list(understand(text).commands) == commands


@given(
    st.sampled_from(["don't", "Please do not", "never", "you shouldn't", "did you", "why would I"]),
    st.sampled_from(["go forward 2 m and turn left", "turn around", "leave the room and go left"]),
)
def test_a_forbidden_or_questioned_order_is_none(opening, order):
    assert kind_of(f"{opening} {order}") == "refused"


WORDS = "go turn left back 2 0 -1 m degrees and a half the not stop , . / point hundred twice"


@given(st.text() | st.lists(st.sampled_from(WORDS.split())).map(" ".join))
def test_any_text_is_sorted_or_refused(text):
    if kind_of(text) == "motion":
        sizes = [size for command in understand(text).commands for size in vars(command).values()]
        assert sizes
        assert not any(map(math.isnan, sizes))


def test_several_wordings():
    assert kind_of(["Leave the room and turn left.", "Go to the sofa."]) == "route"
    assert kind_of(["Leave the room.", "Sofawards, ho!"]) == "route"
    assert kind_of(["Leave the room.", "stop"]) == "stop"
    assert kind_of(["turn around", "do a 180"]) == "motion"
    for wordings in (["turn left", "turn right"], ["Leave the room.", "don't go out"], [], [1]):
        assert kind_of(wordings) == "refused"


def test_a_run_sorts_its_request_once(monkeypatch):
    sorted_texts, sort = [], request._sort
    monkeypatch.setattr(request, "_sort", lambda text: sorted_texts.append(text) or sort(text))
    mission = Mission(lambda: AutoPolicy(MotionPolicy()), MissionSettings(), lambda _: None)
    mission.start("go forward 1.234 m", Moment(1, 1))
    assert (mission.status.kind, sorted_texts) == ("motion", ["go forward 1.234 m"])


def test_peoples_instructions_are_taken_as_something_to_do(shared):
    routes = read_json(shared / "data/r2r/R2R_val_unseen.json", list[dict], "R2R")[::4]
    kinds = [kind_of(text) for route in routes for text in route["instructions"]]
    assert sum(kind not in ("stop", "refused") for kind in kinds) >= 0.99 * len(kinds)
    routes = read_episodes(shared / "data/homes/routes_val.json.gz")
    assert {kind_of(text) for route in routes for text in route.wordings} == {"route"}
