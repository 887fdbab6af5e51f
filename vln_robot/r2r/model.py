"""A trained agent on disk: its settings, words and labels as JSON, and its weights."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import msgspec
import safetensors.torch

from vln_robot.core.errors import InputError
from vln_robot.core.files import read_versioned, reading, replacing
from vln_robot.core.settings import Record
from vln_robot.language.vocabulary import Vocabulary
from vln_robot.r2r.agents import AGENTS, Agent
from vln_robot.r2r.config import R2rConfig
from vln_robot.r2r.features import Features, Labels
from vln_robot.r2r.graph import Atlas

FORMAT_VERSION = 1
CARD, WEIGHTS = "agent.json", "agent.safetensors"


class Card(Record, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    config: R2rConfig
    words: list[str]
    labels: Labels | None
    feature_size: int


@dataclass(frozen=True)
class Trained:
    card: Card
    agent: Agent
    vocabulary: Vocabulary

    @classmethod
    def new(cls, card: Card) -> Trained:
        agent = AGENTS[card.config.agent](card.config, len(card.words), card.feature_size)
        return cls(card, agent.eval(), Vocabulary(card.words, core=len(card.words)))

    @classmethod
    def open(cls, folder: str | Path) -> Trained:
        folder = Path(folder).expanduser()
        trained = cls.new(read_versioned(folder / CARD, Card, FORMAT_VERSION, "an R2R agent"))
        with reading(folder / WEIGHTS, "an R2R agent's weights"):
            try:
                trained.agent.load_state_dict(
                    safetensors.torch.load((folder / WEIGHTS).read_bytes())
                )
            except (RuntimeError, safetensors.SafetensorError) as error:
                raise ValueError("they are damaged, or of another agent") from error
        return trained

    def features(self, atlas: Atlas, source: str = "") -> Features:
        """`source` is the TSV, if it has moved since training."""
        features = Features(source or self.card.config.features, self.card.labels, atlas)
        if features.size != self.card.feature_size:
            raise InputError(
                f"the agent takes {self.card.feature_size} features a view, not {features.size}"
            )
        return features

    def save(self, folder: Path, note: dict[str, str]) -> None:
        files = {
            CARD: msgspec.json.encode(self.card),
            WEIGHTS: safetensors.torch.save(
                {k: w.cpu().clone() for k, w in self.agent.state_dict().items()}, note
            ),
        }
        for name, data in files.items():
            with replacing(folder / name) as scratch:
                scratch.write_bytes(data)
