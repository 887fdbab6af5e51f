"""End a running robot's run, and wait until the robot is at rest."""

import argparse

from vln_robot.cli import go
from vln_robot.cli.options import add_namespace, add_wait


def configure(parser: argparse.ArgumentParser) -> None:
    add_namespace(parser)
    add_wait(parser)


def run(args: argparse.Namespace) -> None:
    go.send(args, ["stop"])
