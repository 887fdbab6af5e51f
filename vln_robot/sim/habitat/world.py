"""The `World` on habitat-lab."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vln_robot.camera import Camera, Intrinsics
from vln_robot.camera.model import OPTICAL_TO_BODY
from vln_robot.camera.rectify import distorted
from vln_robot.core.action import STEP_M, TURN_RAD, Action
from vln_robot.core.errors import InputError
from vln_robot.core.pose import Pose, transform
from vln_robot.sim.episode import Episode
from vln_robot.sim.ground import VLNCE_BODY, Body
from vln_robot.sim.habitat.simulator import Sensor, Simulator
from vln_robot.sim.noise import SensorNoise
from vln_robot.sim.world import Frame, World

ARRIVED_M = 0.5  # as for VLN-CE's oracle
MOST_EXACT_SENSORS = 8  # all are rendered at every look, and a new one reloads the scene
WIDE_HFOVS, WIDE_SIDE = (60, 90, 120, 150, 170), 512
_LASER = Intrinsics.from_hfov(180, 3, 90)


class HabitatWorld(World):
    """By default the robot is VLN-CE's agent. A box is taken to be a cylinder of its width."""

    def __init__(self, body: Body | None = None, noise: SensorNoise | None = None) -> None:
        super().__init__(body or VLNCE_BODY, noise)
        self._simulator: Simulator | None = None

    def reset(self, episode: Episode) -> None:
        super().reset(episode)
        self._goal_position = episode.positions[1]
        if not self._simulator or self._simulator.scene != episode.scene:
            self._open(episode.scene, self._simulator.sensors if self._simulator else ())

    def close(self) -> None:
        if self._simulator:
            self._simulator.close()
        self._simulator = None

    def render(self, camera: Camera) -> Frame:
        assert camera.color
        base = transform((0, 0, self.height_m)) @ self.pose.matrix()
        return Frame(
            self._look(False, camera.color, base @ camera.camera_to_base),
            self._look(True, camera.depth or camera.color, base @ camera.depth_to_base),
        )

    def scan(self, beams: int, height_m: float, mount: Pose) -> np.ndarray:
        """Habitat has no laser, so this is the middle row of four depth images."""
        laser = transform((0, 0, self.height_m + height_m)) @ self.pose.matrix() @ mount.matrix()
        angles = np.linspace(-math.pi, math.pi, beams, endpoint=False)
        sides = np.rint(angles / (math.pi / 2)).astype(int)
        off = angles - sides * math.pi / 2
        looks = (laser @ Pose(0, 0, k * math.pi / 2).matrix() @ OPTICAL_TO_BODY for k in range(4))
        rows = np.array([self._look(True, _LASER, look)[1] for look in looks])
        columns = np.rint(_LASER.cx - _LASER.fx * np.tan(off)).astype(int).clip(0, _LASER.width - 1)
        ranges = rows[sides % 4, columns] / np.cos(off)
        return np.where(ranges > 0, ranges, np.inf).astype(np.float32)

    def move(self, distance_m: float, angle_rad: float) -> bool:
        aim, here = self.end_of_arc(distance_m, angle_rad), self.position
        there = self._sim.slide(here, (*aim.xy, self.height_m)) if distance_m else here
        self.carry_to(Pose(*there[:2], aim.yaw))
        self.height_m = there[2]
        # As habitat-sim judges it: a stair makes a move longer, and only a collision shorter.
        return math.dist(here, there) ** 2 + 1e-5 >= distance_m**2

    def distance_to_goal(self, point: Sequence[float]) -> float:
        x, y, z, *_ = *point, self.height_m
        return self._sim.distance((x, y, z), self._goal_position)

    def oracle_action(self) -> Action:
        corners = self._sim.corners(self.position, self._goal_position)
        if not corners or self.distance_to_goal(self.position) < ARRIVED_M:
            return Action.STOP
        ahead = (one for one in corners if math.dist(one[:2], self.pose.xy) > STEP_M / 2)
        bearing = self.pose.bearing(next(ahead, corners[-1]))
        if abs(bearing) <= 0.6 * TURN_RAD:
            return Action.FORWARD
        return Action.LEFT if bearing > 0 else Action.RIGHT

    @property
    def _sim(self) -> Simulator:
        assert self._simulator
        return self._simulator

    def _open(self, scene: str, sensors: Sequence[Sensor]) -> None:
        self.close()
        self._simulator = Simulator(scene, self.body, sensors or [Sensor(True, 180, 3, 90)])

    def _look(self, deep: bool, lens: Intrinsics, optical_to_world: np.ndarray) -> np.ndarray:
        sensor = self._sensor_for(deep, lens)
        if sensor not in self._sim.sensors:
            self._open(self._sim.scene, [*self._sim.sensors, sensor])
        image = self._sim.look(sensor, optical_to_world)
        source = Intrinsics.from_hfov(sensor.width, sensor.height, sensor.hfov)
        if not np.allclose(source.pinhole, lens.pinhole):
            warp = (lens.matrix @ np.linalg.inv(source.matrix))[:2]
            if not deep and (ratio := source.fx / lens.fx) > 1.5:
                image = cv2.GaussianBlur(image, (0, 0), ratio / 3)
            flags = cv2.INTER_NEAREST if deep else cv2.INTER_LINEAR
            image = cv2.warpAffine(image, warp, (lens.width, lens.height), flags=flags)
        return distorted(image, lens)

    def _sensor_for(self, deep: bool, lens: Intrinsics) -> Sensor:
        """The lens itself if Habitat can be it, or else a wider one to cut its picture from."""
        exact = Sensor(deep, lens.width, lens.height, round(lens.hfov_deg))
        own = Intrinsics.from_hfov(lens.width, lens.height, exact.hfov)
        sensors = self._sim.sensors
        room = exact in sensors or len(sensors) < MOST_EXACT_SENSORS
        if room and np.allclose(own.pinhole, lens.pinhole):
            return exact
        reach = max(
            max(lens.cx + 0.5, lens.width - lens.cx) / lens.fx,
            max(lens.cy + 0.5, lens.height - lens.cy) / lens.fy,
        )
        for hfov in WIDE_HFOVS:
            if math.tan(math.radians(hfov) / 2) >= reach:
                return Sensor(deep, WIDE_SIDE, WIDE_SIDE, hfov)
        raise InputError(f"in Habitat a camera must see less than {WIDE_HFOVS[-1]}° each way")
