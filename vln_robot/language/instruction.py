"""The wordings of one route, checked and tokenised."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vln_robot.core.errors import InputError
from vln_robot.language.vocabulary import MAX_TOKENS, PAD, Vocabulary

MAX_WORDINGS = 64
MAX_CHARACTERS = 4000  # of one wording


@dataclass(frozen=True)
class Instruction:
    words: tuple[tuple[str, ...], ...]  # for each wording
    tokens: tuple[tuple[int, ...], ...]
    unknown_words: tuple[str, ...] = ()

    @classmethod
    def from_text(cls, wordings: str | Sequence[str], vocabulary: Vocabulary) -> Instruction:
        wordings = [wordings] if isinstance(wordings, str) else wordings
        if not isinstance(wordings, Sequence) or not all(isinstance(w, str) for w in wordings):
            raise InputError("an instruction is a text or a list of texts")
        _check_count(wordings)
        if (longest := max(map(len, wordings))) > MAX_CHARACTERS:
            raise InputError(
                f"the instruction is too long: {longest} characters, and at most {MAX_CHARACTERS} "
                "fit; send the route in parts"
            )
        words = tuple(tuple(vocabulary.split(text)) for text in wordings)
        tokens = tuple(tuple(vocabulary.encode(text)) for text in wordings)
        unknown: list[str] = []
        for wording, ids in zip(words, tokens, strict=True):
            _check_length(ids)
            known = {
                w: vocabulary.understands(t)
                for w, t in zip(wording, ids, strict=True)
                if _is_word(w)
            }
            if not any(known.values()):
                raise InputError(
                    f"no word of {' '.join(wording)[:80]!r} is known: "
                    "describe the route in plain English"
                )
            unknown += [word for word, understood in known.items() if not understood]
        return cls(words, tokens, tuple(dict.fromkeys(unknown)))

    @classmethod
    def from_tokens(cls, wordings: Sequence[Sequence[int]], vocabulary: Vocabulary) -> Instruction:
        """Padding is dropped."""
        try:
            tokens = tuple(tuple(operator.index(t) for t in ids if t != PAD) for ids in wordings)
        except (TypeError, ValueError) as error:
            raise InputError("tokens are a list of wordings, each a list of integers") from error
        _check_count(tokens)
        for ids in tokens:
            _check_length(ids)
            if not 0 < min(ids) <= max(ids) < len(vocabulary):
                raise InputError(
                    f"token ids must be 0 to {len(vocabulary) - 1}: use this model's vocabulary"
                )
        return cls(tuple(tuple(vocabulary.words[t] for t in ids) for ids in tokens), tokens)


def pad(rows: Sequence[Sequence[int]], value: int = PAD) -> np.ndarray:
    """(len(rows), the longest) int64"""
    padded = np.full((len(rows), max(map(len, rows))), value, np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded


def _is_word(token: str) -> bool:
    return any(character.isalnum() for character in token)


def _check_count(wordings: Sequence[object]) -> None:
    if not 1 <= len(wordings) <= MAX_WORDINGS:
        raise InputError(f"{len(wordings)} wordings were given: expected 1 to {MAX_WORDINGS}")


def _check_length(tokens: Sequence[int]) -> None:
    if not tokens:
        raise InputError("the instruction is empty: say where to go")
    if len(tokens) > MAX_TOKENS:
        raise InputError(
            f"the instruction is too long: {len(tokens)} tokens, and at most {MAX_TOKENS} fit; "
            "send the route in parts"
        )
