"""A speaker (Fried et al. 2018), which writes instructions for new routes, for LEO+."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vln_robot.language.instruction import pad
from vln_robot.language.vocabulary import PAD, UNKNOWN
from vln_robot.networks.text import Reader
from vln_robot.r2r.config import R2rConfig
from vln_robot.r2r.features import Features
from vln_robot.r2r.graph import Atlas
from vln_robot.r2r.learn import MOST_STEPS, Task
from vln_robot.r2r.panorama import ORIENTATION_SIZE, look
from vln_robot.runtime.architecture import WORDING_SLOTS, Architecture

MOST_WORDS = 50
WAYS, LEAST_M = (4, 6), 5.0  # as R2R's routes


class Speaker(nn.Module):
    """Padding stands for the start of an instruction, and for its end."""

    def __init__(self, config: R2rConfig, words: int, atlas: Atlas, features: Features) -> None:
        super().__init__()
        self._atlas, self._features, self._feature_dropout = atlas, features, config.feature_dropout
        size = config.state_size
        self.embed = nn.Linear(features.size + ORIENTATION_SIZE, size)
        self.reader = Reader(Architecture(word_size=size, text_size=size // 2))
        self.words = nn.Embedding(words, config.word_size)
        self.language, self.writer = (
            nn.LSTM(config.word_size, size, batch_first=True),
            nn.LSTM(2 * size, size, batch_first=True),
        )
        self.out, self.drop = nn.Linear(size, words), nn.Dropout(config.dropout)

    def loss(self, tasks: Sequence[Task], rng: np.random.Generator) -> dict[str, Tensor]:
        rows = [task.wordings[int(rng.integers(len(task.wordings)))][:MOST_WORDS] for task in tasks]
        tokens = torch.from_numpy(pad([[PAD, *row, PAD] for row in rows])).to(
            self.out.weight.device
        )
        logits, _ = self._next(tokens[:, :-1], *self._watch(tasks), (None, None))
        said = (tokens[:, :-1] != PAD) | (tokens[:, 1:] != PAD)
        return {"words": F.cross_entropy(logits[said].float(), tokens[:, 1:][said])}

    @torch.no_grad()
    def describe(self, tasks: Sequence[Task], temperature: float) -> list[Task]:
        """The same tasks, each with three new wordings."""
        route, mask = (one.repeat_interleave(WORDING_SLOTS, 0) for one in self._watch(tasks))
        tokens = torch.full((len(route), MOST_WORDS + 1), PAD, device=route.device)
        state: tuple = (None, None)
        going = torch.ones(len(route), dtype=torch.bool, device=route.device)
        for k in range(MOST_WORDS):
            logits, state = self._next(tokens[:, k, None], route, mask, state)
            logits[..., UNKNOWN] = -math.inf
            odds = (logits[:, 0].float() / max(temperature, 1e-3)).softmax(-1).cumsum(-1)
            words = (odds < torch.rand_like(odds[:, :1]) * odds[:, -1:]).sum(-1)
            going &= words != PAD
            tokens[:, k + 1] = words * going
        rows = [[word for word in row if word] for row in tokens.tolist()]
        return [
            task._replace(wordings=rows[WORDING_SLOTS * k : WORDING_SLOTS * (k + 1)])
            for k, task in enumerate(tasks)
        ]

    def _watch(self, tasks: Sequence[Task]) -> tuple[Tensor, Tensor]:
        """(B, T, D) for the teacher's ways and its stop, and which of them are real."""
        atlas, device = self._atlas, self.out.weight.device
        places, goals, headings = (
            np.array(column) for column in list(zip(*tasks, strict=True))[:3]
        )
        ones = torch.ones(len(tasks), 1, self._features.size, device=device)
        kept = F.dropout(ones, self._feature_dropout, self.training)
        ways: list[Tensor] = []
        real, active = [], np.ones(len(tasks), bool)
        while active.any() and len(ways) < MOST_STEPS:
            actions = atlas.best_way(places, goals)
            seen = look(atlas, self._features, places, headings, device, kept)
            ways.append(seen.ways[np.arange(len(tasks)), actions])
            real.append(active)
            active, way = active & (actions > 0), (places, actions - 1)
            headings = np.where(active, atlas.headings[way], headings)
            places = np.where(active, atlas.neighbours[way], places)
        mask = torch.from_numpy(np.stack(real, 1)).to(device)
        return self.drop(self.reader(self.embed(torch.stack(ways, 1)).relu(), mask.sum(1))), mask

    def _next(
        self, tokens: Tensor, route: Tensor, mask: Tensor, state: tuple
    ) -> tuple[Tensor, tuple]:
        said, first = self.language(self.drop(self.words(tokens)), state[0])
        weights = (said @ route.mT).masked_fill(~mask[:, None], -1e4).softmax(-1)
        written, second = self.writer(torch.cat([said, weights @ route], -1), state[1])
        return self.out(self.drop(written)), (first, second)


def new_routes(
    atlas: Atlas, scans: Sequence[str], count: int, rng: np.random.Generator
) -> list[Task]:
    """Shortest paths like R2R's, in these buildings, as yet without words."""
    pairs = []
    for scan in scans:
        distances = atlas.buildings[scan].distances
        pairs.append(atlas.first[scan] + np.argwhere((distances >= LEAST_M) & (distances < 20)))
    every = np.concatenate(pairs)
    starts, goals = every[rng.permutation(len(every))[: 4 * count]].T
    places, ways = starts, np.zeros(len(starts), int)
    for _ in range(WAYS[1] + 1):
        actions = atlas.best_way(places, goals)
        places, ways = (
            np.where(actions > 0, atlas.neighbours[places, actions - 1], places),
            ways + (actions > 0),
        )
    (fitting,) = np.nonzero((ways >= WAYS[0]) & (ways <= WAYS[1]))
    return [Task(starts[k], goals[k], rng.uniform(0, math.tau), ()) for k in fitting[:count]]
