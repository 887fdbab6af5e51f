import dataclasses

import numpy as np
import pytest
from msgspec.structs import replace

from vln_robot import Action, Camera, Navigator
from vln_robot.adapt.shots import few_shot_profile
from vln_robot.adapt.walks import Rig
from vln_robot.runtime.confidence import CUES
from vln_robot.runtime.mirror import mirrored_wording
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.train.confidence import Stop, fit_confidence


@pytest.fixture(scope="module")
def default():
    return Navigator.load(device="cpu", threads=1)


def test_it_follows_routes_in_an_outside_home_and_doubts_other_words(cli, shared):
    options = ["evaluate", "--data", shared / "data/homes/routes_val.json.gz", "--episodes=8"]
    told = cli(*options, "--threads=1")[1]
    misled = cli(*options, "--threads=1", "--ablate=language")[1]
    assert told["sr"] >= 0.6
    assert told["arrived"] > misled["arrived"]


def test_only_a_stop_is_doubted_and_a_decision_can_be_taken_back(
    default, world, episode, monkeypatch
):
    manifest, camera = default.bundle.manifest, default.bundle.sized()
    exacting = replace(manifest, confidence=replace(manifest.confidence, least=1.0))
    monkeypatch.setattr(default, "bundle", dataclasses.replace(default.bundle, manifest=exacting))
    default.reset(episode.wordings[0])
    for step in range(1, 150):
        frame = world.observe(camera)
        first = default.step(*frame, world.odometry)
        default.take_back()
        decision = default.step(*frame, world.odometry)
        assert decision.confidence == pytest.approx(first.confidence, abs=0.02)
        assert default.evidence.steps == step
        assert decision.unsure == (decision.action == Action.STOP)
        if decision.action == Action.STOP:
            break
        world.step(decision.action)
    assert decision.unsure


def test_its_ids_are_its_own_and_it_knows_everyday_words(default, navigator):
    text = "Do not go into the turquoise ensuite; wait by the radiator."
    assert default.vocabulary.encode(text) != navigator.vocabulary.encode(text)
    default.reset(text)
    assert not default.instruction.unknown_words


def test_torch_decides_as_onnx_runtime_does(frame):
    results = []
    for backend in ("onnx", "torch"):
        navigator = Navigator.load(device="cpu", precision="fp32", threads=1, backend=backend)
        navigator.reset("Turn left and go into the kitchen.")
        decisions = [navigator.step(*frame) for _ in range(3)]
        results.append([[*one.probabilities, one.confidence] for one in decisions])
    np.testing.assert_allclose(*results, atol=1e-3)


def test_only_words_that_name_a_side_are_mirrored(default):
    encode = default.vocabulary.encode
    told = encode("Turn left. Once you have left the hall, go right and stop right there.")
    wanted = encode("Turn right. Once you have left the hall, go left and stop right there.")
    assert mirrored_wording(told, default.vocabulary) == wanted


@pytest.mark.parametrize(("side", "action"), [("left", Action.LEFT), ("right", Action.RIGHT)])
def test_the_mirror_image_agrees_about_the_first_turn(default, world, side, action):
    default.reset(f"Turn {side}, and go through the door.")
    decision = default.step(*world.observe(default.bundle.sized()))
    assert decision.probabilities[action] > 0.6  # a mirror that disagreed would leave about a half


def test_shots_adapt_the_head_and_never_dinov2(default, monkeypatch):
    monkeypatch.setattr("vln_robot.adapt.shots.CHECKED_WALKS", 1)
    bundle = default.bundle
    profile = few_shot_profile(bundle, "maml", Rig(Camera(hfov=60)), EpisodeDataset(), 0)
    adapted, start = profile.encoder_weights.weights(), bundle.encoder_weights("maml").weights()
    assert not [name for name in adapted if "backbone" in name]
    assert (adapted["rgb.head.patch.weight"] != start["rgb.head.patch.weight"]).any()


def test_a_fitted_confidence_is_calibrated():
    rng = np.random.default_rng(0)
    cues = rng.normal(3, 2, (3000, CUES))
    chances = 1 / (1 + np.exp(cues[:, 1] - cues[:, 0]))
    stops = [Stop(list(x), rng.random() < p, False) for x, p in zip(cues, chances, strict=True)]
    model = fit_confidence(stops)
    assert np.abs([model(x) for x in cues] - chances).mean() < 0.02
    assert fit_confidence([stop for stop in stops if stop.success]) is None
