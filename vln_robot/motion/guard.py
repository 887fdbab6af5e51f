"""Whether the robot may go on with a step, by what its depth camera and laser have seen."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Annotated

import cv2
import msgspec
import numpy as np

from vln_robot.camera import Intrinsics
from vln_robot.camera.rectify import undistorted
from vln_robot.camera.resize import readings
from vln_robot.core.action import STEP_M
from vln_robot.core.footprint import Footprint
from vln_robot.core.pose import Pose
from vln_robot.core.settings import Record
from vln_robot.motion.floor import CELL_M, FloorMap, Seen
from vln_robot.motion.obstacles import Obstacles
from vln_robot.motion.track import Track

PIXELS = 96 * 64  # of a depth image that are used
MEMORY_S = 60.0  # between runs; within one, nothing is forgotten for its age
SWEEP_M = 0.03  # between the poses at which a motion is checked
EDGE_M = 0.06  # more margin at a drop-off, whose edge is never seen exactly
CHASM_M = 0.35  # more margin at one, whose edge is up to two cells nearer, and then some for drift
BY_A_DROP_M = 0.5  # floor that was never seen isn't trusted this near one
LEAST_READINGS = 0.05  # of a depth image
LONGEST_MIN_RANGE_M = 1.0  # of any depth camera
BACKING_BY_LASER_M = 0.5  # in a run; a laser sees no drop-off, so this is within the blind zone


class BlindZone(Record, frozen=True, kw_only=True):
    unseen_speed_m_s: Annotated[float, msgspec.Meta(ge=0.03, le=1)] = 0.1
    max_unseen_m: Annotated[float, msgspec.Meta(ge=0, le=1e6)] = 0.0


class Guard:
    def __init__(self, footprint: Footprint, blind_zone: BlindZone | None = None) -> None:
        self.footprint, self.blind_zone = footprint, blind_zone or BlindZone()
        self.forget()

    def forget(self) -> None:
        self._obstacles, self._floor = Obstacles(self.footprint), FloorMap()
        self._track = Track(self.footprint)
        self._has_depth = self._has_laser = self._too_close = self._blind = False
        self.view_is_blocked = False  # by something known, that is too near for the camera to read
        self.begin_run(-math.inf)

    def begin_run(self, time_s: float) -> None:
        """Whoever starts a run vouches for the floor that the camera can't see from there."""
        self._obstacles.forget(time_s - MEMORY_S)
        self._unseen_m = self._backed_by_laser_m = 0.0
        self._last: Pose | None = None

    def see_pose(self, pose: Pose, time_s: float) -> None:
        self._track.add(pose, time_s)

    def see_scan(self, ranges: np.ndarray, angles: np.ndarray, laser_to_odom: np.ndarray) -> None:
        """NaN is no reading. One that is too close (-inf) is taken to touch the robot."""
        if len(ranges):
            touching = self.footprint.reach_m + self.footprint.margin_m
            ranges = np.where(np.isneginf(ranges), touching, ranges)
            self._obstacles.see_scan(ranges, angles, laser_to_odom)
            self._has_laser = not np.isnan(ranges).all()

    def shows_something(self, depth: np.ndarray) -> bool:
        """What is within the robot's own reach is a part of it, or covers the camera."""
        depth = readings(depth[::4, ::4])
        return bool((depth > self.footprint.reach_m).mean() >= LEAST_READINGS)

    def see_depth(
        self,
        depth: np.ndarray,
        lens: Intrinsics,
        camera_to_odom: np.ndarray,
        time_s: float,
        seeing: bool | None = None,
    ) -> None:
        """`seeing` is what `shows_something` said, if it has been asked."""
        self._blind = not (self.shows_something(depth) if seeing is None else seeing)
        scale = min(1, math.sqrt(PIXELS / depth.size))
        lens = lens.resized(*(max(1, round(scale * side)) for side in depth.shape[::-1]))
        depth = cv2.resize(depth, (lens.width, lens.height), interpolation=cv2.INTER_NEAREST_EXACT)
        self._has_depth, self._too_close = True, bool((depth == -np.inf).mean() > 0.02)
        depth = undistorted(readings(depth), lens)
        if self._blind:
            depth = np.where(depth > self.footprint.reach_m, depth, np.float32(0))
        lens = replace(lens, distortion=())
        self._obstacles.see_depth(depth, lens, camera_to_odom, time_s)
        eye, axis = complex(*camera_to_odom[:2, 3]), complex(*camera_to_odom[:2, 2])
        local = (self._obstacles.points - eye) * np.exp(-1j * np.angle(axis))
        clear_m = local.real[np.abs(local.imag) < local.real].min(initial=np.inf)
        self._floor.see(depth, lens, camera_to_odom, clear_m)
        self.view_is_blocked = self._blind and self._fills_view(local, lens)

    def _fills_view(self, local: np.ndarray, lens: Intrinsics) -> bool:
        """Whether obstacles lie right across the view, nearer than the camera has ever read."""
        unreadable_m = max(self._floor.nearest_reading_m - 0.01, self.footprint.reach_m + CELL_M)
        near = local[local.real < min(unreadable_m, LONGEST_MIN_RANGE_M)]
        half_rad = math.atan(min(lens.width / lens.fx, lens.height / lens.fy) / 2)
        return bool(np.histogram(np.angle(near), 5, (-half_rad, half_rad))[0].all())

    def refusal(self, pose: Pose, distance_m: float, turn_rad: float = 0.0) -> str:
        """Why the robot may not drive this far, or turn this much; empty if it may."""
        if self._sweeps(self._obstacles.points, pose, distance_m, turn_rad, 0):
            return "something is in the way"
        if self._sweeps(self._obstacles.drops, pose, distance_m, turn_rad, EDGE_M):
            return "the floor drops away"
        if self._sweeps(self._floor.chasms, pose, distance_m, turn_rad, CHASM_M):
            return "the floor there gives no depth reading"
        if turn_rad and len(self._obstacles.drops):  # a box's corners swing out
            swept, unknown = self._newly_covered(pose, 0, turn_rad)
            if self._by_a_drop(swept[unknown]):
                return "the floor alongside hasn't been seen, and is beside a drop"
        if distance_m < 0:
            return self._refusal_to_back(pose, distance_m)
        if not distance_m:
            return ""
        lane = self._lane(pose, distance_m)
        if not self._has_depth:
            unscanned = self._has_laser and self._obstacles.scanned_free(lane).mean() < 0.5
            return "the laser gives no reading ahead" if unscanned else ""
        if (self._floor.at(self._lane(pose, distance_m + 2 * CELL_M)) == Seen.VOID).mean() > 0.25:
            return "the floor ahead gives no depth reading"
        unseen = lane[self._floor.at(lane) != Seen.FLOOR]
        # A camera that reads nothing leaves only floor that it saw before, under the laser's eye.
        retraceable = self._has_laser and len(unseen) <= len(lane) / 4
        if self._too_close or ((self._blind or self._floor.dark) and not retraceable):
            return "something is too close for the camera, or covers it"
        if self._by_a_drop(unseen):
            return "the floor ahead hasn't been seen, and is beside a drop"
        most_m = self.blind_zone.max_unseen_m or 2 * (self._floor.blind_m + STEP_M)
        if self._unseen_m >= most_m and len(unseen) > len(lane) / 2:
            return f"no floor has been seen ahead for {most_m:.1f} m: tilt the camera down"
        return ""

    def pace(self, pose: Pose, *, backing: bool = False) -> float:
        """The most speed for the floor that comes next. Call it as the robot drives."""
        driven_m, self._last = math.dist(pose.xy, (self._last or pose).xy), pose
        if backing:
            if self._newly_covered(pose, -SWEEP_M * 2)[1].mean() > 0.1:
                self._backed_by_laser_m += driven_m
            return self.blind_zone.unseen_speed_m_s
        known = (self._floor.at(self._lane(pose, CELL_M)) == Seen.FLOOR).mean() >= 0.5
        if known or not self._has_depth:
            self._unseen_m = 0.0
            return math.inf
        self._unseen_m += driven_m
        return self.blind_zone.unseen_speed_m_s

    def _refusal_to_back(self, pose: Pose, distance_m: float) -> str:
        lane, unknown = self._newly_covered(pose, distance_m)
        if self._by_a_drop(lane[unknown]):
            return "the floor behind hasn't been seen, and is beside a drop"
        if self._backed_by_laser_m <= BACKING_BY_LASER_M + SWEEP_M:
            unknown[unknown] = ~self._obstacles.scanned_free(lane[unknown])
        if unknown.sum() > 0.1 * len(lane):
            return "the floor behind hasn't been seen free, or just driven: turn round instead"
        return ""

    def _newly_covered(
        self, pose: Pose, distance_m: float, turn_rad: float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Points that a motion would bring the body over, and which weren't seen or just driven."""
        body = self.footprint
        shares = self._shares(distance_m, turn_rad)[1:]
        swept = body.outline(CELL_M / 2) * np.exp(1j * shares * turn_rad) + shares * distance_m
        points = pose.placed(swept[body.gap(swept) > 1e-9])
        unknown = self._floor.at(points) != Seen.FLOOR
        unknown[unknown] = ~self._track.covers(points[unknown])
        return points, unknown

    def _shares(self, distance_m: float, turn_rad: float) -> np.ndarray:
        """(N, 1), from 0 to 1: how far along a motion the poses are at which it is checked."""
        count = math.ceil((abs(distance_m) + abs(turn_rad) * self.footprint.reach_m) / SWEEP_M)
        return np.linspace(0, 1, count + 1)[:, None]

    def _by_a_drop(self, points: np.ndarray) -> bool:
        points, drops = (
            np.unique(np.round(one / SWEEP_M)) for one in (points, self._obstacles.drops)
        )
        return np.abs(points[:, None] - drops).min(initial=np.inf) * SWEEP_M < BY_A_DROP_M

    def _lane(self, pose: Pose, distance_m: float) -> np.ndarray:
        """Points on the floor that the robot would newly cover."""
        along = self.footprint.front_m + np.arange(0, distance_m + CELL_M / 2, CELL_M / 2)
        across = self.footprint.half_width_m * np.linspace(-1, 1, 5)
        return pose.placed((along[:, None] + 1j * across).ravel())

    def _sweeps(
        self, points: np.ndarray, pose: Pose, distance_m: float, turn_rad: float, extra_m: float
    ) -> bool:
        """Whether a point would come inside the margin, and nearer than it is.

        So the robot can always leave what it is close to. Points inside it are parts of it.
        """
        if not len(points):
            return False
        body, margin_m = self.footprint, self.footprint.margin_m + extra_m
        points = (points - complex(*pose.xy)) * np.exp(-1j * pose.yaw)
        points = points[np.abs(points) < body.reach_m + margin_m + abs(distance_m)]
        if not len(points):
            return False
        shares = self._shares(distance_m, turn_rad)
        gaps = body.gap((points - shares * distance_m) * np.exp(-1j * shares * turn_rad))
        least = gaps.min(0)
        return bool(((least < margin_m) & (least < gaps[0] - 1e-6)).any())
