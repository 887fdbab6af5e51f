"""Episodes in a scan, whose rooms and furniture have no names: the words give only the turns."""

from __future__ import annotations

import itertools
import math
from pathlib import Path
from random import Random

import cv2
import numpy as np

from vln_robot.core.errors import InputError
from vln_robot.core.pose import Pose
from vln_robot.sim.episode import Episode
from vln_robot.sim.ground import Body
from vln_robot.sim.scene_file import open_scene_file

ROUTES = 20


def scene_file_episodes(path: Path, seed: int) -> list[Episode]:
    place = open_scene_file(path, Body())
    graph, rng = place.ground.graph, Random(seed)
    roomy = graph.points[graph.reachable & (graph.clearance >= 0.35)].tolist()
    if len(roomy) < 100:
        raise InputError(f"{path} has under 1 m² of free floor: check its up axis and its units")
    episodes = []
    for index in range(ROUTES):
        x, y = rng.choice(roomy)
        start = Pose(x, y, rng.uniform(-math.pi, math.pi))
        x, y = max(rng.choices(roomy, k=3), key=lambda point: math.dist(point, start.xy))
        way = place.ground.field((x, y), careful=True).path(start.xy)
        points = (start.xy, *map(tuple, way[::-3][::-1].tolist()))
        length_m = place.ground.field((x, y)).distance(start.xy)
        heights = (place.floor_m,) * (2 + len(points))
        words = (_words(start, way),)
        episodes.append(
            Episode(f"{seed}-{index}", str(path), start, (x, y), points, words, length_m, heights)
        )
    return episodes


def _words(pose: Pose, way: np.ndarray) -> str:
    corners = cv2.approxPolyDP(way.astype(np.float32), 0.6, False)[:, 0].tolist()
    clauses = []
    for here, there in itertools.pairwise(corners):
        pose = Pose(here[0], here[1], pose.yaw)
        turn = pose.bearing(there)
        side = "around" if abs(turn) > 2.5 else "left" if turn > 0 else "right"
        clauses.append(f"Turn {side} and go straight." if abs(turn) > 0.6 else "Go straight.")
        pose = pose.turned(turn)
    return " ".join([*clauses, "Stop."])
