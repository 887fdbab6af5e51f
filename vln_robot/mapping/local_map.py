"""A short memory of the obstacles round the robot, as a ring of ranges for the navigator.

A door's jambs and a low table leave the camera's view before the robot reaches them. This keeps
them, from depth and odometry alone, whatever the camera.
"""

from __future__ import annotations

import math
from collections import deque

import numpy as np
from numba import njit

from vln_robot.camera import Camera
from vln_robot.camera.model import Pinhole
from vln_robot.camera.rectify import undistorted
from vln_robot.camera.resize import resize_depth
from vln_robot.core.action import STEP_M
from vln_robot.core.pose import Pose, wrap
from vln_robot.mapping.map_features import BEAMS, BLOCKED_AHEAD, HEADINGS, NEAR_M, WAY_M

PIXELS = 96 * 96  # of a depth image that are used
RANGE_M, CELL_M, SEEN_CELL_M = 4.5, 0.04, 0.16
FLOOR_M, FLOOR_SLOPE, TOP_M = 0.06, 0.025, 1.5  # what lies between is in the way
RADIUS_M, MOST_REACH_M = 0.195, 1.5  # the training body, and a little
MOST_FRAMES, BUMP_FRAMES = 80, 30  # for which a point, and an unexplained bump, are kept
MOST_POINTS = 12_000
_SIDE, _SEEN_SIDE = 256, 64  # of the two grids, which wrap round


class LocalMap:
    """Poses are the base's, in any fixed frame. One map serves one run."""

    def __init__(self) -> None:
        self._points = np.empty((0, 4))  # x, y, z, and the frame after which it is forgotten
        self._hit_in = np.zeros((_SIDE, _SIDE), np.int32)  # the frame in which each cell last was
        self._seen = np.full((_SEEN_SIDE, _SEEN_SIDE, 3), -(1 << 30), np.int32)  # x, y and frame
        self._frame = 0
        self._start: Pose | None = None
        self._turned_rad = self._driven_m = 0.0
        self._turned_at = deque([0.0], maxlen=4)  # at the ends of the last forward steps

    def add(self, depth: np.ndarray, camera: Camera, base_to_world: np.ndarray) -> None:
        scale = min(1, math.sqrt(PIXELS / depth.size))
        size = max(1, round(scale * depth.shape[1])), max(1, round(scale * depth.shape[0]))
        lens = camera.depth_intrinsics(*depth.shape[::-1]).resized(*size)
        depth = undistorted(resize_depth(depth, size), lens)
        eye = base_to_world @ camera.depth_to_base
        eye[2, 3] -= base_to_world[2, 3]
        self._frame += 1
        self._points = _merged(self._points, self._hit_in, depth, lens.pinhole, eye, self._frame)
        _mark_seen(self._seen, depth, lens.pinhole, eye, self._frame)

    def bump(self, pose: Pose) -> None:
        """Notes a refused forward step, unless something that was seen explains it."""
        if self._rings(pose)[BLOCKED_AHEAD] == 0:
            unseen = (*pose.ahead(RADIUS_M + 0.8 * STEP_M).xy, 0.1, self._frame + BUMP_FRAMES)
            self._points = np.vstack([self._points, unseen])

    def features(self, pose: Pose) -> np.ndarray:
        """(map_features.SIZE,) for a decision at this pose.

        Anticlockwise from straight ahead: how far the body could go, whether it could take a step,
        how much has been looked at, and how near the first obstacle is. Then the odometry.
        """
        return np.concatenate([self._rings(pose), self._odometry(pose)], dtype=np.float32)

    def _rings(self, pose: Pose) -> np.ndarray:
        x, y, yaw = map(float, pose)
        return _rings(self._points, self._seen, x, y, yaw, self._frame)

    def _odometry(self, pose: Pose) -> np.ndarray:
        """The turn since the start, on this spot and in the last metre; and the way made."""
        if self._start is None:
            self._start = self._last = self._spot = pose
        self._turned_rad, self._last = self._turned_rad + wrap(pose.yaw - self._last.yaw), pose
        if (moved_m := math.dist(pose.xy, self._spot.xy)) > STEP_M / 2:
            self._driven_m, self._spot = self._driven_m + moved_m, pose
            self._turned_at.append(self._turned_rad)
        turned, (ahead, left) = self._turned_rad, pose.local(self._start.xy)
        lately = [(turned - self._turned_at[k]) / 1.5 for k in (-1, 0)]
        way = ahead / WAY_M, left / WAY_M, self._driven_m / 8, math.exp(-self._driven_m)
        return np.array([math.sin(turned), math.cos(turned), *lately, *way]).clip(-2.5, 2.5)


@njit(inline="always")
def _in_world(
    row: int, column: int, z: float, pinhole: Pinhole, eye: np.ndarray
) -> tuple[float, float, float]:
    fx, fy, cx, cy = pinhole
    x, y = (column - cx) / fx * z, (row - cy) / fy * z
    return (
        eye[0, 0] * x + eye[0, 1] * y + eye[0, 2] * z + eye[0, 3],
        eye[1, 0] * x + eye[1, 1] * y + eye[1, 2] * z + eye[1, 3],
        eye[2, 0] * x + eye[2, 1] * y + eye[2, 2] * z + eye[2, 3],
    )


