"""A robot's odometry from above, where there is no map."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from vln_robot.core.pose import Pose
from vln_robot.draw.film import MAP_SIZE
from vln_robot.draw.views import DRIVEN, INK, ROUTE, font


def draw_track(
    poses: Sequence[Pose], count: int, route: Sequence[Sequence[float]] = ()
) -> Image.Image:
    """All of the poses faintly, and the first `count` as driven; the route in green."""
    points = np.array([point[:2] for point in (*poses, *route)])
    centre = (points.min(0) + points.max(0)) / 2
    scale = min(MAP_SIZE / (np.ptp(points, axis=0) + 2))

    def pixels(some: Sequence[Sequence[float]]) -> list[float]:
        offsets = (np.array([point[:2] for point in some]) - centre) * (scale, -scale)
        return (offsets + np.divide(MAP_SIZE, 2)).ravel().tolist()

    image = Image.new("RGB", MAP_SIZE, "#f4f4f2")
    pen, here = ImageDraw.Draw(image), poses[count - 1]
    if route:
        pen.line(pixels(route), ROUTE, 3)
    pen.line(pixels(poses), "#c8c8c8", 3)
    pen.line(pixels(poses[:count]), DRIVEN, 3)
    pen.polygon(
        pixels([here.turned(k * math.radians(140)).ahead(12 / scale) for k in (-1, 0, 1)]), DRIVEN
    )
    pen.line([12, 30, 12 + scale, 30], INK, 2)
    pen.text((12, 8), "1 m", INK, font(14))
    return image
