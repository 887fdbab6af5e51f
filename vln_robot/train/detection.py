"""Teaches the detector's head to read rooms and furniture off DINOv2's features."""

from __future__ import annotations

import math
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import tqdm

from vln_robot.core.files import replacing
from vln_robot.networks.detector import CELLS, Detector
from vln_robot.runtime import dinov2
from vln_robot.sim.ground import Body
from vln_robot.sim.interiors.catalog import Catalog
from vln_robot.sim.interiors.catalog_decor import CatalogDecor
from vln_robot.sim.interiors.decor import Decor
from vln_robot.sim.routes.splits import house_seed
from vln_robot.sim.scene import PLAIN_DECOR, Scene, scene_of
from vln_robot.train.config import DetectorConfig
from vln_robot.train.optimise import Run, Stage
from vln_robot.train.pictures import labelled_picture

PICTURES_A_HOUSE, HOUSES_A_SHARD = 16, 10
DROPOUT = 0.15  # of DINOv2's channels, so that the head leans on none that only renders have


@cache
def decor_of(config: DetectorConfig) -> Decor:
    if not config.furniture:
        return PLAIN_DECOR
    folders = (Path(folder).expanduser() for folder in (config.furniture, config.textures))
    return CatalogDecor(Catalog(*folders))


def train_detector(run: Run, detector: Detector, image_size: int, config: DetectorConfig) -> None:
    weights = dinov2.backbone_weights(dinov2.SOURCE, image_size)
    detector.backbone.load_state_dict(
        {name.removeprefix(dinov2.PREFIX): torch.from_numpy(w) for name, w in weights.items()}
    )
    head = detector.to(run.device).head
    head.pool.requires_grad_(False)
    assert head.patch.bias is not None
    nn.init.constant_(head.patch.bias, -4.0)  # most things aren't in most cells
    stage = Stage(run, "detector", head, config.steps, config.rate, decay=0.3)
    if stage.step < config.steps:
        tokens, targets = _examples(run, detector, image_size, config)

        def losses(_: int, rng: np.random.Generator) -> dict[str, Tensor]:
            rows = rng.integers(len(tokens), size=math.ceil(config.batch / run.ranks.count))
            seen, truth = (part[rows].to(run.device).float() for part in (tokens, targets))
            seen *= F.dropout(torch.ones_like(seen[:, :1]), DROPOUT)
            error = F.binary_cross_entropy_with_logits(head.logits(seen), truth.flatten(2))
            return {"detections": error * truth.shape[1]}

        stage.advance(losses, config.steps)
    head.pool.requires_grad_(True)


def _examples(
    run: Run, detector: Detector, image_size: int, config: DetectorConfig
) -> tuple[Tensor, Tensor]:
    """DINOv2's tokens and the labels of every picture. They are kept in the run's folder."""
    count = math.ceil(config.pictures / (PICTURES_A_HOUSE * HOUSES_A_SHARD))
    paths = [run.folder / "pictures" / f"{shard}.safetensors" for shard in range(count)]
    missing = [k for k in range(count)[run.ranks.rank :: run.ranks.count] if not paths[k].exists()]
    for shard in tqdm(missing, "pictures", unit="shard", disable=not run.ranks.leads):
        houses = range(shard * HOUSES_A_SHARD, (shard + 1) * HOUSES_A_SHARD)
        tokens, targets = [], []
        for house in houses[: math.ceil(config.pictures / PICTURES_A_HOUSE)]:
            rgb, truth = _pictures(house, image_size, config, run.seed)
            with torch.no_grad(), run.autocast():
                tokens.append(detector.tokens(rgb.to(run.device)).half().cpu())
            targets.append(truth.half())
        with replacing(paths[shard]) as scratch:
            safetensors.torch.save_file(
                {"tokens": torch.cat(tokens), "targets": torch.cat(targets)}, scratch
            )
    run.ranks.wait()
    shards = [safetensors.torch.load_file(path) for path in paths]
    return torch.cat([s["tokens"] for s in shards]), torch.cat([s["targets"] for s in shards])


def _pictures(house: int, image_size: int, config: DetectorConfig, seed: int) -> list[Tensor]:
    """Of every five houses, one is of generator 1, one is plain, and three wear the catalogue."""
    plain = scene_of(house_seed("train", house), Body(), 1 if house % 5 == 0 else 2)
    scene = Scene(plain.house, Body(), decor_of(config)) if house % 5 > 1 else plain
    graph, rng = plain.ground.graph, np.random.default_rng([seed, house])
    free = graph.points[graph.reachable]
    made = [labelled_picture(scene, free, image_size, CELLS, rng) for _ in range(PICTURES_A_HOUSE)]
    return [torch.from_numpy(np.stack(part)) for part in zip(*made, strict=True)]
