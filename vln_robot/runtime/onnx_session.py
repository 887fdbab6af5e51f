"""Runs a bundle through ONNX Runtime, on the CPU, with CUDA or with TensorRT."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort

from vln_robot.core.errors import InputError, VlnError
from vln_robot.language.vocabulary import PAD
from vln_robot.runtime.bundle import ENCODERS, GRAPH_INPUTS, Bundle
from vln_robot.runtime.encoder_weights import EncoderWeights
from vln_robot.runtime.graphs import cache_path, float_graph, int8_graph
from vln_robot.runtime.hardware import CPU, CUDA, TENSORRT, gpu_present, int8_saturates
from vln_robot.runtime.session import Verdict, chosen_precision

REMEMBERED_IMAGES = 25  # a whole turn


class OnnxSession:
    """The encoders get the GPU or the threads; the rest is too small to gain from either."""

    def __init__(
        self, bundle: Bundle, device: str, precision: str, threads: int, *, tensorrt: bool = False
    ) -> None:
        self._bundle, self._threads, self._asked = bundle, threads, precision
        self._required = TENSORRT if tensorrt else CUDA if device == "cuda" else CPU
        self._try_gpu = device != "cpu" and precision != "int8" and gpu_present()
        if self._try_gpu and hasattr(ort, "preload_dlls"):
            with redirect_stdout(sys.stderr):  # it prints its complaints
                ort.preload_dlls()  # finds CUDA libraries that were installed with pip
        self._graphs: dict[str, ort.InferenceSession] = {}
        self._encoder_weights: EncoderWeights | None = None
        self.device, self.precision = "cpu", "fp32"

    def use(self, encoder_weights: EncoderWeights) -> None:
        if encoder_weights is self._encoder_weights:
            return
        precision = chosen_precision(
            self._asked, "cuda" if self._try_gpu else "cpu", encoder_weights
        )
        if precision == "int8" and not len(encoder_weights.frames()):
            raise InputError(
                f"{self._bundle.folder} hasn't been calibrated for int8: run `vln-robot quantise`"
            )
        graphs = self._graphs | self._load(encoder_weights, precision)
        # ONNX Runtime falls back to the CPU without an error, so ask what it did.
        got = set.intersection(*(set(graphs[name].get_providers()) for name in ENCODERS))
        if self._required not in got:
            name = "TensorRT" if self._required == TENSORRT else "CUDA"
            raise VlnError(
                f"{name} was asked for, but ONNX Runtime can't use it here: install NVIDIA's "
                f"driver, {name} and cuDNN, or leave the device and the backend at their "
                "defaults; int8 is for CPUs"
            )
        if self._try_gpu and CUDA not in got:  # the CPU has another best precision
            self._try_gpu = False
            self.use(encoder_weights)
            return
        self._check_sizes(graphs)
        self._graphs, self._encoder_weights = graphs, encoder_weights
        self.device, self.precision = "cuda" if CUDA in got else "cpu", precision
        self._encoders = [_Encoder(graphs[name], self.device) for name in ENCODERS]
        self._policy_takes = {source.name for source in graphs["policy"].get_inputs()}

    def begin(self, tokens: np.ndarray) -> None:
        config = self._bundle.manifest.architecture
        self._words = self._graphs["text"].run(None, {"tokens": tokens})[0], tokens != PAD
        self._state = self._before = np.zeros(config.state_shape, np.float32)

    def decide(
        self, rgb: np.ndarray, depth: np.ndarray, previous: np.ndarray, local_map: np.ndarray
    ) -> list[Verdict]:
        inputs = (*self._encode(rgb, depth), previous, *self._words, self._state, local_map)
        named = zip(GRAPH_INPUTS["policy"], inputs, strict=True)
        logits, progress, attention, state, *judged = self._graphs["policy"].run(
            None, {name: value for name, value in named if name in self._policy_takes}
        )
        self._before, self._state = self._state, state
        on_route = judged[0] if judged else 0 * progress  # older bundles' graphs lack it
        return [
            Verdict(logits[k, 0], progress[k].item(), attention[k, :, 0], on_route[k].item())
            for k in range(len(logits))
        ]

    def encode_color(self, rgb: np.ndarray) -> np.ndarray:
        """(cells, C)"""
        return self._encoders[0].encode(rgb)[0, 0]

    def take_back(self) -> None:
        self._state = self._before

    def _encode(self, rgb: np.ndarray, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each (views, 1, cells, C). Colour is the slow one, so only its cells are mirrored."""
        config = self._bundle.manifest.architecture
        colour, shape = map(_Encoder.encode, self._encoders, (rgb, depth))
        if not config.mirrored:
            return colour, shape
        flipped = colour.reshape(*config.rgb.grid, -1)[:, ::-1].reshape(colour.shape)
        mirror = self._encoders[1].encode(depth[:, ::-1])
        return np.concatenate([colour, flipped]), np.concatenate([shape, mirror])

    def _load(
        self, encoder_weights: EncoderWeights, precision: str
    ) -> dict[str, ort.InferenceSession]:
        """The encoders, and the rest if it isn't loaded yet."""
        bundle, graphs = self._bundle, {}
        if precision == "int8":
            exact = int8_saturates() and not bundle.manifest.backbone  # whose weights have 7 bits
            graphs["rgb"] = _opened(int8_graph(bundle, encoder_weights), self._threads, exact=exact)
        done = {*graphs, *(self._graphs.keys() - set(ENCODERS))}
        names = [name for name in GRAPH_INPUTS if name not in done]
        weights = bundle.weights(encoder_weights, names)
        for name in names:
            own = {key: weights.pop(key) for key in list(weights) if key.startswith(f"{name}.")}
            graph, threads = bundle.graph(name), self._threads if name in ENCODERS else 1
            if name in ENCODERS and (self._try_gpu or precision == "fp16"):
                # TensorRT chooses for itself which layers can bear fp16.
                half = precision == "fp16" and self._required != TENSORRT
                providers = (
                    self._gpu_providers(encoder_weights, name, precision) if self._try_gpu else []
                )
                graphs[name] = _opened(float_graph(graph, own, half=half), threads, None, providers)
            else:
                graphs[name] = _opened(graph, threads, own)
        return graphs

    def _gpu_providers(
        self, encoder_weights: EncoderWeights, name: str, precision: str
    ) -> list[Any]:
        cuda = CUDA, {"use_tf32": 0}
        if self._required != TENSORRT:
            return [cuda]
        # A folder for each set of weights, since an engine's name doesn't depend on them.
        engines = cache_path("tensorrt", self._bundle, encoder_weights) / f"{name}-{precision}"
        engines.mkdir(parents=True, exist_ok=True)
        options = {
            "trt_fp16_enable": precision == "fp16",
            "trt_engine_cache_enable": True,
            "trt_engine_cache_path": str(engines),
        }
        return [(TENSORRT, options), cuda]

    def _check_sizes(self, graphs: Mapping[str, ort.InferenceSession]) -> None:
        """The manifest is the one file that has no checksum."""
        config = self._bundle.manifest.architecture
        sizes = {
            ("rgb", "rgb"): [1, config.rgb.image_size, config.rgb.image_size, 3],
            ("depth", "depth"): [1, config.depth.image_size, config.depth.image_size],
            ("policy", "state"): list(config.state_shape),
        }
        found = {(name, x.name): x.shape for name in graphs for x in graphs[name].get_inputs()}
        if any(found[key] != shape for key, shape in sizes.items()):
            raise InputError(
                f"the sizes in the manifest of {self._bundle.folder} don't fit its graphs: "
                "restore it"
            )


