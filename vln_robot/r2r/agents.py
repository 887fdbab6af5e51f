"""The Follower (Fried et al. 2018), Self-Monitoring (Ma et al. 2019) and EnvDrop (Tan et al. 2019).

Each attends within every wording of a route and pools the results, which is LEO. With one wording
it is the baseline.
"""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vln_robot.language.vocabulary import PAD
from vln_robot.networks.pooling import attend_to_words, pool_wordings, pooled_size
from vln_robot.networks.text import TextEncoder
from vln_robot.r2r.config import R2rConfig
from vln_robot.r2r.panorama import ORIENTATION_SIZE, Panorama

MOST_TOKENS = 80


class Memory(NamedTuple):
    text: Tensor  # (B, M, L, D)
    mask: Tensor  # (B, M, L)
    hidden: Tensor
    cell: Tensor
    query: Tensor  # what looks at the next panorama


class Choice(NamedTuple):
    logits: Tensor  # (B, 1 + ways); stopping is first
    memory: Memory
    attention: Tensor  # (B, M, L)
    progress: Tensor | None = None  # (B,)


def attend(query: Tensor, things: Tensor, mask: Tensor | None = None) -> Tensor:
    """(B, D), (B, N, D) -> (B, D)"""
    scores = (query[:, None] @ things.mT)[:, 0]
    scores = scores if mask is None else scores.masked_fill(~mask, -1e4)
    return (scores.softmax(-1)[:, None] @ things)[:, 0]


class Agent(nn.Module):
    def __init__(self, config: R2rConfig, words: int, features: int) -> None:
        super().__init__()
        self.config, self.view_size = config, features + ORIENTATION_SIZE
        self.text, size = TextEncoder(config.text, words), config.state_size
        self.context_size = pooled_size(2 * config.text_size, config.pooling)
        self.first = nn.Linear(self.context_size, size)
        self.word_query = nn.Linear(size, 2 * config.text_size, bias=False)
        self.drop = nn.Dropout(config.dropout)
        self.critic = nn.Sequential(nn.Linear(size, size), nn.ReLU(), nn.Linear(size, 1))

    def read(self, tokens: Tensor) -> Memory:
        """(B, M, L) token ids."""
        text, mask = self.text(tokens).float(), tokens != PAD
        text = text * self.drop(torch.ones_like(text[:, :, :1]))
        gist = (mask / mask.sum(-1, keepdim=True))[:, :, None] @ text
        hidden = self.first(pool_wordings(gist, self.config.pooling)[:, 0]).tanh().float()
        return Memory(text, mask, hidden, torch.zeros_like(hidden), hidden)

    def forward(self, memory: Memory, seen: Panorama, previous: Tensor) -> Choice:
        """`previous` is the embedding of the way that led here."""
        raise NotImplementedError

    def listen(self, memory: Memory, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """Equations 5 and 6: the pooled context, and the attention on each wording's words."""
        weights = attend_to_words(self.word_query(hidden)[:, None], memory.text, memory.mask)
        return pool_wordings(weights @ memory.text, self.config.pooling)[:, 0], weights[:, :, 0]

    @staticmethod
    def score(query: Tensor, ways: Tensor, seen: Panorama) -> Tensor:
        return (query[:, None] @ ways.mT)[:, 0].masked_fill(~seen.open, -1e4)


class Follower(Agent):
    def __init__(self, config: R2rConfig, words: int, features: int) -> None:
        super().__init__(config, words, features)
        size = config.state_size
        self.view_query = nn.Linear(size, self.view_size, bias=False)
        self.lstm = nn.LSTMCell(2 * self.view_size, size)
        self.way_query = nn.Sequential(
            nn.Linear(size + self.context_size, size),
            nn.Tanh(),
            self.drop,
            nn.Linear(size, self.view_size),
        )

    def forward(self, memory: Memory, seen: Panorama, previous: Tensor) -> Choice:
        view = attend(self.view_query(memory.hidden), seen.views)
        hidden, cell = self.lstm(
            self.drop(torch.cat([view, previous], -1)), memory[2:4]
        )  # equation 4
        dropped = self.drop(hidden)
        context, words = self.listen(memory, dropped)
        logits = self.score(self.way_query(torch.cat([dropped, context], -1)), seen.ways, seen)  # 7
        return Choice(logits, memory._replace(hidden=hidden, cell=cell), words)


class SelfMonitor(Agent):
    """Grounds the words and the ways together, and estimates its progress."""

    def __init__(self, config: R2rConfig, words: int, features: int) -> None:
        super().__init__(config, words, features)
        size = config.state_size
        self.positions = nn.Parameter(0.1 * torch.randn(MOST_TOKENS, 2 * config.text_size))
        self.embed = nn.Sequential(nn.Linear(self.view_size, size), nn.ReLU(), self.drop)
        self.way_attention = nn.Linear(size, size, bias=False)
        self.lstm = nn.LSTMCell(self.context_size + 2 * size, size)
        self.way_query = nn.Linear(size + self.context_size, size)
        self.gate = nn.Linear(2 * size, size)
        self.monitor = nn.Linear(MOST_TOKENS + size, 1)

    def read(self, tokens: Tensor) -> Memory:
        memory = super().read(tokens)
        return memory._replace(text=memory.text + self.positions[: tokens.shape[2]])

    def forward(self, memory: Memory, seen: Panorama, previous: Tensor) -> Choice:
        context, words = self.listen(memory, memory.hidden)
        ways = self.embed(seen.ways)
        view = attend(self.way_attention(memory.hidden), ways, seen.open)
        hidden, cell = self.lstm(torch.cat([context, view, self.embed(previous)], -1), memory[2:4])
        logits = self.score(self.way_query(self.drop(torch.cat([hidden, context], -1))), ways, seen)
        gated = self.gate(torch.cat([memory.hidden, view], -1)).sigmoid() * cell.tanh()
        place_in_text = F.pad(words.mean(1), (0, MOST_TOKENS - words.shape[2]))
        progress = self.monitor(torch.cat([place_in_text, gated], -1)).tanh()[:, 0]
        return Choice(logits, memory._replace(hidden=hidden, cell=cell), words, progress)


class EnvDrop(Agent):
    """Looks with a state that has heard the words. Its dropout is in `Rollouts`."""

    def __init__(self, config: R2rConfig, words: int, features: int) -> None:
        super().__init__(config, words, features)
        size = config.state_size
        self.action = nn.Sequential(nn.Linear(ORIENTATION_SIZE, 32), nn.Tanh())
        self.view_query = nn.Linear(size, self.view_size, bias=False)
        self.lstm = nn.LSTMCell(self.view_size + 32, size)
        self.mix = nn.Linear(size + self.context_size, size)
        self.way_query = nn.Linear(size, self.view_size, bias=False)

    def forward(self, memory: Memory, seen: Panorama, previous: Tensor) -> Choice:
        view = attend(self.view_query(memory.query), seen.views)
        action = self.action(previous[:, -ORIENTATION_SIZE:])
        hidden, cell = self.lstm(torch.cat([view, action], -1), (memory.query, memory.cell))
        dropped = self.drop(hidden)
        context, words = self.listen(memory, dropped)
        query = self.mix(torch.cat([dropped, context], -1)).tanh()
        logits = self.score(self.way_query(self.drop(query)), seen.ways, seen)
        return Choice(logits, memory._replace(hidden=hidden, cell=cell, query=query), words)


AGENTS = {"follower": Follower, "monitor": SelfMonitor, "envdrop": EnvDrop}
