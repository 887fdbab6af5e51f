"""The instruction encoder, shared by all wordings of a route."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from vln_robot.language.vocabulary import PAD
from vln_robot.runtime.architecture import WORDING_SLOTS, Architecture

RNNS = {"GRU": nn.GRU, "LSTM": nn.LSTM}


class Reader(nn.Module):
    """An RNN over padded rows. Reversing each row by hand is much faster on a CPU than packing."""

    def __init__(self, config: Architecture) -> None:
        super().__init__()
        sizes, rnn = (config.word_size, config.text_size), RNNS[config.text_rnn]
        self.forwards = rnn(*sizes, batch_first=True)
        self.backwards = rnn(*sizes, batch_first=True) if config.bidirectional else None

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """(N, L, E), (N,) -> (N, L, D)"""
        read = self.forwards(words)[0]
        if self.backwards is None:
            return read
        rows, columns = (torch.arange(size, device=words.device) for size in words.shape[:2])
        mirror = (
            rows[:, None] * words.shape[1] + (lengths[:, None] - 1 - columns).clamp(min=0)
        ).flatten()

        def reverse(sequences: Tensor) -> Tensor:
            return sequences.flatten(0, 1).index_select(0, mirror).view_as(sequences)

        return torch.cat([read, reverse(self.backwards(reverse(words))[0])], -1)


class TextEncoder(nn.Module):
    def __init__(self, config: Architecture, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, config.word_size, padding_idx=PAD)
        readers = WORDING_SLOTS if config.pooling == "separate" else 1
        self.readers = nn.ModuleList(Reader(config) for _ in range(readers))
        self.naming = None
        if config.grounding_heads:
            inputs, channels = config.read_size + config.word_size, config.rgb.channels
            self.naming = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, channels))
            nn.init.constant_(self.get_parameter("naming.2.bias"), -5.0)  # most words name nothing

    def forward(self, tokens: Tensor) -> Tensor:
        """(B, M, L) token ids for M wordings -> (B, M, L, D)

        For a grounded navigator, D ends with the log odds that the word names each RGB channel.
        """
        words = self.embedding(tokens)
        read = self._read(words, (tokens != PAD).sum(-1))
        if self.naming is None:
            return read
        return torch.cat([read, self.naming(torch.cat([read, words], -1))], -1)

    def _read(self, words: Tensor, lengths: Tensor) -> Tensor:
        if len(self.readers) > 1:
            return torch.stack(
                [read(words[:, m], lengths[:, m]) for m, read in enumerate(self.readers)], 1
            )
        return self.readers[0](words.flatten(0, 1), lengths.flatten()).view(*words.shape[:3], -1)
