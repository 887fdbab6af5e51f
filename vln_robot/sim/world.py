"""What evaluation and the `sim` node need of a simulator."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from vln_robot.action import Action
from vln_robot.camera import Camera
from vln_robot.pose import Pose
from vln_robot.sim.episode import Episode


class Frame(NamedTuple):
    rgb: np.ndarray  # (H, W, 3) uint8
    depth: np.ndarray  # (H, W) float32 metres; 0 where there is no reading


class World(Protocol):
    """A robot in a scene. A navigator may see only `observe`, and `odometry`."""

    @property
    def pose(self) -> Pose: ...

    @property
    def odometry(self) -> Pose: ...

    def reset(self, episode: Episode) -> None:
        """Loads the episode's scene and puts the robot at its start."""

    def observe(self, camera: Camera) -> Frame:
        """What a camera on the robot sees; `camera.color` must be set."""

    def scan(self, beams: int, height_m: float, mount: Pose) -> np.ndarray:
        """A level laser's ranges, anticlockwise from straight behind it; inf for no return."""

    def step(self, action: Action) -> bool:
        """Takes one of VLN-CE's steps. False if it collided."""

    def move(self, distance_m: float, angle_rad: float) -> bool:
        """Drives along a short arc, as a base does in one tick. False if it collided."""

    def distance_to_goal(self, point: tuple[float, float]) -> float:
        """In metres, by the shortest way that the body fits through."""

    def in_goal_room(self) -> bool: ...

    def oracle_action(self) -> Action: ...
