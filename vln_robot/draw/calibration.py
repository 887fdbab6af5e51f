"""Held-out samples, with where the encoders erred before calibration and after it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from vln_robot.core.files import replacing
from vln_robot.draw.views import tile

SHOWN = 2


def write_comparison(
    path: Path,
    inputs: Sequence[np.ndarray],
    targets: Sequence[np.ndarray],
    errors: Sequence[Sequence[np.ndarray]],
) -> None:
    """Each has colour, then depth. `errors` holds (N, rows, columns) before and after."""
    rows = []
    for k in np.linspace(0, len(inputs[0]) - 1, SHOWN).astype(int):
        for given, target, maps in zip(inputs, targets, errors, strict=True):
            top = max(one[k].max() for one in maps) + 1e-9
            row = [tile(given[k], "the encoder's input"), tile(target[k], "the target")]
            for title, one in zip(("before", "after"), maps, strict=True):
                heat = cv2.resize(one[k] / top, (96, 96), interpolation=cv2.INTER_NEAREST)
                colours = cv2.applyColorMap((255 * heat).astype(np.uint8), cv2.COLORMAP_INFERNO)
                row.append(tile(colours[..., ::-1], f"error {title}: {one[k].mean():.2f}"))
            rows.append(np.hstack(row))
    with replacing(path) as scratch:
        Image.fromarray(np.vstack(rows)).save(scratch, "PNG")
