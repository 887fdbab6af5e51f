"""Habitat's axes (x right, y up, -z forward) and ours (REP 103). Nothing else converts them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from vln_robot.camera.model import OPTICAL_TO_BODY
from vln_robot.core.pose import Pose, transform

Position = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # x, y, z, w
Y_UP, Z_UP = ((0, 1, 0), (0, 0, -1)), ((0, 0, 1), (0, 1, 0))  # a scene file's up and front
TO_HABITAT = np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0.0]])


def to_habitat(point: Sequence[float]) -> Position:
    x, y, z = (TO_HABITAT @ np.array(point, float)).tolist()
    return x, y, z


def from_habitat(position: Sequence[float]) -> Position:
    x, y, z = (np.array(position, float) @ TO_HABITAT).tolist()
    return x, y, z


def agent_rotation(body_to_world: np.ndarray) -> Quaternion:
    x, y, z, w = (
        Rotation.from_matrix(TO_HABITAT @ body_to_world[:3, :3] @ TO_HABITAT.T).as_quat().tolist()
    )
    return x, y, z, w


def sensor_rotation(optical_to_world: np.ndarray) -> Quaternion:
    """Of an agent whose sensor, which looks along the agent's -z, has this optical frame."""
    return agent_rotation(optical_to_world @ OPTICAL_TO_BODY.T)


def yaw_of(rotation: Sequence[float]) -> float:
    return Pose.of_matrix(
        np.pad(TO_HABITAT.T @ transform((0, 0, 0), rotation)[:3, :3] @ TO_HABITAT, (0, 1))
    ).yaw


def odometry_of(gps: Sequence[float], compass: float) -> Pose:
    """From the episodic GPS (ahead and to the right; or Habitat's x, y and z) and the compass."""
    x, y = (gps[0], -gps[1]) if len(gps) == 2 else from_habitat(gps)[:2]
    return Pose(float(x), float(y), float(compass))


def scene_to_ours(up: Sequence[float], front: Sequence[float]) -> np.ndarray:
    """3×3, for a scene file with these axes, which Habitat turns to its y and its -z."""
    return np.array([front, np.cross(up, front), up], float)
