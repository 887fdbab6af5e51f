"""Runs a bundle's graphs through ONNX Runtime."""

from __future__ import annotations

import ctypes
from typing import Protocol

import numpy as np
import onnxruntime as ort

from vln_robot.errors import InputError, VlnError
from vln_robot.runtime.bundle import GRAPH_INPUTS, Bundle

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_ENCODERS = ("rgb", "depth")


class Session(Protocol):
    device: str  # where the encoders really run: "cpu" or "cuda"

    def run(self, graph: str, *inputs: np.ndarray) -> list[np.ndarray]:
        """Inputs are in the order of `GRAPH_INPUTS`."""


class OnnxSession:
    """The encoders get the GPU or the threads; the rest is too small to gain from either."""

    def __init__(self, bundle: Bundle, device: str, threads: int) -> None:
        try_cuda = device != "cpu" and _cuda_present()
        if try_cuda and hasattr(ort, "preload_dlls"):
            ort.preload_dlls()  # finds CUDA libraries that were installed with pip
        weights = bundle.weights()
        self._sessions = {}
        for name in GRAPH_INPUTS:
            options = ort.SessionOptions()
            options.log_severity_level = 3
            options.intra_op_num_threads = threads if name in _ENCODERS else 1
            options.add_session_config_entry("session.force_spinning_stop", "1")
            own = {
                key: ort.OrtValue.ortvalue_from_numpy(weight)
                for key, weight in weights.items()
                if key.startswith(f"{name}.") and weight.dtype == np.float32
            }
            options.add_external_initializers(list(own), list(own.values()))
            providers = (
                [(_CUDA, {"use_tf32": 0}), _CPU] if try_cuda and name in _ENCODERS else [_CPU]
            )
            self._sessions[name] = ort.InferenceSession(bundle.graph(name), options, providers)
        self._used = {
            name: {i.name: i.shape for i in s.get_inputs()} for name, s in self._sessions.items()
        }
        self._check_sizes(bundle)
        # ONNX Runtime falls back to the CPU without an error, so ask what it did.
        on_gpu = all(_CUDA in self._sessions[name].get_providers() for name in _ENCODERS)
        self.device = "cuda" if on_gpu else "cpu"
        if device == "cuda" and not on_gpu:
            raise VlnError(
                "CUDA was asked for, but ONNX Runtime can't use it here: "
                "install the NVIDIA driver, "
                "CUDA and cuDNN, or use the device `auto` or `cpu`"
            )

    def run(self, graph: str, *inputs: np.ndarray) -> list[np.ndarray]:
        named = zip(GRAPH_INPUTS[graph], inputs, strict=True)
        return self._sessions[graph].run(
            None, {name: x for name, x in named if name in self._used[graph]}
        )

    def _check_sizes(self, bundle: Bundle) -> None:
        """The manifest is the one file that has no checksum."""
        config = bundle.manifest.architecture
        sizes = {
            ("rgb", "rgb"): [1, config.rgb.image_size, config.rgb.image_size, 3],
            ("depth", "depth"): [1, config.depth.image_size, config.depth.image_size],
            ("policy", "state"): [config.state_rows, 1, config.state_size],
        }
        if any(self._used[graph][name] != shape for (graph, name), shape in sizes.items()):
            raise InputError(
                f"the sizes in the manifest of {bundle.folder} don't fit its graphs: restore it"
            )


def _cuda_present() -> bool:
    """Whether there is a GPU to try. The GPU build lists its provider on any machine."""
    try:
        return _CUDA in ort.get_available_providers() and ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False
