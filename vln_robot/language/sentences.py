"""Typed text as sentences of plain clauses, without politeness, contractions or common slips."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from vln_robot.language.lexicon import CLOSING, OPENING
from vln_robot.language.numbers import NUMBER, in_digits

_SIGNS = str.maketrans(
    {"°": " degrees ", "º": " degrees ", "½": " 1/2", "¼": " 1/4", "¾": " 3/4", "&": " and "}
    | dict.fromkeys("‘’ʼ`´", "'")
    | dict.fromkeys("–—\n()", ",")
    | {"−": "-"}
)
_REWRITES = [
    (r"\b(?:can'?t|cannot)\b", "can not"),
    (r"\bwon'?t\b", "will not"),
    (r"\b(do|does|did|should|must|would|could|is|are|need) ?n[' ]?t\b", r"\1 not"),
    (r"n't\b", " not"),
    (r"\blet'?s\b", "let us"),
    (r"\b(it|that|there|what|where|who|how|here)'s\b|\b(that|what|where)s\b", r"\1\2 is"),
    (r"'ll\b", " will"),
    (r"'re\b", " are"),
    (r"'m\b", " am"),
    (r"'d\b", " would"),
    (r"'ve\b", " have"),
    (r"\bgoto\b", "go to"),
    (r"\b([1-9]\d{0,2}),(\d{3})\b", r"\1\2"),
    (r"(?<=\d),(?=\d)", "."),
    (r"\s-+\s", ", "),
    (r"(?<=\w)-", " "),
    (r"(?<=[a-z.])\.(?=\d)", ". "),
    (r"\b(ft|cm|deg|approx)\.(?! *then)", r"\1"),
]
_TOKEN = re.compile(r"-?(?:\d+/\d+|\d+\.\d+|\.?\d+)|[^\W\d_]+|[.!?;:,]")
_JOINT = re.compile(r"(?:^| )((?:(?:[,:]|(?:and|then|but|followed by)\b) ?)+)")
_AMOUNT_APART = re.compile(
    rf" ,(?= (?:by |about )?{NUMBER}(?: \w+)?(?: ,| and| then|$))"
)  # left, 90°
_OPENINGS, _CLOSING = re.compile(rf"(?:{OPENING} ?)*"), re.compile(rf"(?:^| ){CLOSING}$")
_LONGEST_CLOSING = 30  # characters
_LONG_WORDS = "forward backward straight degrees metres kitchen bedroom bathroom hallway".split()
_SHORT_WORDS = "stop turn left right walk back move around halt".split()
_NO_SLIPS = {"forwards", "backwards", "degree", "metre", "bedrooms", "bathrooms", "hallways"}


class Clause(NamedTuple):
    text: str  # lower-case words and numbers, with one space between them
    joint: str  # the commas and conjunctions before it
    typed: str  # `text` with its politeness


def sentences(text: str) -> list[list[Clause]]:
    text = unicodedata.normalize("NFKC", text.translate(_SIGNS)).lower()
    text = "".join(sign for sign in text if unicodedata.category(sign) != "Cf")
    for pattern, plain in _REWRITES:
        text = re.sub(pattern, plain, text)
    text = in_digits(" ".join(map(_mended, _TOKEN.findall(text))))
    text = re.sub(r"\bgo ahead and\b|\b(go|come|try) and(?= )", lambda m: m[1] or "", text)
    return [_clauses(sentence) for sentence in re.split(r"(?:^| )[.!?;](?= |$)", text) if sentence]


def _clauses(sentence: str) -> list[Clause]:
    sentence = _AMOUNT_APART.sub("", sentence)
    pieces = ["", *_JOINT.split(sentence.strip())]
    return [
        Clause(_without_padding(typed.strip()), joint.strip(), typed.strip())
        for joint, typed in zip(pieces[::2], pieces[1::2], strict=True)
        if typed.strip()
    ]


def _without_padding(text: str) -> str:
    while closing := _CLOSING.search(text, max(0, len(text) - _LONGEST_CLOSING)):
        text = text[: closing.start()]
    opening = _OPENINGS.match(text)
    return text[opening.end() :] if opening else text


@lru_cache(4096)
def _mended(word: str) -> str:
    """A long word may be one slip away; a short one may only have two letters swapped."""
    if word in _NO_SLIPS:
        return word
    swapped = (known for known in _SHORT_WORDS if sorted(known) == sorted(word))
    near = (known for known in (*_LONG_WORDS, *swapped) if OSA.distance(word, known) <= 1)
    return next(near, word)
