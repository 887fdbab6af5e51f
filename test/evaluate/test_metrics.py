import math

import msgspec
import pytest
from msgspec.structs import replace

from vln_robot import InputError
from vln_robot.core.pose import Pose
from vln_robot.evaluate.metrics import KEYS, Metrics, measure
from vln_robot.evaluate.results import EpisodeResult, Outcome, compare, summarise
from vln_robot.sim.episode import Episode

EPISODE = Episode("e", "s", Pose(0, 0, 0), (8, 0), ((0, 0), (4, 0), (8, 0)), ("go",), 8)


def metrics(*path, stopped=True, in_goal_room=True):
    result = measure(
        EPISODE,
        path,
        lambda point: math.dist(point, (8, 0)),
        stopped=stopped,
        in_goal_room=in_goal_room,
        collisions=2,
    )
    return msgspec.to_builtins(result)


def test_a_detour_that_arrives():
    expected = {
        "tl": 10,
        "ne": 0,
        "or": 1,
        "sr": 1,
        "spl": 0.8,
        "sr_1m": 1,
        "sr_room": 1,
        "collisions": 2,
        "sr_near": 1,
    }
    assert metrics((0, 0), (0, 0), (4, 3), (8, 0)) == pytest.approx(
        expected | {"ndtw": math.exp(-3 / 9)}
    )


def test_success_needs_a_stop_and_nearness():
    assert metrics((0, 0), (8, 0), stopped=False).items() >= {"sr": 0, "or": 1, "spl": 0}.items()
    assert metrics((0, 0), (8, 0), (11, 0)).items() >= {"sr": 0, "or": 1, "ne": 3}.items()
    near = metrics((0, 0), (6, 0), in_goal_room=False)
    assert near.items() >= {"sr": 1, "spl": 1, "sr_1m": 0, "sr_room": 0}.items()


def results(successes, per_house):
    return [
        EpisodeResult(
            str(k), str(k // per_house), [], Outcome.SUCCESS, Metrics(*[value] * len(KEYS)), "S"
        )
        for k, value in enumerate(successes)
    ]


def test_intervals_count_houses_not_episodes():
    successes = [1] * 200 + [0] * 200
    assert summarise(results(successes, 1))["sr_interval"] == pytest.approx(
        [0.451, 0.549], abs=0.01
    )
    assert summarise(results(successes, 25))["sr_interval"] == pytest.approx([0.25, 0.75], abs=0.01)


def test_a_paired_comparison_sees_a_small_steady_gain():
    first = [k % 2 for k in range(400)]
    second = [value or k % 40 == 0 for k, value in enumerate(first)]
    verdicts = [
        compare(results(a, 5), results(b, 5)[::-1])["verdict"]
        for a, b in [(first, second), (first, first), (second, first)]
    ]
    assert verdicts == ["better", "no worse", "worse"]
    with pytest.raises(InputError, match="different episodes"):
        compare(results(first, 5), results(second[:-1], 5))


def test_near_is_within_a_metre_or_in_the_room():
    assert metrics((0, 0), (7.5, 0), in_goal_room=False)["sr_near"] == 1
    assert metrics((0, 0), (4, 0))["sr_near"] == 1
    assert metrics((0, 0), (6, 0), in_goal_room=False)["sr_near"] == 0
    assert metrics((0, 0), (8, 0), stopped=False)["sr_near"] == 0


def test_an_interval_has_a_width_when_all_episodes_end_alike():
    assert summarise(results([1] * 30, 5))["sr_interval"] == pytest.approx([0.886, 1], abs=1e-3)
    assert summarise(results([0] * 30, 5))["sr_interval"] == pytest.approx([0, 0.114], abs=1e-3)
    low, high = summarise(results([0, 1] * 15, 30))["ne_interval"]
    assert low < 0.4 < 0.6 < high
    first = results([1] * 10, 5)
    second = [replace(one, metrics=replace(one.metrics, tl=2)) for one in first]
    assert compare(first, second)["verdict"] == "undecided"


def test_claims_of_arrival_are_counted_apart_from_success():
    claims = [(True, ""), (False, "unsure"), (True, ""), (False, "not_found"), (True, "")]
    run = [
        replace(one, arrived=arrived, reason=reason)
        for one, (arrived, reason) in zip(results([1, 1, 0, 0, 1], 2), claims, strict=True)
    ]
    summary = summarise(run)
    shares = [summary[key] for key in ("sr", "arrived", "arrived_right", "not_found")]
    assert shares == pytest.approx([0.6, 0.6, 2 / 3, 0.2])
    assert summarise(run[1::2])["arrived_right"] is None
