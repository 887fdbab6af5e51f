"""Options that several verbs share, and their way of printing."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vln_robot.core.choices import ADAPTATIONS, BACKENDS, DEVICES, PRECISIONS, WORLDS

if TYPE_CHECKING:
    from vln_robot.camera import Camera
    from vln_robot.navigator import Navigator
    from vln_robot.policies.interface import Policy
    from vln_robot.sim.dataset import EpisodeDataset

_NAVIGATOR_OPTIONS = ("model", "device", "precision", "threads", "adaptation", "backend", "profile")
_TOPICS = [f"{name}_topic" for name in ("rgb", "rgb_info", "depth", "depth_info", "odom", "scan")]


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"{text} is not from {least} to {most}")
        return int(text)

    return number


def gif_path(text: str) -> Path:
    if Path(text).suffix.lower() != ".gif" or Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is no file name that ends in .gif")
    return Path(text)


def topic_name(text: str) -> str:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"{text} is no topic's name")
    return text


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default="",
        metavar="NAME|DIR",
        help="default, compact or a bundle's folder",
    )


def add_compute(parser: argparse.ArgumentParser, threads: int | None) -> None:
    parser.add_argument("--device", default="auto", choices=DEVICES)
    parser.add_argument(
        "--threads", default=threads, type=whole_number(1, 256), help="CPU cores to use"
    )


def add_camera(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--camera",
        default="",
        help="a preset, a YAML file, or height=0.2,hfov=60,pitch=10 (default: the model's)",
    )


def add_robot(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--robot", default="", metavar="PRESET", help="such as turtlebot4")


def add_namespace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", default="", help="the robot's")


def add_wait(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--wait", type=float, default=10.0, metavar="SECONDS", help="for the navigator to appear"
    )


def add_topics(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("topics, which are otherwise found by type and name")
    for key in _TOPICS:
        group.add_argument(f"--{key.replace('_', '-')}", type=topic_name, metavar="TOPIC")


def named_topics(args: argparse.Namespace) -> dict[str, str]:
    return {key: getattr(args, key) for key in _TOPICS if getattr(args, key)}


def preset_topics(args: argparse.Namespace) -> dict[str, str]:
    from vln_robot.robot.presets import preset_parameters

    parameters = preset_parameters(args.robot, args.camera)
    return {key: parameters[key] for key in _TOPICS if key in parameters}


def add_policy(parser: argparse.ArgumentParser, default: str, threads: int) -> None:
    parser.add_argument(
        "--policy",
        default=default,
        metavar="NAME",
        help=f"auto, cma, motion, a registered name or package.module:Class (default: {default})",
    )
    add_navigator(parser, threads)


def add_navigator(parser: argparse.ArgumentParser, threads: int) -> None:
    add_model(parser)
    add_camera(parser)
    parser.add_argument("--precision", default="auto", choices=PRECISIONS)
    parser.add_argument("--backend", default="onnx", choices=BACKENDS)
    parser.add_argument("--adaptation", default="auto", choices=ADAPTATIONS, help="to the camera")
    parser.add_argument("--profile", default="", metavar="DIR", help="what `calibrate` wrote")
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


def add_world(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--world", default="embedded", choices=WORLDS)
    parser.add_argument(
        "--data", metavar="FILE", help="VLN-CE's episodes or a GLB or OBJ scene, instead of a split"
    )
    parser.add_argument(
        "--scenes",
        metavar="DIR",
        help="of those episodes (default: data/scene_datasets, or beside them)",
    )


def dataset_of(args: argparse.Namespace, split: str, seed: int) -> EpisodeDataset:
    from vln_robot.sim.dataset import EpisodeDataset

    return EpisodeDataset(split, seed, args.data, args.world, args.scenes)


def policy_of(args: argparse.Namespace, camera: Camera | None) -> Policy:
    from vln_robot.policies.checks import as_policy
    from vln_robot.policies.loading import load_policy

    return as_policy(load_policy(args.policy, camera=camera, **navigator_options(args)))


def load_navigator(args: argparse.Namespace, camera: Camera | None) -> Navigator:
    from vln_robot.navigator import Navigator

    return Navigator.load(camera=camera, **navigator_options(args))


def navigator_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in _NAVIGATOR_OPTIONS}


def say(args: argparse.Namespace, text: str) -> None:
    """A line for people; with `--json` it stays off stdout."""
    print(text, file=sys.stderr if args.json else sys.stdout, flush=True)


def conclude(args: argparse.Namespace, result: Mapping[str, Any], text: str) -> None:
    print(json.dumps(result) if args.json else text, flush=True)
