import os
import subprocess
import sys

import msgspec
import numpy as np
import pytest
import torch
from transformers import Dinov2Model

from vln_robot import VlnError
from vln_robot.networks.vit import VisionTransformer
from vln_robot.runtime import dinov2
from vln_robot.runtime.pretrained import Pretrained

SMALL = msgspec.structs.replace(
    dinov2.SOURCE,
    file="config.json",
    sha256="1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d",
)


def offline(*arguments, **variables):
    command = [sys.executable, "-m", "vln_robot", *map(str, arguments)]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", **variables}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


def test_our_transformer_is_the_published_one(tmp_path):
    SMALL.read()
    weights, ours = dinov2.backbone_weights(dinov2.SOURCE, 126), VisionTransformer(126)
    ours.load_state_dict(
        {name.removeprefix(dinov2.PREFIX): torch.from_numpy(w) for name, w in weights.items()}
    )
    rgb = torch.from_numpy(np.random.default_rng(0).integers(256, size=(1, 126, 126, 3)))
    pixels = (rgb / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    theirs = Dinov2Model.from_pretrained(SMALL.path().parent)(pixels.permute(0, 3, 1, 2))
    torch.testing.assert_close(ours(rgb), theirs.last_hidden_state, atol=5e-3, rtol=0)


def test_a_damaged_file_is_fetched_again(tmp_path):
    whole = SMALL.read(tmp_path)
    SMALL.path(tmp_path).write_bytes(whole[:-1])
    assert SMALL.read(tmp_path) == whole == SMALL.path(tmp_path).read_bytes()


def test_a_download_with_the_wrong_checksum_is_not_kept(tmp_path):
    with pytest.raises(VlnError, match="checksum is wrong"):
        msgspec.structs.replace(SMALL, sha256="0" * 64).read(tmp_path)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize("change", [{"file": "../../.bashrc"}, {"model": "../.."}])
def test_a_manifest_cannot_name_a_file_outside_the_folder(change):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(msgspec.to_builtins(SMALL) | change, Pretrained)


def test_an_offline_robot_is_told_what_to_do_and_then_works(tmp_path, cli):
    options = ("evaluate", "--split=short", "--episodes=1", "--threads=1", "--precision=fp32")
    folder = {"VLN_ROBOT_WEIGHTS": str(tmp_path)}
    failed = offline(*options, **folder)
    assert failed.returncode == 1
    assert "vln-robot download" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert cli("download", "--output", tmp_path)[0] == 0
    assert offline(*options, **folder).returncode == 0
