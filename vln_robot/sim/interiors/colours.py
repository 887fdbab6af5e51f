"""The colours that people name rooms and furniture by."""

import colorsys
from random import Random

Span = tuple[float, float]

# Hue in degrees, saturation and value.
_RANGES: dict[str, tuple[Span, Span, Span]] = {
    "white": ((20, 60), (0, 0.06), (0.88, 1)),
    "beige": ((28, 50), (0.1, 0.28), (0.75, 0.98)),
    "grey": ((0, 360), (0, 0.06), (0.4, 0.75)),
    "black": ((0, 360), (0, 0.15), (0.05, 0.22)),
    "brown": ((18, 38), (0.35, 0.75), (0.28, 0.7)),
    "red": ((-10, 8), (0.6, 0.95), (0.5, 0.95)),
    "pink": ((-45, 8), (0.12, 0.45), (0.78, 1)),
    "orange": ((18, 38), (0.4, 0.9), (0.88, 1)),
    "yellow": ((46, 64), (0.25, 0.85), (0.85, 1)),
    "green": ((75, 150), (0.15, 0.7), (0.5, 0.95)),
    "turquoise": ((165, 192), (0.15, 0.6), (0.7, 1)),
    "blue": ((195, 235), (0.15, 0.75), (0.55, 1)),
    "purple": ((255, 300), (0.15, 0.6), (0.55, 0.95)),
}
COLOURS = tuple(_RANGES)
PLAIN = ("white", "beige", "grey")
_WALL_ODDS = (2, 2, 1, 0, 0.3, 0.4, 1.3, 1.2, 1.3, 1.5, 0.6, 1.5, 0.7)
_FURNITURE_ODDS = (5, 2, 3, 2.5, 6, 1.2, 0.4, 0.5, 0.6, 0.8, 0.2, 1.2, 0.3)


def wall_colour(rng: Random) -> str:
    return rng.choices(COLOURS, _WALL_ODDS)[0]


def furniture_colour(rng: Random) -> str:
    return rng.choices(COLOURS, _FURNITURE_ODDS)[0]


def shade_of(colour: str, rng: Random) -> tuple[float, float, float]:
    """Red, green and blue, from 0 to 1."""
    hue, saturation, value = (rng.uniform(*span) for span in _RANGES[colour])
    return colorsys.hsv_to_rgb(hue / 360 % 1, saturation, value)
