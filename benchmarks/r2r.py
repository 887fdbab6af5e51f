"""Trains and evaluates every row of docs/r2r.md. It resumes where it was stopped."""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
from pathlib import Path

import msgspec

from vln_robot.core.files import replacing
from vln_robot.evaluate.results import EpisodeResult, compare, summarise
from vln_robot.r2r.data import Data
from vln_robot.r2r.evaluate import walk_all
from vln_robot.r2r.model import Trained
from vln_robot.r2r.score import score

SPLITS, SEEDS = ("val_seen", "val_unseen"), (0, 1, 2)
LONGER = "mirrored=0.5 steps=3600"
BASES = {f"follower{seed}": f"seed={seed}" for seed in SEEDS} | {
    "monitor": f"agent=monitor {LONGER}",
    "envdrop": f"agent=envdrop {LONGER}",
    "a2c": f"agent=envdrop a2c=true {LONGER}",
}
RUNS = {name + leo: f"{own} leo={bool(leo)}" for name, own in BASES.items() for leo in ("", "-leo")}
RUNS |= {name: f"leo=true pooling={name}" for name in ("max", "concat", "separate")}
RUNS["plus"] = f"{RUNS['a2c-leo']} augment.routes=60000 augment.speaker_steps=4000 steps=12000"
FOLLOWERS = [f"follower{seed}" for seed in SEEDS]
# A title, the baseline's runs, the other's, the instructions, and the paper's figures by split.
ROWS = [
    ("Follower, one instruction", FOLLOWERS, None, 1, ("51/46 → 52/47", "32/25 → 36/31")),
    ("Follower, three", FOLLOWERS, None, 3, ("49/44 → 63/58", "33/26 → 48/41")),
    ("Self-Monitoring, three", ["monitor"], None, 3, ("63/56 → 76/68", "44/30 → 51/39")),
    ("EnvDrop, imitation, three", ["envdrop"], None, 3, ("48/46 → 58/56", "43/40 → 53/50")),
    ("EnvDrop with A2C, three", ["a2c"], None, 3, ("55/53 → 64/62", "46/43 → 59/55")),
    ("That with LEO → LEO+", ["a2c-leo"], ["plus"], 3, ("64/62 → 81/78", "59/55 → 70/65")),
    ("Mean → max", ["follower0-leo"], ["max"], 3, ("63/58 → 66/58", "48/41 → 41/34")),
    ("Mean → concatenation", ["follower0-leo"], ["concat"], 3, ("63/58 → 64/57", "48/41 → 36/28")),
    (
        "Shared → separate encoders",
        ["follower0-leo"],
        ["separate"],
        3,
        ("63/58 → 62/57", "48/41 → 34/28"),
    ),
]


def results_of(args: argparse.Namespace, name: str) -> dict[str, list[EpisodeResult]]:
    folder, path = args.folder / name, args.folder / f"{name}.json"
    if not path.exists():
        command = [sys.executable, "-m", "vln_robot", "r2r", "train", "--threads=1"]
        command += [f"--set={change}" for change in RUNS[name].split()]
        subprocess.run([*command, "--data", args.data, "--output", folder], check=True, stdout=2)
        trained, data, results = Trained.open(folder), Data(args.data), {}
        for split in SPLITS:
            routes = data.routes(split)
            atlas = data.atlas(routes, labelled=True)
            features = trained.features(atlas)
            for count in (1, 3):
                walks = walk_all(trained, atlas, features, routes, count)
                results[f"{split} {count}"] = score(walks, routes, atlas)
        with replacing(path) as scratch:
            scratch.write_bytes(msgspec.json.encode(results))
    return msgspec.json.decode(path.read_bytes(), type=dict[str, list[EpisodeResult]])


def figures(first: list[list[EpisodeResult]], second: list[list[EpisodeResult]]) -> str:
    """Several seeds are pooled, each paired with its own baseline."""
    runs = [[one for seed in side for one in seed] for side in (first, second)]
    rates = " → ".join(
        f"{100 * own['sr']:.1f}/{100 * own['spl']:.1f}" for own in map(summarise, runs)
    )
    gain = compare(*runs)
    low, high = (100 * end for end in gain["sr_interval"])
    seeds = ", ".join(
        f"{100 * compare(a, b)['sr']:+.1f}" for a, b in zip(first, second, strict=True)
    )
    return f"{rates} | {100 * gain['sr']:+.1f} ({low:+.1f} to {high:+.1f})" + (
        f"; by seed {seeds}" if len(first) > 1 else ""
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="a pattern of runs' names; prints no table")
    args = parser.parse_args()
    done = {name: results_of(args, name) for name in RUNS if re.search(args.only, name)}
    for column, split in enumerate(() if args.only else SPLITS):
        print(f"\n| {split} | The paper | Here | Gain in SR |\n|---|---|---|---|")
        for title, bases, others, count, paper in ROWS:
            names = bases, others or [f"{name}-leo" for name in bases]
            sides = ([done[name][f"{split} {count}"] for name in side] for side in names)
            print(f"| {title} | {paper[column]} | {figures(*sides)} |")
