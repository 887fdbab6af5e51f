"""A robot's frames as its navigator's reference camera would have taken them."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from vln_robot.camera.model import Camera, Intrinsics
from vln_robot.camera.rectify import remapped, undistorted
from vln_robot.camera.reference_view import ReferenceView
from vln_robot.camera.resize import resize_color, resize_depth
from vln_robot.core.pose import Pose

CEILING_M = 2.6


class Reprojector:
    def __init__(self, reference: Camera, side: int) -> None:
        self.reference = reference
        self.view = ReferenceView(reference.color_intrinsics(side, side))
        lens = self.view.intrinsics
        downward = (np.arange(side) - lens.cy) / lens.fy
        room = np.where(downward > 0, reference.height, CEILING_M - reference.height)
        self._farthest = (room / np.abs(downward).clip(1e-3))[:, None].astype(np.float32)

    def add(
        self, rgb: np.ndarray, depth: np.ndarray, camera: Camera, base_to_world: np.ndarray
    ) -> None:
        lens = self.view.sampling(camera.depth or camera.color_intrinsics(*rgb.shape[1::-1]))
        depth = undistorted(resize_depth(depth, (lens.width, lens.height)), lens)
        lens = replace(lens, distortion=())
        rgb = _aligned(rgb, depth, lens, camera)
        self.view.add(rgb, depth, lens, base_to_world @ camera.depth_to_base)

    def render(self, base_to_world: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """With holes. The reference camera never pitches or rolls, though the base may."""
        level = Pose.of_matrix(base_to_world).matrix()
        level[2, 3] = base_to_world[2, 3]
        return self.view.render(level @ self.reference.camera_to_base)

    def filled(self, rgb: np.ndarray, depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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


def _aligned(rgb: np.ndarray, depth: np.ndarray, target: Intrinsics, camera: Camera) -> np.ndarray:
    """The colour of each depth pixel; the colour image's edges run on where it ends."""
    lens = camera.color_intrinsics(*rgb.shape[1::-1])
    size = (
        max(1, round(lens.width * target.fx / lens.fx)),
        max(1, round(lens.height * target.fy / lens.fy)),
    )
    rgb, lens = undistorted(resize_color(rgb, size), lens), lens.resized(*size)
    offset = np.linalg.solve(camera.camera_to_base, camera.depth_to_base)
    # A pixel goes through a homography, and is shifted by a parallax that falls with its depth.
    homography = lens.matrix @ offset[:3, :3] @ np.linalg.inv(target.matrix)
    if not any(camera.depth_to_color):
        flags, border = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR, cv2.BORDER_REPLICATE
        return cv2.warpAffine(rgb, homography[:2], depth.shape[::-1], None, flags, border)
    rows, columns = (np.arange(side, dtype=np.float32) for side in depth.shape)
    nearness = 1 / depth.clip(0.1)
    x, y, z = (
        a * columns + b * rows[:, None] + c + shift * nearness
        for (a, b, c), shift in zip(
            homography.tolist(), (lens.matrix @ offset[:3, 3]).tolist(), strict=True
        )
    )
    return remapped(rgb, x / z, y / z)
