"""Driven episodes on disk: encoded frames with the oracle's labels, in memory-mapped shards."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from vln_robot.core.files import read_json, replacing
from vln_robot.runtime.architecture import LOCAL_MAP_FEATURES, Architecture
from vln_robot.sim.routes.itinerary import Itinerary
from vln_robot.sim.routes.route import Route

OFF_ROUTE = -2
NO_ACTION = -100  # where the words don't explain the oracle; cross-entropy ignores it
Told = Route | Itinerary | list[str]  # what wordings are made from, or those that came with a file


def step_type(config: Architecture) -> np.dtype:
    return np.dtype(
        [
            ("rgb", np.float16, (config.rgb.cells, config.rgb.channels)),
            ("depth", np.float16, (2, config.depth.cells, config.depth.channels)),  # and mirrored
            ("local_map", np.float16, (LOCAL_MAP_FEATURES if config.map_size else 0,)),
            ("progress", np.float32),
            ("aim", np.float32),  # the bearing of this room's way out, or of the goal's furniture
            ("waypoint", np.float32),  # the bearing that the oracle steers for
            ("previous", np.int8),  # as the policy takes it
            ("action", np.int8),  # the oracle's, or NO_ACTION
            ("leg", np.int16),  # of the route, or OFF_ROUTE
        ]
    )


class Drive(NamedTuple):
    told: Told
    steps: np.ndarray  # of `step_type`
    labelled: bool  # `rgb` holds the renderer's labels, not the encoder's features


class _Entry(msgspec.Struct, omit_defaults=True):
    length: int
    labelled: bool
    route: Route | list[str] | None = None
    itinerary: Itinerary | None = None


def write_shard(path: Path, drives: Sequence[Drive]) -> None:
    """The index comes last, so a shard whose `path` exists is whole."""
    index = [
        _Entry(len(steps), labelled, itinerary=told)
        if isinstance(told, Itinerary)
        else _Entry(len(steps), labelled, told)
        for told, steps, labelled in drives
    ]
    with replacing(path.with_suffix(".npy")) as scratch:
        np.save(scratch, np.concatenate([drive.steps for drive in drives]))
    with replacing(path) as scratch:
        scratch.write_bytes(msgspec.json.encode(index))


def read_shard(path: Path) -> list[Drive]:
    steps = np.asarray(np.load(path.with_suffix(".npy"), mmap_mode="r"))
    index = read_json(path, list[_Entry], "this version's training drives")
    ends = np.cumsum([entry.length for entry in index])
    return [
        Drive(entry.itinerary or entry.route or [], steps[end - entry.length : end], entry.labelled)
        for entry, end in zip(index, ends, strict=True)
    ]
