import json
import shutil

import pytest

from vln_robot import InputError, Navigator
from vln_robot.runtime.bundle import Bundle

FILES = [
    "manifest.json",
    "vocabulary.json",
    "weights.safetensors",
    "rgb.onnx",
    "policy.onnx",
    "reference.safetensors",
]


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(Bundle.open("compact").folder, tmp_path / "bundle")


@pytest.mark.parametrize(("name", "generator"), [("compact", 1), ("default", 2)])
def test_a_shipped_bundle_is_small_and_names_its_generator(name, generator):
    bundle = Bundle.open(name)
    sizes = {path.name: path.stat().st_size for path in bundle.folder.iterdir()}
    assert sum(sizes.values()) < 40e6
    assert max(size for name, size in sizes.items() if name.endswith(".onnx")) < 300e3
    assert bundle.manifest.generator_version == generator


@pytest.mark.parametrize("name", FILES)
def test_a_cut_or_missing_file_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-10])
    with pytest.raises(InputError, match=name):
        Navigator.load(copy, precision="fp32")
    (copy / name).unlink()
    with pytest.raises(InputError, match=name):
        Navigator.load(copy, precision="fp32")


def test_a_bundle_of_the_third_format_decides_as_it_did(copy, navigator, frame):
    manifest = json.loads((copy / "manifest.json").read_text()) | {"format_version": 3}
    del manifest["detections"], manifest["rooms"]
    (copy / "manifest.json").write_text(json.dumps(manifest))
    decisions = []
    for one in (Navigator.load(copy, device="cpu", threads=1), navigator):
        one.reset("turn left")
        decisions.append(one.step(*frame))
    assert (decisions[0].probabilities == decisions[1].probabilities).all()
    assert decisions[0].confidence is None


def test_a_manifest_saved_on_windows_opens(copy):
    path = copy / "manifest.json"
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert Bundle.open(copy).manifest == Bundle.open("compact").manifest


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest: manifest.update(format_version=99, more=1), "upgrade"),
        (lambda manifest: manifest.update(step_m=0.5), "step_m"),
        (lambda manifest: manifest["architecture"].update(state_size=99), "don't fit"),
    ],
)
def test_a_manifest_that_cannot_be_honoured_is_refused(copy, change, message):
    manifest = json.loads((copy / "manifest.json").read_text())
    change(manifest)
    (copy / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=message):
        Navigator.load(copy, precision="fp32")
