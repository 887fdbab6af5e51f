"""What evaluation, training and the `sim` node need of a simulator."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vln_robot.camera import Camera
from vln_robot.core.action import STEP_M, Action
from vln_robot.core.errors import InputError
from vln_robot.core.pose import Pose
from vln_robot.sim.axes import Position
from vln_robot.sim.episode import Episode
from vln_robot.sim.ground import Body
from vln_robot.sim.noise import SensorNoise

CENTRE = Pose(0, 0, 0)


class Frame(NamedTuple):
    rgb: np.ndarray  # (H, W, 3) uint8
    depth: np.ndarray  # (H, W) float32 metres; 0 where there is no reading


class World(ABC):
    """A robot in a scene. A navigator may see only `observe`, and `odometry`.

    `sim/contract.py` checks an implementation.
    """

    pose: Pose
    height_m: float  # of the floor under the robot
    odometry: Pose  # from where the robot started

    def __init__(self, body: Body, noise: SensorNoise | None) -> None:
        self.body, self.noise = body, noise or SensorNoise()

    def reset(self, episode: Episode) -> None:
        """Loads the episode's scene and puts the robot at its start."""
        self.pose, self.height_m, self.odometry = episode.start, episode.positions[0][2], CENTRE
        self._goal = episode.goal
        self._rng = np.random.default_rng(list(episode.id.encode()))

    def close(self) -> None:  # noqa: B027
        """Frees the simulator, until the next `reset`."""

    @property
    def position(self) -> Position:
        return self.pose.x, self.pose.y, self.height_m

    def observe(self, camera: Camera) -> Frame:
        """What a camera on the robot sees, noise included."""
        if camera.color is None:
            raise InputError("a simulated camera needs `color` intrinsics: use `Camera.sized`")
        rgb, depth = self.render(camera)
        return Frame(self.noise.color(rgb, self._rng), self.noise.depth(depth, self._rng))

    def step(self, action: Action) -> bool:
        """Takes one of VLN-CE's steps. False if it collided."""
        return self.move(STEP_M * (action == Action.FORWARD), CENTRE.after(action).yaw)

    def in_goal_room(self) -> bool:
        """Where rooms aren't known: whether the way to the goal is about straight."""
        return (
            self.distance_to_goal(self.position) < 1.1 * math.dist(self.pose.xy, self._goal) + 0.1
        )

    @abstractmethod
    def scan(self, beams: int, height_m: float, mount: Pose) -> np.ndarray:
        """A level laser's ranges, anticlockwise from straight behind it; inf for no return."""

    @abstractmethod
    def move(self, distance_m: float, angle_rad: float) -> bool:
        """Drives along a short arc, as a base does in one tick. False if it collided."""

    @abstractmethod
    def distance_to_goal(self, point: Sequence[float]) -> float:
        """From x, y and perhaps z, in metres, by the shortest way that the body fits through."""

    @abstractmethod
    def oracle_action(self) -> Action: ...

    @abstractmethod
    def render(self, camera: Camera) -> Frame:
        """`observe`, without the noise."""

    def end_of_arc(self, distance_m: float, angle_rad: float) -> Pose:
        """Where an arc ends if nothing is in its way."""
        end = self.pose.turned(angle_rad / 2).ahead(distance_m)
        return Pose(*end.xy, self.pose.turned(angle_rad).yaw)

    def carry_to(self, pose: Pose) -> None:
        """Moves the body and its odometry, whatever is in the way."""
        self.odometry = self.noise.odometry(self.odometry, self.pose, pose)
        self.pose = pose
