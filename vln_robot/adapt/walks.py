"""Walks through a simulator, seen by the reference camera and by others at the same poses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from vln_robot.camera import Camera
from vln_robot.core.action import Action
from vln_robot.core.pose import Pose
from vln_robot.runtime.bundle import Bundle
from vln_robot.runtime.camera_adapter import CameraAdapter
from vln_robot.sim.episode import Episode
from vln_robot.sim.noise import SensorNoise
from vln_robot.sim.world import World

MOST_STEPS = 80
SLIPS = 0.06  # how often a few random steps begin: a navigator sees more than the best path


@dataclass(frozen=True)
class Rig:
    """A camera with its faults."""

    camera: Camera
    noise: SensorNoise = field(default_factory=SensorNoise)


class Images(NamedTuple):
    """As the encoders take them."""

    rgb: np.ndarray  # (N, H, W, 3) uint8
    depth: np.ndarray  # (N, H, W) float32

    @classmethod
    def stack(cls, frames: Sequence[tuple[np.ndarray, np.ndarray]]) -> Images:
        return cls(*map(np.stack, zip(*frames, strict=True)))

    @classmethod
    def join(cls, parts: Sequence[Images]) -> Images:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def pick(self, rows: Sequence[int] | np.ndarray | slice) -> Images:
        return Images(self.rgb[rows], self.depth[rows])


class Walk(NamedTuple):
    wording: str
    actions: list[Action]  # taken after each frame
    reference: Images
    seen: list[Images]  # by each rig
    odometry: list[list[Pose]]  # of each rig
    poses: list[Pose]  # by exact odometry


def walk(
    world: World,
    episode: Episode,
    bundle: Bundle,
    rigs: Sequence[Rig],
    *,
    reproject: bool,
    raw: bool = False,
    steps: int = MOST_STEPS,
) -> Walk:
    """Follows the oracle. With `reproject`, what the rigs see goes through the reference view.

    `raw` frames aren't even scaled for the encoders.
    """
    rng = np.random.default_rng(list(episode.id.encode()))
    world.reset(episode)
    rigs = [Rig(bundle.camera), *rigs]
    cameras = [bundle.sized(rig.camera) for rig in rigs]
    adapters = [
        CameraAdapter(bundle, "reproject" if reproject and k else "none") for k in range(len(rigs))
    ]
    odometry = [[Pose(0, 0, 0)] for _ in rigs]
    frames: list[list[tuple[np.ndarray, np.ndarray]]] = [[] for _ in rigs]
    actions: list[Action] = []
    slip: list[Action] = []
    while len(actions) < steps and Action.STOP not in actions:
        for k, rig in enumerate(rigs):
            rgb, depth = world.render(cameras[k])
            rgb, depth = rig.noise.color(rgb, rng), rig.noise.depth(depth, rng)
            if not raw:
                rgb, depth = adapters[k].images(rgb, depth, cameras[k], odometry[k][-1].matrix())
            frames[k].append((rgb, depth))
        if not slip and rng.random() < SLIPS:
            slip = [Action(int(rng.integers(1, len(Action))))] * rng.integers(1, 5)
        actions.append(slip.pop() if slip else world.oracle_action())
        before = world.pose
        world.step(actions[-1])
        for rig, poses in zip(rigs, odometry, strict=True):
            poses.append(rig.noise.odometry(poses[-1], before, world.pose))
    reference, *seen = map(Images.stack, frames)
    exact, *drifting = (poses[:-1] for poses in odometry)
    return Walk(episode.wordings[0], actions, reference, seen, drifting, exact)
