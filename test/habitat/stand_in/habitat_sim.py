"""What habitat-lab's own `HabitatSim` needs of habitat-sim, on the embedded world.

It converts axes by itself, with habitat-lab's quaternions, so that it checks ours. A GLB's
(x, y, z) is Habitat's (x, z, -y), and the embedded world's (y, -x, z).
"""

import math
import sys
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import quaternion

from vln_robot.camera import Intrinsics
from vln_robot.sim.ground import Body
from vln_robot.sim.scene_file import open_scene_file

sys.modules["corrade"] = MagicMock()
_OTHERS = "agent agent.agent errors logging nav physics sensor sensors sensors.sensor_wrapper sim"
for _name in f"{_OTHERS} simulator utils utils.common".split():
    sys.modules[f"habitat_sim.{_name}"] = MagicMock()


def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    return MagicMock(name=name)


class _Settings(SimpleNamespace):
    def __getattr__(self, name):
        return None


SimulatorConfiguration = AgentConfiguration = CameraSensorSpec = ActuationSpec = _Settings
ShortestPath = MultiGoalShortestPath = SimpleNamespace
SensorType = SimpleNamespace(COLOR="color", DEPTH="depth", SEMANTIC="semantic")


def Configuration(sim_cfg, agents):
    return SimpleNamespace(sim_cfg=sim_cfg, agents=agents)


def _embedded(vector):
    x, y, z = np.asarray(vector, float)
    return np.array([-z, -x, y])


def _habitat(point):
    return np.array([-point[1], 0.0, -point[0]])


class Simulator:
    open_ones = 0

    def __init__(self, config):
        assert not Simulator.open_ones, "habitat-sim allows one simulator in a process"
        self.pathfinder = self
        Simulator.reconfigure(self, config)

    def reconfigure(self, config):
        Simulator.open_ones, self.config, agent = 1, config, config.agents[0]
        body = Body(agent.radius, agent.height, config.sim_cfg.allow_sliding)
        self._place = open_scene_file(Path(config.sim_cfg.scene_id), body, 0.0)
        self._field = lru_cache(2)(self._place.ground.field)
        self._position, self._rotation = np.zeros(3), quaternion.one

    def close(self, destroy=True):
        Simulator.open_ones = 0

    def get_object_template_manager(self):
        return None

    def step_physics(self, dt):
        pass

    def get_agent(self, agent_id):
        return self

    def get_state(self):
        return SimpleNamespace(position=self._position.copy(), rotation=self._rotation)

    def set_state(self, state, reset_sensors):
        self._position, self._rotation = np.array(state.position, float), state.rotation
        if not isinstance(state.rotation, quaternion.quaternion):
            x, y, z, w = state.rotation
            self._rotation = quaternion.quaternion(w, x, y, z).normalized()

    def reset(self):
        return self.get_sensor_observations()

    def step(self, action):
        config = self.habitat_config
        if action == 1:
            ahead = quaternion.rotate_vectors(self._rotation, [0, 0, -config.forward_step_size])
            self._position = self.step_filter(self._position, self._position + ahead)
        else:
            angle = math.radians(config.turn_angle) * (1 if action == 2 else -1)
            self._rotation = self._rotation * quaternion.from_rotation_vector([0, angle, 0])
        return self.get_sensor_observations()

    def step_filter(self, start, end):
        ground, here, there = self._place.ground, _embedded(start)[:2], _embedded(end)[:2]
        if ground.passable(here, there):
            return _habitat(there)
        return _habitat(ground.slide(here, there) if ground.body.slides else here)

    def find_path(self, path):
        end = path.requested_ends[0] if hasattr(path, "requested_ends") else path.requested_end
        field, start = self._field(tuple(_embedded(end)[:2])), _embedded(path.requested_start)[:2]
        path.geodesic_distance = field.distance(start)
        path.points = [path.requested_start, *map(_habitat, field.path(start)[3::3]), end]

    def get_sensor_observations(self):
        axes, seen = quaternion.as_rotation_matrix(self._rotation), {}
        for spec in self.config.agents[0].sensor_specifications:
            assert not any(spec.orientation)
            pose = np.eye(4)  # the sensor looks along -z with y up; ours along z with y down
            pose[:3, :3] = np.column_stack([_embedded(axis) for axis in (axes * (1, -1, -1)).T])
            pose[:3, 3] = _embedded(self._position + axes @ spec.position)
            picture = self._place.render(
                Intrinsics.from_hfov(*spec.resolution[::-1], spec.hfov), pose
            )
            colour = np.dstack([picture.rgb, picture.rgb[..., :1]])
            seen[spec.uuid] = picture.depth if spec.sensor_type == SensorType.DEPTH else colour
        return seen
