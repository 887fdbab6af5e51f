import gzip
import hashlib
import itertools
import json
import math
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vln_robot import Action
from vln_robot.evaluate.rollout import drive
from vln_robot.evaluate.trip import Trip
from vln_robot.language.vocabulary import tidy, tokenize
from vln_robot.sim.axes import from_habitat
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.episode import read_episodes
from vln_robot.sim.generate import split_episode, split_route
from vln_robot.sim.routes.splits import SPLITS
from vln_robot.sim.routes.wording.names import NAMES
from vln_robot.sim.routes.wording.speaker import STYLES, word
from vln_robot.train.wordings import core_vocabulary


@given(st.integers(0, 5000), st.integers(0, 1000))
def test_an_episode_is_in_range_and_the_oracle_drives_it_clear_of_walls(index, seed):
    episode, route = split_route("val_unseen", index, seed)[:2]
    assert 5 <= episode.geodesic_m <= 15
    assert 2 <= len(route.legs) <= 5
    assert all(leg.cues() for leg in route.legs[:-1])
    assert len(set(episode.wordings)) == 3
    world = EmbeddedWorld()
    world.reset(episode)
    trip = drive(world, lambda _: world.oracle_action(), Trip.starting(world))
    assert trip.actions.endswith("S")
    assert "f" not in trip.actions
    assert world.distance_to_goal(world.pose.xy) < 0.75
    assert np.median(world.scene.ground.clearance(np.array(trip.poses)[:, :2])) > 0.33


def test_the_generator_is_frozen():
    """Stored episodes name generator 1's houses, so it never changes."""
    episodes = [split_episode(split, index) for split in SPLITS[:5] for index in range(0, 40, 4)]
    digest = hashlib.sha256(repr([(e.scene, e.goal, e.wordings) for e in episodes]).encode())
    assert digest.hexdigest()[:12] == "3a0dfca5529a"


def test_splits_and_seeds_have_houses_of_their_own():
    def houses(split, seed=0):
        return {split_episode(split, index, seed).scene for index in range(0, 20, 5)}

    assert houses("val_seen", 3) == houses("train")
    assert houses("test_wording") == houses("test")
    apart = [
        houses("train"),
        houses("val_unseen"),
        houses("test"),
        houses("val_unseen", 1),
        houses("test", 1),
    ]
    assert len(set.union(*apart)) == 20


def test_held_out_synonyms_are_never_trained_on():
    held_out = {
        name[1:]
        for names in NAMES.values()
        for name in names.split("|")
        if name[0] == "~" and " " not in name
    }
    assert not held_out & set(core_vocabulary().words)
    for split, used in (("train", False), ("test", False), ("test_wording", True)):
        text = " ".join(
            text for index in range(20) for text in split_episode(split, index).wordings
        )
        assert bool(held_out & set(tokenize(tidy(text)))) == used


def test_a_mirrored_route_swaps_left_and_right():
    for index in range(20):
        route = split_route("train", index)[1]
        for leg, mirrored in zip(route.legs, route.mirrored().legs, strict=True):
            assert (mirrored.bearing, mirrored.side) == (-leg.bearing, -leg.side)
        texts = [
            word(each, STYLES[0], Random(index)).text.lower() for each in (route, route.mirrored())
        ]
        if abs(route.legs[0].bearing) == pytest.approx(math.pi / 2, abs=0.5):
            assert ("left" if route.legs[0].bearing > 0 else "right") in texts[0]
            assert ("right" if route.legs[0].bearing > 0 else "left") in texts[1]


def test_episodes_survive_vlnces_format(cli, tmp_path, navigator):
    path = tmp_path / "test.json.gz"
    assert cli("episodes", "--episodes", 6, "--output", path)[0] == 0
    for index, read in enumerate(read_episodes(path)):
        made = split_episode("val_unseen", index)
        assert read.start == pytest.approx(made.start)
        assert (read.scene, read.path, read.wordings) == (made.scene, made.path, made.wordings)
    records = json.loads(gzip.decompress(path.read_bytes()))["episodes"]
    assert (len(records), len(records[0]["instruction"]["instruction_tokens"])) == (18, 200)
    assert cli("episodes", "--output", path)[0] == 2


def test_our_steps_retrace_habitats_until_it_slides(shared):
    """A step that Habitat shortened, or turned aside by a wall, ends the comparison."""
    folder = shared / "data/vlnce/val_unseen"
    truth = json.loads(gzip.decompress((folder / "val_unseen_gt.json.gz").read_bytes()))
    retraced = whole = 0
    for episode in (
        one for route in read_episodes(folder / "val_unseen.json.gz") for one in route.apart()
    ):
        pose, recorded = episode.start, truth[episode.id]
        places = [from_habitat(position)[:2] for position in recorded["locations"]]
        strides = itertools.pairwise(places)
        for action in map(Action, recorded["actions"]):
            pose = pose.after(action)
            if action == Action.FORWARD:
                before, after = next(strides)
                if abs(math.dist(before, after) - 0.25) > 1e-5:
                    break
                assert math.dist(pose.xy, after) < 0.003
                retraced += 1
        else:
            whole += 1
    assert retraced > 15_000
    assert whole > 50


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("train/train", 10_819),
        ("val_seen/val_seen", 778),
        ("val_unseen/val_unseen", 1839),
        ("plain_val_seen", 778),
    ],
)
def test_the_real_episodes_load_grouped_by_route(shared, name, count):
    routes = read_episodes(shared / f"data/vlnce/{name}.json.gz")
    assert sum(len(route.wordings) for route in routes) == count
    assert len(routes) == len({route.id for route in routes}) == pytest.approx(count / 3, rel=0.01)


def test_a_missing_scene_says_where_it_was_looked_for(shared, cli, tmp_path):
    data = shared / "data/vlnce/val_seen/val_seen.json.gz"
    status, _, error = cli("evaluate", "--world=habitat", "--data", data, "--scenes", tmp_path)
    assert status == 2
    assert f"is not at {tmp_path}/mp3d/" in error


def test_episodes_without_goals_are_predicted_and_not_evaluated(cli, tmp_path):
    path = tmp_path / "test.json"
    cli("episodes", "--episodes", 1, "--output", path)
    records = json.loads(path.read_text())["episodes"]
    kept = ("episode_id", "scene_id", "start_position", "start_rotation", "instruction")
    path.write_text(json.dumps({"episodes": [{key: one[key] for key in kept} for one in records]}))
    assert "predict" in cli("evaluate", "--data", path)[2]
    assert (
        cli("predict", "--model=compact", "--data", path, "--output", tmp_path / "paths.json")[0]
        == 0
    )
    paths = json.loads((tmp_path / "paths.json").read_text())
    assert paths.keys() == {"1", "2", "3"}
    assert paths["1"][-1]["stop"]
    assert math.dist(paths["1"][-1]["position"], records[0]["goals"][0]["position"]) < 3
