"""The four networks of a bundle, and running them through torch."""

from __future__ import annotations

import numpy as np
import torch
from torch import nn

from vln_robot.errors import VlnError
from vln_robot.networks.encoders import DepthEncoder, RgbEncoder
from vln_robot.networks.policies import build_policy
from vln_robot.networks.text import TextEncoder
from vln_robot.runtime.architecture import Architecture
from vln_robot.runtime.bundle import Bundle


class Model(nn.Module):
    """Its children are named as the graphs of a bundle."""

    def __init__(self, config: Architecture, words: int) -> None:
        super().__init__()
        self.config = config
        self.rgb = RgbEncoder(config.rgb, config.normalize_rgb)
        self.depth = DepthEncoder(config.depth)
        self.text = TextEncoder(config, words)
        self.policy = build_policy(config)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Model:
        model = cls(bundle.manifest.architecture, len(bundle.vocabulary))
        model.load_state_dict({name: torch.from_numpy(w) for name, w in bundle.weights().items()})
        return model.eval()


def torch_device(name: str, index: int = 0) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise VlnError("CUDA was asked for, but torch finds no GPU: use the device `auto` or `cpu`")
    return (
        torch.device("cuda", index)
        if name != "cpu" and torch.cuda.is_available()
        else torch.device("cpu")
    )


class TorchSession:
    """The counterpart of `OnnxSession`."""

    def __init__(self, bundle: Bundle, device: str, threads: int) -> None:
        torch.set_num_threads(threads)
        self._device = torch_device(device)
        self._model = Model.from_bundle(bundle).to(self._device)
        self.device = self._device.type

    def run(self, graph: str, *inputs: np.ndarray) -> list[np.ndarray]:
        with torch.inference_mode():
            outputs = self._model.get_submodule(graph)(
                *(torch.tensor(x, device=self._device) for x in inputs)
            )
        return [x.cpu().numpy() for x in (outputs[:4] if graph == "policy" else [outputs])]
