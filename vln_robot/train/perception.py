"""The first stage: teaching the encoders to see rooms, furniture, doorways and free floor."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from vln_robot.camera import Camera
from vln_robot.camera.resize import resize_color, resize_depth
from vln_robot.core.pose import Pose
from vln_robot.networks.encoders import Encoders
from vln_robot.runtime.architecture import Architecture
from vln_robot.sim.ground import Body
from vln_robot.sim.houses.house import House
from vln_robot.sim.noise import SensorNoise
from vln_robot.sim.routes.splits import house_seed
from vln_robot.sim.scene import Scene
from vln_robot.train import labels
from vln_robot.train.config import PerceptionConfig
from vln_robot.train.optimise import Run, Stage
from vln_robot.train.pretrained import download

HOUSES_AT_ONCE = 24  # a window that slides by one house every other step


class _Learner(nn.Module):
    def __init__(self, config: Architecture) -> None:
        super().__init__()
        self.encoders = Encoders(config)
        self.geometry = nn.Linear(config.depth.cells * config.depth.channels, labels.GEOMETRY_SIZE)
        self.surfaces = nn.Linear(config.depth.channels, 2)

    def forward(
        self, rgb: Tensor, depth: Tensor, seen: Tensor, geometry: Tensor
    ) -> dict[str, Tensor]:
        logits = self.encoders.rgb.feature_map(rgb).float()
        cells = self.encoders.depth(depth)
        surfaces = F.adaptive_avg_pool2d(seen[:, -2:], math.isqrt(cells.shape[1]))
        return {
            "detections": F.binary_cross_entropy_with_logits(logits, seen) * seen.shape[1],
            "geometry": 5 * F.smooth_l1_loss(self.geometry(cells.flatten(1)), geometry, beta=0.2),
            "surfaces": F.smooth_l1_loss(self.surfaces(cells), surfaces.flatten(2).mT, beta=0.1),
        }


def train_perception(run: Run, architecture: Architecture, config: PerceptionConfig) -> Encoders:
    torch.manual_seed(run.seed)
    learner = _Learner(architecture)
    rgb = learner.encoders.rgb
    if config.imagenet:
        weights = load_file(download(config.imagenet, "model.safetensors"))
        rgb.trunk.load_state_dict({name: weights[name] for name in rgb.trunk.state_dict()})
    assert rgb.detect is not None
    assert rgb.detect.bias is not None
    nn.init.constant_(rgb.detect.bias, -4.0)  # most things aren't in most cells
    learner.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def batch(step: int, rng: np.random.Generator, size: int) -> list[Tensor]:
        houses = step // 2 + rng.integers(HOUSES_AT_ONCE, size=size)
        seeds = [house_seed("train", int(h) * run.ranks.count + run.ranks.rank) for h in houses]
        samples = [_sample(_scene(seed), architecture, rng) for seed in seeds]
        return [
            torch.from_numpy(np.stack(part)).to(run.device) for part in zip(*samples, strict=True)
        ]

    stage = Stage(run, "perception", learner, config.steps, config.rate, decay=0.02)
    size = math.ceil(config.batch / run.ranks.count)
    stage.advance(lambda step, rng: learner(*batch(step, rng, size)), config.steps)
    rng = np.random.default_rng(run.seed)
    scenes = (
        _scene(house_seed("train", k // 16)) for k in range(min(512, config.steps * config.batch))
    )
    pictures = torch.from_numpy(
        np.stack([_sample(scene, architecture, rng)[0] for scene in scenes])
    )
    with torch.no_grad():  # rare things get a larger gain, so that the policy hears them too
        seen = torch.cat(
            [rgb.feature_map(part.to(run.device)).sigmoid() for part in pictures.split(32)]
        )
        rgb.gain.copy_(0.5 / (seen.square().mean((0, 2, 3)).sqrt() + 0.05))
    _scene.cache_clear()
    return learner.encoders


@lru_cache(maxsize=2 * HOUSES_AT_ONCE)
def _scene(seed: int) -> Scene:
    return Scene(House.generate(seed), Body())


def _sample(scene: Scene, config: Architecture, rng: np.random.Generator) -> list[np.ndarray]:
    """A picture from a random place in a random room, often spoilt a little, and its targets."""
    while True:
        rect = scene.house.rooms[rng.integers(len(scene.house.rooms))].rect
        x, y = rng.uniform(rect[:2], rect[2:]).tolist()
        pose = Pose(x, y, rng.uniform(-math.pi, math.pi))
        graph = scene.ground.graph
        if math.dist(graph.points[graph.node_at(pose.xy)], pose.xy) < 0.08:
            break
    camera, side = Camera(), config.rgb.image_size
    lens, camera_to_world = (
        camera.color_intrinsics(side, side),
        pose.matrix() @ camera.camera_to_base,
    )
    picture = scene.render(lens, camera_to_world)
    rgb, depth = picture.rgb, resize_depth(picture.depth, (config.depth.image_size,) * 2)
    if rng.random() < 0.25:  # as smooth as a large frame is once it has been scaled down
        large = scene.render(camera.color_intrinsics(2 * side, 2 * side), camera_to_world)
        rgb = resize_color(large.rgb, (side, side))
    if rng.random() < 0.3:
        noise = SensorNoise(
            color_sigma=rng.uniform(0, 6),
            blur_px=rng.uniform(0.1, 0.7),
            depth_sigma=rng.uniform(0, 0.004),
            holes=rng.uniform(0, 0.1),
            min_range_m=rng.uniform(0, 0.4),
            max_range_m=rng.uniform(5, 15),
        )
        rgb, depth = noise.color(rgb, rng), noise.depth(depth, rng)
    cells = -(-side // (2 << len(config.rgb.stages)))
    seen = labels.detections(scene, picture, lens, camera_to_world, cells)[
        : labels.FIRST_DETECTIONS
    ]
    return [rgb, depth, seen, labels.geometry(scene, pose)]
