import json

import numpy as np
import pytest
from PIL import Image

from vln_robot import Action
from vln_robot.cli.main import main
from vln_robot.policies.cma import CmaPolicy
from vln_robot.robot.bags import BagFrame
from vln_robot.robot.replay import replay


def test_a_spots_bag_is_replayed(shared, tmp_path, capsys, monkeypatch):
    options = ["--instruction", "Turn left and leave the room.", "--model=compact", "--json"]
    monkeypatch.chdir(tmp_path)
    for name in ("raw", "compressed"):
        assert main(["replay", f"{shared}/data/bags/spot_{name}.bag", *options]) == 0
    out, err = capsys.readouterr()
    raw, compressed = map(json.loads, out.splitlines())
    assert "/spot/camera/frontleft/image" in err
    assert raw["action"] == compressed["action"] == "left"
    assert raw["probabilities"] == pytest.approx(compressed["probabilities"], abs=0.05)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["replay-2.gif", "replay.gif"]
    before = (tmp_path / "replay.gif").read_bytes()
    assert (
        main(["replay", f"{shared}/data/bags/spot_raw.bag", *options, "--output=replay.gif"]) == 2
    )
    assert "already exists" in capsys.readouterr().err
    assert (tmp_path / "replay.gif").read_bytes() == before
    assert Image.open(tmp_path / "replay.gif").width > 800


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("bags/aruco_images.bag", [], "no depth images"),
        ("bags/spot_compressedDepth.bag", [], "no colour images"),
        ("bags/spot_raw.bag", ["--rgb-topic", "/absent"], "no /absent"),
        ("README.md", [], "as a bag"),
        ("absent.bag", [], "as a bag"),
    ],
)
def test_an_unusable_bag_is_named(shared, cli, name, options, message):
    status, _, error = cli("replay", shared / "data" / name, "--instruction=turn left", *options)
    assert status == 2
    assert message in error


def test_frames_between_steps_do_not_count_as_steps(navigator, world, episode):
    camera, frames, expected = navigator.bundle.sized(), [], []
    navigator.reset(episode.wordings)
    previous = None
    for action in [Action.LEFT] * 3 + [Action.RIGHT] * 2:
        expected.append(navigator.step(*world.observe(camera), None, previous).probabilities)
        for _ in range(3):
            frames.append(BagFrame(0, *world.observe(camera), camera, world.odometry.matrix()))
        world.step(previous := action)
    policy = CmaPolicy(navigator)
    policy.reset(episode.wordings)
    replayed = list(replay(policy, frames))
    assert [one.step for one in replayed] == np.repeat(range(5), 3).tolist()
    odds = [one.explanation.probabilities for one in replayed]
    np.testing.assert_allclose(odds, np.repeat(expected, 3, 0), atol=1e-6)
