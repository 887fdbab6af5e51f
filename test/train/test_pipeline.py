import subprocess
import sys
import time

import msgspec
import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from vln_robot import Navigator
from vln_robot.core.resources import resource
from vln_robot.runtime.bundle import Bundle
from vln_robot.train.config import TrainConfig, read_config

SMALL = {
    "architecture.rgb": "{image_size: 48, block: basic, stages: [1, 1], planes: 8, compress_to: "
    "50, grid: [3, 6]}",
    "architecture.state_size": 64,
    "perception": '{imagenet: "", steps: 4, batch: 4, rate: 0.002}',
    "words": '{model: "", widen: false, wordnet: "", casual: 0.5, noise: 0.3}',
    "imitation": "{episodes: 6, steps: 50, slips: 0.03}",
    "dagger": "{rounds: 2, bumps: 0.1, episodes: 2, steps: 25}",
    "batch": 4,
    "validation_episodes": 0,
}


def arguments(folder, **changes):
    settings = [f"--set={key}={value}" for key, value in (SMALL | changes).items()]
    config = f"--config={resource('config', 'train_compact.yaml')}"
    return ["train", config, "--output", str(folder), "--device=cpu", "--threads=1", *settings]


def train(folder, *more, **changes):
    subprocess.run(
        [sys.executable, "-m", "vln_robot", *arguments(folder, **changes), *more], check=True
    )
    return Bundle.open(folder / "bundle")


def curve(folder, name):
    return [
        event.value for event in EventAccumulator(str(folder / "curves")).Reload().Scalars(name)
    ]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(tmp_path_factory.mktemp("run")).folder.parent


def test_training_learns_and_gives_a_bundle(run, frame):
    losses = curve(run, "navigator/action")
    assert losses[-1] < 0.9 * losses[0]
    navigator = Navigator.load(run / "bundle")
    navigator.reset("turn left")
    assert navigator.step(*frame).probabilities.sum() == pytest.approx(1)


def test_a_killed_run_resumes_to_the_same_weights(run, tmp_path):
    with subprocess.Popen([sys.executable, "-m", "vln_robot", *arguments(tmp_path)]) as process:
        while not list(tmp_path.glob("experience/dagger0-*.json")):
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    assert not (tmp_path / "bundle").exists()
    assert train(tmp_path).manifest.checksums == Bundle.open(run / "bundle").manifest.checksums


def test_a_seq2seq_reuses_the_frozen_encoders(run, tmp_path):
    changes = {"architecture.policy": "seq2seq", "architecture.bidirectional": "false"}
    ours, theirs = (
        train(tmp_path, "--reuse", run, **changes).weights(),
        Bundle.open(run / "bundle").weights(),
    )
    assert "policy.state_query.weight" not in ours
    for name in (name for name in theirs if name.startswith(("rgb.", "depth."))):
        np.testing.assert_array_equal(ours[name], theirs[name])


def test_two_ranks_collect_train_and_validate(tmp_path, torchrun):
    torchrun(
        *arguments(
            tmp_path,
            validation_episodes=2,
            dagger="{rounds: 1, bumps: 0.1, episodes: 2, steps: 50}",
        )
    )
    assert Bundle.open(tmp_path / "bundle").manifest.training["ranks"] == 2
    losses = curve(tmp_path, "navigator/action")
    assert losses[-1] < 0.9 * losses[0]
    assert len(curve(tmp_path, "val_unseen/sr")) == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"seed": 1}, "other settings"), ({"bacth": 1}, "bacth"), ({"batch": 0}, "batch")],
)
def test_other_or_wrong_settings_leave_a_run_alone(run, cli, changes, message):
    status, _, error = cli(*arguments(run, **changes))
    assert status == 2
    assert message in error


def test_the_oracles_share_is_the_papers():
    path = resource("config", "train_compact.yaml")
    seq2seq = read_config(
        path, TrainConfig, ["architecture.policy=seq2seq", "architecture.bidirectional=false"]
    )
    assert [seq2seq.oracle_share(n) for n in range(3)] == [1, 0.75, 0.75**2]
    assert [read_config(path, TrainConfig).oracle_share(n) for n in range(3)] == [
        0.75,
        0.75**2,
        0.75**3,
    ]


def test_the_shipped_configs_are_the_shipped_models():
    default = read_config(resource("config", "train.yaml"), TrainConfig)
    assert default.architecture == Bundle.open("default").manifest.architecture
    manifest = Bundle.open("compact").manifest
    config = read_config(resource("config", "train_compact.yaml"), TrainConfig)
    trained = manifest.training | {"architecture": manifest.architecture}
    del trained["ranks"]
    assert msgspec.convert(trained, TrainConfig, from_attributes=True) == config


def test_a_navigator_on_dinov2_inherits_and_ends_as_a_bundle_without_its_backbone(tmp_path):
    changes = {
        "architecture.rgb.image_size": 56,
        "detector": '{furniture: "", textures: "", pictures: 16, steps: 3, batch: 4, rate: 0.003}',
        "words": SMALL["words"],
        "imitation": "{episodes: 4, steps: 2, slips: 0.03}",
        "dagger": "{rounds: 1, bumps: 0.1, misled: 0.5, episodes: 4, steps: 2}",
        "encoded": "{rounds: 1, episodes: 1, steps: 2}",
        "batch": 4,
        "confidence_episodes": 0,
    }
    settings = [f"--set={key}={value}" for key, value in changes.items()]
    command = [sys.executable, "-m", "vln_robot", "train", "--output", tmp_path, "--threads=1"]
    subprocess.run([*command, *settings], check=True)
    bundle, parent = Bundle.open(tmp_path / "bundle"), Bundle.open("compact")
    assert (bundle.folder / "weights.safetensors").stat().st_size < 10e6
    ours, theirs = (one.weights(graphs=["depth", "policy"]) for one in (bundle, parent))
    assert all((ours[name] == theirs[name]).all() for name in ours if name.startswith("depth."))
    assert 0 < np.abs(ours["policy.action.weight"] - theirs["policy.action.weight"]).max() < 0.02
    assert bundle.manifest.encoders["reference"].int8.moves > 200
