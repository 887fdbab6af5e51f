"""The settings of meta-training. `config/meta_train.yaml` explains each."""

from __future__ import annotations

import math
from typing import Annotated

import msgspec
import numpy as np

from vln_robot.adapt.walks import Rig
from vln_robot.camera import Camera, Intrinsics
from vln_robot.core.settings import Record, Share
from vln_robot.runtime.encoder_weights import InnerLoop
from vln_robot.sim.noise import SensorNoise
from vln_robot.sim.routes.splits import MAX_SEED
from vln_robot.train.config import Count, CountOrNone, Weight

Span = tuple[float, float]
ASPECTS = (1, 4 / 3, 16 / 9)


class CameraRange(Record, frozen=True, kw_only=True):
    count: Annotated[int, msgspec.Meta(ge=0, le=10_000)]
    height: Span
    hfov: Span
    pitch: Span

    def __post_init__(self) -> None:
        for height, hfov, pitch in zip(self.height, self.hfov, self.pitch, strict=True):
            Camera(height, hfov, pitch)

    def draw(self, rng: np.random.Generator, side: int) -> Rig:
        """Low and narrow cameras, which are the hard ones, are drawn more often."""
        height, hfov = (math.exp(rng.uniform(*np.log(span))) for span in (self.height, self.hfov))
        pitch = rng.uniform(*self.pitch) * rng.integers(2)
        lens = Intrinsics.from_hfov(round(side * rng.choice(ASPECTS)), side, hfov)
        noise = SensorNoise(
            color_sigma=rng.uniform(0, 4),
            depth_sigma=rng.uniform(0, 0.005),
            holes=rng.uniform(0, 0.1),
            min_range_m=rng.uniform(0, 0.6),
            max_range_m=rng.uniform(6, 15),
            drift=rng.uniform(0, 0.03),
        )
        camera = Camera(height, pitch=pitch, color=lens)
        return Rig(camera, noise if rng.integers(2) else SensorNoise())


class Budget(Record, frozen=True, kw_only=True):
    """Of one encoder."""

    steps: CountOrNone
    batch: Count
    rate: Share
    meta_every: CountOrNone
    first_order: bool = False
    spread: Annotated[float, msgspec.Meta(ge=0, le=10)] = 0


class Method(Record, frozen=True, kw_only=True):
    rgb: Budget
    depth: Budget


class MetaConfig(Record, frozen=True, kw_only=True):
    seed: Annotated[int, msgspec.Meta(ge=0, le=MAX_SEED)]
    cameras: list[Camera]
    drawn: CameraRange
    walks: Count
    inherit_depth: str = ""
    decision_loss: Weight = 0.0
    inner: InnerLoop
    maml: Method
    affine: Method
    auto: Method

    def __post_init__(self) -> None:
        if len(self.cameras) + self.drawn.count < 2:
            raise ValueError("meta-training needs at least two cameras")

    def rigs(self, side: int) -> list[Rig]:
        rng = np.random.default_rng(self.seed)
        drawn = [self.drawn.draw(rng, side) for _ in range(self.drawn.count)]
        return [*map(Rig, self.cameras), *drawn]
