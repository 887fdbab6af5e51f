"""Closed-loop SR before and after calibration, each calibrated in a house of its own."""

from __future__ import annotations

import argparse
import re
import time
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from vln_robot import Action, Camera
from vln_robot.adapt.calibrate import calibrate
from vln_robot.adapt.samples import Footage, Samples
from vln_robot.adapt.training_pairs import simulated_samples
from vln_robot.adapt.walks import Rig
from vln_robot.core.settings import parse_spec
from vln_robot.evaluate.results import EpisodeResult, compare, summarise
from vln_robot.evaluate.runner import Evaluation, Evaluator, evaluate
from vln_robot.execution.look_around import PLAN
from vln_robot.robot.presets import (
    SIMULATED_SIDE,
    preset_names,
    preset_parameters,
    simulated_camera,
)
from vln_robot.runtime.bundle import REFERENCE, Bundle
from vln_robot.sim.dataset import EpisodeDataset
from vln_robot.sim.noise import SensorNoise

ODD_COLOUR = {"red": 0.35, "blue": 1.9, "gamma": 2.0, "blur_px": 5}
SECOND = Camera(height=1.2, hfov=80).sized(128, 128)


class Case(NamedTuple):
    preset: str
    source: str = "robot"
    meta_trained: bool = True
    adaptation: str = "auto"
    odd_colour: bool = False


CASES = {name: Case(name) for name in preset_names("cameras") + preset_names("robots")}
for name in ("turtlebot4", "realsense"):
    CASES[f"{name}, plain bundle"] = Case(name, meta_trained=False)
CASES["realsense, plain bundle, finetune"] = Case("realsense", "robot", False, "finetune")
CASES["turtlebot4, plain bundle, simulator"] = Case("turtlebot4", "sim", False)
CASES["realsense, odd colour, second camera"] = Case("realsense", "second", odd_colour=True)
CASES["the same, plain bundle"] = Case("realsense", "second", False, odd_colour=True)


def look_around(rig: Rig, house: int, *, second: bool) -> Samples:
    dataset, own, other, poses = EpisodeDataset("val_unseen", 7), [], [], []
    world = dataset.open(rig.noise)
    world.reset(dataset.episode(5 * house))
    for step in [*PLAN, "stop"]:
        own.append(world.observe(rig.camera))
        other.append(world.render(SECOND))
        poses.append(world.odometry.matrix())
        world.step(Action[step.upper()])
    footage = Footage.of(SECOND, other) if second else None
    return Samples(Footage.of(rig.camera, own), np.array(poses), np.zeros(len(own), int), footage)


def plain_bundle(folder: Path) -> str:
    """The compact model without its adapted encoders."""
    if not folder.exists():
        bundle = Bundle.open("compact")
        encoders = {REFERENCE: bundle.manifest.encoders[REFERENCE]}
        manifest = msgspec.structs.replace(bundle.manifest, encoders=encoders)
        replace(bundle, manifest=manifest).copy(folder, {})
    return str(folder)


@cache
def evaluated(settings: Evaluation) -> list[EpisodeResult]:
    return evaluate(Evaluator(settings))


def measure(args: argparse.Namespace, house: int, name: str) -> str:
    case = CASES[name]
    model = args.model if case.meta_trained else plain_bundle(args.folder / "plain")
    noise = parse_spec(preset_parameters("", case.preset)["sim_noise"], SensorNoise)
    noise = replace(noise, **ODD_COLOUR) if case.odd_colour else noise
    rig, bundle = Rig(simulated_camera(case.preset, SIMULATED_SIDE), noise), Bundle.open(model)
    samples = (
        simulated_samples(bundle, rig, EpisodeDataset())
        if case.source == "sim"
        else look_around(rig, house, second=case.source == "second")
    )
    started = time.process_time()
    outcome = calibrate(bundle, samples, case.adaptation, args.folder / name, "cpu", 1)
    seconds = time.process_time() - started
    before = Evaluation(model, args.split, args.episodes, camera=rig.camera, noise=noise)
    before = replace(before, adaptation="auto" if case.adaptation == "auto" else "none")
    runs = [evaluated(before)]
    after = replace(before, adaptation="auto", profile=outcome.profile)
    runs.append(evaluated(after) if outcome.profile else runs[0])
    rates = " | ".join(f"{100 * summarise(run)['sr']:.0f}" for run in runs)
    low, high = 100 * np.array(compare(*runs)["sr_interval"])
    kept = ", ".join(key for key, (_, _, kept) in outcome.errors.items() if kept) or "neither"
    off = [abs(value - getattr(rig.camera, key)) for key, value in outcome.mount.items()]
    mount = f"{100 * off[0]:.1f} cm, {max(off[1:]):.1f}°"
    return f"| {name} | {rates} | {low:+.0f} to {high:+.0f} | {kept} | {mount} | {seconds:.0f} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the profiles; finished rows aren't redone")
    parser.add_argument("--model", default="compact", help="for the rows that aren't plain")
    parser.add_argument("--split", default="test")
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--only", default="", help="a pattern of rows' names")
    args = parser.parse_args()
    print("| | Before | After | Gain | Kept | Mount's error | CPU (s) |\n" + "|---" * 7 + "|")
    for house, name in enumerate(CASES):
        if re.search(args.only, name):
            row = args.folder / f"{name}.md"
            if not row.exists():
                row.write_text(measure(args, house, name))
            print(row.read_text(), flush=True)
