"""An episode, and VLN-CE's file formats for episodes and for predictions."""

from __future__ import annotations

import gzip
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import msgspec

from vln_robot.core.files import read_json, replacing
from vln_robot.core.pose import Pose
from vln_robot.language.vocabulary import MAX_TOKENS, Vocabulary
from vln_robot.sim.axes import (
    Position,
    Quaternion,
    agent_rotation,
    from_habitat,
    to_habitat,
    yaw_of,
)

SUCCESS_M = 3.0
Point = tuple[float, float]


@dataclass(frozen=True)
class Episode:
    """One route, with all of its wordings. One whose goal is withheld has no path."""

    id: str
    scene: str
    start: Pose
    goal: Point
    path: tuple[Point, ...]  # the way that the wordings describe
    wordings: tuple[str, ...]
    geodesic_m: float
    heights: tuple[float, ...] = ()  # of the start, the goal and each point of the path; or all 0
    wording_ids: tuple[str, ...] = ()  # in a file, each wording is an episode of its own

    @property
    def positions(self) -> list[Position]:
        """The start, the goal, and then the path, with their heights."""
        points = (self.start.xy, self.goal, *self.path)
        return [
            (x, y, z) for (x, y), z in zip(points, self.heights or [0.0] * len(points), strict=True)
        ]

    def apart(self) -> list[Episode]:
        """One for each wording, as VLN-CE counts them."""
        ids = self.wording_ids or [f"{self.id}-{k}" for k in range(len(self.wordings))]
        return [
            replace(self, id=name, wordings=(text,), wording_ids=(name,))
            for name, text in zip(ids, self.wordings, strict=True)
        ]


class _Goal(msgspec.Struct):
    position: Position
    radius: float = SUCCESS_M


class _Instruction(msgspec.Struct):
    instruction_text: str
    instruction_tokens: list[int] = []


class _Info(msgspec.Struct):
    geodesic_distance: float = 0.0


class _Record(msgspec.Struct, kw_only=True):
    episode_id: int | str
    trajectory_id: int | str | None = None
    scene_id: str
    start_position: Position
    start_rotation: Quaternion
    goals: list[_Goal] | None = None
    reference_path: list[Position] | None = None
    instruction: _Instruction
    info: _Info | None = None


class _File(msgspec.Struct):
    episodes: Annotated[list[_Record], msgspec.Meta(min_length=1)]


class _Truth(msgspec.Struct):
    locations: list[Position]


def write_episodes(path: Path, episodes: Iterable[Episode], vocabulary: Vocabulary) -> None:
    """One record for each wording; those of a route share its `trajectory_id`."""
    records: list[_Record] = []
    for episode in episodes:
        start, goal, *way = map(to_habitat, episode.positions)
        for text in episode.wordings:
            tokens = vocabulary.encode(text)
            record = _Record(
                episode_id=len(records) + 1,
                trajectory_id=episode.id,
                scene_id=episode.scene,
                start_position=start,
                start_rotation=agent_rotation(episode.start.matrix()),
                goals=[_Goal(goal)],
                reference_path=way,
                instruction=_Instruction(text, tokens + [0] * (MAX_TOKENS - len(tokens))),
                info=_Info(episode.geodesic_m),
            )
            records.append(record)
    _write(path, {"episodes": records, "instruction_vocab": {"word_list": vocabulary.words}})


def read_episodes(path: Path) -> list[Episode]:
    """The file's routes, with their wordings gathered. Its token ids are never used.

    Where the oracle's walks lie beside it, in NAME_gt.json.gz, they are the paths, as for VLN-CE's
    nDTW.
    """
    routes: dict[tuple[object, ...], list[_Record]] = {}
    for one in read_json(path, _File, "VLN-CE episodes").episodes:
        name = one.episode_id if one.trajectory_id is None else one.trajectory_id
        routes.setdefault(
            (str(name), one.scene_id, one.start_position, one.start_rotation), []
        ).append(one)
    beside = path.with_name(f"{path.name.partition('.')[0]}_gt.json.gz")
    walks = read_json(beside, dict[str, _Truth], "the oracle's walks") if beside.exists() else {}
    episodes = []
    for (route, *_), records in routes.items():
        first = records[0]
        walk = walks.get(str(first.episode_id))
        goal = first.goals[0].position if first.goals else first.start_position
        way = walk.locations if walk else first.reference_path or [first.start_position, goal]
        way = way if first.goals else []
        points = [from_habitat(one) for one in (first.start_position, goal, *way)]
        episode = Episode(
            id=str(route),
            scene=first.scene_id,
            start=Pose(*points[0][:2], yaw_of(first.start_rotation)),
            goal=points[1][:2],
            path=tuple(point[:2] for point in points[2:]),
            wordings=tuple(record.instruction.instruction_text for record in records),
            geodesic_m=(first.info or _Info()).geodesic_distance,
            heights=tuple(point[2] for point in points),
            wording_ids=tuple(str(record.episode_id) for record in records),
        )
        episodes.append(episode)
    return episodes


def write_predictions(
    path: Path, walks: Iterable[tuple[str, Sequence[tuple[Position, float]], bool]]
) -> None:
    """The leaderboard's format, from each episode's id, positions and yaws, and if it stopped."""
    content = {
        name: [
            {"position": to_habitat(position), "heading": yaw, "stop": stopped and k == len(states)}
            for k, (position, yaw) in enumerate(states, 1)
        ]
        for name, states, stopped in walks
    }
    _write(path, content)


def _write(path: Path, content: object) -> None:
    data = msgspec.json.encode(content)
    with replacing(path) as scratch:
        scratch.write_bytes(gzip.compress(data, mtime=0) if path.suffix.lower() == ".gz" else data)
