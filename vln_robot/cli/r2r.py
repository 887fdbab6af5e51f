"""Room-to-Room on its navigation graphs: train, evaluate and score panoramic agents."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vln_robot.cli.options import add_compute, conclude, say, whole_number
from vln_robot.cli.training import add_run, start_run
from vln_robot.core.resources import resource

if TYPE_CHECKING:
    from vln_robot.evaluate.results import EpisodeResult


def configure(parser: argparse.ArgumentParser) -> None:
    verbs = parser.add_subparsers(required=True, metavar="VERB")
    train, evaluate, score = parsers = [
        verbs.add_parser(work.__name__[1:], help=work.__doc__, description=work.__doc__)
        for work in _VERBS
    ]
    for each, work in zip(parsers, _VERBS, strict=True):
        each.add_argument("--data", required=True, type=Path, metavar="DIR", help="R2R's files")
        each.add_argument("--json", action="store_true", default=argparse.SUPPRESS)
        each.set_defaults(work=work)
    add_run(train, "runs/r2r")
    evaluate.add_argument("--model", default="runs/r2r", metavar="DIR", help="a run's folder")
    evaluate.add_argument("--instructions", default=1, type=int, choices=(1, 3))
    evaluate.add_argument("--features", default="", metavar="FILE", help="the TSV, if it has moved")
    evaluate.add_argument("--output", type=Path, metavar="DIR", help="for the walks and heat maps")
    evaluate.add_argument("--heat-maps", default=5, type=whole_number(0, 1000), metavar="N")
    add_compute(evaluate, threads=2)
    score.add_argument("results", type=Path, metavar="RESULTS.json")
    for each in (evaluate, score):
        each.add_argument("--split", default="val_unseen")


def run(args: argparse.Namespace) -> None:
    args.work(args)


def _train(args: argparse.Namespace) -> None:
    """Train an agent; the same command resumes it."""
    from vln_robot.r2r.config import R2rConfig
    from vln_robot.r2r.data import Data
    from vln_robot.train.config import read_config

    config = read_config(args.config or resource("config", "r2r.yaml"), R2rConfig, args.set)
    session = start_run(args, config.seed)

    from vln_robot.r2r.train import train

    spl = train(session, Data(args.data), config)
    if session.ranks.leads:
        text = f"SPL is {spl:.1%} in the held-out buildings: --model {args.output}"
        conclude(args, {"model": str(args.output), "held_out_spl": spl}, text)


def _evaluate(args: argparse.Namespace) -> None:
    """Walk a split greedily, with one instruction or with three."""
    import msgspec

    from vln_robot.core.files import replacing, require_vacant
    from vln_robot.draw.attention import heat_maps
    from vln_robot.evaluate.results import Results, summarise
    from vln_robot.networks.model import prepare_device
    from vln_robot.r2r.data import Data
    from vln_robot.r2r.evaluate import trips_of, walk_all
    from vln_robot.r2r.model import Trained
    from vln_robot.r2r.score import score

    if args.output:
        require_vacant(args.output)
    trained, data = Trained.open(args.model), Data(args.data)
    trained.agent.to(prepare_device(args.device, args.threads))
    routes = data.routes(args.split)
    atlas = data.atlas(routes, labelled=bool(trained.card.labels) or data.has_labels)
    features = trained.features(atlas, args.features)
    walks = walk_all(trained, atlas, features, routes, args.instructions)
    files = {"walks.json": msgspec.json.encode(walks)}
    if all(len(route.path) > 1 for route in routes):  # the test split gives only the starts
        results = score(walks, routes, atlas)
        say(args, f"The features are {args.features or trained.card.config.features}.")
        _report(args, results)
        settings = {key: str(getattr(args, key)) for key in ("model", "split", "instructions")}
        files["results.json"] = msgspec.json.encode(Results(settings, summarise(results), results))
    if not args.output:
        return
    for name, content in files.items():
        with replacing(args.output / name) as scratch:
            scratch.write_bytes(content)
    count = args.instructions if trained.card.config.leo else 1
    jobs = [(route, route.instructions[:count]) for route in routes[: args.heat_maps]]
    for (route, texts), trip in zip(jobs, trips_of(trained, atlas, features, jobs), strict=True):
        words = list(map(trained.vocabulary.split, texts))
        attention = trip.attention[..., : max(map(len, words))]
        heat_maps(words, attention).save(args.output / f"attention-{route.path_id}.png")
    say(args, f"The walks, in the leaderboard's format, are in {args.output / 'walks.json'}.")


def _score(args: argparse.Namespace) -> None:
    """Score a file in the leaderboard's format."""
    from vln_robot.core.files import read_json
    from vln_robot.r2r.data import Data
    from vln_robot.r2r.score import Walked, score

    walks, data = read_json(args.results, list[Walked], "R2R results"), Data(args.data)
    routes = data.routes(args.split)
    _report(args, score(walks, routes, data.atlas(routes, labelled=data.has_labels)))


def _report(args: argparse.Namespace, results: Sequence[EpisodeResult]) -> None:
    from vln_robot.evaluate.results import summarise
    from vln_robot.evaluate.table import metric_lines

    summary = summarise(results)
    heading = f"{len(results)} instructions in {summary['houses']} buildings, with 95% intervals"
    conclude(args, summary, "\n".join([heading, *metric_lines(summary)]))


_VERBS = _train, _evaluate, _score