class _Encoder:
    """Its input is one buffer on the device, bound once."""

    def __init__(self, graph: ort.InferenceSession, device: str) -> None:
        (source,), (features,) = graph.get_inputs(), graph.get_outputs()
        blank = np.zeros(source.shape, np.uint8 if source.name == "rgb" else np.float32)
        self._graph, self._image = graph, ort.OrtValue.ortvalue_from_numpy(blank, device, 0)
        self._binding = graph.io_binding()
        self._binding.bind_ortvalue_input(source.name, self._image)
        self._binding.bind_output(features.name, device)
        self._encoded: dict[bytes, np.ndarray] = {}

    def encode(self, image: np.ndarray) -> np.ndarray:
        """(1, 1, cells, C). In a simulator, a stuck or spinning robot sees pictures again."""
        if (key := image.tobytes()) not in self._encoded:
            self._image.update_inplace(np.ascontiguousarray(image[None]))
            self._graph.run_with_iobinding(self._binding)
            self._encoded[key] = self._binding.copy_outputs_to_cpu()[0][None].copy()
            if len(self._encoded) > REMEMBERED_IMAGES:
                del self._encoded[next(iter(self._encoded))]
        return self._encoded[key]


def _opened(
    graph: Path | bytes,
    threads: int,
    weights: Mapping[str, np.ndarray] | None = None,
    providers: Sequence[Any] = (),
    *,
    exact: bool = False,
) -> ort.InferenceSession:
    options = ort.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 3, threads
    if exact:  # int8 kernels that don't saturate, but are slower
        options.add_session_config_entry("session.x64quantprecision", "1")
    options.enable_cpu_mem_arena = False  # it takes memory, and saves no time on one frame
    options.add_session_config_entry("session.force_spinning_stop", "1")
    values = {
        name: ort.OrtValue.ortvalue_from_numpy(weight)
        for name, weight in (weights or {}).items()
        if weight.dtype == np.float32
    }
    options.add_external_initializers(list(values), list(values.values()))
    with redirect_stdout(sys.stderr):
        return ort.InferenceSession(graph, options, [*providers, CPU])
