"""A new navigator that begins with what a smaller one has learnt."""

from __future__ import annotations

import torch
from torch import Tensor

from vln_robot.core.errors import InputError
from vln_robot.language.vocabulary import UNKNOWN, Vocabulary
from vln_robot.networks.model import Model
from vln_robot.runtime.bundle import Bundle

COLOUR_GAIN, NEW_DETECTION_GAIN = 1.5, 5.0
OWN_VECTOR = 0.6  # how much of a new word's pretrained vector is added to the one it inherits


@torch.no_grad()
def inherit(model: Model, vocabulary: Vocabulary, parent: Bundle) -> None:
    """Takes its depth encoder, its words and its policy. Inputs that it lacks start unheard."""
    old = Model.from_bundle(parent)
    if old.config.depth != model.config.depth or not old.config.rgb.compress_to:
        raise InputError(f"{parent.folder} has other encoders than this architecture can inherit")
    known, own = old.config.rgb.channels, model.state_dict()
    for name, weight in old.state_dict().items():
        if name.startswith("policy.rgb_attention.") and weight.shape != own[name].shape:
            axis, added = int("value" in name), model.config.rgb.channels - known
            weight = _with_zeros(weight, axis, known, added)
        if not name.startswith(("rgb.", "text.embedding.")):
            if weight.ndim == 2 and len(weight) == len(own[name]):
                weight = _with_zeros(
                    weight, 1, weight.shape[1], own[name].shape[1] - weight.shape[1]
                )
            if weight.shape != own[name].shape:
                raise InputError(f"{name} of {parent.folder} doesn't fit this architecture")
            own[name].copy_(weight)
    gain = model.get_buffer("rgb.head.gain")
    gain[:known], gain[known:] = old.get_buffer("rgb.gain"), NEW_DETECTION_GAIN
    gain[model.config.rgb.compress_to :] = COLOUR_GAIN
    if model.config.grounding_heads:
        model.get_buffer("policy.whereabouts.unit").copy_(1 / gain)
    vectors, inherited = model.text.embedding.weight, old.text.embedding.weight
    ids = {word: index for index, word in enumerate(parent.vocabulary.words)}
    trained = set(parent.vocabulary.words[: parent.vocabulary.core])
    for token, word in enumerate(vocabulary.words[UNKNOWN:], UNKNOWN):
        index = ids.get(word, UNKNOWN)
        vectors[token] = inherited[index] + (0 if word in trained else OWN_VECTOR * vectors[token])


def _with_zeros(weight: Tensor, axis: int, at: int, count: int) -> Tensor:
    shape = list(weight.shape)
    shape[axis] = count
    before, after = weight.tensor_split([at], axis)
    return torch.cat([before, weight.new_zeros(shape), after], axis)