@njit(inline="always")
def _cell(x: float, y: float) -> tuple[int, int]:
    return math.floor(x / CELL_M) & (_SIDE - 1), math.floor(y / CELL_M) & (_SIDE - 1)


@njit(cache=True, fastmath=True)
def _merged(
    old: np.ndarray,
    hit_in: np.ndarray,
    depth: np.ndarray,
    pinhole: Pinhole,
    eye: np.ndarray,
    frame: int,
) -> np.ndarray:
    """This frame's obstacles, one to a cell, then the old ones that it doesn't contradict."""
    points, count = np.empty((depth.size + len(old), 4)), 0
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            reading = depth[row, column]
            if not 0 < reading < RANGE_M:
                continue
            x, y, z = _in_world(row, column, reading, pinhole, eye)
            if FLOOR_M + FLOOR_SLOPE * reading < z < TOP_M and hit_in[_cell(x, y)] != frame:
                hit_in[_cell(x, y)] = frame
                points[count, 0], points[count, 1], points[count, 2] = x, y, z
                points[count, 3] = frame + MOST_FRAMES
                count += 1
    for k in range(len(old)):
        dx, dy, dz = old[k, 0] - eye[0, 3], old[k, 1] - eye[1, 3], old[k, 2] - eye[2, 3]
        if (
            count < MOST_POINTS
            and old[k, 3] >= frame
            and dx * dx + dy * dy < RANGE_M**2
            and hit_in[_cell(old[k, 0], old[k, 1])] != frame
            and not _seen_through(dx, dy, dz, depth, pinhole, eye)
        ):
            for axis in range(4):
                points[count, axis] = old[k, axis]
            count += 1
    return points[:count].copy()


@njit(inline="always")
def _seen_through(
    dx: float, dy: float, dz: float, depth: np.ndarray, pinhole: Pinhole, eye: np.ndarray
) -> bool:
    fx, fy, cx, cy = pinhole
    z = eye[0, 2] * dx + eye[1, 2] * dy + eye[2, 2] * dz
    if z < 0.1:
        return False
    column = round((eye[0, 0] * dx + eye[1, 0] * dy + eye[2, 0] * dz) / z * fx + cx)
    row = round((eye[0, 1] * dx + eye[1, 1] * dy + eye[2, 1] * dz) / z * fy + cy)
    if not (0 < row < depth.shape[0] - 1 and 0 < column < depth.shape[1] - 1):
        return False
    for down in range(-1, 2):
        for across in range(-1, 2):
            if depth[row + down, column + across] < z + 0.08:
                return False
    return True


@njit(cache=True, fastmath=True)
def _mark_seen(
    seen: np.ndarray, depth: np.ndarray, pinhole: Pinhole, eye: np.ndarray, frame: int
) -> None:
    """Marks the cells that a line of sight passed over."""
    for row in range(3, depth.shape[0], 8):
        for column in range(1, depth.shape[1], 3):
            x, y, _ = _in_world(row, column, min(depth[row, column], 3.0), pinhole, eye)
            dx, dy = x - eye[0, 3], y - eye[1, 3]
            steps = int(math.hypot(dx, dy) / SEEN_CELL_M) + 1
            for k in range(1, steps + 1):
                i = math.floor((eye[0, 3] + dx * k / steps) / SEEN_CELL_M)
                j = math.floor((eye[1, 3] + dy * k / steps) / SEEN_CELL_M)
                a, b = i & (_SEEN_SIDE - 1), j & (_SEEN_SIDE - 1)
                seen[a, b, 0], seen[a, b, 1], seen[a, b, 2] = i, j, frame


@njit(cache=True, fastmath=True)
def _rings(
    points: np.ndarray, seen: np.ndarray, x: float, y: float, yaw: float, frame: int
) -> np.ndarray:
    headings = yaw + np.arange(HEADINGS) * (2 * math.pi / HEADINGS)
    cosines, sines = np.cos(headings), np.sin(headings)
    reach, ranges = np.full(HEADINGS, MOST_REACH_M), np.full(BEAMS, 99.0)
    for k in range(len(points)):
        dx, dy = points[k, 0] - x, points[k, 1] - y
        distance = math.hypot(dx, dy)
        beam = round((math.atan2(dy, dx) - yaw) * BEAMS / (2 * math.pi)) % BEAMS
        ranges[beam] = min(ranges[beam], distance)
        for h in range(HEADINGS if distance < MOST_REACH_M + RADIUS_M else 0):
            along, off = dx * cosines[h] + dy * sines[h], dy * cosines[h] - dx * sines[h]
            if along > 0.02 and abs(off) < RADIUS_M:
                reach[h] = min(reach[h], max(0.0, along - math.sqrt(RADIUS_M**2 - off * off)))
    looked = np.zeros(HEADINGS)
    for h in range(HEADINGS):
        for share in range(1, 7):
            distance = min(2.5, ranges[2 * h] - 0.1) * share / 6
            i = math.floor((x + distance * cosines[h]) / SEEN_CELL_M)
            j = math.floor((y + distance * sines[h]) / SEEN_CELL_M)
            cell = seen[i & (_SEEN_SIDE - 1), j & (_SEEN_SIDE - 1)]
            looked[h] += (cell[0] == i and cell[1] == j and frame - cell[2] < MOST_FRAMES) / 6
    blocked = (reach < STEP_M).astype(np.float64)
    return np.concatenate((reach / MOST_REACH_M, blocked, looked, np.exp(-ranges / NEAR_M)))
