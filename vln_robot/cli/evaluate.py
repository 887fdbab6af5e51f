"""Drive episodes in a simulator and print the metrics."""

import argparse
import os
from pathlib import Path
from typing import Any

from vln_robot.cli.options import add_policy, add_robot, add_split, add_world, conclude, say


def configure(parser: argparse.ArgumentParser) -> None:
    add_split(parser, episodes=None)
    add_world(parser)
    parser.add_argument(
        "--instructions", default=1, type=int, choices=(1, 2, 3), help="wordings of each route"
    )
    parser.add_argument(
        "--each-wording", action="store_true", help="of --data is an episode, as VLN-CE counts them"
    )
    parser.add_argument(
        "--combine",
        default="pooled",
        choices=("pooled", "likeliest"),
        help="one run on all wordings (default), or the likeliest of one run on each",
    )
    parser.add_argument(
        "--ablate", choices=("vision", "language"), help="blank images, or another route's words"
    )
    parser.add_argument(
        "--noise", default="", help="such as depth_sigma=0.003,holes=0.1,drift=0.02"
    )
    parser.add_argument("--shots", metavar="FILE", help="episodes for maml's and finetune's shots")
    parser.add_argument("--agent", default="navigator", choices=("navigator", "random", "oracle"))
    parser.add_argument(
        "--output", type=Path, metavar="DIR", help="write results.json and report.html here"
    )
    add_robot(parser)
    parser.add_argument(
        "--guard", action="store_true", help="drive as a robot does, under the controller and guard"
    )
    add_policy(parser, "cma", threads=min(8, os.cpu_count() or 1))


def run(args: argparse.Namespace) -> None:
    from vln_robot.core.files import require_vacant
    from vln_robot.core.ranks import join_ranks
    from vln_robot.core.settings import converted, spec_values
    from vln_robot.evaluate.results import summarise
    from vln_robot.evaluate.runner import Evaluation, Evaluator, evaluate
    from vln_robot.evaluate.table import metric_lines
    from vln_robot.robot.presets import SIMULATED_SIDE, preset_parameters, simulated_camera
    from vln_robot.sim.noise import SensorNoise

    preset = preset_parameters(args.robot, args.camera) if args.robot else {}
    noise = spec_values(preset.get("sim_noise", "")) | spec_values(args.noise)
    options: dict[str, Any] = vars(args) | {
        "camera": simulated_camera(args.camera, SIMULATED_SIDE, args.robot),
        "noise": converted(noise, SensorNoise, args.noise) if noise or args.robot else None,
    }
    evaluator = Evaluator(
        Evaluation(**{name: options[name] for name in Evaluation.__dataclass_fields__})
    )
    if args.output:
        require_vacant(args.output)
    ranks = join_ranks()
    results = evaluate(evaluator, args.threads if ranks.count == 1 else 1, ranks)
    if not ranks.leads:
        return
    summary = summarise(results)
    outcomes = [f"{count:6} {outcome}" for outcome, count in summary["outcomes"].items()]
    heading = f"{summary['episodes']} episodes in {summary['houses']} houses, with 95% intervals"
    conclude(args, summary, "\n".join([heading, *metric_lines(summary), *outcomes]))
    if error := next((result.error for result in results if result.error), ""):
        say(args, f"The first error was: {error}")
    if args.output:
        from vln_robot.evaluate.report import write_report

        write_report(args.output, evaluator, summary, results)
        say(args, f"The report is {args.output / 'report.html'}")
