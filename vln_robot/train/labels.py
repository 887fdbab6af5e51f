"""What the simulator knows about a picture, as targets for the encoders."""

from __future__ import annotations

import math
from functools import cache

import numpy as np

from vln_robot.camera import Intrinsics
from vln_robot.core.pose import Pose
from vln_robot.sim.houses.build import LABELS
from vln_robot.sim.houses.plan import ROOM_TYPES
from vln_robot.sim.rendering.render import Picture
from vln_robot.sim.scene import Scene

# The RGB encoder's channels. None tells left from right, so mirroring a picture mirrors its cells.
DETECTIONS = (*LABELS[1:], *ROOM_TYPES, "another room", "nearness")
CLEARLY_SEEN = 0.06  # the share of a cell that an object must fill to count in full
_BEARINGS = np.radians(np.arange(-45, 46, 7.5))
_REACH_M = np.arange(0.05, 4.01, 0.05)
GEOMETRY_SIZE = 6 * len(_BEARINGS) + 2


@cache
def _rays(lens: Intrinsics) -> np.ndarray:
    rows, columns = np.indices((lens.height, lens.width))
    return lens.unproject(columns, rows, np.ones(rows.shape)).astype(np.float32)


def detections(
    scene: Scene, picture: Picture, lens: Intrinsics, camera_to_world: np.ndarray, side: int
) -> np.ndarray:
    """(len(DETECTIONS), side, side), each from 0 to 1."""
    house, cells = scene.house, side * side
    rows, columns = (np.arange(size) * side // size for size in picture.depth.shape)
    cell = (rows[:, None] * side + columns).ravel()

    def shares(classes: np.ndarray, count: int) -> np.ndarray:
        pixels = np.bincount(classes.ravel() * cells + cell, minlength=count * cells)
        return pixels.reshape(count, cells) * cells / cell.size

    label = scene.mesh.label[picture.triangle].astype(np.intp)
    points = (_rays(lens) * picture.depth[..., None]).reshape(-1, 3)
    x, y = (camera_to_world[:2, :3] @ points.T + camera_to_world[:2, 3:]).astype(np.float32)
    room = np.zeros(len(x), np.intp)
    for index, (x0, y0, x1, y1) in enumerate(each.rect for each in house.rooms):
        room[(x >= x0) & (x < x1) & (y >= y0) & (y < y1)] = index
    rooms = shares(room, len(house.rooms))
    types = np.eye(len(ROOM_TYPES))[[ROOM_TYPES.index(each.type) for each in house.rooms]]
    elsewhere = 1 - rooms[house.room_at(camera_to_world[:2, 3].tolist())]
    nearness = np.bincount(cell, np.exp(-picture.depth.ravel() / 2)) * cells / cell.size
    objects = shares(label, len(LABELS))[1:] / CLEARLY_SEEN
    stacked = np.vstack([objects, 2 * types.T @ rooms, 2 * elsewhere, nearness])
    return stacked.clip(0, 1).reshape(-1, side, side).astype(np.float32)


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
