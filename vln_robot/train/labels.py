"""What the simulator knows about a picture, as targets for the encoders."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
from numba import njit

from vln_robot.camera import Intrinsics
from vln_robot.camera.model import Pinhole
from vln_robot.core.pose import Pose
from vln_robot.sim.houses.build import LABELS as FIRST_LABELS
from vln_robot.sim.houses.house import House
from vln_robot.sim.houses.plan import ROOM_TYPES
from vln_robot.sim.interiors.decor import LABELS
from vln_robot.sim.interiors.fittings import FITTINGS
from vln_robot.sim.interiors.layout import MORE_ROOM_TYPES
from vln_robot.sim.rendering.render import Picture
from vln_robot.sim.scene import Scene

# The RGB encoder's channels. None tells left from right, so mirroring a picture mirrors its cells.
# An encoder that knows only generator 1 has the first `FIRST_DETECTIONS`.
_FIRST = (*FIRST_LABELS[1:], *ROOM_TYPES, "another room", "nearness")
DETECTIONS, FIRST_DETECTIONS = (*_FIRST, *FITTINGS, *MORE_ROOM_TYPES), len(_FIRST)
ROOMS = (*ROOM_TYPES, *MORE_ROOM_TYPES)
_OF_LABEL = np.array([-1, *map(DETECTIONS.index, LABELS[1:])])
_ELSEWHERE, _NEARNESS = DETECTIONS.index("another room"), DETECTIONS.index("nearness")
CLEARLY_SEEN = 0.06  # the share of a cell that an object must fill to count in full
_BEARINGS = np.radians(np.arange(-45, 46, 7.5))
_REACH_M = np.arange(0.05, 4.01, 0.05)
GEOMETRY_SIZE = 6 * len(_BEARINGS) + 2


@lru_cache(maxsize=256)
def _rooms(house: House) -> tuple[np.ndarray, np.ndarray]:
    """Each room's rectangle; and its channel, with the first room that it is one with."""
    centres = [room.rect.centre for room in house.rooms]
    firsts = [next(k for k, a in enumerate(centres) if house.same_room(a, b)) for b in centres]
    channels = [DETECTIONS.index(room.type) for room in house.rooms]
    return np.array([room.rect for room in house.rooms], float), np.array([channels, firsts]).T


def detections(
    scene: Scene, picture: Picture, lens: Intrinsics, camera_to_world: np.ndarray, side: int
) -> np.ndarray:
    """(len(DETECTIONS), side, side), each from 0 to 1."""
    seen = np.zeros((len(DETECTIONS), side, side), np.float32)
    channels = _OF_LABEL[scene.mesh.label[picture.triangle[::2, ::2]]]
    _count(seen, channels, picture.depth, lens.pinhole, camera_to_world, *_rooms(scene.house))
    return seen.clip(0, 1)


@njit(cache=True, fastmath=True)
def _count(
    seen: np.ndarray,
    channels: np.ndarray,
    depth: np.ndarray,
    pinhole: Pinhole,
    eye: np.ndarray,
    rects: np.ndarray,
    rooms: np.ndarray,
) -> None:
    """Over every other row and column, which is what `channels` has."""
    (fx, fy, cx, cy), (height, width), side = pinhole, channels.shape, seen.shape[1]
    share, own = side * side / channels.size, _room_at(rects, eye[0, 3], eye[1, 3], 0)
    room = own
    for row in range(height):
        for column in range(width):
            i, j, z = row * side // height, column * side // width, depth[2 * row, 2 * column]
            if channels[row, column] >= 0:
                seen[channels[row, column], i, j] += share / CLEARLY_SEEN
            if z > 0:
                x, y = (2 * column - cx) / fx * z, (2 * row - cy) / fy * z
                east = eye[0, 0] * x + eye[0, 1] * y + eye[0, 2] * z + eye[0, 3]
                north = eye[1, 0] * x + eye[1, 1] * y + eye[1, 2] * z + eye[1, 3]
                room = _room_at(rects, east, north, room)
                seen[_NEARNESS, i, j] += share * math.exp(-z / 2)
            seen[rooms[room, 0], i, j] += 2 * share
            seen[_ELSEWHERE, i, j] += 2 * share * (rooms[room, 1] != rooms[own, 1])


@njit(inline="always")
def _room_at(rects: np.ndarray, x: float, y: float, likely: int) -> int:
    for offset in range(len(rects)):
        k = (likely + offset) % len(rects)
        if rects[k, 0] <= x < rects[k, 2] and rects[k, 1] <= y < rects[k, 3]:
            return k
    return likely


def geometry(scene: Scene, pose: Pose) -> np.ndarray:
    """(GEOMETRY_SIZE,): by bearing, how far the body can go and the doorways; how the walls run."""
    yaws = pose.yaw + _BEARINGS
    points = pose.xy + _REACH_M[:, None, None] * np.column_stack([np.cos(yaws), np.sin(yaws)])
    free = np.logical_and.accumulate(scene.ground.clearance(points) >= scene.body.radius_m)
    room = scene.house.room_at(pose.xy) or 0
    doors = np.zeros((4, len(_BEARINGS)))
    for door in scene.house.doors_of(room):
        distance = math.dist(pose.xy, door.centre)
        heat = np.exp(
            -(((_BEARINGS - pose.bearing(door.centre)) / (0.1 + 0.1 / (distance + 0.3))) ** 2)
        )
        through = door.yaw_into(door.other(room)) - pose.yaw
        doors += np.outer(
            [2, 3 * math.exp(-distance / 2), math.sin(through), math.cos(through)], heat
        )
    walls = [math.sin(4 * pose.yaw) / 2, math.cos(4 * pose.yaw) / 2]
    reach = [2 * np.sqrt(free.mean(0)), free[:16].mean(0)]
    return np.concatenate([*reach, doors.ravel(), walls], dtype=np.float32)
