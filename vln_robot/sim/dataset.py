"""Which episodes to drive, and in which simulator."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from vln_robot.core.choices import WORLDS
from vln_robot.core.errors import InputError
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.episode import Episode, read_episodes
from vln_robot.sim.generate import ROUTES_PER_HOUSE, is_generated, split_episode
from vln_robot.sim.ground import Body
from vln_robot.sim.noise import SensorNoise
from vln_robot.sim.routes.wander import scene_file_episodes
from vln_robot.sim.scene_file import SUFFIXES
from vln_robot.sim.world import World

HABITATS_SCENES = "data/scene_datasets"


@dataclass(frozen=True)
class EpisodeDataset:
    """The endless episodes of a split, or those of a file, which repeat."""

    split: str = "train"
    seed: int = 0
    data: str | None = None  # VLN-CE's episodes, or a scene to make some in
    world: str = "embedded"
    scenes: str | None = None  # the folder that the episodes' scenes are in
    each_wording: bool = False

    @cached_property
    def listed(self) -> list[Episode]:
        if not self.data:
            return []
        path = Path(self.data).expanduser().absolute()
        if path.suffix.lower() in SUFFIXES:
            return scene_file_episodes(path, self.seed)
        routes = read_episodes(path)
        found = {
            name: self._find(name, path) for name in dict.fromkeys(one.scene for one in routes)
        }
        routes = [replace(one, scene=found[one.scene]) for one in routes]
        return [each for one in routes for each in one.apart()] if self.each_wording else routes

    def check(self, *, goals: bool = True) -> None:
        """Raises now what would go wrong on the way."""
        if self.world not in WORLDS:
            raise InputError(f"the world is {self.world!r}: expected {' or '.join(WORLDS)}")
        episodes = self.listed or [self.episode(0)]
        if self.world == "habitat" and any(is_generated(one.scene) for one in episodes):
            raise InputError(
                "Habitat needs episodes in scene files: give --data, from VLN-CE or from "
                "`vln-robot episodes --export`"
            )
        if goals and not all(one.path for one in episodes):
            raise InputError(f"{self.data} withholds its goals: use `vln-robot predict` on it")

    def episode(self, index: int) -> Episode:
        if self.listed:
            return self.listed[index % len(self.listed)]
        return split_episode(self.split, index, self.seed)

    def spread(self, count: int) -> list[int]:
        """The indices of this many episodes in as many scenes as can be, scene by scene."""
        if not self.listed:
            return [ROUTES_PER_HOUSE * k for k in range(count)]
        indices = [k * len(self.listed) // count for k in range(count)]
        return sorted(indices, key=lambda index: self.listed[index].scene)

    def open(self, noise: SensorNoise | None = None, body: Body | None = None) -> World:
        if self.world == "habitat":
            from vln_robot.sim.habitat.world import HabitatWorld

            return HabitatWorld(body, noise)
        return EmbeddedWorld(body, noise)

    def _find(self, scene: str, data: Path) -> str:
        if is_generated(scene):
            return scene
        folders = (
            [Path(self.scenes).expanduser()]
            if self.scenes
            else [Path(HABITATS_SCENES), data.parent]
        )
        places = [
            (folder / scene.removeprefix(f"{HABITATS_SCENES}/")).absolute() for folder in folders
        ]
        for place in places:
            if place.is_file():
                return str(place)
        raise InputError(
            f"the scene {scene} is not at {' or '.join(map(str, places))}: "
            "give the folder that holds it as --scenes"
        )
