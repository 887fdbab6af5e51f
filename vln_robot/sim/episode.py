"""An episode, and VLN-CE's file format for them."""

from __future__ import annotations

import gzip
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from vln_robot.files import read_json, replacing
from vln_robot.language.vocabulary import MAX_TOKENS, Vocabulary
from vln_robot.pose import Pose, wrap

SUCCESS_M = 3.0
Point = tuple[float, float]


@dataclass(frozen=True)
class Episode:
    """One route, with all of its wordings."""

    id: str
    scene: str
    start: Pose
    goal: Point
    path: tuple[Point, ...]  # the way that the wordings describe
    wordings: tuple[str, ...]
    geodesic_m: float


# Habitat's axes are x right, y up, -z forward; a turn about y has the sign of our yaw.
_Position = tuple[float, float, float]


def _to_habitat(point: Sequence[float]) -> _Position:
    return -point[1], 0.0, -point[0]


def _from_habitat(position: _Position) -> Point:
    return -position[2], -position[0]


class _Goal(msgspec.Struct):
    position: _Position
    radius: float = SUCCESS_M


class _Instruction(msgspec.Struct):
    instruction_text: str
    instruction_tokens: list[int] = []


class _Info(msgspec.Struct):
    geodesic_distance: float


class _Record(msgspec.Struct):
    episode_id: int | str
    trajectory_id: int | str
    scene_id: str
    start_position: _Position
    start_rotation: tuple[float, float, float, float]  # x, y, z, w
    goals: Annotated[list[_Goal], msgspec.Meta(min_length=1)]
    reference_path: Annotated[list[_Position], msgspec.Meta(min_length=1)]
    instruction: _Instruction
    info: _Info


class _File(msgspec.Struct):
    episodes: Annotated[list[_Record], msgspec.Meta(min_length=1)]


def write_episodes(path: Path, episodes: Iterable[Episode], vocabulary: Vocabulary) -> None:
    """One record for each wording; those of a route share its `trajectory_id`."""
    records: list[_Record] = []
    for episode in episodes:
        for text in episode.wordings:
            tokens = vocabulary.encode(text)
            record = _Record(
                episode_id=len(records) + 1,
                trajectory_id=episode.id,
                scene_id=episode.scene,
                start_position=_to_habitat(episode.start),
                start_rotation=(
                    0,
                    math.sin(episode.start.yaw / 2),
                    0,
                    math.cos(episode.start.yaw / 2),
                ),
                goals=[_Goal(_to_habitat(episode.goal))],
                reference_path=[_to_habitat(point) for point in episode.path],
                instruction=_Instruction(text, tokens + [0] * (MAX_TOKENS - len(tokens))),
                info=_Info(episode.geodesic_m),
            )
            records.append(record)
    content = {"episodes": records, "instruction_vocab": {"word_list": vocabulary.words}}
    data = msgspec.json.encode(content)
    with replacing(path) as scratch:
        scratch.write_bytes(gzip.compress(data, mtime=0) if path.suffix.lower() == ".gz" else data)


def read_episodes(path: Path) -> list[Episode]:
    """The file's routes, with their wordings gathered. Its token ids are never used."""
    routes: dict[tuple[str, str], list[_Record]] = {}
    for record in read_json(path, _File, "VLN-CE episodes").episodes:
        routes.setdefault((record.scene_id, str(record.trajectory_id)), []).append(record)
    episodes = []
    for (scene, name), records in routes.items():
        first = records[0]
        _, y, _, w = first.start_rotation
        episode = Episode(
            id=name,
            scene=scene,
            start=Pose(*_from_habitat(first.start_position), wrap(2 * math.atan2(y, w))),
            goal=_from_habitat(first.goals[0].position),
            path=tuple(map(_from_habitat, first.reference_path)),
            wordings=tuple(record.instruction.instruction_text for record in records),
            geodesic_m=first.info.geodesic_distance,
        )
        episodes.append(episode)
    return episodes
