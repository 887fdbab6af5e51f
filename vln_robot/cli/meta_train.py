"""Give a model encoders for other cameras; the same command resumes it."""

import argparse

from vln_robot.cli.options import add_model, add_world, conclude, dataset_of
from vln_robot.cli.training import add_run, start_run
from vln_robot.core.choices import METHODS
from vln_robot.core.resources import resource


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "--method", action="append", choices=METHODS, help="may be repeated (default: all three)"
    )
    add_world(parser)
    add_run(parser, "runs/meta")


def run(args: argparse.Namespace) -> None:
    from vln_robot.runtime.bundle import Bundle
    from vln_robot.train.config import read_config
    from vln_robot.train.meta_config import MetaConfig

    bundle = Bundle.open(args.model)
    shipped = "meta_train_dinov2.yaml" if bundle.manifest.backbone else "meta_train.yaml"
    config = read_config(args.config or resource("config", shipped), MetaConfig, args.set)
    session = start_run(args, config.seed)

    from vln_robot.train.meta_pipeline import meta_train

    methods = [method for method in METHODS if method in (args.method or METHODS)]
    split = "train_v2" if bundle.manifest.generator_version == 2 else "train"
    folder = meta_train(session, bundle, dataset_of(args, split, config.seed), methods, config)
    if session.ranks.leads:
        conclude(args, {"bundle": str(folder)}, f"The model is ready: --model {folder}")
