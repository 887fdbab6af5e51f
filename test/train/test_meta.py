import json
import shutil

import msgspec
import numpy as np
import pytest
import torch

from vln_robot import Camera, InputError, Navigator
from vln_robot.adapt.shots import few_shot_profile
from vln_robot.adapt.walks import Rig, walk
from vln_robot.cli.main import main
from vln_robot.core.choices import METHODS
from vln_robot.core.resources import resource
from vln_robot.networks.model import Model
from vln_robot.runtime.bundle import Bundle
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.train.config import read_config
from vln_robot.train.meta_config import MetaConfig

LOW = Camera(height=0.5)
SMALL = ["cameras=[{height: 0.5}, {height: 0.6}]", "drawn.count=0", "walks=3", "inner.steps=2"]
SMALL += ["decision_loss=0.1"]
for method in METHODS:
    SMALL += [f"{method}.rgb.{change}" for change in ("steps=2", "batch=2", "meta_every=2")]
    SMALL += [f"{method}.depth.steps=40"]


def arguments(folder, *more):
    return [
        "meta-train",
        "--model=compact",
        "--output",
        str(folder),
        *(f"--set={one}" for one in SMALL),
        *more,
    ]


@pytest.fixture(scope="module", autouse=True)
def few_checks_of_int8():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("vln_robot.adapt.agreement.WALKS", 5)
        patch.setattr("vln_robot.adapt.shots.CHECKED_WALKS", 1)
        yield


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("meta")
    assert main(arguments(folder, "--threads=1")) == 0
    return Bundle.open(folder / "bundle")


def depth_error(bundle, encoder_weights, world, episode, reproject=False):
    seen = walk(world, episode, bundle, [Rig(LOW)], reproject=reproject)
    with torch.no_grad():
        ours = Model.from_bundle(bundle, encoder_weights).depth(
            torch.from_numpy(seen.seen[0].depth)
        )
        true = Model.from_bundle(bundle).depth(torch.from_numpy(seen.reference.depth))
    return float((ours - true).abs().mean())


@pytest.mark.parametrize("method", METHODS)
def test_only_the_encoders_learn(trained, method):
    before, after = (
        Bundle.open("compact").weights(),
        trained.weights(trained.encoder_weights(method)),
    )
    assert before.keys() == after.keys()
    changed = {name for name in before if before[name].tobytes() != after[name].tobytes()}
    assert {name.partition(".")[0] for name in changed} == {"rgb", "depth"}
    assert not [name for name in changed if "running_" in name or name.endswith("gain")]
    assert trained.checksum == Bundle.open("compact").checksum
    assert trained.manifest.encoders[method].int8.moves > 200


@pytest.mark.parametrize("method", ["maml", "affine"])
def test_features_come_nearer_the_reference_cameras(trained, method, world, episode):
    before = depth_error(trained, None, world, episode)
    assert depth_error(trained, trained.encoder_weights(method), world, episode) < 0.7 * before


def test_a_run_resumes_and_refuses_other_settings(trained, tmp_path, cli):
    folder = shutil.copytree(trained.folder.parent, tmp_path / "run")
    shutil.rmtree(folder / "bundle")
    (folder / "affine-depth.pt").unlink()
    assert cli(*arguments(folder, "--threads=1"))[0] == 0
    assert Bundle.open(folder / "bundle").manifest == trained.manifest
    status, _, error = cli(*arguments(folder, "--method=maml"))
    assert status == 2
    assert "another model, method or settings" in error


def test_shots_help_and_are_drawn_anew(world, episode):
    bundle = Bundle.open("compact")
    first, second = (
        few_shot_profile(bundle, "finetune", Rig(LOW), EpisodeDataset(), k) for k in (0, 1)
    )
    assert first.encoder_weights.checksum != second.encoder_weights.checksum
    errors = [
        depth_error(bundle, encoder_weights, world, episode)
        for encoder_weights in (None, first.encoder_weights)
    ]
    assert errors[1] < 0.85 * errors[0]


@pytest.mark.parametrize(
    ("adaptation", "least", "most"), [("none", 0, 0), ("maml", 0.5, 1), ("auto", 0.5, 1)]
)
def test_the_shipped_encoders_drive_a_low_robot(cli, adaptation, least, most):
    options = ["--camera=height=0.3", "--episodes=6", f"--adaptation={adaptation}", "--threads=1"]
    assert least <= cli("evaluate", "--model=compact", *options)[1]["sr"] <= most


def test_a_first_format_bundle_opens_and_adapts_by_geometry(first_format, frame):
    old = Navigator.load(first_format, LOW)
    geometry = Navigator.load("compact", LOW, precision="fp32", adaptation="reproject")
    for navigator in (old, geometry):
        navigator.reset("turn left")
    np.testing.assert_array_equal(*(one.step(*frame).probabilities for one in (old, geometry)))
    with pytest.raises(InputError, match="meta-train --method affine"):
        Navigator.load(first_format, adaptation="affine")
    with pytest.raises(InputError, match="needs samples"):
        Navigator.load("compact", adaptation="maml")


@pytest.mark.parametrize(
    ("model", "file"), [("default", "meta_train_dinov2"), ("compact", "meta_train")]
)
def test_the_shipped_config_is_the_shipped_encoders(model, file):
    settings = msgspec.to_builtins(read_config(resource("config", f"{file}.yaml"), MetaConfig))
    settings = json.loads(json.dumps(settings))
    for method in METHODS:
        assert Bundle.open(model).manifest.encoders[method].training.items() <= settings.items()
