"""Prepare a model for int8, and check it against fp32, so that `auto` may use it."""

import argparse
from pathlib import Path

from vln_robot.cli.options import add_model, add_world, conclude, dataset_of


def configure(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument("--output", required=True, type=Path, metavar="DIR", help="the new bundle")
    parser.add_argument(
        "--samples",
        type=Path,
        metavar="FILE|DIR",
        help="your robot's frames, as `calibrate` saved them (default: the simulator's)",
    )
    add_world(parser)


def run(args: argparse.Namespace) -> int:
    import msgspec
    import numpy as np

    from vln_robot.adapt.agreement import add_int8, wordless_trials
    from vln_robot.adapt.samples import Samples
    from vln_robot.adapt.training_pairs import training_pairs
    from vln_robot.core.files import require_vacant
    from vln_robot.runtime.bundle import Bundle

    bundle, trials = Bundle.open(args.model), None
    require_vacant(args.output)
    if args.samples:
        samples = Samples.read(args.samples.expanduser())
        usable = np.ones(len(samples.poses), bool)
        trials = wordless_trials(training_pairs(bundle, "auto", samples, usable).inputs)
    agreed = add_int8(bundle, args.output, dataset_of(args, "val_unseen", 0), trials)
    verdict = "`auto` will use int8" if agreed.passes else "that is too few, so `auto` stays fp32"
    conclude(
        args,
        msgspec.to_builtins(agreed) | {"passes": agreed.passes, "bundle": str(args.output)},
        f"int8 agrees on {agreed.same_moves} of {agreed.moves} moves and {agreed.same_stops} of "
        f"{agreed.stops} stops; {verdict}: --model {args.output}",
    )
    return 0
