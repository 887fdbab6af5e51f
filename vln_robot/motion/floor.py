"""Which of the floor round the robot its depth camera has seen to be there."""

from __future__ import annotations

from enum import IntEnum
from functools import cached_property

import cv2
import numpy as np

from vln_robot.camera import Intrinsics

CELL_M = 0.1
CELLS = 80  # along each side of a square that moves with the robot
SIGHT_M = (CELLS // 2 - 1) * CELL_M
LEVEL_M, LEVEL_RAD = 0.04, 0.02  # how far off the floor's level a reading of it may be


class Seen(IntEnum):
    NEVER = 0  # out of view, too near for the camera, or behind something
    VOID = 1  # in view, and it gave no reading
    FLOOR = 2


class FloorMap:
    """Cells are indexed by their place in the odometry frame, modulo the square's side."""

    def __init__(self) -> None:
        self._seen = np.zeros((CELLS, CELLS), np.uint8)
        self._indices = np.full((2, CELLS), np.iinfo(int).min)  # which row and column each is now
        self.nearest_reading_m = np.inf  # no camera states its minimum range
        self.blind_m = SIGHT_M  # from the camera to the nearest floor that it can see
        self.dark = False  # whether nearly none of the floor in view gave a reading just now

    def see(
        self, depth: np.ndarray, lens: Intrinsics, camera_to_odom: np.ndarray, clear_m: float
    ) -> None:
        """`depth` is 0 where there is no reading. No known obstacle is nearer than `clear_m`."""
        vars(self).pop("chasms", None)
        rotation, eye = camera_to_odom[:3, :3], camera_to_odom[:3, 3]
        xs, ys = self._centre_on(eye[:2])
        # Each cell's centre in the optical frame.
        x, y, z = ((xs[:, None] * a + (ys * b - eye[2] * c)).ravel() for a, b, c in rotation.T)
        columns, rows, inside = lens.project(np.stack([x, y, z], 1))
        self.nearest_reading_m = depth.min(where=depth > 0, initial=self.nearest_reading_m)
        (cells,) = np.nonzero(inside & (z > self.nearest_reading_m + CELL_M / 2))
        self.dark = not depth.any()
        if not len(cells):
            return
        readings, away = (
            depth[rows[cells], columns[cells]],
            np.hypot(xs[:, None], ys).ravel()[cells],
        )
        off_level = eye[2] * np.abs(1 - readings / z[cells])
        floor = (readings > 0) & (off_level < LEVEL_M + LEVEL_RAD * away)
        # Something too near to measure hides the floor, and says nothing about it.
        void = (readings == 0) & (clear_m > self.nearest_reading_m + CELL_M)
        seen = self._seen.ravel()
        floor |= seen[cells] == Seen.FLOOR
        void |= (seen[cells] == Seen.VOID) & (readings == 0)
        seen[cells] = np.where(floor, Seen.FLOOR, Seen.VOID * void)
        self.blind_m = min(self.blind_m, away.min())
        self.dark = (readings[away < away.min() + 0.5] == 0).mean() > 0.8

    def at(self, points: np.ndarray) -> np.ndarray:
        """`Seen` for each point, which is x + 1j * y."""
        x, y = (np.floor(part / CELL_M).astype(int) for part in (points.real, points.imag))
        held = (self._indices[0, x % CELLS] == x) & (self._indices[1, y % CELLS] == y)
        return self._seen[x % CELLS, y % CELLS] * held

    @cached_property
    def chasms(self) -> np.ndarray:
        """Points well inside floor that gave no reading, as beyond an edge with nothing below.

        A camera's usual holes are too small to count.
        """
        void = np.pad(self._seen == Seen.VOID, 1, "wrap").astype(np.uint8)
        rows, columns = np.nonzero(cv2.erode(void, np.ones((3, 3)))[1:-1, 1:-1])
        return (self._indices[0, rows] + 0.5 + 1j * (self._indices[1, columns] + 0.5)) * CELL_M

    def _centre_on(self, eye: np.ndarray) -> np.ndarray:
        """Forgets what has left the square; returns its rows' and columns' offsets from the eye."""
        first = np.floor(eye / CELL_M).astype(int)[:, None] - CELLS // 2
        indices = first + (np.arange(CELLS) - first) % CELLS
        rows, columns = indices != self._indices
        self._seen[rows] = self._seen[:, columns] = Seen.NEVER
        self._indices = indices
        return (indices + 0.5) * CELL_M - eye[:, None]
