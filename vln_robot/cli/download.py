"""Fetch the pretrained weights that a model needs, for a robot that will be offline."""

import argparse
from pathlib import Path

from vln_robot.cli.options import add_model, conclude


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        help="to copy to another computer (default: the cache)",
    )


def run(args: argparse.Namespace) -> None:
    from vln_robot.runtime.bundle import Bundle
    from vln_robot.runtime.pretrained import FOLDER_VARIABLE

    source = Bundle.open(args.model).manifest.backbone
    if not source:
        conclude(args, {"files": []}, "This model needs no download.")
        return
    folder = args.output and args.output.expanduser().absolute()
    source.read(folder)
    text = f"{source.model} is in {source.path(folder)}, and its checksum is right."
    if folder:
        text += f"\nOn the robot, set {FOLDER_VARIABLE} to a copy of {folder}."
    conclude(args, {"files": [str(source.path(folder))]}, text)
