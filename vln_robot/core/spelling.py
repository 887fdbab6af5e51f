"""The name that was probably meant. Launch files use this, so it needs no other library."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


def squeezed(name: str) -> str:
    """Without case and punctuation."""
    return "".join(filter(str.isalnum, name.lower()))


def nearest(name: str, known: Iterable[str], least_likeness: float = 0.0) -> str:
    """Empty if none is that alike, on a scale from 0 to 1."""
    names = {squeezed(one): one for one in known}
    found = difflib.get_close_matches(squeezed(name), names, 1, least_likeness)
    return names[found[0]] if found else ""
