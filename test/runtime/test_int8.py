import numpy as np
import pytest

from vln_robot import InputError, Navigator
from vln_robot.runtime.bundle import REFERENCE, Bundle
from vln_robot.runtime.overlay import Agreement, EncoderNotes, Overlay


def test_auto_takes_int8_only_once_it_has_been_checked(cli, tmp_path):
    bundle, failed = Bundle.open(), Agreement(moves=1000, same_moves=970, stops=10, same_stops=10)
    bundle.copy(tmp_path / "unchecked", {REFERENCE: Overlay()})
    bundle.copy(
        tmp_path / "failed",
        {REFERENCE: Overlay(bundle.overlay(REFERENCE).data, EncoderNotes(int8=failed))},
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


def test_int8_needs_no_cache_and_gives_the_same_from_one(tmp_path, monkeypatch, frame):
    (tmp_path / "a file").touch()
    results = []
    for folder in ("a file", "cache", "cache"):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / folder))
        navigator = Navigator.load(precision="int8")
        navigator.reset("go to the kitchen")
        results.append(navigator.step(*frame).probabilities)
    assert len(list(tmp_path.glob("cache/**/*.onnx"))) == 1
    assert (np.array(results) == results[0]).all()
