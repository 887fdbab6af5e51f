"""Options that several verbs share, and their way of printing."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Callable, Mapping
from typing import Any


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"{text} is not from {least} to {most}")
        return int(text)

    return number


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", default="default", metavar="NAME|DIR", help="a bundle (default: default)"
    )


def add_compute(parser: argparse.ArgumentParser, threads: int | None) -> None:
    parser.add_argument("--device", default="auto", choices=("auto", "cpu", "cuda"))
    parser.add_argument(
        "--threads", default=threads, type=whole_number(1, 256), help="CPU cores to use"
    )


def add_navigator(parser: argparse.ArgumentParser, threads: int) -> None:
    add_model(parser)
    parser.add_argument(
        "--camera",
        default="",
        help="a YAML file, or height=0.2,hfov=60,pitch=10 (default: the model's)",
    )
    parser.add_argument("--precision", default="auto", choices=("auto", "fp32"))
    parser.add_argument(
        "--adaptation", default="auto", choices=("auto", "reproject", "none"), help="to the camera"
    )
    add_compute(parser, threads)


def add_split(parser: argparse.ArgumentParser, episodes: int | None) -> None:
    parser.add_argument(
        "--split",
        default="val_unseen",
        help="train, val_seen, val_unseen (default), test or test_wording",
    )
    parser.add_argument(
        "--episodes",
        default=episodes,
        type=whole_number(1, 100_000),
        help="routes (default: 100, or a whole file)",
    )
    parser.add_argument("--seed", default=0, type=int, help="a new seed makes new houses")


def say(args: argparse.Namespace, text: str) -> None:
    """A line for people; with `--json` it stays off stdout."""
    print(text, file=sys.stderr if args.json else sys.stdout, flush=True)


def conclude(args: argparse.Namespace, result: Mapping[str, Any], text: str) -> None:
    print(json.dumps(result) if args.json else text, flush=True)
