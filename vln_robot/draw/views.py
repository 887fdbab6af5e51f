"""Camera frames as pictures for people."""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

INK, ROUTE, DRIVEN = "#1d232b", "#12915a", "#e2491f"
SIDE = 224
_FAR_M = 8.0


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def tile(pixels: np.ndarray, caption: str) -> np.ndarray:
    """Colour, or depth in which near is bright and no reading is black."""
    if pixels.ndim == 2:
        depth = np.where(np.isfinite(pixels) & (pixels > 0), pixels, 0)
        nearness = (255 * (1 - np.sqrt(depth / _FAR_M).clip(0, 1))).astype(np.uint8)
        colours = cv2.applyColorMap(nearness, cv2.COLORMAP_VIRIDIS)[..., ::-1]
        pixels = colours * (depth > 0)[..., None]
    image = Image.fromarray(pixels).resize((SIDE, SIDE))
    ImageDraw.Draw(image).text((6, 4), caption, "white", font(14), stroke_width=2, stroke_fill=INK)
    return np.asarray(image)


def side_by_side(rgb: np.ndarray, depth: np.ndarray, caption: str) -> np.ndarray:
    return np.hstack([tile(rgb, caption), tile(depth, "depth")])
