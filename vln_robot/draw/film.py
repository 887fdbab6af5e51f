"""A run as a GIF: camera, depth, map, and the words with the attention on each."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from vln_robot.draw.house_map import INK, HouseMap, font
from vln_robot.files import replacing
from vln_robot.pose import Pose
from vln_robot.sim.episode import Episode
from vln_robot.sim.scene import Scene
from vln_robot.sim.world import Frame

_VIEW, _MAP, _GAP, _LINE = 224, (600, 456), 8, 26
_WIDTH = _VIEW + _MAP[0] + 3 * _GAP
_FAR_M = 8.0


class Shot(NamedTuple):
    pose: Pose
    frame: Frame
    action: str
    attention: Sequence[float]


def write_film(
    path: Path,
    scene: Scene,
    episode: Episode,
    words: Sequence[str],
    shots: Sequence[Shot],
    *,
    route: bool,
) -> None:
    plan, boxes = HouseMap(scene, _MAP), _lay_out(words)
    images = []
    for step, shot in enumerate(shots):
        image = Image.new("RGB", (_WIDTH, round(boxes[-1][3]) + _GAP), "white")
        image.paste(
            plan.draw(episode, [s.pose for s in shots[: step + 1]], route=route),
            (_VIEW + 2 * _GAP, _GAP),
        )
        pen = ImageDraw.Draw(image)
        views = {
            f"camera, step {step + 1}: {shot.action}": shot.frame.rgb,
            "depth": _coloured(shot.frame.depth),
        }
        for row, (title, pixels) in enumerate(views.items()):
            top = _GAP + row * (_VIEW + _GAP)
            image.paste(Image.fromarray(pixels).resize((_VIEW, _VIEW)), (_GAP, top))
            pen.text((_GAP + 6, top + 4), title, "white", font(14), stroke_width=2, stroke_fill=INK)
        for word, box, weight in zip(words, boxes, shot.attention, strict=True):
            heat = (weight / max(shot.attention)) ** 0.6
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


def _coloured(depth: np.ndarray) -> np.ndarray:
    nearness = (255 * (1 - np.sqrt(depth / _FAR_M).clip(0, 1))).astype(np.uint8)
    return cv2.applyColorMap(nearness, cv2.COLORMAP_VIRIDIS)[..., ::-1] * (depth > 0)[..., None]


def _lay_out(words: Sequence[str]) -> list[tuple[float, float, float, float]]:
    boxes, x, y = [], float(_GAP), float(_MAP[1] + 2 * _GAP)
    for word in words:
        width = font(16).getlength(word) + 6
        if x + width > _WIDTH - _GAP:
            x, y = _GAP, y + _LINE
        boxes.append((x, y, x + width, y + _LINE - 3))
        x += width
    return boxes
