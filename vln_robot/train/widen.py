"""Gives meaning to words that training never used, from those that it did."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vln_robot.files import reading
from vln_robot.language.vocabulary import PAD, UNKNOWN, Vocabulary
from vln_robot.networks.text import TextEncoder
from vln_robot.train.vectors import WordModel

TEMPERATURE = 0.04
LEAST_LIKENESS = 0.42  # a word that is less like any trained word reads as the unknown word
_ARTIFACTS = "06"  # WordNet's file of man-made things, which holds rooms and furniture


def widen_vocabulary(
    text: TextEncoder, core: Vocabulary, model: WordModel, wordnet: str
) -> Vocabulary:
    """Adds words to the encoder, each a blend of the trained words that it is most like."""
    kin = _kin(Path(wordnet), set(core.words)) if wordnet else {}
    extra = sorted(
        {word for word in (*model.whole_words(), *kin) if len(word) > 2} - set(core.words)
    )
    likeness = word_likeness(extra, core, model, kin)
    trained = text.embedding.weight.detach().cpu()
    blended = (likeness / TEMPERATURE).softmax(1) @ trained
    text.embedding = nn.Embedding.from_pretrained(torch.cat([trained, blended]), padding_idx=PAD)
    return Vocabulary([*core.words, *extra], core=len(core))


def word_likeness(
    words: list[str], core: Vocabulary, model: WordModel, kin: dict[str, set[str]]
) -> Tensor:
    """(len(words), len(core)): the cosine of their pretrained vectors, raised for WordNet's kin."""
    vectors, core_vectors = model.vectors(words), model.vectors(core.words)
    mean = vectors.mean(0)
    likeness = F.normalize(vectors - mean, dim=1) @ F.normalize(core_vectors - mean, dim=1).T
    for row, word in enumerate(words):
        for other in kin.get(word, ()):
            likeness[row, core.words.index(other)] += 0.45
    likeness[:, PAD], likeness[:, UNKNOWN] = -1, LEAST_LIKENESS
    return likeness


def _kin(wordnet: Path, trained: set[str]) -> dict[str, set[str]]:
    """For each name of a man-made thing, the trained words that name the same thing or its kind."""
    synsets = {offset: (names, parents) for offset, names, parents in _artifacts(wordnet)}
    kin: dict[str, set[str]] = {}
    for names, parents in synsets.values():
        broader = {name for parent in parents if parent in synsets for name in synsets[parent][0]}
        for name in filter(str.isalpha, names):
            kin.setdefault(name, set()).update(names & trained or broader & trained)
    return {name: others for name, others in kin.items() if others}


def _artifacts(wordnet: Path) -> Iterator[tuple[str, set[str], list[str]]]:
    """Each synset's offset, its names and its hypernyms' offsets; the format is that of wndb(5)."""
    with reading(wordnet / "data.noun", "WordNet (apt install wordnet-base)"):
        lines = (wordnet / "data.noun").read_text().splitlines()
    for fields in (line.partition("|")[0].split() for line in lines if line[9:11] == _ARTIFACTS):
        names = {name.lower() for name in fields[4 : 4 + 2 * int(fields[3], 16) : 2]}
        yield fields[0], names, [fields[k + 1] for k, field in enumerate(fields) if field == "@"]
