"""Adapt a model to one robot's camera, and write its profile."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from vln_robot.cli.options import (
    add_camera,
    add_compute,
    add_model,
    add_namespace,
    add_world,
    conclude,
    dataset_of,
    say,
)
from vln_robot.cli.progress import stop_signals_interrupt
from vln_robot.core.errors import InputError, VlnError

if TYPE_CHECKING:
    from vln_robot.execution.protocol import Calibration

_OFFLINE = {"model": "", "camera": "", "profile": "", "adaptation": "auto", "noise": ""}


def configure(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--source",
        default="robot",
        choices=("robot", "sim"),
        help="a robot on which calibrate.launch.py runs (default), or --camera in the simulator",
    )
    source.add_argument("--samples", type=Path, metavar="FILE|DIR", help="adapt to saved samples")
    parser.add_argument("--go", action="store_true", help="let the robot move without asking")
    add_namespace(parser)
    parser.add_argument("--profile", default="", metavar="DIR", help="where to write it")
    parser.add_argument("--adaptation", default="auto", choices=("auto", "maml", "finetune"))
    parser.add_argument("--noise", default="", help="of the simulated camera, as for `evaluate`")
    add_model(parser)
    add_camera(parser)
    add_world(parser)
    add_compute(parser, threads=1)


def run(args: argparse.Namespace) -> None:
    import msgspec

    outcome = _offline(args) if args.samples or args.source == "sim" else _on_the_robot(args)
    if outcome.state == "failed":
        raise VlnError(outcome.summary())
    conclude(args, msgspec.to_builtins(outcome), outcome.summary())


def _on_the_robot(args: argparse.Namespace) -> Calibration:
    if given := [name for name, default in _OFFLINE.items() if getattr(args, name) != default]:
        raise InputError(
            f"on a robot, give {given[0]}:= to calibrate.launch.py; --{given[0]} is for "
            "--source sim and --samples"
        )
    if not args.go:
        say(args, "The robot will turn twice, and drive up to 1 m ahead. Type go to start:")
        if sys.stdin.readline().strip().lower() != "go":
            raise VlnError("you didn't say go, so nothing moved: type go, or give --go")

    from vln_robot.ros.client import Client

    stop_signals_interrupt()
    shown = None
    with Client(args.namespace) as client:
        for report in client.calibrate():
            if (report.state, round(report.progress, 1)) != shown and report.busy:
                shown = report.state, round(report.progress, 1)
                say(args, f"  {report.state} {report.progress:4.0%}")
    return report


def _offline(args: argparse.Namespace) -> Calibration:
    from vln_robot.adapt.samples import Samples, new_samples_file
    from vln_robot.adapt.training_pairs import simulated_samples
    from vln_robot.adapt.walks import Rig
    from vln_robot.core.settings import parse_spec
    from vln_robot.robot.presets import SIMULATED_SIDE, simulated_camera
    from vln_robot.runtime.bundle import Bundle
    from vln_robot.runtime.profile import default_folder
    from vln_robot.sim.noise import SensorNoise

    bundle = Bundle.open(args.model)
    if args.samples:
        samples = Samples.read(args.samples.expanduser())
        beside = args.samples if args.samples.is_dir() else args.samples.parent
        folder = Path(args.profile or beside).expanduser()
    else:
        camera = simulated_camera(args.camera, SIMULATED_SIDE)
        if not camera:
            raise InputError("the simulator needs to know the robot's camera: give --camera")
        rig = Rig(camera, parse_spec(args.noise, SensorNoise) or SensorNoise())
        samples = simulated_samples(bundle, rig, dataset_of(args, "train", 0))
        folder = Path(args.profile or default_folder(args.namespace)).expanduser()
        samples.save(new_samples_file(folder))

    from vln_robot.adapt.calibrate import calibrate

    return calibrate(bundle, samples, args.adaptation, folder, args.device, args.threads)
