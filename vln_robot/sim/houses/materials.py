"""Textures and colours, drawn without regard to what they cover so that they give nothing away."""

import colorsys
from functools import cache
from random import Random

import cv2
import numpy as np

from vln_robot.sim.rendering.mesh import Textures
from vln_robot.sim.rendering.shapes import Material

_SIDE = 64
_PATTERNS = 8
_VARIANTS = 4  # of each pattern, from faint to bold


@cache
def textures() -> Textures:
    """Plaster, cloth, grain, planks, tiles, bricks, stripes and checks, in grey."""
    rng = np.random.RandomState(0)
    row, column = np.mgrid[:_SIDE, :_SIDE]

    def blotches(rows: int, columns: int) -> np.ndarray:
        return cv2.resize(rng.rand(rows, columns), (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR)

    images = []
    for variant in range(_VARIANTS):
        patterns = [
            0.5 * blotches(6, 6),
            0.7 * blotches(32, 32),
            blotches(32, 2),
            np.maximum(0.6 * rng.rand(8)[row // 8] + 0.3 * blotches(32, 3), row % 8 == 0),
            (row % 16 == 0) | (column % 16 == 0),
            (row % 8 == 0) | ((column + 8 * (row // 8)) % 16 == 0),
            0.5 * (column // 8 % 2),
            0.5 * ((row // 16 + column // 16) % 2),
        ]
        for pattern in patterns:
            grey = 255 * (1 - (0.1 + 0.12 * variant) * pattern)
            images.append(np.repeat(grey.astype(np.uint8)[..., None], 3, 2))
    return Textures(images)


def material(rng: Random, light: np.ndarray, value: tuple[float, float], bold: float) -> Material:
    """Any hue, with its brightness in `value`, under the house's light; `bold` is 0 to 1."""
    colour = colorsys.hsv_to_rgb(rng.random(), bold * rng.random() ** 1.5, rng.uniform(*value))
    variant = int(bold * rng.random() * _VARIANTS)
    texture = variant * _PATTERNS + rng.randrange(_PATTERNS)
    return Material(texture, light * colour, rng.uniform(0.7, 1.8))
