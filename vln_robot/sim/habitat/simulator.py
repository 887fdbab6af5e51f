"""Every call that needs habitat-sim. They follow its source (0.3.3), but have never run on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import habitat
import numpy as np
from habitat.config import read_write
from habitat.config.default import get_agent_config
from habitat.config.default_structured_configs import (
    HabitatSimDepthSensorConfig,
    HabitatSimRGBSensorConfig,
)
from habitat.sims import make_sim

from vln_robot.sim.axes import Position, from_habitat, sensor_rotation, to_habitat
from vln_robot.sim.ground import VLNCE_BODY, Body

FARTHEST_M = 1000.0  # habitat-sim's far plane


class Sensor(NamedTuple):
    """Habitat has only centred pinholes with square pixels, and whole degrees."""

    deep: bool
    width: int
    height: int
    hfov: int

    @property
    def name(self) -> str:
        return "_".join(map(str, self))


class Simulator:
    """One scene, in our axes. All sensors are at the agent's origin, which moves for each look."""

    def __init__(self, scene: str, body: Body, sensors: Sequence[Sensor]) -> None:
        self.scene, self.sensors = scene, tuple(sensors)
        config = habitat.get_config("benchmark/nav/vln_r2r.yaml").habitat.simulator
        with read_write(config):
            config.scene, config.habitat_sim_v0.allow_sliding = scene, body.slides
            # VLN-CE's figures are for the navmeshes that come with its scenes.
            shipped = body == VLNCE_BODY and Path(scene).with_suffix(".navmesh").exists()
            config.default_agent_navmesh = not shipped
            agent = get_agent_config(config)
            agent.radius, agent.height = body.radius_m, body.height_m
            agent.sim_sensors.clear()
            for sensor in sensors:
                options = {"width": sensor.width, "height": sensor.height, "hfov": sensor.hfov}
                own = (
                    HabitatSimDepthSensorConfig(
                        normalize_depth=False, max_depth=FARTHEST_M, **options
                    )
                    if sensor.deep
                    else HabitatSimRGBSensorConfig(**options)
                )
                own.position = [0.0, 0.0, 0.0]
                agent.sim_sensors[sensor.name] = asdict(own) | {"uuid": sensor.name}
        self._sim = make_sim(config.type, config=config)

    def close(self) -> None:
        self._sim.close()

    def look(self, sensor: Sensor, optical_to_world: np.ndarray) -> np.ndarray:
        """H×W×3 uint8, or H×W float32 metres with 0 where nothing is hit."""
        position, rotation = (
            _vector(optical_to_world[:3, 3]),
            list(sensor_rotation(optical_to_world)),
        )
        seen = self._sim.get_observations_at(position, rotation, True)[sensor.name]
        return np.array(seen[..., 0] if sensor.deep else seen)  # habitat-sim reuses its buffers

    def slide(self, start: Position, end: Position) -> Position:
        """Where the navmesh lets a move end, up or down a stair."""
        return from_habitat(list(self._sim.step_filter(_vector(start), _vector(end))))

    def distance(self, start: Position, end: Position) -> float:
        """Infinite if there is no way."""
        return float(self._sim.geodesic_distance(_vector(start), [_vector(end)]))

    def corners(self, start: Position, end: Position) -> list[Position]:
        """Of the shortest way; none if there is no way."""
        points = self._sim.get_straight_shortest_path_points(_vector(start), _vector(end))
        return [from_habitat(list(point)) for point in points]


def _vector(point: Sequence[float] | np.ndarray) -> np.ndarray:
    return np.array(to_habitat(list(point)), np.float32)
