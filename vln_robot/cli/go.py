"""Send an instruction to a running robot and follow it; Ctrl-C cancels."""

import argparse

from vln_robot.cli.options import add_namespace, add_wait, conclude
from vln_robot.cli.progress import Progress, ending, stop_signals_interrupt
from vln_robot.core.errors import InputError, VlnError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="WORDS")
    parser.add_argument(
        "--also",
        action="append",
        default=[],
        metavar="TEXT",
        help="another wording of the same route",
    )
    add_namespace(parser)
    add_wait(parser)


def run(args: argparse.Namespace) -> None:
    send(args, [" ".join(args.words), *args.also])


def send(args: argparse.Namespace, wordings: list[str]) -> None:
    import msgspec

    from vln_robot.execution.protocol import Reason
    from vln_robot.ros.client import Client

    stop_signals_interrupt()
    progress = Progress(args)
    with Client(args.namespace) as client:
        for status in client.follow(wordings, args.wait):
            progress.show(status)
    if args.json or status.succeeded:
        conclude(args, msgspec.to_builtins(status), ending(status))
    if not status.succeeded:
        raise (InputError if status.reason == Reason.BAD_INSTRUCTION else VlnError)(ending(status))
