"""What is trained, and what is evaluated, for the table of other cameras."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

from vln_robot.adapt.walks import Rig
from vln_robot.camera import Camera, Intrinsics
from vln_robot.sim.noise import SensorNoise

HEIGHTS, HFOVS = (0.15, 0.4, 0.8, 1.25, 1.8), (45, 70, 90, 130)
RIGS = {
    "reference": Rig(Camera()),
    "height": Rig(Camera(height=0.2)),
    "hfov": Rig(Camera(hfov=60)),
    "hard": Rig(
        Camera(height=0.3, pitch=10, color=Intrinsics.from_hfov(160, 120, 55)),
        SensorNoise(depth_sigma=0.003, holes=0.05, min_range_m=0.4, drift=0.02),
    ),
} | {f"{height}m{hfov}": Rig(Camera(height, hfov)) for height, hfov in product(HEIGHTS, HFOVS)}

# The paper's training cameras, and what did best beyond them on validation houses and cameras.
_PAPER = {
    "height": ["cameras=[{height: 0.5},{height: 1.0},{height: 1.5}]", "drawn.count=0"],
    "hfov": ["cameras=[{hfov: 90},{hfov: 120},{hfov: 150}]", "drawn.count=0"],
}
_TUNED = {"height": ["affine.depth.spread=1.2"], "hfov": ["inner.depth_rate=0.0002"]}
_PLAIN = ["affine.rgb.spread=0", "affine.depth.spread=0"]
_SHORT = ["walks=200", "auto.rgb.steps=600", "auto.depth.steps=3000"]

# Each run's methods, and its changes to config/meta_train.yaml.
RUNS = {}
for name, cameras in _PAPER.items():
    RUNS[name] = ["maml", "affine"], cameras + _TUNED[name]
    RUNS[f"{name}-plain"] = ["affine"], cameras + _PLAIN
    RUNS[f"{name}-auto"] = ["auto"], cameras + _SHORT


@dataclass(frozen=True)
class Cell:
    rig: str
    adaptation: str
    run: str = "shipped"  # where the encoders come from
    split: str = "test"
    episodes: int = 500
    navigator: str = "cma"

    @property
    def name(self) -> str:
        return f"{self.navigator}-{self.split}-{self.rig}-{self.adaptation}-{self.run}"


REFERENCE = Cell("reference", "none")


def main_rows(rig: str) -> dict[str, Cell]:
    run = rig if rig in _PAPER else "shipped"  # `finetune` takes only the inner loop's settings
    rows = {"`none`": Cell(rig, "none"), "`finetune`": Cell(rig, "finetune", run)}
    if rig in _PAPER:
        rows |= {f"`{name}`": Cell(rig, name, rig) for name in ("maml", "affine")}
        rows["`affine`, without its layers"] = Cell(rig, "affine", f"{rig}-plain")
    rows["`reproject`"] = Cell(rig, "reproject")
    if rig in _PAPER:
        rows["`auto`"] = Cell(rig, "auto", f"{rig}-auto")
    return rows | {f"`{name}`, shipped": Cell(rig, name) for name in ("maml", "affine", "auto")}


def side_row(navigator: str, split: str) -> list[Cell]:
    """The reference camera, then `none`, `maml` and `affine` on each of the paper's cameras."""
    cases = [("reference", "none"), *product(_PAPER, ("none", "maml", "affine"))]
    return [
        Cell(rig, name, "shipped" if name == "none" else rig, split, 200, navigator)
        for rig, name in cases
    ]


def sweep_cell(height: float, hfov: int, adaptation: str) -> Cell:
    return Cell(f"{height}m{hfov}", adaptation, episodes=100)


SIDE_ROWS = {
    "CMA, seen houses": side_row("cma", "val_seen"),
    "Seq2Seq, `test`": side_row("seq2seq", "test"),
}
CELLS = [
    REFERENCE,
    *(cell for rig in ("height", "hfov", "hard") for cell in main_rows(rig).values()),
    *(cell for row in SIDE_ROWS.values() for cell in row),
    *(sweep_cell(*case) for case in product(HEIGHTS, HFOVS, ("none", "auto"))),
]
