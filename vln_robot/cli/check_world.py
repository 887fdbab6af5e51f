"""Check that a simulator does what the other verbs assume. Run it first on Habitat."""

import argparse

from vln_robot.cli.options import add_world, conclude, dataset_of, whole_number


def configure(parser: argparse.ArgumentParser) -> None:
    add_world(parser)
    parser.add_argument("--episodes", type=whole_number(1, 1000), default=3)


def run(args: argparse.Namespace) -> int:
    from vln_robot.sim.contract import check_world

    dataset = dataset_of(args, "val_unseen", 0)
    dataset.check()
    world, results, lines = dataset.open(), [], []
    for episode in map(dataset.episode, dataset.spread(args.episodes)):
        for name, error, most in check_world(world, episode):
            results.append({"episode": episode.id, "check": name, "passed": bool(error <= most)})
            verdict = "ok" if error <= most else "FAILED"
            lines.append(f"{verdict:7}{episode.id}: {name} (error {error:.3g}, at most {most:g})")
    conclude(args, {"checks": results}, "\n".join(lines))
    return int(not all(result["passed"] for result in results))
