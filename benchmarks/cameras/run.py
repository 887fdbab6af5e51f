"""Trains, evaluates and draws the results on other cameras. It resumes where it was stopped."""

from __future__ import annotations

import argparse
import multiprocessing
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import msgspec
from cells import CELLS, RIGS, RUNS, Cell
from figures import write_figures
from tables import tables
from tqdm import tqdm

from vln_robot.core.files import replacing
from vln_robot.evaluate.results import EpisodeResult
from vln_robot.evaluate.runner import EPISODES_A_DRAW, Evaluation, Evaluator
from vln_robot.runtime.bundle import ENCODERS, Bundle


def train(folder: Path, run: str) -> None:
    methods, changes = RUNS[run]
    if not (folder / "runs" / run / "bundle").exists():
        options = [f"--method={name}" for name in methods] + [f"--set={one}" for one in changes]
        command = [
            sys.executable,
            "-m",
            "vln_robot",
            "meta-train",
            "--model=compact",
            "--threads=1",
            *options,
        ]
        subprocess.run([*command, "--output", folder / "runs" / run], check=True)


def model_of(args: argparse.Namespace, cell: Cell) -> str:
    """Seq2Seq was trained on the same reference encoders, so it takes the same adapted ones."""
    model = "compact" if cell.run == "shipped" else str(args.folder / "runs" / cell.run / "bundle")
    if cell.navigator == "cma":
        return model
    folder = args.folder / "runs" / f"seq2seq-{cell.run}"
    if not folder.exists():
        cma, seq2seq = Bundle.open(model), Bundle.open(args.seq2seq)
        ours, theirs = cma.weights(), seq2seq.weights()
        if any((ours[name] != theirs[name]).any() for name in ours if name.startswith(ENCODERS)):
            sys.exit(f"{args.seq2seq} has other encoders: train it with --reuse")
        seq2seq.copy(folder, {name: cma.encoder_weights(name) for name in cma.manifest.encoders})
    return str(folder)


def parts(folder: Path, cell: Cell) -> dict[int, Path]:
    starts = range(0, cell.episodes, EPISODES_A_DRAW)
    return {start: folder / "cells" / f"{cell.name}-{start}.json" for start in starts}


def evaluate(cell: Cell, model: str, start: int, path: Path) -> None:
    rig = RIGS[cell.rig]
    evaluator = Evaluator(
        Evaluation(
            model, cell.split, camera=rig.camera, noise=rig.noise, adaptation=cell.adaptation
        )
    )
    results = [evaluator.run(start + k) for k in range(EPISODES_A_DRAW)]
    with replacing(path) as scratch:
        scratch.write_bytes(msgspec.json.encode(results))


def results_of(folder: Path, cell: Cell) -> list[EpisodeResult]:
    files = (path.read_bytes() for path in parts(folder, cell).values())
    return [one for data in files for one in msgspec.json.decode(data, type=list[EpisodeResult])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seq2seq", required=True, help="the bundle that baselines.sh trains")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--only", default="", help="a pattern of cells' names; draws nothing")
    args = parser.parse_args()
    cells = [cell for cell in CELLS if re.search(args.only, cell.name)]
    with ThreadPoolExecutor(args.jobs) as threads:
        runs = [run for run in RUNS if any(cell.run == run for cell in cells)]
        list(threads.map(partial(train, args.folder), runs))
    with ProcessPoolExecutor(args.jobs, multiprocessing.get_context("spawn")) as pool:
        jobs = [
            pool.submit(evaluate, cell, model_of(args, cell), start, path)
            for cell in cells
            for start, path in parts(args.folder, cell).items()
            if not path.exists()
        ]
        for job in tqdm(jobs, "hundreds of episodes"):
            job.result()
    if not args.only:
        results = {cell: results_of(args.folder, cell) for cell in CELLS}
        write_figures(args.folder, results)
        print(tables(results))


if __name__ == "__main__":
    main()
