"""The leaderboard's result files, and their metrics."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

import msgspec

from vln_robot.core.errors import InputError
from vln_robot.core.pose import Pose
from vln_robot.evaluate.metrics import measure
from vln_robot.evaluate.results import EpisodeResult, Outcome
from vln_robot.r2r.data import SCORED_WORDINGS, Route
from vln_robot.r2r.graph import Atlas, Building
from vln_robot.sim.episode import Episode


class Walked(msgspec.Struct, frozen=True):
    instr_id: str
    trajectory: list[tuple[str, float, float]]  # viewpoint, heading and elevation


def instruction_ids(route: Route) -> list[str]:
    return [f"{route.path_id}_{k}" for k in range(min(len(route.instructions), SCORED_WORDINGS))]


def score(walks: Sequence[Walked], routes: Sequence[Route], atlas: Atlas) -> list[EpisodeResult]:
    """One for each instruction. Walks for any others are ignored, as on the leaderboard."""
    given = {walk.instr_id: walk for walk in walks}
    if len(given) < len(walks):
        twice = next(walk.instr_id for walk in walks if given[walk.instr_id] is not walk)
        raise InputError(f"the results have {twice} more than once")
    wanted = [(name, route) for route in routes for name in instruction_ids(route)]
    if missing := [name for name, _ in wanted if name not in given]:
        raise InputError(
            f"the results skip {len(missing)} of the split's {len(wanted)} instructions, "
            f"such as {', '.join(missing[:3])}: check --split"
        )
    return [_judged(given[name], route, atlas.buildings[route.scan]) for name, route in wanted]


def _places(walk: Walked, route: Route, building: Building) -> Iterator[int]:
    names = [name for name, _ in itertools.groupby(step[0] for step in walk.trajectory)]
    if names[:1] != route.path[:1]:
        raise InputError(f"{walk.instr_id} doesn't begin at its start, {route.path[0]}")
    yield building.number(names[0])
    for before, name in itertools.pairwise(names):
        if (
            name not in building.names
            or not building.linked[building.number(before), building.number(name)]
        ):
            raise InputError(
                f"{walk.instr_id} jumps from {before} to {name}, which aren't connected"
            )
        yield building.number(name)


def _judged(walk: Walked, route: Route, building: Building) -> EpisodeResult:
    places, path = list(_places(walk, route, building)), list(map(building.number, route.path))
    positions = [building.places[place].position for place in places]
    left_m = dict(zip(positions, building.distances[path[-1], places].tolist(), strict=True))
    points = [building.places[place].position for place in (path[0], path[-1], *path)]
    episode = Episode(
        id=walk.instr_id,
        scene=route.scan,
        start=Pose(*points[0][:2], 0),
        goal=points[1][:2],
        path=tuple(point[:2] for point in points[2:]),
        wordings=(),
        geodesic_m=left_m[positions[0]],
        heights=tuple(point[2] for point in points),
    )
    same_room = building.places[places[-1]].room == building.places[path[-1]].room
    metrics = measure(
        episode,
        positions,
        lambda point: left_m[point[0], point[1], point[2]],
        stopped=True,
        in_goal_room=same_room,
        collisions=0,
    )
    outcome = Outcome.PASSED_THE_GOAL if metrics.oracle else Outcome.WRONG_WAY
    return EpisodeResult(
        walk.instr_id, route.scan, [], Outcome.SUCCESS if metrics.sr else outcome, metrics, ""
    )
