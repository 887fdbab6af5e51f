"""Driven episodes on disk: encoded frames with the oracle's labels, in memory-mapped shards."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from vln_robot.core.files import replacing
from vln_robot.runtime.architecture import Architecture
from vln_robot.sim.routes.route import Route

OFF_ROUTE = -2


def step_type(config: Architecture) -> np.dtype:
    return np.dtype(
        [
            ("rgb", np.float16, (config.rgb.cells, config.rgb.channels)),
            (
                "depth",
                np.float16,
                (2, config.depth.cells, config.depth.channels),
            ),  # as seen; mirrored
            ("progress", np.float32),
            ("aim", np.float32),  # the bearing of this room's way out, or of the goal's furniture
            ("waypoint", np.float32),  # the bearing that the oracle steers for
            ("previous", np.int8),  # as the policy takes it
            ("action", np.int8),  # the oracle's
            ("leg", np.int16),  # of the route, or OFF_ROUTE
        ]
    )


class Drive(NamedTuple):
    route: Route | list[str]  # or the wordings that came with it
    steps: np.ndarray  # of `step_type`


def write_shard(path: Path, drives: Sequence[Drive]) -> None:
    """The index comes last, so a shard whose `path` exists is whole."""
    with replacing(path.with_suffix(".npy")) as scratch:
        np.save(scratch, np.concatenate([drive.steps for drive in drives]))
    with replacing(path) as scratch:
        scratch.write_bytes(
            msgspec.json.encode([(drive.route, len(drive.steps)) for drive in drives])
        )


def read_shard(path: Path) -> list[Drive]:
    steps = np.asarray(np.load(path.with_suffix(".npy"), mmap_mode="r"))
    index = msgspec.json.decode(path.read_bytes(), type=list[tuple[Route | list[str], int]])
    ends = np.cumsum([length for _, length in index])
    return [
        Drive(route, steps[end - length : end])
        for (route, length), end in zip(index, ends, strict=True)
    ]
