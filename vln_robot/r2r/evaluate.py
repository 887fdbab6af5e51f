"""Greedy walks, in one pass, in the paper's two settings."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from vln_robot.r2r.data import SCORED_WORDINGS, Route
from vln_robot.r2r.features import Features
from vln_robot.r2r.graph import Atlas
from vln_robot.r2r.model import Trained
from vln_robot.r2r.rollout import Rollouts
from vln_robot.r2r.score import Walked, instruction_ids

MOST_STEPS = 15
BATCH = 128


class Trip(NamedTuple):
    trajectory: list[tuple[str, float, float]]
    likelihood: float  # the mean log probability of its actions
    attention: np.ndarray  # (steps, wordings, tokens)


def walk_all(
    trained: Trained, atlas: Atlas, features: Features, routes: Sequence[Route], instructions: int
) -> list[Walked]:
    """Setting A is one instruction. In B, with three, LEO pools them, and a baseline keeps the
    likeliest of its three walks.
    """
    pooled = instructions > 1 and trained.card.config.leo
    told = [
        [texts] if pooled else [[text] for text in texts]
        for texts in (route.instructions[:SCORED_WORDINGS] for route in routes)
    ]
    jobs = [(route, texts) for route, own in zip(routes, told, strict=True) for texts in own]
    trips, walks = iter(trips_of(trained, atlas, features, jobs)), []
    for route, own in zip(routes, told, strict=True):
        made, names = [next(trips) for _ in own], instruction_ids(route)
        if instructions > 1:
            made = [max(made, key=lambda trip: trip.likelihood)] * len(names)
        walks += [Walked(name, trip.trajectory) for name, trip in zip(names, made, strict=True)]
    return walks


def trips_of(
    trained: Trained, atlas: Atlas, features: Features, jobs: Sequence[tuple[Route, Sequence[str]]]
) -> list[Trip]:
    tokens = [list(map(trained.vocabulary.encode, texts)) for _, texts in jobs]
    order = sorted(range(len(jobs)), key=lambda k: max(map(len, tokens[k])))
    trips: dict[int, Trip] = {}
    for count in {len(own) for own in tokens}:
        alike = [k for k in order if len(tokens[k]) == count]
        for batch in (alike[k : k + BATCH] for k in range(0, len(alike), BATCH)):
            routes = [jobs[k][0] for k in batch]
            starts = np.array([atlas.place(route.scan, route.path[0]) for route in routes])
            headings = np.array([route.heading for route in routes])
            with torch.inference_mode():
                wordings = [tokens[k] for k in batch]
                rollouts = Rollouts(
                    trained.agent.eval(), atlas, features, wordings, starts, headings
                )
                trips.update(zip(batch, _greedy(rollouts, atlas), strict=True))
    return [trips[k] for k in range(len(jobs))]


def _greedy(rollouts: Rollouts, atlas: Atlas) -> list[Trip]:
    steps: list[tuple[np.ndarray, ...]] = []
    while rollouts.active.any() and len(steps) < MOST_STEPS:
        choice = rollouts.decide()
        odds, actions = choice.logits.log_softmax(-1).max(-1)
        if len(steps) == MOST_STEPS - 1:
            actions = 0 * actions
        seen = odds.cpu().numpy(), choice.attention.cpu().numpy()
        steps.append((rollouts.active, rollouts.places, rollouts.headings, *seen))
        rollouts.move(actions)
    active, places, headings, likelihoods, attention = (
        np.stack(one, 1) for one in zip(*steps, strict=True)
    )
    return [
        Trip(
            [
                (atlas.names[place], heading % math.tau, 0.0)
                for place, heading in zip(places[k, own], headings[k, own].tolist(), strict=True)
            ],
            float(likelihoods[k, own].mean()),
            attention[k, own],
        )
        for k, own in enumerate(active)
    ]
