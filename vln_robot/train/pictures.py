"""Single pictures of generated homes, with their labels, to teach the detector."""

from __future__ import annotations

import math

import cv2
import numpy as np

from vln_robot.camera import Camera, Intrinsics
from vln_robot.camera.resize import resize_color
from vln_robot.core.pose import Pose
from vln_robot.sim.noise import SensorNoise
from vln_robot.sim.scene import Scene
from vln_robot.train import labels


def labelled_picture(
    scene: Scene, free: np.ndarray, side: int, cells: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """From one of the (N, 2) `free` places, as the reference camera or a photographer takes it."""
    house = scene.house
    item = house.items[rng.integers(len(house.items))]
    low, high = np.reshape(house.rooms[item.room].rect.grown(0.4), (2, 2))
    inside = free[((free > low) & (free < high)).all(1)]
    aimed = len(inside) > 0 and rng.random() < 0.65
    places = rng.choice(inside if aimed else free, 2)
    x, y = max(places.tolist(), key=item.rect.distance)
    yaw = Pose(x, y, 0).bearing(item.rect.centre) + rng.normal(0, 0.35)
    pose = Pose(x, y, yaw if aimed else rng.uniform(-math.pi, math.pi))
    camera, lens = Camera(), Camera().color_intrinsics(side, side)
    if aimed and rng.random() < 0.6:  # smoother, nearer, and squeezed to a square
        camera = Camera(rng.uniform(0.9, 1.65), pitch=rng.uniform(-18, 2))
        wide = Intrinsics.from_hfov(round(side * rng.uniform(0.8, 1.6)), side, rng.uniform(55, 95))
        lens = wide.resized(2 * side, 2 * side)
    eye = pose.matrix() @ camera.camera_to_base
    picture = scene.render(lens, eye)
    seen = labels.detections(scene, picture, lens, eye, cells)
    return _exposed(resize_color(picture.rgb, (side, side)), rng), seen


def _exposed(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Often with uneven light, a colour cast, blur or grain."""
    if rng.random() < 0.4:
        return rgb
    light = cv2.resize(rng.uniform(0.75, 1.4, (3, 3)), rgb.shape[:2], interpolation=cv2.INTER_CUBIC)
    noise = SensorNoise(
        color_sigma=rng.uniform(0, 3),
        blur_px=rng.choice([0, 0, 0.5, 1]),
        red=rng.uniform(0.95, 1.1),
        blue=rng.uniform(0.88, 1.05),
        gamma=rng.uniform(0.7, 1.2),
    )
    return noise.color((rgb * light[..., None]).clip(0, 255).astype(np.uint8), rng)
