"""Check a running robot, say how to fix each fault, and write its parameter file. Nothing moves."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path

from vln_robot.cli.options import (
    add_namespace,
    add_policy,
    add_robot,
    add_topics,
    conclude,
    load_navigator,
    named_topics,
    policy_of,
    preset_topics,
    say,
)
from vln_robot.core.choices import SHIPPED_MODELS

LISTEN_S = 3.0
MODEL_POLICIES = ("auto", "cma")


def configure(parser: argparse.ArgumentParser) -> None:
    add_robot(parser)
    add_namespace(parser)
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("my_robot.yaml"),
        metavar="FILE",
        help="the parameter file; one that exists is left as it is",
    )
    add_topics(parser)
    add_policy(parser, "auto", threads=2)


def run(args: argparse.Namespace) -> int:
    import msgspec

    from vln_robot.camera import Camera
    from vln_robot.core.files import replacing
    from vln_robot.robot.checkup import Checkup
    from vln_robot.robot.config import RobotConfig
    from vln_robot.robot.presets import preset_parameters
    from vln_robot.ros.client import Client
    from vln_robot.ros.messaging.mounts import Mounts, can_read_tf
    from vln_robot.ros.tools.survey import listening_to_tf, survey

    preset = preset_parameters(args.robot, args.camera)
    frames = {key: preset[key] for key in ("base_frame", "base_height_m") if key in preset}
    config = RobotConfig(robot=args.robot, camera=args.camera, **frames)
    with Client(args.namespace) as client, listening_to_tf(client, config.base_frame) as lookup:
        mounts = Mounts(config, lookup)
        found = survey(client, named_topics(args), preset_topics(args), LISTEN_S)
        checkup = Checkup(
            found,
            args.robot,
            args.camera,
            lambda a, b: mounts.camera(a, b, Camera()),
            partial(load_navigator if args.policy in MODEL_POLICIES else policy_of, args),
            mounts.places if can_read_tf() else None,
        )
    parameters = checkup.parameters | {
        name: str(Path(value).resolve()) if value not in ("", *SHIPPED_MODELS) else value
        for name, value in (("model", args.model), ("profile", args.profile))
    }
    parameters["policy"] = "" if args.policy == "auto" else args.policy
    parameters = {key: value for key, value in parameters.items() if value != ""}
    notes = "".join(f"# Not measured: {note}\n" for note in checkup.unmeasured)
    text = notes.encode() + msgspec.yaml.encode({"/**": {"ros__parameters": parameters}})
    healthy = all(one.level != "fault" for one in checkup.findings)
    lines = [f"{one.level:8}{one.subject:9}{one.text}" for one in checkup.findings]
    lines += [f"not measured: {note}" for note in checkup.unmeasured]
    written = healthy and not args.output.exists()
    if written:
        with replacing(args.output) as scratch:
            scratch.write_bytes(text)
    result = {"findings": msgspec.to_builtins(checkup.findings), "parameters": parameters}
    result["not_measured"] = checkup.unmeasured
    conclude(args, result | {"file": str(args.output) if written else None}, "\n".join(lines))
    if written:
        say(args, f"Next: ros2 launch vln_robot navigate.launch.py params_file:={args.output}")
    elif healthy:
        say(args, f"{args.output} exists, and was left alone. It would hold:\n{text.decode()}")
    else:
        say(args, "No parameter file was written: fix the faults, and run this again.")
    return int(not healthy)
