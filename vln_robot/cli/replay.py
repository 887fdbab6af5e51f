"""Print and draw what a policy decides on the frames of a bag. It needs no ROS."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from vln_robot.cli.options import (
    add_policy,
    add_topics,
    conclude,
    gif_path,
    named_topics,
    policy_of,
    say,
)
from vln_robot.core.errors import InputError

if TYPE_CHECKING:
    from vln_robot.draw.film import Shot
    from vln_robot.robot.replay import Replayed

MOST_SHOTS = 500
NOTABLY_APART_S = 0.15


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="a ROS 1 .bag, or a ROS 2 folder, .mcap or .db3")
    parser.add_argument(
        "--instruction", required=True, action="append", metavar="TEXT", help="may be repeated"
    )
    parser.add_argument(
        "--output", type=gif_path, metavar="FILE.gif", help="a new file (default: replay.gif)"
    )
    add_topics(parser)
    add_policy(parser, "auto", threads=2)


def run(args: argparse.Namespace) -> None:
    from vln_robot.core.files import require_new, unused_name
    from vln_robot.draw.film import write_film
    from vln_robot.draw.track import draw_track
    from vln_robot.policies.checks import assumed_camera, checked_reset
    from vln_robot.robot.bags import Bag
    from vln_robot.robot.presets import read_camera
    from vln_robot.robot.replay import replay

    output = args.output or unused_name(Path("replay.gif"))
    require_new(output)
    stated = read_camera(args.camera)
    shots: list[Shot] = []
    with Bag(args.bag, named_topics(args)) as bag:
        policy = policy_of(args, stated)
        interpretation = checked_reset(policy, args.instruction)
        camera = stated or assumed_camera(policy)
        say(args, f"Reading {', '.join(bag.topics.values())}")
        say(args, f"The camera is taken to be {camera.height:g} m high; see --camera")
        for decided in replay(policy, bag.frames(camera)):
            _print(args, decided)
            if len(shots) == decided.step < MOST_SHOTS:
                shots.append(_shot(decided))
    if not shots:
        raise InputError(f"no colour and depth images of {args.bag} are stamped near each other")
    poses = [shot.pose for shot in shots]
    words = interpretation.words[0] if interpretation.words else args.instruction[0].split()
    write_film(output, words, shots, lambda count: draw_track(poses, count))
    say(args, f"The run is in {output}.")


def _print(args: argparse.Namespace, decided: Replayed) -> None:
    frame, step, command, explanation = decided
    odds = list(explanation.probabilities)
    result = {"stamp": frame.stamp, "step": step, "action": command.direction, **vars(command)}
    result |= {"probabilities": odds, "progress": explanation.progress}
    result |= {"confidence": explanation.confidence, "depth_apart_s": frame.apart_s}
    text = f"{frame.stamp:.3f}  step {step:3}  {command!s:18}"
    if odds:
        text += f"{max(odds):4.0%}"
    if message := result.get("message"):
        text += f"  {message}"
    if frame.apart_s > NOTABLY_APART_S:
        text += f"  (depth is from {frame.apart_s:.1f} s away)"
    conclude(args, result, text.rstrip())


def _shot(decided: Replayed) -> Shot:
    from vln_robot.camera.resize import resize_color, resize_depth
    from vln_robot.core.pose import Pose
    from vln_robot.draw.film import Shot
    from vln_robot.draw.views import SIDE
    from vln_robot.sim.world import Frame

    frame, _, command, explanation = decided
    small = Frame(resize_color(frame.rgb, (SIDE, SIDE)), resize_depth(frame.depth, (SIDE, SIDE)))
    pose = Pose(0, 0, 0) if frame.pose is None else Pose.of_matrix(frame.pose)
    return Shot(pose, small, command.direction, explanation.attention)
