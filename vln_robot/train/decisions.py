"""A loss on what the navigator decides, for an encoder that is being adapted."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from vln_robot.adapt.walks import Walk
from vln_robot.language.vocabulary import MAX_TOKENS
from vln_robot.mapping.local_map import LocalMap
from vln_robot.networks.model import Model
from vln_robot.runtime.architecture import WORDING_SLOTS
from vln_robot.runtime.bundle import Bundle


class _Moment(NamedTuple):
    """All that the policy had at one pose, with the reference camera, and what it made of it."""

    rgb: Tensor
    depth: Tensor
    previous: Tensor
    local_map: Tensor
    state: Tensor
    log_probabilities: Tensor
    text: Tensor  # (L, D)


class Decisions:
    def __init__(self, bundle: Bundle, model: Model) -> None:
        self._bundle, self._model = bundle, model.requires_grad_(False)
        self._slots = WORDING_SLOTS if model.config.has_slots else 1
        self._moments: list[_Moment] = []

    def add(self, walked: Walk, rows: np.ndarray, rgb: Tensor, depth: Tensor) -> None:
        """`rgb` and `depth` are the reference features at these rows of the walk.

        In between, the navigator's memory runs on with the last picture that was encoded.
        """
        model, config, device = self._model, self._model.config, rgb.device
        ids = self._bundle.vocabulary.encode(walked.wording)[:MAX_TOKENS]
        tokens = torch.tensor([[ids] * self._slots], device=device)
        text, local_map = model.text(tokens), LocalMap()
        state = torch.zeros(config.state_rows, 1, config.state_size, device=device)
        moments = []
        for step, pose in enumerate(walked.poses):
            local_map.add(walked.reference.depth[step], self._bundle.camera, pose.matrix())
            around = torch.from_numpy(local_map.features(pose)).to(device)
            previous = torch.tensor(walked.actions[step - 1] + 1 if step else 0, device=device)
            last = np.searchsorted(rows, step, "right") - 1
            seen = rgb[last].float(), depth[last].float(), previous
            output = model.policy(
                *(x[None, None] for x in seen), text, tokens > 0, state, around[None, None]
            )
            odds = output.logits[0, 0].float().log_softmax(0)
            moments.append(_Moment(*seen, around, state[:, 0], odds, text[0, 0]))
            state = output.state.float()
        self._moments += [moments[row] for row in rows]

    def loss(self, encoder: str, poses: np.ndarray, features: Tensor) -> Tensor:
        """The KL divergence of the actions when one encoder's features are these instead."""
        *parts, texts = zip(*(self._moments[pose] for pose in poses), strict=True)
        rgb, depth, previous, local_map, state, wanted = (torch.stack(x)[:, None] for x in parts)
        text = pad_sequence(list(texts), batch_first=True)[:, None].expand(-1, self._slots, -1, -1)
        seen = (features[:, None], depth) if encoder == "rgb" else (rgb, features[:, None])
        state = state[:, 0].transpose(0, 1).contiguous()
        with torch.backends.cudnn.flags(enabled=False):  # whose RNNs have no gradient in `eval`
            output = self._model.policy(*seen, previous, text, text.any(-1), state, local_map)
        odds = output.logits.float().log_softmax(-1)
        return F.kl_div(odds, wanted, reduction="batchmean", log_target=True)
