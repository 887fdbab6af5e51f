"""Write a split of the embedded world in VLN-CE's file format."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from vln_robot.cli.options import add_model, add_split, conclude
from vln_robot.core.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    add_split(parser, episodes=100)
    add_model(parser)
    parser.add_argument("--output", required=True, type=Path, metavar="FILE.json.gz")
    parser.add_argument(
        "--export", action="store_true", help="also write the houses beside it, as GLB for Habitat"
    )


def run(args: argparse.Namespace) -> None:
    from vln_robot.runtime.bundle import Bundle
    from vln_robot.sim.episode import Episode, write_episodes
    from vln_robot.sim.generate import split_episode

    if args.output.exists():
        raise InputError(f"{args.output} already exists: choose a new file, or remove that one")
    episodes: Iterable[Episode] = (
        split_episode(args.split, index, args.seed) for index in range(args.episodes)
    )
    if args.export:
        from vln_robot.sim.export import exported

        episodes = exported(episodes, args.output.parent)
    write_episodes(args.output, episodes, Bundle.open(args.model).vocabulary)
    result = {"episodes": args.episodes, "output": str(args.output)}
    conclude(
        args, result, f"Wrote {args.episodes} routes, each in three wordings, to {args.output}"
    )
