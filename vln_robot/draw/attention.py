"""The attention on each word at each step, as a picture."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from vln_robot.draw.views import INK, font

_CELL, _MARGIN = 16, 110


def heat(weights: np.ndarray) -> Image.Image:
    """A pixel for each of (steps, words), dark where a step's attention is greatest."""
    shares = np.sqrt(weights / weights.max(1, keepdims=True))[..., None]
    return Image.fromarray((245 + shares * (np.array([20, 60, 150]) - 245)).astype(np.uint8))


def heat_maps(wordings: Sequence[Sequence[str]], attention: np.ndarray) -> Image.Image:
    """Side by side, with words down and steps across. `attention` is (steps, wordings, tokens)."""
    steps, _, most = attention.shape
    width = _MARGIN + _CELL * steps
    image = Image.new("RGB", (len(wordings) * width + _CELL, _CELL * (most + 1)), "white")
    pen = ImageDraw.Draw(image)
    for k, words in enumerate(wordings):
        cells, left = (
            heat(attention[:, k, : len(words)]).transpose(Image.Transpose.TRANSPOSE),
            k * width + _MARGIN,
        )
        size = _CELL * cells.width, _CELL * cells.height
        image.paste(cells.resize(size, Image.Resampling.NEAREST), (left, _CELL))
        pen.text((left, 1), "steps", INK, font(12))
        for row, word in enumerate(words[:most], 1):
            pen.text((left - 4, _CELL * row + 1), word, INK, font(12), "ra")
    return image
