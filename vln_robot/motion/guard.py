"""Whether a round robot can go straight ahead, by what its depth camera and laser have seen."""

from __future__ import annotations

from typing import Annotated

import msgspec
import numpy as np

from vln_robot.camera import Intrinsics
from vln_robot.pose import Pose
from vln_robot.settings import Record

FLOOR_M = 0.08  # what is within this of the floor's level is floor
RANGE_M = 2.0
VOXEL_M = 0.04
MEMORY_S = 60.0
SEEN_THROUGH_M = 0.1
TOO_CLOSE_M = 0.15  # where a reading of -inf is taken to be (REP 117)
COLUMNS = 96  # of a depth image that are used


class Footprint(Record, frozen=True, kw_only=True):
    robot_radius_m: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.18
    robot_height_m: Annotated[float, msgspec.Meta(gt=FLOOR_M, le=3)] = 1.5
    margin_m: Annotated[float, msgspec.Meta(ge=0, le=0.5)] = 0.04


class Guard:
    """Keeps obstacles in the odometry frame. Those from depth are remembered once out of sight."""

    def __init__(self, footprint: Footprint) -> None:
        self.footprint = footprint
        self.forget()

    def forget(self) -> None:
        self._remembered = np.empty((0, 4))  # x, y, z and when
        self._scanned = np.empty((0, 2))

    def see_scan(self, ranges: np.ndarray, angles: np.ndarray, laser_to_odom: np.ndarray) -> None:
        ranges = np.where(np.isneginf(ranges), TOO_CLOSE_M, ranges)
        near = ranges < RANGE_M
        points = ranges[near] * np.array([np.cos(angles[near]), np.sin(angles[near])])
        self._scanned = (laser_to_odom[:2, :2] @ points).T + laser_to_odom[:2, 3]

    def see_depth(
        self, depth: np.ndarray, lens: Intrinsics, camera_to_odom: np.ndarray, time_s: float
    ) -> None:
        rotation, eye = camera_to_odom[:3, :3], camera_to_odom[:3, 3]
        stride = max(1, lens.width // COLUMNS)
        sparse = depth[::stride, ::stride]
        sparse = np.where(np.isneginf(sparse), TOO_CLOSE_M, sparse)
        rows, columns = np.nonzero((sparse > 0) & (sparse < 2 * RANGE_M))
        offsets = (
            lens.unproject(stride * columns, stride * rows, sparse[rows, columns]) @ rotation.T
        )
        heights = eye[2] + offsets[:, 2]
        drop = heights < -FLOOR_M
        offsets[drop] *= (
            eye[2] / -offsets[drop, 2:]
        )  # the floor is missing where this ray crosses it
        in_the_way = drop | ((heights > FLOOR_M) & (heights < self.footprint.robot_height_m))
        new = np.column_stack([eye + offsets[in_the_way], np.full(in_the_way.sum(), time_s)])
        old = self._remembered
        gone = (old[:, 2] > FLOOR_M) & _seen_through((old[:, :3] - eye) @ rotation, depth, lens)
        points = np.concatenate([new, old[~gone & (time_s - old[:, 3] < MEMORY_S)]])
        points = points[np.hypot(*(points[:, :2] - eye[:2]).T) < RANGE_M]
        voxels = np.floor(
            (points[:, :3] - (*eye[:2] // 1, 0)) / (VOXEL_M, VOXEL_M, 4 * VOXEL_M)
        ) @ (1, 1e3, 1e6)
        self._remembered = points[np.unique(voxels, return_index=True)[1]]

    def blocks(self, pose: Pose, distance_m: float) -> bool:
        """Whether the body and its margin would meet something. What is behind it never blocks."""
        if distance_m <= 0:
            return False
        points = np.concatenate([self._remembered[:, :2], self._scanned])
        ahead, left = ((points - pose.xy) @ pose.matrix()[:2, :2]).T
        reach = self.footprint.robot_radius_m + self.footprint.margin_m
        return bool(
            ((ahead > 0) & (np.hypot(np.maximum(ahead - distance_m, 0), left) < reach)).any()
        )


def _seen_through(points: np.ndarray, depth: np.ndarray, lens: Intrinsics) -> np.ndarray:
    """Which points of the optical frame now have a reading well behind them; a hole is none."""
    columns, rows, inside = lens.project(points)
    return inside & (depth[rows, columns] > points[:, 2] + SEEN_THROUGH_M)
