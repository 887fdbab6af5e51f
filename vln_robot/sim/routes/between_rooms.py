"""Routes from room to room in a house of generator 1."""

from __future__ import annotations

import math
from collections.abc import Iterator
from random import Random

import numpy as np

from vln_robot.core.pose import Pose
from vln_robot.sim.episode import Point
from vln_robot.sim.ground import Field
from vln_robot.sim.routes.route import Route, survey
from vln_robot.sim.scene import Scene

GOAL_RANGE_M = (5.0, 15.0)


def routes(scene: Scene, rng: Random) -> Iterator[tuple[Pose, np.ndarray, float, Route]]:
    graph = scene.ground.graph
    roomy = graph.points[graph.reachable & (graph.clearance >= 0.35)]
    while True:
        x, y = roomy[rng.randrange(len(roomy))].tolist()
        if any(math.dist((x, y), door.centre) < 0.8 for door in scene.house.doors):
            continue
        start = Pose(round(x, 3), round(y, 3), round(rng.uniform(-math.pi, math.pi), 4))
        outward = scene.ground.field(start.xy, careful=True)
        for _ in range(4):
            if not (found := _goal(scene, outward, rng)):
                continue
            goal, target = found
            path = outward.path(goal)[::-1]
            if len(path) > 30 and (route := survey(scene.house, start, path, target)):
                geodesic_m = scene.ground.field(goal).distance(start.xy)
                if GOAL_RANGE_M[0] <= geodesic_m <= GOAL_RANGE_M[1]:
                    yield start, path, geodesic_m, route


def _goal(scene: Scene, outward: Field, rng: Random) -> tuple[Point, str | None] | None:
    """Where one first comes close to a piece of furniture, or a spot a metre inside a room."""
    house, graph = scene.house, scene.ground.graph
    room = rng.randrange(len(house.rooms))
    doors = house.doors_of(room)
    if rng.random() < 0.2:
        door = min(doors, key=lambda door: outward.cost_at(door.centre))
        x, y = graph.points[graph.node_at(Pose(*door.centre, door.yaw_into(room)).ahead(1.0).xy)]
        return (x, y), None
    item = rng.choice(house.items_in(room))
    low, high = np.reshape(item.rect, (2, 2))
    gap = np.hypot(*(graph.points - graph.points.clip(low, high)).T)
    low, high = np.reshape(house.rooms[room].rect, (2, 2))
    inside = ((graph.points > low) & (graph.points < high)).all(1)
    (close,) = np.nonzero(inside & (gap <= 0.6) & (graph.clearance >= 0.3) & graph.reachable)
    if not len(close):
        return None
    x, y = graph.points[close[outward.cost[close].argmin()]]
    return (
        None if any(math.dist((x, y), door.centre) < 0.7 for door in doors) else ((x, y), item.kind)
    )
