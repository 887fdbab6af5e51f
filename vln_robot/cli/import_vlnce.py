"""Make a bundle from a VLN-CE checkpoint, without running any code from it."""

import argparse
from pathlib import Path

from vln_robot.cli.options import conclude


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument(
        "--vocabulary",
        required=True,
        type=Path,
        metavar="EPISODES.json.gz",
        help="any episode file of the preprocessed data set that the checkpoint was trained on",
    )
    parser.add_argument("--output", required=True, type=Path, metavar="DIR")


def run(args: argparse.Namespace) -> None:
    from vln_robot.core.files import require_vacant

    require_vacant(args.output)

    from vln_robot.networks.vlnce import import_checkpoint

    policy = import_checkpoint(args.checkpoint, args.vocabulary, args.output).policy
    conclude(
        args,
        {"bundle": str(args.output), "policy": policy},
        f"Imported a {policy}: --model {args.output}",
    )
