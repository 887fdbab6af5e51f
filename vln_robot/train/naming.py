"""Which of the RGB encoder's channels each word of a generated wording names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import numpy as np
import torch

from vln_robot.language.vocabulary import Vocabulary
from vln_robot.networks.colours import colour_map
from vln_robot.runtime.architecture import COLOUR_CHANNELS
from vln_robot.sim.interiors.colours import shade_of
from vln_robot.sim.routes.wording.everyday_phrases import COLOUR_NAMES, FILLERS, MORE_NAMES
from vln_robot.sim.routes.wording.names import NAMES
from vln_robot.train.labels import DETECTIONS

CHANNELS = len(DETECTIONS) + COLOUR_CHANNELS
_SHADES = 16  # of a colour, over which its channels are averaged


class Naming:
    """A name such as "table" may stand for several kinds, and "pink" for several hues."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        one = dict(zip(DETECTIONS, np.eye(CHANNELS, dtype=np.float32), strict=False))
        kinds = [*NAMES.items(), *MORE_NAMES.items()]
        kinds += [("doorway", FILLERS[name]) for name in ("doorway", "gap")]
        meanings = [(one[kind], names) for kind, names in kinds]
        meanings += [(_channels_of(colour), names) for colour, names in COLOUR_NAMES.items()]
        self._named: dict[tuple[int, ...], np.ndarray] = defaultdict(lambda: np.zeros(CHANNELS))
        for channels, names in meanings:
            for name in names.split("|"):
                if name[0] != "~" and name != "room":
                    tokens = tuple(vocabulary.encode(name))
                    self._named[tokens] = np.maximum(self._named[tokens], channels)
        self._longest = max(map(len, self._named))

    def targets(self, wordings: Sequence[Sequence[int]]) -> np.ndarray:
        """(wordings, tokens, CHANNELS), from 0 to 1. The longest name at each place wins."""
        targets = np.zeros((len(wordings), max(map(len, wordings)), CHANNELS), np.float32)
        for row, tokens in enumerate(wordings):
            start = 0
            while start < len(tokens):
                for end in range(min(len(tokens), start + self._longest), start, -1):
                    if (name := tuple(tokens[start:end])) in self._named:
                        targets[row, start:end] = self._named[name]
                        break
                start = end
        return targets


def _channels_of(colour: str) -> np.ndarray:
    rng = Random(colour)
    shades = 220 * torch.tensor([shade_of(colour, rng) for _ in range(_SHADES)])
    channels = colour_map(shades[:, None, None], 1).mean(0).flatten().numpy()
    return np.pad(channels, (len(DETECTIONS), 0))
