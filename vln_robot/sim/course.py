"""Which episodes to drive, and in which simulator."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.episode import Episode, read_episodes
from vln_robot.sim.generate import house_of, split_episode
from vln_robot.sim.ground import Body
from vln_robot.sim.noise import SensorNoise
from vln_robot.sim.world import World


@dataclass(frozen=True)
class Course:
    """The endless episodes of a split, or those of a file, which repeat."""

    split: str = "train"
    seed: int = 0
    data: str | None = None

    @cached_property
    def listed(self) -> list[Episode]:
        return read_episodes(Path(self.data)) if self.data else []

    def check(self) -> None:
        """Raises now what would go wrong on the way."""
        for episode in self.listed or [self.episode(0)]:
            house_of(episode)

    def episode(self, index: int) -> Episode:
        if self.listed:
            return self.listed[index % len(self.listed)]
        return split_episode(self.split, index, self.seed)

    def open(self, noise: SensorNoise | None = None, body: Body | None = None) -> World:
        return EmbeddedWorld(body, noise)
