"""Runs a bundle's graphs through ONNX Runtime."""

from __future__ import annotations

import ctypes
from typing import NamedTuple, Protocol

import numpy as np
import onnxruntime as ort

from vln_robot.errors import InputError, VlnError
from vln_robot.runtime.bundle import ENCODERS, GRAPH_INPUTS, Bundle
from vln_robot.runtime.overlay import Overlay
from vln_robot.runtime.quantise import int8_graph

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


class Session(Protocol):
    device: str  # where the encoders really run: "cpu" or "cuda"
    precision: str  # in which they really do

    def use(self, overlay: Overlay) -> None:
        """Loads these encoders, unless they are loaded. After an error the old ones stay."""

    def run(self, graph: str, *inputs: np.ndarray) -> list[np.ndarray]:
        """Inputs are in the order of `GRAPH_INPUTS`."""


class OnnxSession:
    """The encoders get the GPU or the threads; the rest is too small to gain from either."""

    def __init__(self, bundle: Bundle, device: str, precision: str, threads: int) -> None:
        self._bundle, self._threads = bundle, threads
        self._asked_device, self._asked_precision = device, precision
        self._try_cuda = device != "cpu" and precision != "int8" and _cuda_present()
        if self._try_cuda and hasattr(ort, "preload_dlls"):
            ort.preload_dlls()  # finds CUDA libraries that were installed with pip
        weights = bundle.weights()
        self._graphs = {name: self._load(name, weights) for name in ("text", "policy")}
        self._overlay: Overlay | None = None
        self.device, self.precision = "cpu", "fp32"

    def use(self, overlay: Overlay) -> None:
        if overlay is self._overlay:
            return
        weights, int8 = self._bundle.weights(overlay), self._wants_int8(overlay)
        rgb = self._load("rgb", {} if int8 else weights, overlay if int8 else None)
        graphs = self._graphs | {"rgb": rgb, "depth": self._load("depth", weights)}
        self._check_sizes(graphs)
        # ONNX Runtime falls back to the CPU without an error, so ask what it did.
        on_gpu = all(_CUDA in graphs[name].session.get_providers() for name in ENCODERS)
        if self._asked_device == "cuda" and not on_gpu:
            raise VlnError(
                "CUDA was asked for, but ONNX Runtime can't use it here: install the NVIDIA "
                "driver, CUDA and cuDNN, or use the device `auto` or `cpu`; int8 is for CPUs"
            )
        self._graphs, self._overlay = graphs, overlay
        self.device, self.precision = "cuda" if on_gpu else "cpu", "int8" if int8 else "fp32"

    def run(self, graph: str, *inputs: np.ndarray) -> list[np.ndarray]:
        session, shapes = self._graphs[graph]
        named = zip(GRAPH_INPUTS[graph], inputs, strict=True)
        return session.run(None, {name: x for name, x in named if name in shapes})

    def _wants_int8(self, overlay: Overlay) -> bool:
        if self._asked_precision == "int8" and not len(overlay.frames()):
            raise InputError(
                f"{self._bundle.folder} hasn't been calibrated for int8: run `vln-robot quantise`"
            )
        checked = overlay.notes.int8 is not None and overlay.notes.int8.passes
        return self._asked_precision == "int8" or (
            self._asked_precision == "auto" and checked and not self._try_cuda
        )

    def _load(
        self, name: str, weights: dict[str, np.ndarray], quantised: Overlay | None = None
    ) -> _Graph:
        options = ort.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = self._threads if name in ENCODERS else 1
        options.add_session_config_entry("session.force_spinning_stop", "1")
        own = {
            key: ort.OrtValue.ortvalue_from_numpy(weight)
            for key, weight in weights.items()
            if key.startswith(f"{name}.") and weight.dtype == np.float32
        }
        options.add_external_initializers(list(own), list(own.values()))
        on_gpu = self._try_cuda and name in ENCODERS
        providers = [(_CUDA, {"use_tf32": 0}), _CPU] if on_gpu else [_CPU]
        graph = int8_graph(self._bundle, quantised) if quantised else self._bundle.graph(name)
        session = ort.InferenceSession(graph, options, providers)
        return _Graph(session, {source.name: source.shape for source in session.get_inputs()})

    def _check_sizes(self, graphs: dict[str, _Graph]) -> None:
        """The manifest is the one file that has no checksum."""
        config = self._bundle.manifest.architecture
        sizes = {
            ("rgb", "rgb"): [1, config.rgb.image_size, config.rgb.image_size, 3],
            ("depth", "depth"): [1, config.depth.image_size, config.depth.image_size],
            ("policy", "state"): [config.state_rows, 1, config.state_size],
        }
        if any(graphs[graph].shapes[name] != shape for (graph, name), shape in sizes.items()):
            raise InputError(
                f"the sizes in the manifest of {self._bundle.folder} don't fit its graphs: "
                "restore it"
            )


class _Graph(NamedTuple):
    session: ort.InferenceSession
    shapes: dict[str, list[int]]  # of the inputs that it uses


def _cuda_present() -> bool:
    """Whether there is a GPU to try. The GPU build lists its provider on any machine."""
    try:
        return _CUDA in ort.get_available_providers() and ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False
