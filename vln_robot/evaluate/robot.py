"""A robot's preset as the simulator needs it."""

from __future__ import annotations

from dataclasses import dataclass

from vln_robot.camera import Camera
from vln_robot.core.footprint import Footprint
from vln_robot.core.settings import parse_spec
from vln_robot.motion.control import Limits
from vln_robot.robot.config import RobotConfig
from vln_robot.robot.presets import preset_parameters, settings_among
from vln_robot.sim.embedded import EmbeddedWorld
from vln_robot.sim.guarded_base import GuardedBase, Laser
from vln_robot.sim.noise import SensorNoise


@dataclass(frozen=True)
class SimulatedRobot:
    footprint: Footprint
    limits: Limits
    laser: Laser | None
    noise: SensorNoise | None

    @classmethod
    def from_preset(cls, robot: str) -> SimulatedRobot:
        """As the `sim` node makes it. Without a preset, it has the parameters' defaults."""
        parameters = preset_parameters(robot, "")
        laser_m = parameters.get("sim_laser_height_m", Laser.height_m)
        return cls(
            settings_among(parameters, Footprint),
            settings_among(parameters, Limits),
            Laser(laser_m, settings_among(parameters, RobotConfig).laser) if laser_m else None,
            parse_spec(parameters.get("sim_noise", ""), SensorNoise),
        )

    def base(self, world: EmbeddedWorld, camera: Camera) -> GuardedBase:
        return GuardedBase(world, self.footprint, camera, self.laser, self.limits)
