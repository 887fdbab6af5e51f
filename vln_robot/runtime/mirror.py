"""A second opinion: the same navigator on the run as it would be with left and right swapped.

The navigator is trained on mirrored drives too, but makes other mistakes on them. A model whose
architecture is `mirrored` decides on both views in one batch: the real one, then its mirror image.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from vln_robot.core.action import Action
from vln_robot.language.vocabulary import PAD, UNKNOWN, Vocabulary
from vln_robot.mapping import map_features
from vln_robot.runtime.session import Verdict

MIRRORED_ACTIONS = np.array([Action.STOP, Action.FORWARD, Action.RIGHT, Action.LEFT])
MIRRORED_PREVIOUS = np.concatenate([[0], MIRRORED_ACTIONS + 1])  # as the policy takes it
# After these, the word names no side: "stop right there", "once you have left".
_NO_SIDE_AFTER = "stop wait stand halt park pause stay all have has ve having"


def mirrored_wording(tokens: Sequence[int], vocabulary: Vocabulary) -> list[int]:
    left, right = vocabulary.encode("left right")
    other, kept = {left: right, right: left}, set(vocabulary.encode(_NO_SIDE_AFTER)) - {UNKNOWN}
    return [
        token if before in kept else other.get(token, token)
        for before, token in zip([PAD, *tokens], tokens, strict=False)
    ]


def in_each_view(previous: int, local_map: np.ndarray, views: int) -> tuple[np.ndarray, np.ndarray]:
    """The previous action, (views, 1), and the local map, (views, 1, features)."""
    actions = np.array([previous, MIRRORED_PREVIOUS[previous]], np.int64)
    maps = np.stack([local_map, map_features.mirrored(local_map)])
    return actions[:views, None], maps[:views, None]


def mean_verdict(verdicts: Sequence[Verdict]) -> Verdict:
    if len(verdicts) == 1:
        return verdicts[0]
    real, mirror = verdicts
    return Verdict(
        (real.logits + mirror.logits[MIRRORED_ACTIONS]) / 2,
        (real.progress + mirror.progress) / 2,
        (real.attention + mirror.attention) / 2,
        (real.on_route + mirror.on_route) / 2,
    )
