"""The four networks of a bundle, and the device that they run on."""

from __future__ import annotations

import torch
from torch import nn

from vln_robot.core.errors import VlnError
from vln_robot.networks.encoders import DepthEncoder, rgb_encoder
from vln_robot.networks.policies import build_policy
from vln_robot.networks.text import TextEncoder
from vln_robot.runtime.architecture import Architecture
from vln_robot.runtime.bundle import Bundle
from vln_robot.runtime.encoder_weights import EncoderWeights


class Model(nn.Module):
    """Its children are named as the graphs of a bundle."""

    def __init__(self, config: Architecture, words: int) -> None:
        super().__init__()
        self.config = config
        self.rgb = rgb_encoder(config)
        self.depth = DepthEncoder(config.depth)
        self.text = TextEncoder(config, words)
        self.policy = build_policy(config)

    @classmethod
    def from_bundle(cls, bundle: Bundle, encoder_weights: EncoderWeights | None = None) -> Model:
        model = cls(bundle.manifest.architecture, len(bundle.vocabulary))
        weights = bundle.weights(encoder_weights)
        model.load_state_dict({name: torch.from_numpy(w) for name, w in weights.items()})
        return model.eval()


def torch_device(name: str, index: int = 0) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise VlnError("CUDA was asked for, but torch finds no GPU: use the device `auto` or `cpu`")
    return (
        torch.device("cuda", index)
        if name != "cpu" and torch.cuda.is_available()
        else torch.device("cpu")
    )


def prepare_device(name: str, threads: int) -> torch.device:
    torch.set_num_threads(threads)
    return torch_device(name)


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it; emulated, it is slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
