"""A house as a painted and lit mesh."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from random import Random

import numpy as np

from vln_robot.core.pose import Pose
from vln_robot.sim.houses.furnish import WALL_M, Item
from vln_robot.sim.houses.furniture import KINDS, model
from vln_robot.sim.houses.house import House
from vln_robot.sim.houses.materials import material
from vln_robot.sim.houses.plan import Door, Rect
from vln_robot.sim.rendering.mesh import Mesh
from vln_robot.sim.rendering.shapes import Point, Solid, box, paint, quad

LABELS = ("structure", "doorway", *KINDS)
DOOR_HEIGHT_M = 2.05
STAIR_M = (0.27, 0.18)  # tread and rise


def build_mesh(house: House) -> Mesh:
    rng = Random(f"paint {house.seed}")
    ceiling_m = rng.uniform(2.4, 2.9)
    warmth = rng.uniform(-0.1, 0.15)
    light = rng.uniform(0.75, 1.1) * np.array([1 + warmth, 1, 1 - warmth])
    solids, lamps = [], []
    for index, room in enumerate(house.rooms):
        x, y = room.rect.centre
        lamp = (x + rng.uniform(-0.5, 0.5), y + rng.uniform(-0.5, 0.5), ceiling_m - 0.4)
        lamps.append(lamp)
        glow = light * rng.uniform(0.85, 1.1)
        holes = [hole for hole in house.drop_offs if house.room_at(hole.centre) == index]
        ceiling = level_face(room.rect, ceiling_m)[:, ::-1]
        solids.append(
            Solid(floor_faces(room.rect, holes), material(rng, glow, (0.3, 0.9), 0.7), lamp)
        )
        solids.append(Solid(ceiling, material(rng, glow, (0.8, 1), 0.1), lamp))
        wallpaper = material(rng, glow, (0.55, 1), 0.45)
        for wall in _walls(room.rect.grown(-WALL_M), house.doors_of(index), ceiling_m):
            solids.append(Solid(wall, wallpaper, lamp))
        for item in house.items_in(index):
            solids += _furniture(item, lamp, glow, rng)
    woodwork = material(rng, light, (0.2, 1), 0.5)
    for door in house.doors:
        solids.append(
            Solid(door_frame(door), woodwork, lamps[door.rooms[0]], LABELS.index("doorway"))
        )
    return paint(solids)


def level_face(rect: Rect, z: float) -> np.ndarray:
    x0, y0, x1, y1 = rect
    return quad((x0, y0, z), (x1, y0, z), (x1, y1, z), (x0, y1, z))


def floor_faces(rect: Rect, holes: list[Rect]) -> np.ndarray:
    """The floor, cut into a grid along the holes' edges, with stairs going down in each hole."""
    xs, ys = (sorted({r[k] for r in (rect, *holes) for k in (axis, axis + 2)}) for axis in (0, 1))
    tiles = [
        Rect(x0, y0, x1, y1)
        for x0, x1 in itertools.pairwise(xs)
        for y0, y1 in itertools.pairwise(ys)
    ]
    faces = [
        level_face(tile, 0) for tile in tiles if all(hole.distance(tile.centre) for hole in holes)
    ]
    tread, rise = STAIR_M
    for x0, y0, x1, y1 in holes:
        count = math.ceil((x1 - x0) / tread)
        bottom = -rise * (count + 1)
        faces += [
            box(
                (x0 + k * tread, min(x1, x0 + (k + 1) * tread)), (y0, y1), (bottom, -rise * (k + 1))
            )
            for k in range(count)
        ]
        faces.append(box((x0, x1), (y0, y1), (bottom, 0))[:-2, ::-1])  # the well, seen from inside
    return np.concatenate(faces)


def _walls(rect: Rect, doors: list[Door], height: float) -> Iterator[np.ndarray]:
    """Each of a room's walls, facing inwards, with its doorways left open."""
    x0, y0, x1, y1 = rect
    corners = [(x0, y0), (x0, y1), (x1, y1), (x1, y0)]
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        wall = Pose(*start, math.atan2(end[1] - start[1], end[0] - start[0]))
        stops = [0.0, math.dist(start, end)]
        for door in doors:
            along, off = wall.local(door.centre)
            if abs(off) < 2 * WALL_M:
                stops += [along - door.width / 2, along + door.width / 2]
        points = [wall.ahead(stop).xy for stop in sorted(stops)]
        faces = []
        for index, (a, b) in enumerate(itertools.pairwise(points)):
            bottom = DOOR_HEIGHT_M if index % 2 else 0
            faces.append(quad((*a, bottom), (*b, bottom), (*b, height), (*a, height)))
        yield np.concatenate(faces)


def door_frame(door: Door) -> np.ndarray:
    outer = door.rect(2 * WALL_M + 0.03, margin=0.08)
    along = 1 - door.axis
    jambs = [outer.cut(along, outer[along] + 0.09)[0], outer.cut(along, outer[along + 2] - 0.09)[1]]
    beams = [(jamb, (0.0, DOOR_HEIGHT_M - 0.01)) for jamb in jambs]
    beams.append((outer, (DOOR_HEIGHT_M - 0.01, DOOR_HEIGHT_M + 0.08)))
    return np.concatenate([box((r.x0, r.x1), (r.y0, r.y1), z) for r, z in beams])


def _furniture(item: Item, lamp: Point, light: np.ndarray, rng: Random) -> list[Solid]:
    placed = Pose(*item.rect.centre, item.quarter_turns * math.pi / 2).matrix()
    dark, pale = (0.08, 0.45), (0.6, 1.0)
    body, detail = rng.sample([dark, pale], 2)
    return [
        Solid(
            (layer * item.scale) @ placed[:3, :3].T + placed[:3, 3],
            material(rng, light, value, 0.75)._replace(tile_m=rng.uniform(0.3, 0.8)),
            lamp,
            LABELS.index(item.kind),
        )
        for layer, value in zip(model(item.kind).layers, (body, (0.2, 0.9), detail), strict=True)
        if len(layer)
    ]
