"""What the verbs that train share."""

from __future__ import annotations

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from vln_robot.cli.options import add_compute

if TYPE_CHECKING:
    from vln_robot.train.optimise import Run


def add_run(parser: argparse.ArgumentParser, output: str) -> None:
    parser.add_argument("--config", type=Path, help="settings (default: those that we ship)")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting"
    )
    parser.add_argument(
        "--output", type=Path, default=Path(output), metavar="DIR", help="the run's folder"
    )
    add_compute(parser, threads=None)


def start_run(args: argparse.Namespace, seed: int) -> Run:
    import torch

    from vln_robot.core.ranks import join_ranks
    from vln_robot.networks.model import torch_device
    from vln_robot.train.optimise import Run, tune_process

    tune_process()
    if args.threads:
        torch.set_num_threads(args.threads)
    device = torch_device(args.device, int(os.environ.get("LOCAL_RANK", "0")))
    return Run(args.output, seed, join_ranks(), device)
