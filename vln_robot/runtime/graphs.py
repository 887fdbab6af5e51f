"""An encoder's graph with its weights inside, in each precision."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime as ort

from vln_robot.core.files import replacing
from vln_robot.runtime.bundle import Bundle
from vln_robot.runtime.encoder_weights import EncoderWeights
from vln_robot.runtime.pretrained import cache_folder

if TYPE_CHECKING:
    import onnx

CACHED_GRAPHS = 12
RECIPE = 2  # goes up when graphs are made in another way


def cache_path(kind: str, bundle: Bundle, encoder_weights: EncoderWeights) -> Path:
    """Where to keep what is made from these very encoders."""
    sources = f"{bundle.checksum} {encoder_weights.checksum} {ort.__version__} {RECIPE}"
    return cache_folder() / kind / hashlib.sha256(sources.encode()).hexdigest()[:32]


def float_graph(graph: bytes, weights: Mapping[str, np.ndarray], *, half: bool) -> bytes:
    """With `half`, it computes in fp16; its inputs and outputs are as they were."""
    model = _filled(graph, weights)
    if half:
        from onnxruntime.transformers.float16 import convert_float_to_float16

        model = convert_float_to_float16(model, keep_io_types=True)
    return model.SerializeToString()


def int8_graph(bundle: Bundle, encoder_weights: EncoderWeights) -> Path | bytes:
    """The RGB encoder, made on first use and cached. The depth encoder gains too little."""
    path = cache_path("int8", bundle, encoder_weights).with_suffix(".onnx")
    if os.access(path, os.R_OK):
        return path  # ONNX Runtime would hold on to bytes
    from vln_robot.runtime.quantise import quantised, quantised_transformer

    model = _filled(bundle.graph("rgb"), bundle.weights(encoder_weights, ["rgb"]))
    transformer = bundle.manifest.backbone
    graph = (
        quantised_transformer(model) if transformer else quantised(model, encoder_weights.frames())
    )
    with suppress(OSError):  # a robot's disk may be read-only
        for old in sorted(path.parent.glob("[!.]*.onnx"), key=os.path.getmtime)[:-CACHED_GRAPHS]:
            old.unlink()
        with replacing(path) as scratch:
            scratch.write_bytes(graph)
    return graph


def _filled(graph: bytes, weights: Mapping[str, np.ndarray]) -> onnx.ModelProto:
    import onnx

    model = onnx.load_from_string(graph)
    for tensor in model.graph.initializer:
        if tensor.name in weights:
            tensor.CopyFrom(onnx.numpy_helper.from_array(weights[tensor.name], tensor.name))
    return model
