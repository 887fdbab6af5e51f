"""Compare two evaluations of the same episodes, pair by pair."""

import argparse
from pathlib import Path

from vln_robot.cli.options import conclude


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", type=Path, help="the --output folder of one evaluation")
    parser.add_argument("second", type=Path, help="that of the evaluation to judge against it")


def run(args: argparse.Namespace) -> None:
    from vln_robot.core.files import read_json
    from vln_robot.evaluate.results import Results, compare
    from vln_robot.evaluate.table import metric_lines

    paths = [path / "results.json" if path.is_dir() else path for path in (args.first, args.second)]
    first, second = (read_json(path, Results, "an evaluation's results").episodes for path in paths)
    difference = compare(first, second)
    heading = f"The second less the first, on {len(first)} episodes, with 95% intervals"
    verdict = f"The second's success rate is: {difference['verdict']}"
    conclude(args, difference, "\n".join([heading, *metric_lines(difference, "+"), verdict]))
