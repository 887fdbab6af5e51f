import os
import re

import numpy as np
import pytest
import torch
import torchvision
from torch import nn
from torch.nn import functional as F

from vln_robot import Navigator
from vln_robot.networks.model import Model


def as_an_old_release(weights):
    names = {"0": "conv1", "1": "bn1", "4": "layer1", "5": "layer2", "6": "layer3", "7": "layer4"}
    old = {
        re.sub(r"(?<=cnn\.)\d", lambda m: names[m[0]], key).replace(
            "encoder.fc.1.", "encoder.fc."
        ): value
        for key, value in weights.items()
    }
    return old | {
        "critic.fc.weight": np.ones((1, 512)),
        "net.rgb_encoder.cnn.fc.bias": np.ones(1000),
    }


@pytest.fixture
def import_checkpoint(cli, vocabulary_file, tmp_path):
    def run(path, vocabulary=vocabulary_file):
        return cli(
            "import-vlnce", path, "--vocabulary", vocabulary, "--output", tmp_path / "bundle"
        )

    return run


@pytest.mark.parametrize("old", [False, True], ids=["current", "old"])
@pytest.mark.parametrize("policy", ["cma", "seq2seq"])
def test_the_recorded_probabilities(
    policy, old, records, seeded, save_checkpoint, import_checkpoint
):
    shapes, outputs = records(policy)
    weights = {name: seeded.weight(outputs["seed"], name, shape) for name, shape in shapes.items()}
    optimiser = {
        "state": {0: {"step": 3, "exp_avg": torch.ones(2)}},
        "param_groups": [{"betas": (0.9, 0.99)}],
    }
    path = save_checkpoint(
        as_an_old_release(weights) if old else weights,
        legacy=old,
        optim_state=optimiser,
        epoch=np.int64(3),
    )
    status, result, _ = import_checkpoint(path)
    assert (status, result["policy"]) == (0, policy)
    for backend in ["onnx"] if old else ["onnx", "torch"]:
        navigator = Navigator.load(
            result["bundle"], device="cpu", precision="fp32", backend=backend
        )
        for number, episode in enumerate(outputs["episodes"]):
            navigator.reset(
                tokens=[episode["tokens"]] * (1 + number)
            )  # repeating a wording changes nothing
            for index, step in enumerate(episode["steps"]):
                frame = seeded.observation(outputs["seed"], index)
                decision = navigator.step(*frame, previous_action=step["previous_action"])
                np.testing.assert_allclose(decision.probabilities, step["probabilities"], atol=1e-4)
                assert decision.progress == pytest.approx(step["progress"], abs=1e-4)


