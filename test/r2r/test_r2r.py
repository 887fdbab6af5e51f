import base64
import json
import math
import shutil

import numpy as np
import pytest
import torch

from vln_robot import InputError
from vln_robot.cli.main import main
from vln_robot.r2r.data import Data
from vln_robot.r2r.features import Features, Labels
from vln_robot.r2r.graph import Atlas, Building, Place
from vln_robot.r2r.model import Trained
from vln_robot.r2r.navigator import GraphNavigator
from vln_robot.r2r.rollout import Rollouts

# A cross: the kitchen is to the west, and the bedroom to the east and upstairs.
PLACES = {
    "door": Place((0, -2, 0), "hallway"),
    "middle": Place((0, 0, 0), "hallway"),
    "west": Place((-2, 0, 0), "kitchen", ["fridge"]),
    "east": Place((2, 0, 1), "bedroom", ["bed", "pillow"]),
}
CROSS = Building(PLACES, [("middle", name) for name in ("door", "west", "east")])
SMALL = ["held_out=1", "checks=2", "batch=24"]


@pytest.fixture(scope="module")
def r2r(shared):
    return shared / "data/r2r"


@pytest.fixture(scope="module")
def small(r2r, tmp_path_factory):
    """The data set with eight training buildings."""
    folder, routes = (
        tmp_path_factory.mktemp("r2r"),
        json.loads((r2r / "R2R_train.json").read_text()),
    )
    scans = sorted({route["scan"] for route in routes})[:8]
    (folder / "R2R_train.json").write_text(
        json.dumps([one for one in routes if one["scan"] in scans])
    )
    for name in ("connectivity", "labels", "R2R_val_unseen.json"):
        (folder / name).symlink_to(r2r / name)
    return folder


def train(data, folder, *changes):
    options = [f"--set={one}" for one in (*SMALL, *changes)]
    assert (
        main(["r2r", "train", f"--data={data}", f"--output={folder}", "--threads=1", *options]) == 0
    )
    return folder


@pytest.fixture(scope="module")
def model(small, tmp_path_factory):
    return train(small, tmp_path_factory.mktemp("model"), "leo=true", "steps=300")


def test_headings_are_matterports():
    atlas = Atlas({"a": CROSS})
    assert atlas.headings[1].tolist() == pytest.approx([math.pi, -math.pi / 2, math.pi / 2])
    assert atlas.views[1].tolist() == [18, 21, 27]
    views = Labels(["bedroom", "kitchen"], ["fridge"]).views(CROSS)[1]
    assert [np.flatnonzero(views[:, channel]).tolist() for channel in range(3)] == [
        [27],
        [21],
        [21],
    ]


def test_the_teacher_walks_the_data_sets_paths(r2r):
    data = Data(r2r)
    routes = data.routes("val_seen")
    atlas = data.atlas(routes, labelled=False)
    paths = [[atlas.place(route.scan, name) for name in route.path] for route in routes]
    places, goals = (np.array([path[k] for path in paths]) for k in (0, -1))
    following = atlas.neighbours[places, atlas.best_way(places, goals) - 1]
    assert np.mean(following == [path[1] for path in paths]) > 0.98
    assert not atlas.best_way(goals, goals).any()


@pytest.mark.parametrize(
    ("name", "expected"),
    [("shortest", {"tl": 9.48, "sr": 1}), ("random", {"tl": 9.84, "ne": 9.22, "sr": 0.159})],
)
def test_the_published_results_get_their_scores(r2r, cli, name, expected):
    status, summary, _ = cli(
        "r2r", "score", r2r / f"results/val_unseen_{name}_agent.json", "--data", r2r
    )
    assert (status, summary["episodes"]) == (0, 2349)
    for key, value in expected.items():
        assert summary[key] == pytest.approx(value, abs=0.0005 if key == "sr" else 0.005)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda walks: walks.pop(), "skip 1 of"),
        (lambda walks: walks.append(walks[0]), "more than once"),
        (lambda walks: walks[0]["trajectory"].insert(1, walks[0]["trajectory"][-1]), "jumps from"),
        (lambda walks: walks[0]["trajectory"].clear(), "doesn't begin"),
    ],
)
def test_a_wrong_file_is_named(r2r, cli, tmp_path, spoil, message):
    walks = json.loads((r2r / "results/val_unseen_shortest_agent.json").read_text())
    spoil(walks)
    (tmp_path / "walks.json").write_text(json.dumps(walks))
    status, _, error = cli("r2r", "score", tmp_path / "walks.json", "--data", r2r)
    assert (status, message in error) == (2, True)


