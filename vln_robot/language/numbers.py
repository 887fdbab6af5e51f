"""Numbers in words, such as "one and a half", as digits."""

from __future__ import annotations

import re

from vln_robot.language.lexicon import any_of

NUMBER = r"-?(?:\d+(?:\.\d+)?|\.\d+)"
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: k for k, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * k for k, word in enumerate(_TENS.split(), 2)}
_PARTS = {"half": 1 / 2, "third": 1 / 3, "quarter": 1 / 4}
_DIGIT = any_of(" ".join(_SMALL.split()[:10]))
_UNDER_100 = rf"(?:{any_of(_TENS)}(?: {_DIGIT})?|{any_of(_SMALL)})"


def in_digits(text: str) -> str:
    """Takes and returns lower-case words with one space between them."""
    text = re.sub(
        rf"\b{_UNDER_100}", lambda m: str(sum(map(_VALUES.__getitem__, m[0].split()))), text
    )
    for pattern, value in (
        (r"(?:(\d)|a) hundred(?:(?: and)? (\d\d?))?", lambda a, b: 100 * int(a or 1) + int(b or 0)),
        (r"hundred(?: and)? (\d\d?)", lambda rest: 100 + int(rest)),
        (r"(1) (80)|(2) (70)|(3) (60)", lambda *said: int("".join(filter(None, said)))),
        (r"(?:(\d+) )?point (\d(?: ?\d)*)", lambda a, b: float(f"{a or 0}.{b.replace(' ', '')}")),
        (r"(?:(\d+) )?(\d+)/([1-9]\d*)", lambda a, b, c: float(a or 0) + float(b) / float(c)),
        (r"(\d+) and (?:a|1) (half|quarter)", lambda whole, part: float(whole) + _PARTS[part]),
        (
            r"(\d) (quarter|third)s?(?= of| turn| circle| met)",
            lambda n, part: int(n) * _PARTS[part],
        ),
        (r"(?:a |1 )?(half|quarter)(?! ?way)", lambda part: _PARTS[part]),
        (r"(?:a )?couple(?: of)?", lambda: 2),
        (r"a few", lambda: 3),
    ):
        text = re.sub(
            rf"(?<![\w./])(?:{pattern})\b",
            lambda match, value=value: f"{value(*match.groups()):g}",  # type: ignore[misc]
            text,
        )
    text = re.sub(rf"({NUMBER}) (?:of )?an? (?=\w)", r"\1 ", text)  # half a metre
    text = re.sub(r"\b(?:minus|negative) (?=[\d.])", "-", text)
    return re.sub(  # a metre and a half
        r"\b(an?|\d+) (\w+) and (0\.2?5)\b(?! [a-z]*(?:met|turn|circle|m\b|f[eo]+t))",
        lambda m: f"{(float(m[1]) if m[1].isdigit() else 1) + float(m[3]):g} {m[2]}",
        text,
    )
