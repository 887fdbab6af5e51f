"""Train a navigator in a simulator; the same command resumes it."""

import argparse
from dataclasses import replace
from pathlib import Path

from vln_robot.cli.options import add_world, conclude, dataset_of
from vln_robot.cli.training import add_run, start_run
from vln_robot.core.resources import resource


def configure(parser: argparse.ArgumentParser) -> None:
    add_run(parser, "runs/default")
    parser.add_argument(
        "--reuse", type=Path, metavar="DIR", help="take the encoders and oracle drives of this run"
    )
    parser.add_argument("--start", metavar="NAME|DIR", help="train on from this model")
    add_world(parser)
    parser.add_argument(
        "--validation", metavar="FILE", help="episodes to validate, and to fit the confidence, on"
    )


def run(args: argparse.Namespace) -> None:
    from vln_robot.train.config import TrainConfig, read_config

    shipped = "train_compact.yaml" if args.start else "train.yaml"
    config = read_config(args.config or resource("config", shipped), TrainConfig, args.set)
    session = start_run(args, config.seed)

    from vln_robot.runtime.bundle import Bundle
    from vln_robot.train.pipeline import train

    start, dataset = Bundle.open(args.start) if args.start else None, dataset_of(args, "train", 0)
    validation = replace(dataset, data=args.validation) if args.validation else None
    bundle = train(session, config, args.reuse, start, dataset, validation)
    if session.ranks.leads:
        conclude(args, {"bundle": str(bundle)}, f"The model is ready: --model {bundle}")
