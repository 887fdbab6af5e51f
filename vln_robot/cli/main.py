"""Parses the command line, runs a verb, and turns errors into one line and an exit status."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from vln_robot.core.errors import InputError, VlnError

VERBS = (
    "demo doctor calibrate go record replay evaluate compare predict episodes check-world "
    "train meta-train import-vlnce quantise r2r"
).split()
_EXTRAS = {
    "ros": ("rclpy", "diagnostic_msgs", "nav_msgs", "sensor_msgs", "geometry_msgs"),
    "habitat": ("habitat",),
    "train": ("torch", "torchvision", "tensorboard", "transformers", "huggingface_hub"),
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "vln-robot", description="Drive a robot along a route in plain English."
    )
    verbs = parser.add_subparsers(required=True, metavar="VERB")
    for name in VERBS:
        verb = import_module(f"vln_robot.cli.{name.replace('-', '_')}")
        options = verbs.add_parser(name, help=verb.__doc__, description=verb.__doc__)
        options.add_argument("--json", action="store_true", help="print JSON alone on stdout")
        options.set_defaults(run=verb.run)
        verb.configure(options)
    args = parser.parse_args(arguments)
    try:
        return args.run(args) or 0
    except InputError as error:
        return _fail(error, 2)
    except (VlnError, OSError) as error:
        return _fail(error, 1)
    except ModuleNotFoundError as error:
        for extra, modules in _EXTRAS.items():
            if error.name in modules:
                return _fail(
                    f'{error.name} is missing: in the checkout, run pip install ".[{extra}]"', 1
                )
        if error.name in ("habitat_sim", "magnum"):
            return _fail("habitat-sim is missing: install it as its README says", 1)
        raise
    except KeyboardInterrupt:
        return _fail("interrupted", 1)


def _fail(message: object, status: int) -> int:
    print(f"vln-robot: {' '.join(str(message).split())}", file=sys.stderr)
    return status
