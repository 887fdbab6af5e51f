"""A run as a GIF: camera, depth, map, and the words with the attention on each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from vln_robot.core.files import replacing
from vln_robot.core.pose import Pose
from vln_robot.draw.views import INK, SIDE, font, tile
from vln_robot.sim.world import Frame

MAP_SIZE = 600, 456
_GAP, _LINE = 8, 26
_WIDTH = SIDE + MAP_SIZE[0] + 3 * _GAP


class Shot(NamedTuple):
    pose: Pose
    frame: Frame
    action: str
    attention: Sequence[Sequence[float]]  # for each wording, of which the first is drawn; or empty


def write_film(
    path: Path, words: Sequence[str], shots: Sequence[Shot], draw_map: Callable[[int], Image.Image]
) -> None:
    """`draw_map` gives a picture of `MAP_SIZE` with that many poses."""
    words = words or [""]
    boxes = _lay_out(words)
    images = []
    for step, shot in enumerate(shots):
        image = Image.new("RGB", (_WIDTH, round(boxes[-1][3]) + _GAP), "white")
        image.paste(draw_map(step + 1), (SIDE + 2 * _GAP, _GAP))
        pen = ImageDraw.Draw(image)
        views = {
            f"camera, step {step + 1}: {shot.action}": shot.frame.rgb,
            "depth": shot.frame.depth,
        }
        for row, (title, pixels) in enumerate(views.items()):
            image.paste(Image.fromarray(tile(pixels, title)), (_GAP, _GAP + row * (SIDE + _GAP)))
        for word, box, heat in zip(words, boxes, _heats(shot, len(words)), strict=True):
            pen.rounded_rectangle(box, 4, (255, round(255 - 70 * heat), round(255 - 220 * heat)))
            pen.text((box[0] + 3, box[1] + 2), word, INK, font(16))
        images.append(image)
    # With one palette, only what changes between frames is stored.
    samples = np.vstack([np.asarray(image)[::2, ::2] for image in images[:: -1 - len(images) // 8]])
    palette = Image.fromarray(samples).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2000)
    images = [image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images]
    with replacing(path) as scratch:
        durations = [900, *[160] * (len(images) - 2), 2500][-len(images) :]
        images[0].save(
            scratch, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0
        )


def _heats(shot: Shot, count: int) -> list[float]:
    """From 0 to 1 for each word; all 0 if the policy has no attention on these words."""
    weights = shot.attention[0] if shot.attention else []
    if len(weights) != count or max(weights) <= 0:
        return [0.0] * count
    return [(max(weight, 0) / max(weights)) ** 0.6 for weight in weights]


def _lay_out(words: Sequence[str]) -> list[tuple[float, float, float, float]]:
    boxes, x, y = [], float(_GAP), float(MAP_SIZE[1] + 2 * _GAP)
    for word in words:
        width = font(16).getlength(word) + 6
        if x + width > _WIDTH - _GAP:
            x, y = _GAP, y + _LINE
        boxes.append((x, y, x + width, y + _LINE - 3))
        x += width
    return boxes
