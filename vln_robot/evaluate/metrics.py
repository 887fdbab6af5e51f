"""The standard measures of one episode (Anderson et al. 2018; nDTW from Ilharco et al. 2019)."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence

import msgspec

from vln_robot.sim.episode import SUCCESS_M, Episode

Point = Sequence[float]


class Metrics(msgspec.Struct, frozen=True, rename={"oracle": "or"}):
    tl: float  # the length of the path driven
    ne: float  # from where it ended to the goal, by the shortest way
    oracle: float  # it came within 3 m at some point
    sr: float  # it chose to stop within 3 m
    spl: float
    ndtw: float
    sr_1m: float
    sr_room: float  # a success that is also in the goal's room
    collisions: float  # blocked steps
    # It stopped within 1 m, or in the goal's room. Results of version 0.3 don't have it.
    sr_near: float | None = None


KEYS = Metrics.__struct_encode_fields__


def measure(
    episode: Episode,
    positions: Sequence[Point],
    distance_to_goal: Callable[[Point], float],
    *,
    stopped: bool,
    in_goal_room: bool,
    collisions: int,
) -> Metrics:
    path = [point for point, _ in itertools.groupby(positions)]
    length = sum(itertools.starmap(math.dist, itertools.pairwise(path)))
    error = distance_to_goal(path[-1])
    success = stopped and error < SUCCESS_M
    nearby = (point for point in reversed(path) if math.dist(point[:2], episode.goal) < SUCCESS_M)
    return Metrics(
        tl=length,
        ne=error,
        oracle=float(any(distance_to_goal(point) < SUCCESS_M for point in nearby)),
        sr=float(success),
        spl=success * episode.geodesic_m / max(length, episode.geodesic_m, 1e-9),
        ndtw=ndtw(path, [point[: len(path[0])] for point in episode.positions[2:]]),
        sr_1m=float(success and error < 1),
        sr_room=float(success and in_goal_room),
        collisions=collisions,
        sr_near=float(stopped and (error < 1 or in_goal_room)),
    )


def ndtw(path: Sequence[Point], reference: Sequence[Point]) -> float:
    """1 for the reference path itself, falling towards 0 as the two part."""
    above = [0.0] + [math.inf] * len(reference)
    for point in path:
        row = [math.inf]
        for k, other in enumerate(reference):
            row.append(math.dist(point, other) + min(row[k], above[k], above[k + 1]))
        above = row
    return math.exp(-above[-1] / (len(reference) * SUCCESS_M))