def test_an_agent_learns_and_its_walks_score_as_it_says(model, small, cli, tmp_path):
    options = ["--data", small, "--model", model, "--instructions=3", "--output", tmp_path / "out"]
    summary = cli("r2r", "evaluate", "--threads=1", *options)[1]
    assert summary["sr"] > 0.28  # a random walk gets 0.16
    assert cli("r2r", "score", tmp_path / "out/walks.json", "--data", small)[1] == summary
    assert len(list(tmp_path.glob("out/attention-*.png"))) == 5


def test_an_agent_steps_on_a_robots_own_map(model):
    navigator = GraphNavigator(model, CROSS)
    for side, room, place in (("left", "kitchen", "west"), ("right", "bedroom", "east")):
        navigator.reset(f"Turn {side} and go into the {room}.", "middle", math.pi / 2)
        assert navigator.step() == place
    with pytest.raises(InputError, match="no place called"):
        navigator.reset("turn left", "attic", 0)


def test_an_agent_trained_wholly_in_the_mirror_tells_left_from_right(small, tmp_path):
    trained, data = Trained.open(train(small, tmp_path, "mirrored=1", "steps=150")), Data(small)
    atlas = data.atlas(data.routes("val_unseen")[:20], labelled=True)
    places, clockwise = np.arange(200), []
    for side in ("left", "right"):
        words = [[trained.vocabulary.encode(f"Turn {side} and walk forward.")]] * len(places)
        rollouts = Rollouts(
            trained.agent, atlas, trained.features(atlas), words, places, 0 * places
        )
        rollouts.move(rollouts.decide().logits.argmax(-1))
        clockwise.append(np.sin(rollouts.headings).mean())
    assert clockwise[1] - clockwise[0] > 0.2


def test_wordings_count_in_any_order_and_number(model):
    trained, atlas = Trained.open(model), Atlas({"a": CROSS})
    rows = [[5, 9, 30], [40, 8], [12, 13, 14, 15], [7]]

    def logits(wordings):
        start = np.ones(1, int), np.zeros(1)
        return (
            Rollouts(trained.agent, atlas, trained.features(atlas), [wordings], *start)
            .decide()
            .logits
        )

    torch.testing.assert_close(logits(rows), logits(rows[::-1]))
    assert not torch.allclose(logits(rows), logits(rows[:3]))


@pytest.mark.parametrize(
    "changes",
    [
        "agent=monitor leo=true pooling=separate features=none",
        "agent=envdrop leo=true a2c=true augment.routes=40 augment.speaker_steps=4",
    ],
)
def test_each_kind_trains_and_resumes(small, tmp_path, changes):
    whole = train(small, tmp_path / "whole", "steps=4", *changes.split())
    shutil.copytree(whole, tmp_path / "again", ignore=shutil.ignore_patterns("agent.*"))
    again = train(small, tmp_path / "again", "steps=4", *changes.split())
    assert (again / "agent.safetensors").read_bytes() == (whole / "agent.safetensors").read_bytes()


def test_a_tsv_is_converted_once_and_mapped(tmp_path):
    values = np.random.default_rng(0).random((4, 36, 8), np.float32)
    lines = [
        f"a\t{name}\t640\t480\t60\t{base64.b64encode(own.tobytes()).decode()}\r\n"
        for name, own in zip(PLACES, values, strict=True)
    ]
    (tsv := tmp_path / "features.tsv").write_bytes(
        "".join([*lines[::-1], "\r\n"]).encode("utf-8-sig")
    )
    Features(str(tsv), None, Atlas({"a": CROSS}))
    written = (tmp_path / "features.tsv.fp16").stat().st_mtime_ns
    np.testing.assert_allclose(
        Features(str(tsv), None, Atlas({"a": CROSS}))[np.arange(4)], values, atol=1e-3
    )
    assert (tmp_path / "features.tsv.fp16").stat().st_mtime_ns == written
    with pytest.raises(InputError, match="lacks 4 viewpoints"):
        Features(str(tsv), None, Atlas({"b": CROSS}))
