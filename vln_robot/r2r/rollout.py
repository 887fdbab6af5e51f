"""A batch of agents on their way through an atlas."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from vln_robot.language.instruction import pad
from vln_robot.language.vocabulary import UNKNOWN
from vln_robot.r2r.agents import MOST_TOKENS, Agent, Choice
from vln_robot.r2r.features import Features
from vln_robot.r2r.graph import Atlas
from vln_robot.r2r.panorama import look
from vln_robot.runtime.architecture import WORDING_SLOTS

Wordings = Sequence[Sequence[int]]


class Rollouts:
    """Call `decide`, then `move`. Each route has the same number of wordings."""

    def __init__(
        self,
        agent: Agent,
        atlas: Atlas,
        features: Features,
        wordings: Sequence[Wordings],
        places: np.ndarray,
        headings: np.ndarray,
        hand: int = 1,
    ) -> None:
        self.agent, self._atlas, self._features, self._hand = agent, atlas, features, hand
        self.places, self.headings = places.copy(), headings.astype(np.float32)
        self.active = np.ones(len(places), bool)
        self.device, config = agent.first.weight.device, agent.config
        if config.text.has_slots:
            wordings = [(list(own) * WORDING_SLOTS)[:WORDING_SLOTS] for own in wordings]
        rows = pad([list(row[:MOST_TOKENS]) or [UNKNOWN] for own in wordings for row in own])
        tokens = torch.from_numpy(rows).to(self.device).unflatten(0, (len(places), -1))
        self._kept: Tensor | None = None
        if agent.training:
            lost = torch.rand(tokens.shape, device=self.device) < config.word_dropout
            tokens = tokens.masked_fill(lost & (tokens > 0), UNKNOWN)
        self._memory = agent.read(tokens)
        self._previous = torch.zeros(len(places), agent.view_size, device=self.device)

    def decide(self) -> Choice:
        config = self.agent.config
        # Environmental dropout loses the same channels in every view of a whole episode.
        if self.agent.training and (self._kept is None or config.agent != "envdrop"):
            ones = torch.ones(len(self.places), 1, self._features.size, device=self.device)
            self._kept = F.dropout(ones, config.feature_dropout)
        with torch.autocast(self.device.type, enabled=False):  # casts cost more than they save
            where = self._atlas, self._features, self.places, self.headings
            self._seen = look(*where, self.device, self._kept, self._hand)
            choice = self.agent(self._memory, self._seen, self._previous)
        self._memory = choice.memory
        return choice

    def move(self, actions: Tensor) -> None:
        """Those that have stopped stay."""
        self._previous = self._seen.ways[torch.arange(len(actions)), actions]
        slots = actions.cpu().numpy() - 1
        self.active = self.active & (slots >= 0)
        way = self.places, slots
        self.headings = np.where(self.active, self._atlas.headings[way], self.headings)
        self.places = np.where(self.active, self._atlas.neighbours[way], self.places)
