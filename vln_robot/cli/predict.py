"""Drive every episode of a file, and write the paths in the format of VLN-CE's leaderboard."""

import argparse
from pathlib import Path

from vln_robot.cli.options import add_policy, add_world, conclude, dataset_of, policy_of
from vln_robot.core.errors import InputError, PolicyError


def configure(parser: argparse.ArgumentParser) -> None:
    add_world(parser)
    parser.add_argument("--output", required=True, type=Path, metavar="FILE.json")
    parser.add_argument(
        "--pooled", action="store_true", help="give each episode all the wordings of its route"
    )
    add_policy(parser, "cma", threads=2)


def run(args: argparse.Namespace) -> None:
    if not args.data:
        raise InputError("give the episodes as --data")

    from tqdm import tqdm

    from vln_robot.core.files import require_new
    from vln_robot.evaluate.rollout import navigate
    from vln_robot.execution.protocol import Reason
    from vln_robot.robot.presets import SIMULATED_SIDE, simulated_camera
    from vln_robot.sim.episode import write_predictions

    require_new(args.output)
    dataset = dataset_of(args, "test", 0)
    dataset.check(goals=False)
    camera = simulated_camera(args.camera, SIMULATED_SIDE)
    policy = policy_of(args, camera)
    world, walks = dataset.open(), []
    routes = sorted(dataset.listed, key=lambda route: route.scene)
    for route in tqdm(routes, "routes", leave=False, disable=None):
        for episode in [route] if args.pooled else route.apart():
            world.reset(episode)
            policy.forget()
            trip = navigate(world, policy, episode.wordings, camera)
            if trip.status.reason == Reason.BAD_POLICY:
                raise PolicyError(trip.status.message)
            states = list(zip(trip.positions, (pose.yaw for pose in trip.poses), strict=True))
            walks += [(one.id, states, trip.stopped) for one in episode.apart()]
    write_predictions(args.output, walks)
    result = {"episodes": len(walks), "output": str(args.output)}
    conclude(args, result, f"Wrote {len(walks)} episodes to {args.output}")
