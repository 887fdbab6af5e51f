"""A model as a bundle: ONNX graphs without weights, beside the one file that holds them."""

from __future__ import annotations

import copy
import io
import warnings
from pathlib import Path

import onnx
import torch
from msgspec.structs import replace
from torch import Tensor, nn

from vln_robot.language.vocabulary import Vocabulary
from vln_robot.networks.model import Model
from vln_robot.runtime import dinov2
from vln_robot.runtime.architecture import LOCAL_MAP_FEATURES, WORDING_SLOTS
from vln_robot.runtime.bundle import GRAPH_INPUTS, WEIGHTS, Manifest, write_bundle

_FREE_AXES = {name: {1: "wordings", 2: "length"} for name in ("tokens", "text", "mask")}
_POLICY_OUTPUTS = ["logits", "progress", "word_attention", "next_state", "on_route"]


def export_bundle(
    folder: Path, model: Model, vocabulary: Vocabulary, manifest: Manifest, *, half: bool
) -> None:
    model = copy.deepcopy(model).cpu().eval()
    config = model.config
    rgb = torch.zeros(1, config.rgb.image_size, config.rgb.image_size, 3, dtype=torch.uint8)
    depth = torch.zeros(1, config.depth.image_size, config.depth.image_size)
    tokens = torch.ones(config.views, WORDING_SLOTS, 5, dtype=torch.long)
    with torch.no_grad():
        step = (
            model.rgb(rgb).repeat(config.views, 1, 1, 1),
            model.depth(depth).repeat(config.views, 1, 1, 1),
            torch.zeros(config.views, 1, dtype=torch.long),
            model.text(tokens),
            tokens > 0,
            torch.zeros(config.state_shape),
            torch.zeros(config.views, 1, LOCAL_MAP_FEATURES),
        )
    examples = {"rgb": (rgb,), "depth": (depth,), "text": (tokens,), "policy": step}
    graphs = {
        name: _graph(name, model.get_submodule(name), inputs) for name, inputs in examples.items()
    }
    # Vectors stay in fp32: they are small, and BatchNorm's variances may not fit in fp16.
    weights = {
        name: (weight.half() if half and weight.ndim > 1 else weight).numpy().copy(order="C")
        for name, weight in model.state_dict().items()
        if not name.startswith(dinov2.PREFIX)
    }
    if config.rgb.block == "dinov2":
        manifest = replace(manifest, backbone=dinov2.SOURCE)
    write_bundle(folder, manifest, vocabulary, weights, graphs)


def _graph(name: str, module: nn.Module, inputs: tuple[Tensor, ...]) -> bytes:
    """The module's graph, with each weight an external tensor under its name in the bundle."""
    buffer, input_names = io.BytesIO(), GRAPH_INPUTS[name]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module,
            inputs,
            buffer,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            export_params=False,
            do_constant_folding=False,
            input_names=input_names,
            output_names=_POLICY_OUTPUTS if name == "policy" else ["features"],
            dynamic_axes={key: axes for key, axes in _FREE_AXES.items() if key in input_names},
        )
    proto = onnx.load_from_string(buffer.getvalue())
    graph, weights = proto.graph, module.state_dict()
    del graph.output[len(_POLICY_OUTPUTS) :]
    for node in graph.node:
        node.doc_string = ""  # stack traces, with the exporting machine's paths
        node.input[:] = [
            f"{name}.{source}" if source in weights else source for source in node.input
        ]
    for source in [source for source in graph.input if source.name in weights]:
        graph.input.remove(source)
    for key, weight in weights.items():
        if weight.is_floating_point():
            tensor = graph.initializer.add(name=f"{name}.{key}", dims=weight.shape)
            tensor.data_type, tensor.data_location = (
                onnx.TensorProto.FLOAT,
                onnx.TensorProto.EXTERNAL,
            )
            tensor.external_data.add(key="location", value=WEIGHTS)
    return proto.SerializeToString()
