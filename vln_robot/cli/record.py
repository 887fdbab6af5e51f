"""Record a running robot's camera, odometry and laser for `replay`; Ctrl-C ends it."""

import argparse
from pathlib import Path

from vln_robot.cli.options import (
    add_camera,
    add_namespace,
    add_robot,
    add_topics,
    conclude,
    named_topics,
    preset_topics,
    say,
    whole_number,
)
from vln_robot.core.errors import InputError, VlnError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="a new folder (ROS 2, MCAP), or a .bag (ROS 1)")
    parser.add_argument("--duration", type=whole_number(1, 86_400), default=600, metavar="SECONDS")
    parser.add_argument(
        "--rate", type=whole_number(1, 120), default=5, metavar="HZ", help="of images, at most"
    )
    add_robot(parser)
    add_camera(parser)
    add_namespace(parser)
    add_topics(parser)


def run(args: argparse.Namespace) -> None:
    if args.bag.exists():
        raise InputError(f"{args.bag} already exists: choose a new name")

    from vln_robot.ros.client import Client
    from vln_robot.ros.tools.recorder import record
    from vln_robot.ros.tools.survey import TYPES, discover

    with Client(args.namespace) as client:
        topics, types = discover(client, named_topics(args), preset_topics(args))
        chosen = {topic: types[topic] for topic in topics.values() if types.get(topic) in TYPES}
        if any(topics.get(key) not in chosen for key in ("rgb_topic", "depth_topic")):
            raise VlnError("a colour and a depth image are needed: run `vln-robot doctor`")
        say(args, f"Recording {', '.join(chosen)} for up to {args.duration} s")
        counts = record(client, chosen, args.bag, args.duration, args.rate)
    lines = [f"{counts[topic]:7} {topic}" for topic in chosen]
    conclude(args, {"bag": str(args.bag), "messages": counts}, "\n".join(lines))
