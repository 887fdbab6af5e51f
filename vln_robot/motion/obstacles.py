"""What the depth camera and the laser have seen near the robot, in the odometry frame."""

from __future__ import annotations

import cv2
import numpy as np

from vln_robot.camera import Intrinsics
from vln_robot.core.footprint import FLOOR_M, Footprint
from vln_robot.motion.scan import Scan

RANGE_M = 2.5
VOXEL_M = (0.025, 0.025, 0.1)
SEEN_THROUGH_M = 0.1
COLUMN_M = 0.06
STEP_UP_M, TILT_RAD = 0.03, 0.015  # what is lower, allowing for a mount this far off, is floor
LOOKS = 3  # until a point is gone, since a thin thing shows in only some frames


class Obstacles:
    """A point stays until it is seen to be gone or left behind. Positions are x + 1j * y.

    A drop-off is a point at z = 0.
    """

    def __init__(self, footprint: Footprint) -> None:
        self._footprint = footprint
        # x, y, z, when, and how often seen through since
        self._remembered: np.ndarray = np.empty((0, 5))
        self._scanned = np.empty(0, complex)
        self._newest_scan: tuple[Scan, np.ndarray] | None = None

    @property
    def points(self) -> np.ndarray:
        return np.concatenate([_flat(self._remembered), self._scanned])

    @property
    def drops(self) -> np.ndarray:
        return _flat(self._remembered[self._remembered[:, 2] < STEP_UP_M / 2])

    def forget(self, before_s: float) -> None:
        self._remembered = self._remembered[self._remembered[:, 3] >= before_s]

    def scanned_free(self, points: np.ndarray) -> np.ndarray:
        """Whether a beam of the newest scan passed over each point."""
        if not self._newest_scan:
            return np.zeros(len(points), bool)
        scan, laser_to_odom = self._newest_scan
        offsets = points - complex(*laser_to_odom[:2, 3])
        return scan.passes_over(*(laser_to_odom[:2, :2].T @ np.array([offsets.real, offsets.imag])))

    def see_scan(self, ranges: np.ndarray, angles: np.ndarray, laser_to_odom: np.ndarray) -> None:
        """What has passed out of a laser's arc is kept."""
        self._newest_scan = Scan(ranges, angles), laser_to_odom
        near, eye = ranges < RANGE_M, complex(*laser_to_odom[:2, 3])
        turn = laser_to_odom[:2, :2]  # of a laser that hangs upside down, too
        x, y = turn @ (ranges[near] * np.array([np.cos(angles[near]), np.sin(angles[near])]))
        old = self._scanned - eye
        ahead, left = turn.T @ np.array([old.real, old.imag])
        slack = 2 * np.ptp(angles) / len(angles)
        outside = (np.arctan2(left, ahead) - angles.min() + slack) % (2 * np.pi)
        kept = old[(outside > np.ptp(angles) + 2 * slack) & (np.abs(old) < RANGE_M)]
        self._scanned = eye + np.concatenate([x + 1j * y, kept[: 4 * len(angles)]])

    def see_depth(
        self, depth: np.ndarray, lens: Intrinsics, camera_to_odom: np.ndarray, time_s: float
    ) -> None:
        """`depth` is 0 where there is no reading."""
        rotation, eye = camera_to_odom[:3, :3], camera_to_odom[:3, 3]
        rows, columns = np.nonzero(depth)
        offsets = lens.unproject(columns, rows, depth[rows, columns]) @ rotation.T
        heights = eye[2] + offsets[:, 2]
        # The floor is missing where such a ray crosses its level. Far readings are less sure.
        drop = heights < -FLOOR_M - 0.02 * np.maximum(depth[rows, columns] - RANGE_M, 0)
        offsets[drop] *= eye[2] / -offsets[drop, 2:]
        lowest = STEP_UP_M + TILT_RAD * np.hypot(offsets[:, 0], offsets[:, 1])
        in_the_way = drop | ((heights > lowest) & (heights < self._footprint.robot_height_m))
        new = np.column_stack(
            [eye + offsets[in_the_way], np.full((in_the_way.sum(), 2), (time_s, 0))]
        )
        points = np.concatenate([new, self._still_there(depth, lens, rotation, eye)])
        points = points[np.abs(_flat(points) - complex(*eye[:2])) < RANGE_M]
        voxels = np.floor((points[:, :3] - (*eye[:2] // 1, 0)) / VOXEL_M) @ (1, 1e3, 1e6)
        self._remembered = points[np.unique(voxels, return_index=True)[1]]

    def _still_there(
        self, depth: np.ndarray, lens: Intrinsics, rotation: np.ndarray, eye: np.ndarray
    ) -> np.ndarray:
        """Not those with readings well behind them all round; a hole is no such reading.

        A person's feet go with the rest of them, even once they are below the view.
        """
        old = self._remembered
        local = (old[:, :3] - eye) @ rotation
        columns, rows, inside = lens.project(local)
        behind = cv2.erode(depth, np.ones((3, 3)))[rows, columns] - local[:, 2]
        standing = old[:, 2] > STEP_UP_M / 2
        through = standing & inside & (behind > SEEN_THROUGH_M)
        old[:, 4] += through
        gone = old[:, 4] >= LOOKS
        if gone.any():
            column = np.floor((old[:, :2] - eye[:2] // 1) / COLUMN_M) @ (1, 1e3)
            emptied = np.isin(column, column[gone]) & ~np.isin(column, column[inside & ~through])
            gone |= standing & emptied
        return old[~gone]


def _flat(points: np.ndarray) -> np.ndarray:
    return points[:, 0] + 1j * points[:, 1]
