"""Stop the robot at once, and refuse every run until it is released."""

import argparse

from vln_robot.cli.options import add_namespace, conclude

WAIT_S = 6.0  # a node whose first answer is lost announces itself again within 3 s


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--release", action="store_true", help="allow runs again; none resumes")
    add_namespace(parser)


def run(args: argparse.Namespace) -> None:
    from vln_robot.ros.client import Client
    from vln_robot.ros.tools.estop import set_estop

    with Client(args.namespace) as client:
        nodes = set_estop(client, pressed=not args.release, timeout_s=WAIT_S)
    text = f"The e-stop is {'released' if args.release else 'pressed'} in {' and '.join(nodes)}."
    conclude(args, {"pressed": not args.release, "nodes": nodes}, text)
