"""Text to token ids, exactly as VLN-CE's data set has them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from vln_robot.core.errors import InputError

PAD, UNKNOWN = 0, 1
MAX_TOKENS = 200
_SEPARATOR = re.compile(r"([^\w-]+)")
_PLAIN = str.maketrans("‘’ʼ`!;:\n–—", "''''....  ", '"“”()[]*\ufeff')


def tokenize(text: str) -> list[str]:
    """VLN-CE's rule."""
    text = text.lower().replace(",", "").replace("?", "").replace("'s", " 's")
    return [piece for piece in map(str.strip, _SEPARATOR.split(text)) if piece]


def tidy(text: str) -> str:
    """Plain characters, commas that separate, and one full stop for any run of punctuation."""
    text = unicodedata.normalize("NFKC", text).strip().translate(_PLAIN).replace(",", " ")
    return re.sub(r"\.[\s.]*", ". ", re.sub(r"(?<!\bu)-", " ", text, flags=re.IGNORECASE)).lstrip(
        ". "
    )


def base_forms(word: str) -> list[str]:
    """What a word may be the plural or a tense of."""
    endings = [
        ("s", ""),
        ("es", ""),
        ("ves", "f"),
        ("ing", ""),
        ("ing", "e"),
        ("ed", ""),
        ("ed", "e"),
    ]
    bases = [word.removesuffix(old) + new for old, new in endings if word.endswith(old)]
    return [base for base in bases if len(base) > 2]


class Vocabulary:
    """A word's id is its place in `words`.

    `core` counts the leading words that training used. Where it is set, text is tidied, and a word
    that isn't listed is read as its base form or as the core word that is one slip away. An
    imported vocabulary has no core, so that its ids stay those of the data set.

    `vague` counts the trailing words that mean little more to the model than the unknown word. They
    are listed so that they aren't taken for slips.
    """

    def __init__(self, words: Sequence[str], core: int = 0, vague: int = 0) -> None:
        if len(words) < max(3, core + vague):
            raise InputError(f"a vocabulary of {len(words)} words is too short")
        self.words = tuple(words)
        self.core, self.vague = core, vague
        self._ids = {word: index for index, word in enumerate(words) if index > UNKNOWN}
        self._correct = lru_cache(maxsize=4096)(self._nearest)

    def __len__(self) -> int:
        return len(self.words)

    def understands(self, token: int) -> bool:
        return UNKNOWN < token < len(self.words) - self.vague

    def split(self, text: str) -> list[str]:
        return tokenize(tidy(text) if self.core else text)

    def encode(self, text: str) -> list[int]:
        """Token ids, not padded."""
        return [self._ids.get(word) or self._correct(word) for word in self.split(text)]

    def _nearest(self, word: str) -> int:
        if len(word) < 4 or not self.core:
            return UNKNOWN
        if known := [self._ids[base] for base in base_forms(word) if base in self._ids]:
            return min(known)
        slips = 1 if len(word) < 9 else 2
        match = process.extractOne(
            word, self.words[: self.core], scorer=OSA.distance, score_cutoff=slips
        )
        return match[2] if match and match[2] > UNKNOWN else UNKNOWN
