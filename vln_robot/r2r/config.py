"""The settings of an R2R run. `config/r2r.yaml` explains each."""

from __future__ import annotations

from typing import Literal

from vln_robot.core.settings import Record, Share
from vln_robot.runtime.architecture import Architecture, Pooling, Size
from vln_robot.train.config import Count, CountOrNone


class Augment(Record, frozen=True, kw_only=True):
    routes: CountOrNone
    speaker_steps: Count
    temperature: Share


class R2rConfig(Record, frozen=True, kw_only=True):
    seed: CountOrNone
    agent: Literal["follower", "monitor", "envdrop"]
    leo: bool
    pooling: Pooling
    a2c: bool
    features: str
    word_size: Size
    text_size: Size
    state_size: Size
    steps: Count
    batch: Count
    rate: Share
    decay: Share
    dropout: Share
    feature_dropout: Share
    word_dropout: Share
    alone: Share
    sampled: Share
    held_out: Count
    checks: Count
    augment: Augment
    mirrored: Share = 0.0

    def __post_init__(self) -> None:
        if self.pooling != "mean" and not self.leo:
            raise ValueError("a pooling other than the mean needs leo")

    @property
    def text(self) -> Architecture:
        """For the instruction encoder, which is the robot's."""
        return Architecture(
            word_size=self.word_size, text_size=self.text_size, pooling=self.pooling
        )