@pytest.mark.parametrize("policy", ["cma", "seq2seq"])
def test_the_options_that_have_no_record(
    policy, records, seeded, save_checkpoint, import_checkpoint
):
    """ResNet-18, normalised RGB, LSTMs and Seq2Seq's previous action, against plain torch."""
    shapes = {key: shape for key, shape in records(policy)[0].items() if ".cnn." not in key}
    trunk = nn.Sequential(*list(torchvision.models.resnet18().children())[:-2]).eval()
    shapes |= {
        f"net.rgb_encoder.cnn.{key}": value.shape for key, value in trunk.state_dict().items()
    }
    shapes["net.prev_action_embedding.weight"] = [5, 32]
    for key, shape in shapes.items():
        if "state_encoder" in key:
            shape[0] = 4 * 512
        if re.search(r"rgb_(linear.2|kv|encoder.fc.1).weight", key):
            shape[1] -= 2048 - 512
    shapes["net.state_encoder.rnn.weight_ih_l0"][1] += 32 * (policy == "seq2seq")
    weights = {
        key: torch.as_tensor(seeded.weight(2, key, list(shape))) for key, shape in shapes.items()
    }
    _, result, _ = import_checkpoint(save_checkpoint(weights, {"normalize_rgb": True}))
    navigator = Navigator.load(result["bundle"], device="cpu")
    frames, tokens, previous = (
        [seeded.observation(2, k) for k in range(3)],
        [7, 900, 23, 1],
        [None, 2, 1],
    )
    navigator.reset(tokens=[tokens])
    ours = [navigator.step(*frames[k], previous_action=previous[k]).probabilities for k in range(3)]

    def loaded(module, prefix):
        module.load_state_dict({key: weights[f"net.{prefix}.{key}"] for key in module.state_dict()})
        return module

    def linear(name, x):
        return F.linear(x, weights[f"net.{name}.weight"].flatten(1), weights[f"net.{name}.bias"])

    def lstm(name, x, size=512, **options):
        return loaded(nn.LSTM(x.shape[1], size, **options), name)(x)[0]

    def attend(query, keys, values):
        return (((keys * query[:, None]).sum(-1) / 16).softmax(-1)[..., None] * values).sum(1)

    with torch.no_grad():
        rgb, depth = (torch.as_tensor(np.stack(x)) for x in zip(*frames, strict=True))
        rgb = (rgb / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor(
            [0.229, 0.224, 0.225]
        )
        rgb = loaded(trunk, "rgb_encoder.cnn")(rgb.permute(0, 3, 1, 2))
        depth = Model.from_bundle(navigator.bundle).depth(depth).mT  # the records cover this trunk
        action = weights["net.prev_action_embedding.weight"][[0, 3, 2]]
        words = weights["net.instruction_encoder.embedding_layer.weight"][tokens]
        text = lstm("instruction_encoder.encoder_rnn", words, 128, bidirectional=policy == "cma")
        if policy == "seq2seq":
            seen = [
                linear("depth_encoder.visual_fc.1", depth.flatten(1)),
                linear("rgb_encoder.fc.1", rgb.mean((2, 3))),
            ]
            hidden = lstm(
                "state_encoder.rnn", torch.cat([text[[-1] * 3], *map(F.relu, seen), action], 1)
            )
        else:
            maps = {"rgb": F.adaptive_avg_pool2d(rgb, 4).flatten(2), "depth": depth}
            for name, cells in maps.items():
                table = weights[f"net.{name}_encoder.spatial_embeddings.weight"].view(1, 64, 16)
                maps[name] = torch.cat([cells, table.expand(3, -1, -1)], 1)
            seen = [
                linear("rgb_linear.2", maps["rgb"].mean(2)),
                linear("depth_linear.1", maps["depth"].flatten(1)),
            ]
            state = lstm("state_encoder.rnn", torch.cat([*map(F.relu, seen), action], 1))
            read = attend(linear("state_q", state), linear("text_k", text), text)
            pairs = [linear(f"{name}_kv", cells.mT) for name, cells in maps.items()]
            looked = [attend(linear("text_q", read), kv[..., :256], kv[..., 256:]) for kv in pairs]
            joined = linear("second_state_compress.0", torch.cat([state, read, *looked, action], 1))
            hidden = lstm("second_state_encoder.rnn", joined.relu())
        logits = F.linear(
            hidden, *(weights[f"action_distribution.linear.{p}"] for p in ("weight", "bias"))
        )
    np.testing.assert_allclose(ours, logits.softmax(1), atol=1e-4)


@pytest.mark.parametrize("legacy", [False, True])
def test_no_code_from_a_checkpoint_is_run(legacy, tmp_path, save_checkpoint, import_checkpoint):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    status, _, error = import_checkpoint(save_checkpoint({}, legacy=legacy, extra=Trap()))
    assert (status, (tmp_path / "ran").exists()) == (2, False)
    assert "state_dict" in error


def test_unusable_files_are_named_and_nothing_is_written(
    tmp_path, shared, records, save_checkpoint, import_checkpoint
):
    def refusal(*arguments):
        status, _, error = import_checkpoint(*arguments)
        assert (status, (tmp_path / "bundle").exists()) == (2, False)
        return error

    assert "No such file" in refusal(tmp_path / "absent.pth")
    assert "neither" in refusal(save_checkpoint({"net.other": np.ones(2)}))
    assert "ablate_rgb" in refusal(save_checkpoint({"net.other": np.ones(2)}, {"ablate_rgb": True}))
    path = save_checkpoint(
        {key: torch.zeros(1).expand(shape or [1]) for key, shape in records("seq2seq")[0].items()}
    )
    assert "2711" in refusal(path, shared / "data/vlnce/plain_val_seen.json.gz")
    path.write_bytes(path.read_bytes()[:1000])
    assert "damaged" in refusal(path)
