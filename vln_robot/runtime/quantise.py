"""The RGB encoder in int8, made on first use and cached. The depth encoder gains too little."""

from __future__ import annotations

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime as ort

from vln_robot.files import replacing
from vln_robot.runtime.bundle import Bundle
from vln_robot.runtime.overlay import Overlay

CACHED_GRAPHS = 12


def int8_graph(bundle: Bundle, overlay: Overlay) -> bytes:
    sources = f"{bundle.checksum} {overlay.checksum} {ort.__version__}"
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vln_robot" / "int8"
    path = folder / f"{hashlib.sha256(sources.encode()).hexdigest()[:32]}.onnx"
    with suppress(OSError):
        return path.read_bytes()
    graph = _quantised(bundle.graph("rgb"), bundle.weights(overlay), overlay.frames())
    with suppress(OSError):  # a robot's disk may be read-only
        for old in sorted(folder.glob("[!.]*.onnx"), key=os.path.getmtime)[:-CACHED_GRAPHS]:
            old.unlink()
        with replacing(path) as scratch:
            scratch.write_bytes(graph)
    return graph


def _quantised(graph: bytes, weights: dict[str, np.ndarray], frames: np.ndarray) -> bytes:
    import onnx
    from onnxruntime import quantization

    class Frames(quantization.CalibrationDataReader):
        inputs = ({"rgb": frame[None]} for frame in frames)

        def get_next(self) -> dict[str, np.ndarray] | None:
            return next(self.inputs, None)

    model = onnx.load_from_string(graph)
    for tensor in model.graph.initializer:
        if tensor.name in weights:
            tensor.CopyFrom(onnx.numpy_helper.from_array(weights[tensor.name], tensor.name))
    with tempfile.TemporaryDirectory() as folder:
        whole, fused, small = (Path(folder, f"{name}.onnx") for name in ("fp32", "fused", "int8"))
        onnx.save(model, whole)
        quantization.quant_pre_process(whole, fused, skip_symbolic_shape=True)
        trunk = [node.name for node in onnx.load(fused).graph.node if "/trunk/" in node.name]
        quantization.quantize_static(
            fused,
            small,
            Frames(),
            per_channel=True,
            reduce_range=True,  # without VNNI, x86 saturates on weights of more than 7 bits
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_quantize=trunk,
        )
        return small.read_bytes()
