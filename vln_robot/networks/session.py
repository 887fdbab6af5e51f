"""Runs a bundle through torch. On a GPU, a step is one CUDA graph."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from vln_robot.core.action import Action
from vln_robot.core.errors import InputError
from vln_robot.language.vocabulary import PAD
from vln_robot.networks.encoders import fused
from vln_robot.networks.model import Model, prepare_device
from vln_robot.runtime.architecture import LOCAL_MAP_FEATURES
from vln_robot.runtime.bundle import Bundle
from vln_robot.runtime.encoder_weights import EncoderWeights
from vln_robot.runtime.session import Verdict, chosen_precision

WARM_UP_STEPS = 3  # in which cuDNN and the allocator settle, before a graph is captured


class TorchSession:
    """A step reads and writes the same buffers each time, which is what a CUDA graph needs."""

    def __init__(self, bundle: Bundle, device: str, precision: str, threads: int) -> None:
        if precision == "int8":
            raise InputError("int8 runs only through ONNX Runtime: use the backend `onnx`")
        self._bundle, self._device = bundle, prepare_device(device, threads)
        self.device, self.precision = self._device.type, "fp32"
        self._asked = "fp32" if (precision, self.device) == ("auto", "cpu") else precision
        self._encoder_weights: EncoderWeights | None = None
        config, here = bundle.manifest.architecture, self._device
        rgb, depth = config.rgb.image_size, config.depth.image_size
        self._rgb = torch.zeros(1, rgb, rgb, 3, dtype=torch.uint8, device=here)
        self._depth = torch.zeros(config.views, depth, depth, device=here)
        self._previous = torch.zeros(config.views, 1, dtype=torch.long, device=here)
        self._local_map = torch.zeros(config.views, 1, LOCAL_MAP_FEATURES, device=here)
        # Now, and before the last step.
        self._states = torch.zeros(2, *config.state_shape, device=here)
        self._beside = torch.cuda.Stream(here) if self.device == "cuda" else None
        self._ready: Callable[[], Tensor] | None = None

    def use(self, encoder_weights: EncoderWeights) -> None:
        if encoder_weights is self._encoder_weights:
            return
        model = Model.from_bundle(self._bundle, encoder_weights)
        model.rgb, model.depth = fused(model.rgb), fused(model.depth)
        self.precision = chosen_precision(self._asked, self.device, encoder_weights)
        for layer in model.modules():
            if self.precision == "fp16" and isinstance(layer, nn.Conv2d):
                layer.half()  # or autocast would do so in every step
        self._model, self._encoder_weights, self._ready = (
            model.to(self._device),
            encoder_weights,
            None,
        )

    @torch.no_grad()
    def begin(self, tokens: np.ndarray) -> None:
        ids = torch.from_numpy(tokens).to(self._device)
        self._words, self._ready = (self._model.text(ids), ids != PAD), None
        self._states.zero_()

    @torch.no_grad()
    def decide(
        self, rgb: np.ndarray, depth: np.ndarray, previous: np.ndarray, local_map: np.ndarray
    ) -> list[Verdict]:
        self._ready = self._ready or (self._captured() if self._beside else self._step)
        self._rgb.copy_(torch.tensor(np.ascontiguousarray(rgb)))
        self._depth.copy_(torch.from_numpy(np.stack([depth, depth[:, ::-1]][: len(self._depth)])))
        self._previous.copy_(torch.from_numpy(previous))
        self._local_map.copy_(torch.from_numpy(local_map))
        return list(map(self._unpacked, self._ready().cpu().numpy()))

    def take_back(self) -> None:
        self._states[0] = self._states[1]

    def _unpacked(self, packed: np.ndarray) -> Verdict:
        logits, (progress, on_route), attention = np.split(packed, [len(Action), len(Action) + 2])
        attention = attention.reshape(self._words[1].shape[1:])
        return Verdict(logits, float(progress), attention, float(on_route))

    def _step(self) -> Tensor:
        """Each view's verdict as one row, so that one copy fetches them."""
        model, beside, half = self._model, self._beside, self.precision == "fp16"
        with torch.autocast(self.device, torch.float16, half, cache_enabled=False):
            if beside:  # one frame leaves most of a GPU idle, so the encoders run side by side
                beside.wait_stream(torch.cuda.current_stream())
                with torch.cuda.stream(beside):
                    depth = model.depth(self._depth)
                rgb = model.rgb(self._rgb)
                torch.cuda.current_stream().wait_stream(beside)
            else:
                rgb, depth = model.rgb(self._rgb), model.depth(self._depth)
        if model.config.mirrored:
            rgb = torch.cat([rgb, rgb.unflatten(1, model.config.rgb.grid).flip(2).flatten(1, 2)])
        seen = rgb.float()[:, None], depth.float()[:, None]
        output = model.policy(*seen, self._previous, *self._words, self._states[0], self._local_map)
        self._states.copy_(torch.stack([output.state, self._states[0]]))
        parts = output.logits, output.progress, output.on_route, output.word_attention
        return torch.cat([part.flatten(1) for part in parts], 1)

    def _captured(self) -> Callable[[], Tensor]:
        states, stream, graph = self._states.clone(), torch.cuda.Stream(), torch.cuda.CUDAGraph()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(WARM_UP_STEPS):
                self._step()
        torch.cuda.current_stream().wait_stream(stream)
        with torch.cuda.graph(graph, stream=stream):
            packed = self._step()
        self._states.copy_(states)

        def replay() -> Tensor:
            graph.replay()
            return packed

        return replay
