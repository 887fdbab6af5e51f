"""Turns a VLN-CE checkpoint into a bundle that computes the same."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import msgspec
import torch
from torch import Tensor

from vln_robot.core.errors import InputError
from vln_robot.core.files import read_json
from vln_robot.language.vocabulary import Vocabulary
from vln_robot.networks.checkpoint import read_checkpoint
from vln_robot.networks.export import export_bundle
from vln_robot.networks.model import Model
from vln_robot.runtime.architecture import Architecture, Rnn, Trunk
from vln_robot.runtime.bundle import Manifest

Weights = dict[str, Tensor]

# Their names to ours, applied in order. What is left over at the end is not used.
_RENAMES = [
    (r"^net\.", ""),
    (r"^rgb_encoder\.cnn\.0\.", "rgb.trunk.conv1."),
    (r"^rgb_encoder\.cnn\.1\.", "rgb.trunk.bn1."),
    *((rf"^rgb_encoder\.cnn\.{stage + 3}\.", f"rgb.trunk.layer{stage}.") for stage in (1, 2, 3, 4)),
    (r"^rgb_encoder\.cnn\.", "rgb.trunk."),
    (r"^depth_encoder\.visual_encoder\.compression\.", "depth.compress."),
    (r"^depth_encoder\.visual_encoder\.backbone\.", "depth.trunk."),
    (r"\.(conv1|convs)\.0\.", ".conv1."),
    (r"\.(conv1|convs)\.1\.", ".bn1."),
    (r"\.convs\.3\.", ".conv2."),
    (r"\.convs\.4\.", ".bn2."),
    (r"\.convs\.6\.", ".conv3."),
    (r"\.convs\.7\.", ".bn3."),
    (r"^instruction_encoder\.embedding_layer\.", "text.embedding."),
    (r"^instruction_encoder\.encoder_rnn\.(.*)_reverse$", r"text.readers.0.backwards.\1"),
    (r"^instruction_encoder\.encoder_rnn\.", "text.readers.0.forwards."),
    (r"^(rgb_linear\.2|rgb_encoder\.fc(\.1)?)\.", "policy.rgb_summary."),
    (r"^(depth_linear\.1|depth_encoder\.visual_fc\.1)\.", "policy.depth_summary."),
    (r"^prev_action_embedding\.", "policy.previous."),
    (r"^second_state_compress\.0\.", "policy.compress."),
    (r"^state_q\.", "policy.state_query."),
    (r"^text_q\.", "policy.text_query."),
    (r"^progress_monitor\.", "policy.progress."),
    (r"^action_distribution\.linear\.", "policy.action."),
]


class _Words(msgspec.Struct):
    word_list: list[str]


class _Episodes(msgspec.Struct):
    instruction_vocab: _Words


def import_checkpoint(checkpoint: Path, episodes: Path, output: Path) -> Architecture:
    words = read_json(episodes, _Episodes, "VLN-CE episodes").instruction_vocab.word_list
    theirs, config = read_checkpoint(checkpoint)
    weights = {
        _rename(name): w.float() if w.is_floating_point() else w for name, w in theirs.items()
    }
    _refuse_unsupported(config)
    try:
        architecture = _architecture(weights, bool(_setting(config, "MODEL.normalize_rgb")))
        rows = len(weights["text.embedding.weight"])
        if rows != len(words):
            raise InputError(
                f"the checkpoint knows {rows} words, but {episodes} lists {len(words)}: use an "
                "episode file of the data set that it was trained on, usually "
                "R2R_VLNCE_v1-3_preprocessed"
            )
        model = Model(architecture, rows)
        _load(model, _rearrange(weights, architecture))
    except KeyError as error:
        raise InputError(
            f"{checkpoint} is neither VLN-CE's CMA nor its Seq2Seq: it has no weight for {error}"
        ) from error
    except (RuntimeError, IndexError) as error:
        raise InputError(
            f"{checkpoint} has weights of unexpected shapes: {str(error)[:300]}"
        ) from error
    manifest = Manifest(architecture=architecture, training={"imported_from": checkpoint.name})
    export_bundle(output, model, Vocabulary(words), manifest, half=False)
    return architecture


def _rename(name: str) -> str:
    for pattern, replacement in _RENAMES:
        name = re.sub(pattern, replacement, name)
    return name


def _setting(config: Any, path: str) -> Any:
    for key in path.split("."):
        config = config.get(key) if isinstance(config, dict) else None
    return config


def _refuse_unsupported(config: dict[str, Any]) -> None:
    usual = {f"MODEL.ablate_{sense}": False for sense in ("rgb", "depth", "instruction")}
    usual_steps = {
        "TASK_CONFIG.SIMULATOR.FORWARD_STEP_SIZE": 0.25,
        "TASK_CONFIG.SIMULATOR.TURN_ANGLE": 15,
    }
    for path, expected in (usual | usual_steps).items():
        if (found := _setting(config, path)) not in (None, expected):
            raise InputError(f"the checkpoint has {path} = {found}: only {expected} is supported")


def _architecture(weights: Weights, normalize_rgb: bool) -> Architecture:
    """From the weights' shapes, which can't disagree with them as a configuration can."""

    def rnn(name: str) -> tuple[Rnn, int]:
        rows, size = weights[f"{name}.weight_hh_l0"].shape
        return "LSTM" if rows == 4 * size else "GRU", size

    cma = "state_encoder.rnn.weight_hh_l0" in weights and "rgb_kv.weight" in weights
    (text_rnn, text_size), (state_rnn, state_size) = (
        rnn("text.readers.0.forwards"),
        rnn("state_encoder.rnn"),
    )
    rgb_size, depth_size = (
        len(weights[f"policy.{name}_summary.bias"]) for name in ("rgb", "depth")
    )
    inputs = weights["state_encoder.rnn.weight_ih_l0"].shape[1]
    resnet50 = "rgb.trunk.layer1.0.conv3.weight" in weights
    return Architecture(
        policy="cma" if cma else "seq2seq",
        rgb=Trunk(
            image_size=224,
            block="bottleneck" if resnet50 else "basic",
            stages=(3, 4, 6, 3) if resnet50 else (2, 2, 2, 2),
            grid=(4, 4) if cma else (1, 1),
        ),
        normalize_rgb=normalize_rgb,
        word_size=weights["text.embedding.weight"].shape[1],
        text_size=text_size,
        text_rnn=text_rnn,
        bidirectional="text.readers.0.backwards.weight_hh_l0" in weights,
        rgb_size=rgb_size,
        depth_size=depth_size,
        action_size=inputs - rgb_size - depth_size - (0 if cma else text_size),
        state_size=state_size,
        state_rnn=state_rnn,
    )


def _rearrange(theirs: Weights, config: Architecture) -> Weights:
    """Where layouts differ: our cells come before channels, and positions stand apart."""
    cma, keys = config.policy == "cma", config.state_size // 2
    memories = (
        {"state_encoder": "seen", "second_state_encoder": "decide"}
        if cma
        else {"state_encoder": "decide"}
    )
    ours = dict(theirs)
    for name, weight in theirs.items():
        owner, _, rest = name.partition(".")
        if owner in memories:
            ours[f"policy.{memories[owner]}.{rest}"] = weight
    for name, trunk in (("rgb", config.rgb), ("depth", config.depth)):
        summary = f"policy.{name}_summary"
        weight = theirs[f"{summary}.weight"].view(
            len(theirs[f"{summary}.bias"]), -1, 1 if name == "rgb" else trunk.cells
        )
        ours[f"{summary}.weight"] = weight[:, : trunk.channels].mT.flatten(1)
        if not cma:
            continue
        # VLN-CE reshapes this table to channels × cells; it does not transpose it.
        positions = theirs[f"{name}_encoder.spatial_embeddings.weight"].reshape(-1, trunk.cells)
        # The summaries see the same positions at every step, which is a bias.
        constant = positions.mean(1, keepdim=True) if name == "rgb" else positions
        ours[f"{summary}.bias"] = theirs[f"{summary}.bias"] + (
            weight[:, trunk.channels :] * constant
        ).sum((1, 2))
        attention, both = f"policy.{name}_attention", theirs[f"{name}_kv.weight"][..., 0]
        ours[f"{attention}.positions"] = positions.T
        ours[f"{attention}.key.weight"] = both[:keys].T
        ours[f"{attention}.value.weight"] = both[keys:]
        ours[f"{attention}.value.bias"] = theirs[f"{name}_kv.bias"][keys:]
    if cma:
        ours["policy.text_key.weight"] = theirs["text_k.weight"][..., 0].T
    return ours


def _load(model: Model, weights: Weights) -> None:
    optional = ("num_batches_tracked", "progress.weight", "progress.bias")
    chosen = {
        name: weights.get(name, torch.zeros_like(own)) if name.endswith(optional) else weights[name]
        for name, own in model.state_dict().items()
    }
    if not all(weight.isfinite().all() for weight in chosen.values()):
        raise InputError("the checkpoint has weights that are NaN or infinite: use an earlier one")
    model.load_state_dict(chosen)
