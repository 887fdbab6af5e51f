"""A house from above, with its rooms and furniture named, and paths drawn over it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from vln_robot.camera import Intrinsics
from vln_robot.core.pose import Pose
from vln_robot.draw.views import DRIVEN, INK, ROUTE, font
from vln_robot.sim.episode import Episode
from vln_robot.sim.houses.plan import Rect
from vln_robot.sim.rendering.render import Picture, render
from vln_robot.sim.scene import Place, Scene

_ALTITUDE_M = 300.0  # high enough to look like a plan; ceilings face down, so they aren't drawn
_MARGIN_M = 0.4


class HouseMap:
    """A scan has no names, and whatever is over the robot's head is left out of it."""

    def __init__(self, scene: Place, size: tuple[int, int]) -> None:
        corners = scene.mesh.part_bounds[..., :2]
        low, high = corners.min((0, 1)), corners.max((0, 1))
        self._scale = float(min(np.array(size) / (high - low + 2 * _MARGIN_M)))
        self._centre, self._size = (low + high) / 2, size
        focal = self._scale * _ALTITUDE_M
        above = np.diag([1.0, -1, -1, 1])
        above[:3, 3] = *self._centre, _ALTITUDE_M
        lens = Intrinsics(*size, focal, focal, size[0] / 2, size[1] / 2)
        if isinstance(scene, Scene):
            self._draw_house(scene, scene.render(lens, above))
            return
        picture = render(scene.mesh.below(scene.body.height_m), scene.textures, lens, above)
        rows, columns = np.indices(size[::-1])
        points = self._centre + np.stack([columns - lens.cx, lens.cy - rows], -1) / self._scale
        shade = np.where(scene.ground.clearance(points) > 0.03, 1, 0.45)[..., None]
        pixels = np.where(picture.triangle[..., None] < 0, 255, (130 + picture.rgb / 2) * shade)
        self.image = Image.fromarray(pixels.astype(np.uint8))

    def draw(self, episode: Episode, poses: Sequence[Pose], *, route: bool = True) -> Image.Image:
        """The route and its goal in green; the path and the robot at its end in red."""
        image = self.image.copy()
        pen = ImageDraw.Draw(image)
        width = max(2, round(0.07 * self._scale))
        if route:
            pen.line([self._pixel(point) for point in episode.path], ROUTE, width, "curve")
            pen.circle(self._pixel(episode.goal), 0.24 * self._scale, outline=ROUTE, width=width)
        pen.line([self._pixel(pose) for pose in (episode.start, *poses)], DRIVEN, width)
        robot = poses[-1]
        nose = [
            robot.ahead(0.55),
            robot.turned(2.3).ahead(0.22),
            robot,
            robot.turned(-2.3).ahead(0.22),
        ]
        pen.polygon([self._pixel(corner) for corner in nose], DRIVEN, "white")
        return image

    def _draw_house(self, scene: Scene, picture: Picture) -> None:
        house = scene.house
        furniture = (picture.triangle >= 0) & (scene.mesh.label[picture.triangle] > 0)
        paleness = np.where(picture.triangle < 0, 1, np.where(furniture, 0.25, 0.8))[..., None]
        self.image = Image.fromarray(
            (255 * paleness + picture.rgb * (1 - paleness)).astype(np.uint8)
        )
        pen = ImageDraw.Draw(self.image)
        wall = max(2, round(0.12 * self._scale))
        for room in house.rooms:
            pen.rectangle(self._box(room.rect.grown(0.06)), outline=INK, width=wall)
        for door in house.doors:
            pen.rectangle(self._box(door.rect(0.2)), fill="#e9e9e9")
        letters = max(10, round(0.2 * self._scale))
        for item in house.items:
            self._label(pen, item.rect.centre, item.kind.replace(" ", "\n"), letters, INK)
        for index, room in enumerate(house.rooms):
            spot = _free_spot(room.rect, [item.rect.centre for item in house.items_in(index)])
            self._label(pen, spot, room.type.upper(), round(1.15 * letters), "#2456a6")

    def _pixel(self, point: Sequence[float]) -> tuple[float, float]:
        x, y = (np.array(point[:2]) - self._centre) * self._scale
        return self._size[0] / 2 + x, self._size[1] / 2 - y

    def _box(self, rect: Sequence[float]) -> tuple[float, float, float, float]:
        return *self._pixel((rect[0], rect[3])), *self._pixel((rect[2], rect[1]))

    def _label(
        self, pen: ImageDraw.ImageDraw, at: Sequence[float], text: str, size: int, colour: str
    ) -> None:
        pen.text(
            self._pixel(at),
            text,
            colour,
            font(size),
            "mm",
            0,
            "center",
            stroke_width=2,
            stroke_fill="white",
        )


def _free_spot(room: Rect, labels: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """Near the middle of a room, on a line that no other label is on."""
    x, y = room.centre
    spots = [
        (x, y + shift) for shift in (0, 0.45, -0.45, 0.9, -0.9) if abs(shift) < room.size[1] / 3
    ]
    clear = (
        s for s in spots if all(abs(s[0] - a) > 1.3 or abs(s[1] - b) > 0.42 for a, b in labels)
    )
    return next(clear, spots[0])
