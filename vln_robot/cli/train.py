"""Train a navigator in the embedded world; the same command resumes it."""

import argparse
import os
from pathlib import Path

from vln_robot.cli.options import add_compute, conclude
from vln_robot.resources import resource


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, help="settings (default: those of the default model)"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting"
    )
    parser.add_argument(
        "--output", type=Path, default=Path("runs/default"), metavar="DIR", help="the run's folder"
    )
    parser.add_argument(
        "--reuse", type=Path, metavar="DIR", help="take the encoders and oracle drives of this run"
    )
    add_compute(parser, threads=None)


def run(args: argparse.Namespace) -> None:
    from vln_robot.train.config import read_config

    config = read_config(args.config or resource("config", "train.yaml"), args.set)

    import torch

    from vln_robot.networks.model import torch_device
    from vln_robot.ranks import join_ranks
    from vln_robot.train.optimise import Run, tune_process
    from vln_robot.train.pipeline import train

    tune_process()
    if args.threads:
        torch.set_num_threads(args.threads)
    device, ranks = torch_device(args.device, int(os.environ.get("LOCAL_RANK", "0"))), join_ranks()
    bundle = train(Run(args.output, config.seed, ranks, device), config, args.reuse)
    if ranks.leads:
        conclude(args, {"bundle": str(bundle)}, f"The model is ready: --model {bundle}")
