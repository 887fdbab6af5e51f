"""LEO: attention within each wording of a route, then pooling across them without parameters."""

from __future__ import annotations

from torch import Tensor

from vln_robot.runtime.architecture import WORDING_SLOTS, Pooling


def attend_to_words(query: Tensor, text: Tensor, mask: Tensor) -> Tensor:
    """Equation 5's weights. (B, T, D), (B, M, L, D), (B, M, L) true for words -> (B, M, T, L)"""
    logits = query[:, None] @ text.transpose(-1, -2)
    return logits.float().masked_fill(~mask[:, :, None], -1e9).softmax(-1)


def pool_wordings(contexts: Tensor, pooling: Pooling) -> Tensor:
    """Equation 6. (B, M, T, D) -> (B, T, pooled_size(D))"""
    if pooling == "concat":
        return contexts.transpose(1, 2).flatten(2)
    return contexts.amax(1) if pooling == "max" else contexts.mean(1)


def pooled_size(size: int, pooling: Pooling) -> int:
    return size * WORDING_SLOTS if pooling == "concat" else size
