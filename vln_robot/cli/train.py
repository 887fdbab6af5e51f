"""Train a navigator in a simulator; the same command resumes it."""

import argparse
from pathlib import Path

from vln_robot.cli.options import conclude
from vln_robot.cli.training import add_run, start_run
from vln_robot.resources import resource


def configure(parser: argparse.ArgumentParser) -> None:
    add_run(parser, "runs/default")
    parser.add_argument(
        "--reuse", type=Path, metavar="DIR", help="take the encoders and oracle drives of this run"
    )


def run(args: argparse.Namespace) -> None:
    from vln_robot.train.config import TrainConfig, read_config

    config = read_config(args.config or resource("config", "train.yaml"), TrainConfig, args.set)
    session = start_run(args, config.seed)

    from vln_robot.train.pipeline import train

    bundle = train(session, config, args.reuse)
    if session.ranks.leads:
        conclude(args, {"bundle": str(bundle)}, f"The model is ready: --model {bundle}")
