"""A robot's frames as its navigator's reference camera would have taken them."""

from __future__ import annotations

import cv2
import numpy as np

from vln_robot.camera.model import Camera, Intrinsics
from vln_robot.camera.reference_view import ReferenceView
from vln_robot.camera.resize import resize_color, resize_depth
from vln_robot.pose import Pose

CEILING_M = 2.6


class Reprojector:
    def __init__(self, reference: Camera, side: int) -> None:
        self.reference = reference
        self.view = ReferenceView(reference.color_intrinsics(side, side))
        lens = self.view.intrinsics
        downward = (np.arange(side) - lens.cy) / lens.fy
        room = np.where(downward > 0, reference.height, CEILING_M - reference.height)
        self._farthest = (room / np.abs(downward).clip(1e-3))[:, None].astype(np.float32)

    def see(
        self, rgb: np.ndarray, depth: np.ndarray, camera: Camera, base_to_world: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Remembers this frame, and returns the reference view with its holes filled."""
        color_lens = camera.color_intrinsics(*rgb.shape[1::-1])
        lens = self.view.sampling(camera.depth or color_lens)
        rgb = _aligned(rgb, color_lens, lens)
        depth = resize_depth(depth, (lens.width, lens.height))
        self.view.add(rgb, depth, lens, base_to_world @ camera.camera_to_base)
        level = Pose.of_matrix(
            base_to_world
        ).matrix()  # the reference camera never pitches or rolls
        level[2, 3] = base_to_world[2, 3]
        return self._filled(*self.view.render(level @ self.reference.camera_to_base))

    def _filled(self, rgb: np.ndarray, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The encoders know no large holes, so guess: what is seen runs on to floor and ceiling.

        To a level camera an upright surface has one depth in each column. A hole takes the farther
        of the pixels above and below it, and an empty column the nearest one that isn't.
        """
        known = depth > 0
        (seen_columns,) = np.nonzero(known.any(0))
        if not len(seen_columns):
            return rgb, depth
        rows, columns = np.arange(len(depth))[:, None], np.arange(depth.shape[1])
        columns = seen_columns[np.abs(seen_columns - columns[:, None]).argmin(1)]
        above = np.maximum.accumulate(np.where(known, rows, 0))[:, columns]
        below = np.minimum.accumulate(np.where(known, rows, rows[-1])[::-1])[::-1, columns]
        source = np.where(depth[above, columns] > depth[below, columns], above, below), columns
        return rgb[source], np.where(known, depth, np.minimum(depth[source], self._farthest))


def _aligned(rgb: np.ndarray, lens: Intrinsics, target: Intrinsics) -> np.ndarray:
    """The image as `target` would see it from the same point; its edges run on where it ends."""
    size = (
        max(1, round(lens.width * target.fx / lens.fx)),
        max(1, round(lens.height * target.fy / lens.fy)),
    )
    rgb, lens = resize_color(rgb, size), lens.resized(*size)
    x, y = target.fx / lens.fx, target.fy / lens.fy
    warp = np.array([[x, 0, target.cx - x * lens.cx], [0, y, target.cy - y * lens.cy]])
    return cv2.warpAffine(rgb, warp, (target.width, target.height), borderMode=cv2.BORDER_REPLICATE)
