"""Print and draw what the navigator decides on the frames of a bag. It needs no ROS."""

import argparse
from pathlib import Path

from vln_robot.cli.options import (
    add_navigator,
    add_topics,
    conclude,
    gif_path,
    load_navigator,
    named_topics,
    say,
)
from vln_robot.core.errors import InputError

MOST_SHOTS = 500


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="a ROS 1 .bag, or a ROS 2 folder, .mcap or .db3")
    parser.add_argument(
        "--instruction", required=True, action="append", metavar="TEXT", help="may be repeated"
    )
    parser.add_argument("--output", type=gif_path, default="replay.gif", metavar="FILE.gif")
    add_topics(parser)
    add_navigator(parser, threads=2)


def run(args: argparse.Namespace) -> None:
    from vln_robot.camera.resize import resize_color, resize_depth
    from vln_robot.core.pose import Pose
    from vln_robot.draw.film import Shot, write_film
    from vln_robot.draw.track import draw_track
    from vln_robot.draw.views import SIDE
    from vln_robot.robot.bags import Bag
    from vln_robot.robot.presets import read_camera
    from vln_robot.robot.replay import replay
    from vln_robot.sim.world import Frame

    camera = read_camera(args.camera)
    shots: list[Shot] = []
    with Bag(args.bag, named_topics(args)) as bag:
        navigator = load_navigator(args, camera)
        navigator.reset(args.instruction)
        assert navigator.instruction
        say(args, f"Reading {', '.join(bag.topics.values())}")
        say(args, f"The camera is taken to be {navigator.camera.height:g} m high; see --camera")
        for frame, step, decision in replay(navigator, bag.frames(navigator.camera)):
            action, odds = decision.action.name.lower(), decision.probabilities
            result = {"stamp": frame.stamp, "step": step, "action": action}
            result |= {"probabilities": odds.tolist(), "progress": decision.progress}
            apart = f"  (depth is from {frame.apart_s:.1f} s away)" * (frame.apart_s > 0.15)
            text = f"{frame.stamp:.3f}  step {step:3}  {action:8}{odds.max():4.0%}{apart}"
            conclude(args, result | {"depth_apart_s": frame.apart_s}, text)
            if len(shots) == step < MOST_SHOTS:
                size = SIDE, SIDE
                small = Frame(resize_color(frame.rgb, size), resize_depth(frame.depth, size))
                pose = Pose(0, 0, 0) if frame.pose is None else Pose.of_matrix(frame.pose)
                shots.append(Shot(pose, small, action, decision.attention[0].tolist()))
    if not shots:
        raise InputError(f"no colour and depth images of {args.bag} are stamped near each other")
    poses = [shot.pose for shot in shots]
    write_film(args.output, navigator.instruction.words[0], shots, lambda n: draw_track(poses, n))
    say(args, f"The run is in {args.output}.")
