"""A home of generator 2 as a painted and lit mesh."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from random import Random

import numpy as np

from vln_robot.core.pose import Pose
from vln_robot.sim.houses.build import DOOR_HEIGHT_M, door_frame, floor_faces, level_face
from vln_robot.sim.houses.furnish import WALL_M
from vln_robot.sim.houses.house import House
from vln_robot.sim.houses.plan import HALLWAY, CutCorner, Door, Room
from vln_robot.sim.interiors.colours import PLAIN, wall_colour
from vln_robot.sim.interiors.decor import LABELS, Decor
from vln_robot.sim.interiors.layout import PORCH
from vln_robot.sim.rendering.lighting import evenly_lit
from vln_robot.sim.rendering.mesh import Mesh
from vln_robot.sim.rendering.shapes import Material, Point, Solid, box, paint, quad

PARAPET_M = 1.0


def build_interior(house: House, decor: Decor) -> Mesh:
    rng = Random(f"decorate {house.seed}")
    ceiling_m, framed, has_leaves = rng.uniform(2.35, 2.9), rng.random() < 0.6, rng.random() < 0.4
    finishes: dict[int, tuple[Material, Material, Material]] = {}
    solids: list[Solid] = []
    lamps: list[Point] = [(*room.rect.centre, ceiling_m - 0.4) for room in house.rooms]
    for index, (room, lamp) in enumerate(zip(house.rooms, lamps, strict=True)):
        if room.space not in finishes:
            finishes[room.space] = _finishes(room, decor, rng)
        wall, floor, ceiling = finishes[room.space]
        holes = [hole for hole in house.drop_offs if house.room_at(hole.centre) == index]
        solids.append(Solid(floor_faces(room.rect, holes), floor, lamp))
        solids.append(Solid(level_face(room.rect, ceiling_m)[:, ::-1], ceiling, lamp))
        faces = list(_walls(room, house.doors_of(index), ceiling_m))
        faces += [_cut_wall(room.cut_corner, ceiling_m)] if room.cut_corner else []
        solids += [Solid(face, wall, lamp) for face in faces]
        if room.type == PORCH:
            solids += _outdoors(room, house.doors_of(index), ceiling_m, lamp, decor, rng)
    woodwork = decor.material("furniture", rng.choice(["white", "white", "brown", "grey"]), rng)
    for door in house.doors:
        lamp, wall = lamps[door.rooms[0]], finishes[house.rooms[door.rooms[0]].space][0]
        label = 0 if door.open_plan else LABELS.index("doorway")
        solids.append(Solid(_reveal(door, ceiling_m), wall, lamp, label))
        if not door.open_plan and door.width < 1.1:
            if framed:
                solids.append(Solid(door_frame(door), woodwork, lamp, label))
            if has_leaves and (leaf := _leaf(house, door)) is not None:
                solids.append(Solid(leaf, woodwork, lamp, LABELS.index("door")))
    mesh = Mesh.join([paint(solids), decor.furniture(house, lamps, rng)])
    warmth = rng.uniform(-0.04, 0.07)
    light = rng.uniform(0.85, 1.15) * np.array([1 + warmth, 1, 1 - warmth])
    mesh = replace(mesh, tint=(mesh.tint * light).astype(np.float32))
    return evenly_lit(mesh, rng.uniform(0, math.tau)) if rng.random() < 0.4 else mesh


def _finishes(room: Room, decor: Decor, rng: Random) -> tuple[Material, Material, Material]:
    """Of the walls, the floor and the ceiling. A room's colour is now and then its floor's."""
    wall, floor = room.colour, rng.choice(["brown", "brown", "brown", *PLAIN, wall_colour(rng)])
    if room.colour not in PLAIN and rng.random() < 0.3:
        wall, floor = rng.choice([room.colour, "white"]), room.colour
    wet = room.type in ("bathroom", "kitchen", "laundry room")
    return (
        decor.material("tiles" if wet and rng.random() < 0.4 else "wall", wall, rng),
        decor.material("tiles" if wet and rng.random() < 0.6 else "floor", floor, rng),
        decor.material("ceiling", rng.choice(["white", "white", "grey"]), rng),
    )


def _upright(a: Point, b: Point, bottom: float, top: float) -> np.ndarray:
    """It faces to the right of the way from a to b."""
    return quad((*a, bottom), (*b, bottom), (*b, top), (*a, top))


def _stretches(room: Room, doors: list[Door]) -> Iterator[tuple[Point, Point, Door | None]]:
    """Round the room clockwise: each stretch of wall, and each doorway."""
    x0, y0, x1, y1 = room.rect.grown(-WALL_M)
    for start, end in itertools.pairwise([(x0, y0), (x0, y1), (x1, y1), (x1, y0), (x0, y0)]):
        wall, reached = Pose(*start, math.atan2(end[1] - start[1], end[0] - start[0])), 0.0
        own = [door for door in doors if abs(wall.local(door.centre)[1]) < 2 * WALL_M]
        stops: list[tuple[float, Door | None]] = []
        for door in sorted(own, key=lambda door: wall.local(door.centre)[0]):
            middle = wall.local(door.centre)[0]
            stops += [(middle - door.width / 2, None), (middle + door.width / 2, door)]
        for stop, opening in [*stops, (math.dist(start, end), None)]:
            if stop > reached + 1e-4:
                yield wall.ahead(reached).xy, wall.ahead(stop).xy, opening
                reached = stop


def _walls(room: Room, doors: list[Door], ceiling_m: float) -> Iterator[np.ndarray]:
    for a, b, door in _stretches(room, doors):
        if not door:
            yield _upright(a, b, 0, PARAPET_M if room.type == PORCH else ceiling_m)
        elif not door.open_plan:
            yield _upright(a, b, DOOR_HEIGHT_M, ceiling_m)


def _outdoors(
    room: Room, doors: list[Door], ceiling_m: float, lamp: Point, decor: Decor, rng: Random
) -> list[Solid]:
    """Above a porch's parapet: the house's wall where its door is, and elsewhere the sky."""
    sky = decor.material("ceiling", rng.choice(["black", "black", "blue", "white"]), rng)
    outside = decor.material("wall", rng.choice(PLAIN), rng)
    solids = []
    for a, b, door in _stretches(room, doors):
        axis = int(abs(a[1] - b[1]) < 1e-4)
        of_house = any(d.axis == axis and abs(d.centre[axis] - a[axis]) < 0.2 for d in doors)
        if not door:
            face = _upright(a, b, PARAPET_M, ceiling_m)
            solids.append(Solid(face, outside if of_house else sky, lamp))
    return solids


def _cut_wall(cut: CutCorner, ceiling_m: float) -> np.ndarray:
    angles = np.linspace(0, math.pi / 2, 7 if cut.curved else 2)
    points = np.column_stack([1 - np.sin(angles), 1 - np.cos(angles)]) * cut.reach + cut.corner
    ordered = points if cut.reach[0] * cut.reach[1] > 0 else points[::-1]
    return np.concatenate([_upright(a, b, 0, ceiling_m) for a, b in itertools.pairwise(ordered)])


def _reveal(door: Door, ceiling_m: float) -> np.ndarray:
    """The sides and the top of an opening, where the wall's thickness shows."""
    x0, y0, x1, y1 = rect = door.rect(2 * WALL_M)
    ends = [((x1, y0), (x0, y0)), ((x0, y1), (x1, y1))]
    if door.axis == 1:
        ends = [((x0, y0), (x0, y1)), ((x1, y1), (x1, y0))]
    faces = [_upright(a, b, 0, ceiling_m if door.open_plan else DOOR_HEIGHT_M) for a, b in ends]
    if not door.open_plan:
        faces.append(level_face(rect, DOOR_HEIGHT_M)[:, ::-1])
    return np.concatenate(faces)


def _leaf(house: House, door: Door) -> np.ndarray | None:
    """A door that stands open or ajar, away from the hallway; None where it has no room to."""
    room = max(door.rooms, key=lambda index: (house.rooms[index].type != HALLWAY, index))
    rng = Random(f"leaf {house.seed} {door.rooms}")
    if min(house.rooms[room].rect.size) < 1.9:
        return None
    side, inward = rng.choice((-1, 1)), Pose(*door.centre, door.yaw_into(room)).ahead(WALL_M)
    hinge = inward.turned(side * math.pi / 2).ahead(door.width / 2 + 0.02)
    pose = Pose(*hinge.xy, inward.yaw + side * rng.uniform(-0.2, 0.6)).matrix()
    leaf = box((0, door.width), (-0.02, 0.02), (0.01, DOOR_HEIGHT_M - 0.02))
    return leaf @ pose[:3, :3].T + pose[:3, 3]
