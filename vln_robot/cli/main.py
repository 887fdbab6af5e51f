"""Parses the command line, runs a verb, and turns errors into one line and an exit status."""

from __future__ import annotations

import argparse
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from types import ModuleType

from vln_robot import cli
from vln_robot.core.errors import InputError, VlnError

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
    for name, verb in _verbs():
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


def _verbs() -> Iterator[tuple[str, ModuleType]]:
    """Each module of this package that has a `configure` is a verb."""
    for found in pkgutil.iter_modules(cli.__path__):
        module = import_module(f"{cli.__name__}.{found.name}")
        if hasattr(module, "configure"):
            yield found.name.replace("_", "-"), module


def _fail(message: object, status: int) -> int:
    print(f"vln-robot: {' '.join(str(message).split())}", file=sys.stderr)
    return status
