"""A picture with what the model sees in each part of it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from vln_robot.draw.views import INK, font
from vln_robot.runtime.recognition import Recognition

SIZE, CAPTION_HEIGHT, COLUMNS = (600, 450), 30, 2
LEAST_SHOWN = 0.2


def annotated(rgb: np.ndarray, seen: Recognition) -> Image.Image:
    """The room as a caption, and in each cell the likeliest thing, if any is likely."""
    picture = ImageOps.contain(Image.fromarray(rgb), SIZE)
    image = Image.new("RGB", (SIZE[0], SIZE[1] + CAPTION_HEIGHT), "white")
    image.paste(picture, (0, CAPTION_HEIGHT))
    pen = ImageDraw.Draw(image)
    pen.text((4, 4), f"{seen.room}  {seen.rooms[seen.room]:.0%}", INK, font(20))
    names, scores = list(seen.cells), np.array(list(seen.cells.values()))
    height, width = picture.height / scores.shape[1], picture.width / scores.shape[2]
    for row, column in np.argwhere(scores.max(0) >= LEAST_SHOWN):
        best = scores[:, row, column].argmax()
        text = f"{names[best].replace(' ', chr(10))}\n{scores[best, row, column]:.0%}"
        centre = (column + 0.5) * width, CAPTION_HEIGHT + (row + 0.5) * height
        pen.text(
            centre, text, "white", font(15), "mm", align="center", stroke_width=2, stroke_fill=INK
        )
    return image


def contact_sheet(images: Sequence[Image.Image]) -> Image.Image:
    (width, height), columns = (side + 8 for side in images[0].size), min(COLUMNS, len(images))
    sheet = Image.new("RGB", (columns * width, -(-len(images) // columns) * height), "white")
    for index, image in enumerate(images):
        sheet.paste(image, (index % columns * width + 4, index // columns * height + 4))
    return sheet
