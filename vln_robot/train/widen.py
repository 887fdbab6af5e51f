"""Gives meaning to words that training never used, from those that it did."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vln_robot.language.vocabulary import PAD, UNKNOWN, Vocabulary, base_forms
from vln_robot.networks.text import TextEncoder
from vln_robot.train.vectors import WordModel
from vln_robot.train.wordnet import WordNet

TEMPERATURE = 0.04
LEAST_LIKENESS = 0.45  # a word that is less like any trained word reads as the unknown word
KIN_BONUS = 0.45
INFLECTION_BONUS = 1.0


def widen_vocabulary(
    text: TextEncoder, core: Vocabulary, model: WordModel, wordnet: WordNet | None
) -> Vocabulary:
    """Adds words to the encoder, each a blend of the trained words that it is most like."""
    extra = sorted({*model.whole_words(), *(wordnet.words if wordnet else ())} - set(core.words))
    shares = (_likeness(extra, core, model, wordnet) / TEMPERATURE).softmax(1)
    vague = shares[:, UNKNOWN] > 0.5
    order = vague.int().argsort(stable=True)
    trained = text.embedding.weight.detach().cpu()
    vectors = torch.cat([trained, shares[order] @ trained])
    text.embedding = nn.Embedding.from_pretrained(vectors, padding_idx=PAD)
    return Vocabulary([*core.words, *(extra[k] for k in order)], len(core), int(vague.sum()))


def _likeness(
    words: list[str], core: Vocabulary, model: WordModel, wordnet: WordNet | None
) -> Tensor:
    """(len(words), len(core)): the cosine of their pretrained vectors, raised for related words."""
    vectors, core_vectors = model.vectors(words), model.vectors(core.words)
    mean, trained = vectors.mean(0), set(core.words)
    likeness = F.normalize(vectors - mean, dim=1) @ F.normalize(core_vectors - mean, dim=1).T
    for row, word in enumerate(words):
        for base in trained.intersection(base_forms(word)):
            likeness[row, core.words.index(base)] += INFLECTION_BONUS
        for other in wordnet.kin(word, trained) if wordnet else ():
            likeness[row, core.words.index(other)] += KIN_BONUS
    likeness[:, PAD], likeness[:, UNKNOWN] = -1, LEAST_LIKENESS
    return likeness
