"""Episodes in generated houses."""

from __future__ import annotations

import math
import re
from random import Random
from typing import NamedTuple

import numpy as np

from vln_robot.core.pose import Pose
from vln_robot.sim.episode import Episode
from vln_robot.sim.ground import Body
from vln_robot.sim.houses.plan import Door
from vln_robot.sim.routes.between_rooms import routes
from vln_robot.sim.routes.goals import Goal, draw_goal
from vln_robot.sim.routes.itinerary import Itinerary
from vln_robot.sim.routes.observe import observe
from vln_robot.sim.routes.route import Route
from vln_robot.sim.routes.splits import generator_of, house_seed
from vln_robot.sim.routes.wording.everyday import EverydaySpeaker
from vln_robot.sim.routes.wording.speaker import describe
from vln_robot.sim.scene import Scene, scene_of

# The newest. Each generator stays as it is, since stored episodes name its houses.
GENERATOR_VERSION = 2
ROUTES_PER_HOUSE = 5
SHORT_M, LONG_M = (1.5, 5.0), (4.0, 15.0)
_SHORT_SHARE = 0.17  # of the routes of `train_v2` and `val_v2`
_SCENE = re.compile(r"embedded/v([12])/([0-9]+)")


class GeneratedRoute(NamedTuple):
    episode: Episode
    facts: Route | Itinerary  # which its wordings are made from
    doors: list[Door]  # that it goes through
    target: tuple[float, float]  # what the last words point at


def is_generated(scene: str) -> bool:
    """Whether this names a generated house, and not a file."""
    return bool(_SCENE.fullmatch(scene))


def generated_scene(name: str, body: Body) -> Scene:
    generator, seed = map(int, _SCENE.findall(name)[0])
    return scene_of(seed, body, generator)


def split_episode(split: str, index: int, seed: int = 0) -> Episode:
    """The index-th episode of a split; it doesn't depend on how many others are asked for."""
    return split_route(split, index, seed).episode


def split_route(split: str, index: int, seed: int = 0) -> GeneratedRoute:
    house = house_seed(split, index // ROUTES_PER_HOUSE, seed)
    name = f"{split.removesuffix('_wording')}-{seed}-{index}"
    rng, where = Random(name), f"embedded/v{generator_of(split)}/{house}"
    scene = generated_scene(where, Body())
    facts: Route | Itinerary
    if scene.decor:
        short = split == "short" or (split != "test_v2" and rng.random() < _SHORT_SHARE)
        start, goal, geodesic_m, facts, doors = _itinerary(scene, rng, short=short)
        path, items = goal.path, [goal.item] if goal.item else []
        wordings = [EverydaySpeaker(rng).tell(facts) for _ in range(3)]
    else:
        start, path, geodesic_m, facts = next(routes(scene, rng))
        doors = list(map(scene.house.door_between, facts.rooms, facts.rooms[1:]))
        items = [one for one in scene.house.items_in(facts.rooms[-1]) if one.kind == facts.target]
        wordings = describe(facts, rng, held_out=split == "test_wording")
    points = [start.xy, *((round(x, 3), round(y, 3)) for x, y in path[::-3][::-1].tolist())]
    texts = tuple(wording.text for wording in wordings)
    episode = Episode(name, where, start, points[-1], tuple(points), texts, geodesic_m)
    return GeneratedRoute(episode, facts, doors, items[0].rect.centre if items else episode.goal)


def _itinerary(
    scene: Scene, rng: Random, *, short: bool
) -> tuple[Pose, Goal, float, Itinerary, list[Door]]:
    graph, (least_m, most_m) = scene.ground.graph, SHORT_M if short else LONG_M
    roomy = graph.points[graph.reachable & (graph.clearance >= 0.32)]
    while True:
        x, y = roomy[rng.randrange(len(roomy))].tolist()
        if any(math.dist((x, y), d.centre) < 0.6 for d in scene.house.doors if not d.open_plan):
            continue
        start = Pose(round(x, 3), round(y, 3), round(rng.uniform(-math.pi, math.pi), 4))
        outward = scene.ground.field(start.xy, careful=True)
        for _ in range(12):
            goal = draw_goal(scene.house, outward, rng, short=short)
            if not goal or not least_m < np.hypot(*np.diff(goal.path.T)).sum() < 1.1 * most_m:
                continue
            if seen := observe(scene.house, start, goal):
                geodesic_m = scene.ground.field(goal.path[-1]).distance(start.xy)
                if least_m <= geodesic_m <= most_m:
                    return start, goal, geodesic_m, *seen
        least_m *= 0.97 if not short else 1  # a small or cluttered home has no long route
