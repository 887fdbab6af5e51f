"""The places at which people ask a robot to stop, in a home of generator 2."""

from __future__ import annotations

import math
from random import Random
from typing import NamedTuple

import numpy as np

from vln_robot.core.pose import Pose
from vln_robot.sim.ground import Field
from vln_robot.sim.houses.furnish import Item
from vln_robot.sim.houses.house import House
from vln_robot.sim.houses.plan import HALLWAY, Door
from vln_robot.sim.interiors.furnish import extent, front_of
from vln_robot.sim.routes.itinerary import EndingKind

_ODDS: dict[EndingKind, float] = {
    "near": 50,
    "before": 7,
    "past": 9,
    "inside": 16,
    "doorway": 7,
    "outside": 6,
    "middle": 5,
    "end": 3,
}
_RARELY_NAMED = {"box", "vase", "clock", "mirror", "nightstand", "painting", "basket"}
_ROOM_TO_STOP_M = 0.26


class Goal(NamedTuple):
    kind: EndingKind
    path: np.ndarray  # (N, 2), from the start
    item: Item | None = None
    door: Door | None = None


def draw_goal(house: House, outward: Field, rng: Random, *, short: bool) -> Goal | None:
    """`outward` leads to the start. A `short` route more often ends just inside a room."""
    odds = _ODDS.copy()
    if short:
        odds["inside"] = 45
    (kind,) = rng.choices(list(odds), list(odds.values()))
    if kind in ("near", "before", "past"):
        return _at_furniture(kind, house, outward, rng)
    if kind in ("middle", "end"):
        room = rng.choice(house.rooms)
        point = list(room.rect.centre)
        if (room.type == HALLWAY) != (kind == "end"):
            return None
        if kind == "end":
            axis = int(room.rect.size[1] > room.rect.size[0])
            point[axis] = rng.choice([room.rect[axis] + 0.6, room.rect[axis + 2] - 0.6])
        path = _way_to(point, outward)
        far_enough = path is not None and (kind == "middle" or _passes(path, room.rect.centre))
        return Goal(kind, path) if path is not None and far_enough else None
    doors = [door for door in house.doors if kind == "inside" or not door.open_plan]
    if not doors:
        return None
    door = rng.choice(doors)
    inward = max(
        (Pose(*door.centre, door.yaw_into(room)) for room in door.rooms),
        key=lambda pose: outward.cost_at(pose.ahead(0.3).xy),
    )
    if door.open_plan and len({house.rooms[room].type for room in door.rooms}) == 1:
        return None
    depth_m = {"inside": rng.uniform(0.65, 1.0), "doorway": 0.12, "outside": -0.55}[kind]
    path = _way_to(inward.ahead(depth_m).xy, outward)
    return None if path is None else Goal(kind, path, door=door)


def _passes(path: np.ndarray, point: tuple[float, float]) -> bool:
    return bool(np.hypot(*(path - point).T).min() < 0.8)


def _way_to(point: list[float] | tuple[float, float], outward: Field) -> np.ndarray | None:
    path = outward.path(point)[::-1]
    return path if math.dist(path[-1], point) < 0.2 else None


def _at_furniture(kind: EndingKind, house: House, outward: Field, rng: Random) -> Goal | None:
    graph, item = outward.ground.graph, rng.choice(house.items)
    if item.kind in _RARELY_NAMED and rng.random() < 0.8:
        return None
    low, high = np.reshape(house.rooms[item.room].rect, (2, 2))
    inside = ((graph.points > low) & (graph.points < high)).all(1)
    (nodes,) = np.nonzero(inside & (graph.clearance >= _ROOM_TO_STOP_M) & graph.reachable)
    points, (low, high) = graph.points[nodes], np.reshape(item.rect, (2, 2))
    gaps = np.hypot(*(points - points.clip(low, high)).T)
    close = nodes[gaps <= {"rug": 0.0}.get(item.kind, 1.0 if kind == "before" else 0.55)]
    if not len(close):
        return None
    if kind == "past":
        path = outward.path(graph.points[close[outward.cost[close].argmax()]])[::-1]
        beside = np.hypot(*(path - path.clip(low, high)).T) < 0.9
        return Goal(kind, path, item) if beside.sum() >= 6 else None
    node = close[outward.cost[close].argmin()]
    if kind == "near" and rng.random() < 0.45:
        front = front_of(item).ahead(0 if item.kind == "rug" else extent(item)[1] / 2 + 0.45).xy
        ahead = close[np.hypot(*(graph.points[close] - front).T).argmin()]
        node = ahead if outward.cost[ahead] < outward.cost[node] + 2 else node
    return Goal(kind, outward.path(graph.points[node])[::-1], item)
