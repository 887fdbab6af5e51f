import msgspec
import numpy as np
import pytest
import torch

from vln_robot import InputError, Navigator
from vln_robot.networks.export import export_bundle
from vln_robot.networks.model import Model
from vln_robot.networks.pooling import attend_to_words, pool_wordings
from vln_robot.runtime.bundle import Manifest


def test_each_wording_is_attended_to_apart_and_padding_is_not():
    mask = torch.tensor([[[True, True, True], [True, False, False]]])
    weights = attend_to_words(torch.zeros(1, 1, 4), torch.ones(1, 2, 3, 4), mask)
    torch.testing.assert_close(weights[0, :, 0], torch.tensor([[1 / 3] * 3, [1, 0, 0]]))


def test_the_three_poolings():
    contexts = torch.tensor([[1.0, 6], [2, 0], [6, 3]])[None, :, None]
    pooled = {how: pool_wordings(contexts, how)[0, 0].tolist() for how in ("mean", "max", "concat")}
    assert pooled == {"mean": [3, 3], "max": [6, 6], "concat": [1, 6, 2, 0, 6, 3]}


@pytest.mark.parametrize("policy", ["cma", "seq2seq"])
@pytest.mark.parametrize("pooling", ["max", "concat", "separate"])
def test_each_pooling_runs_from_a_bundle(policy, pooling, navigator, frame, tmp_path):
    torch.manual_seed(0)
    config = navigator.bundle.manifest.architecture
    config = msgspec.structs.replace(
        config, pooling=pooling, policy=policy, bidirectional=policy == "cma"
    )
    model = Model(config, len(navigator.vocabulary))
    export_bundle(tmp_path, model, navigator.vocabulary, Manifest(architecture=config), half=False)
    results = []
    for backend in ("onnx", "torch"):
        other = Navigator.load(tmp_path, device="cpu", backend=backend)
        other.reset(["turn left", "go to the kitchen and wait there by the fridge"])
        results.append([other.step(*frame).probabilities for _ in range(2)])
    np.testing.assert_allclose(*results, atol=1e-5)
    if config.has_slots:
        with pytest.raises(InputError, match="at most 3"):
            other.reset(["stop"] * 4)
