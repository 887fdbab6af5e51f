import numpy as np
import pytest
from PIL import Image

from vln_robot import Action, InputError, Navigator
from vln_robot.runtime.bundle import REFERENCE, Bundle
from vln_robot.runtime.encoder_weights import Agreement, EncoderNotes, EncoderWeights
from vln_robot.runtime.hardware import int8_saturates


def test_auto_takes_int8_only_once_it_has_been_checked(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("vln_robot.adapt.agreement.WALKS", 8)
    bundle, failed = (
        Bundle.open("compact"),
        Agreement(moves=1000, same_moves=970, stops=10, same_stops=10),
    )
    bundle.copy(tmp_path / "unchecked", {REFERENCE: EncoderWeights()})
    bundle.copy(
        tmp_path / "failed",
        {
            REFERENCE: EncoderWeights(
                bundle.encoder_weights(REFERENCE).data, EncoderNotes(int8=failed)
            )
        },
    )
    with pytest.raises(InputError, match="vln-robot quantise"):
        Navigator.load(tmp_path / "unchecked", precision="int8")
    status, result, _ = cli(
        "quantise", "--model", tmp_path / "unchecked", "--output", tmp_path / "checked"
    )
    assert (status, result["passes"]) == (0, True)
    models = [
        Navigator.load(tmp_path / name, device="cpu") for name in ("unchecked", "failed", "checked")
    ]
    assert [one.precision for one in models] == ["fp32", "fp32", "int8"]


@pytest.mark.parametrize("saturates", sorted({int8_saturates(), True}))
def test_int8_stays_near_fp32_on_real_frames(shared, monkeypatch, saturates):
    monkeypatch.setattr("vln_robot.runtime.onnx_session.int8_saturates", lambda: saturates)
    paths, odds = sorted(shared.glob("data/rgbd/7scenes/*.color.jpg"))[::4], []
    for precision in ("fp32", "int8"):
        navigator = Navigator.load("compact", device="cpu", precision=precision, adaptation="none")
        navigator.reset("Pass the table and stop by the chair.")
        for path in paths:
            depth = np.array(Image.open(str(path).replace("color.jpg", "depth.png"))) % 65535 / 1000
            decision = navigator.step(np.array(Image.open(path)), depth, None, Action.FORWARD)
            odds.append(decision.probabilities)
    assert 0 < np.abs(np.subtract(*np.split(np.array(odds), 2))).max() < 0.05


def test_int8_needs_no_cache_and_gives_the_same_from_one(tmp_path, monkeypatch, frame):
    (tmp_path / "a file").touch()
    results = []
    for folder in ("a file", "cache", "cache"):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / folder))
        navigator = Navigator.load("compact", precision="int8")
        navigator.reset("go to the kitchen")
        results.append(navigator.step(*frame).probabilities)
    assert len(list(tmp_path.glob("cache/**/*.onnx"))) == 1
    assert (np.array(results) == results[0]).all()
