"""What a navigator asks of a back end."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from vln_robot.runtime.encoder_weights import EncoderWeights


class Verdict(NamedTuple):
    logits: np.ndarray  # (4,)
    progress: float
    attention: np.ndarray  # (wordings, tokens)
    on_route: float  # log odds; 0 from a navigator that doesn't judge it


class Session(Protocol):
    """The networks of a bundle, and one run's words and state, which stay where they are used."""

    device: str  # where the encoders really run: "cpu" or "cuda"
    precision: str  # in which they really do

    def use(self, encoder_weights: EncoderWeights) -> None:
        """Loads these encoders, unless they are loaded. After an error the old ones stay."""

    def begin(self, tokens: np.ndarray) -> None:
        """Starts a run from (views, wordings, tokens) ids."""

    def decide(
        self, rgb: np.ndarray, depth: np.ndarray, previous: np.ndarray, local_map: np.ndarray
    ) -> list[Verdict]:
        """One for each view. The images are of the encoders' sizes, and are mirrored here.

        The rest is as the policy takes it.
        """

    def take_back(self) -> None:
        """Restores the state from before the last decision."""


def chosen_precision(asked: str, device: str, encoder_weights: EncoderWeights) -> str:
    """For `auto`, the device's fast precision if these encoders have passed its check."""
    if asked != "auto":
        return asked
    name, check = (
        ("fp16", encoder_weights.notes.fp16)
        if device == "cuda"
        else ("int8", encoder_weights.notes.int8)
    )
    return name if check and check.passes else "fp32"
