"""The RGB trunk in int8.

Rounding a ResNet-50 as it is changes too many decisions. So, after Nagel et al., Data-Free
Quantization (2019), its channels are first brought to like ranges, and the biases make up for the
mean error of the rounded weights.
"""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
from onnxruntime import quantization

from vln_robot.runtime.hardware import CPU

LEAST_RANGE = 0.2  # of a tensor's; a channel that is quieter on these frames may not be on others
LEVELS = 127
# The first block's MLP has a few huge activations: rounding it too gives five times the error.
_ROUNDED = re.compile(r"/blocks\.(?!0/(expand|contract))\d+/")
_PASSING = ("Relu", "MaxPool", "Add")  # scaling a channel before these scales it after them


def quantised(model: onnx.ModelProto, frames: np.ndarray) -> bytes:
    """`model` has its weights inside, and `frames` are inputs to take the ranges from."""

    class Frames(quantization.CalibrationDataReader):
        inputs = ({"rgb": frame[None]} for frame in frames)

        def get_next(self) -> dict[str, np.ndarray] | None:
            return next(self.inputs, None)

    with tempfile.TemporaryDirectory() as folder:
        whole, fused, small = (Path(folder, f"{name}.onnx") for name in ("fp32", "fused", "int8"))
        onnx.save(model, whole)
        quantization.quant_pre_process(whole, fused, skip_symbolic_shape=True)
        model = onnx.load(fused)
        trunk = [node for node in model.graph.node if "/trunk/" in node.name]
        _prepare(model, trunk, frames)
        onnx.save(model, fused)
        quantization.quantize_static(
            fused,
            small,
            Frames(),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_quantize=[node.name for node in trunk],
        )
        return small.read_bytes()


def quantised_transformer(model: onnx.ModelProto) -> bytes:
    """The blocks' matrices in 7 bits, which no CPU saturates on; ranges are found at run time."""
    with tempfile.TemporaryDirectory() as folder:
        whole, fused, small = (Path(folder, f"{name}.onnx") for name in ("fp32", "fused", "int8"))
        onnx.save(model, whole)
        options = ort.SessionOptions()  # which transposes the matrices once, and no more than that
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath, options.intra_op_num_threads = str(fused), 1
        ort.InferenceSession(whole, options, [CPU], disabled_optimizers=["MatMulAddFusion"])
        model = onnx.load(fused)
        quantization.quant_utils.add_pre_process_metadata(model)
        names = [node.name for node in model.graph.node if _ROUNDED.search(node.name)]
        quantization.quantize_dynamic(
            model, small, ["MatMul"], per_channel=True, reduce_range=True, nodes_to_quantize=names
        )
        return small.read_bytes()


def _prepare(model: onnx.ModelProto, trunk: Sequence[onnx.NodeProto], frames: np.ndarray) -> None:
    convolutions = [node for node in trunk if node.op_type == "Conv"]
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    means, peaks = _channels(model, {node.input[0] for node in convolutions}, frames)
    streams = _streams(trunk)
    scales = {}
    for stream in set(streams.values()) - {streams[convolutions[-1].output[0]]}:
        own = [
            peak / (peak.max() or 1) for name, peak in peaks.items() if streams.get(name) == stream
        ]
        # The root shares the unevenness between activations and weights.
        scales[stream] = np.sqrt(np.max(own, 0).clip(LEAST_RANGE))
    for node in convolutions:
        weight, bias = (onnx.numpy_helper.to_array(stored[name]) for name in node.input[1:])
        before, after = (
            scales.get(streams.get(name, ""), np.ones(1, np.float32))
            for name in (node.input[0], node.output[0])
        )
        weight = weight * before[:, None, None] / after[:, None, None, None]
        step = np.abs(weight).max((1, 2, 3), keepdims=True).clip(1e-12) / LEVELS
        rounded = np.round(weight / step) * step
        bias = bias / after - (rounded - weight).sum((2, 3)) @ (means[node.input[0]] / before)
        for name, value in zip(node.input[1:], (rounded, bias), strict=True):
            stored[name].CopyFrom(onnx.numpy_helper.from_array(value.astype(np.float32), name))


def _streams(trunk: Sequence[onnx.NodeProto]) -> dict[str, str]:
    """Tensors whose channels must be scaled together, as along a shortcut, get the same name."""
    streams: dict[str, str] = {}
    for node in trunk:
        if node.op_type == "Conv" or node.op_type in _PASSING:
            joined = {streams[name] for name in node.input} if node.op_type in _PASSING else ()
            members = [name for name, stream in streams.items() if stream in joined]
            streams |= dict.fromkeys([*members, node.output[0]], node.output[0])
    return streams


def _channels(
    model: onnx.ModelProto, names: set[str], frames: np.ndarray
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """For each of these tensors, each channel's mean and its greatest value."""
    tapped, options = onnx.ModelProto(), ort.SessionOptions()
    tapped.CopyFrom(model)
    tapped.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options.intra_op_num_threads = 1
    session = ort.InferenceSession(tapped.SerializeToString(), options, [CPU])
    means: dict[str, np.ndarray] = {}
    peaks: dict[str, np.ndarray] = {}
    for frame in frames:
        for name, values in zip(names, session.run(list(names), {"rgb": frame[None]}), strict=True):
            means[name] = means.get(name, 0) + values.mean((0, 2, 3)) / len(frames)
            peaks[name] = np.maximum(peaks.get(name, 0), values.max((0, 2, 3)))
    return means, peaks
