"""An evaluation's files: every episode's result as JSON, and a page to look through."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import msgspec
import numpy as np
from PIL import Image

from vln_robot.core.files import replacing
from vln_robot.draw.attention import heat
from vln_robot.draw.house_map import HouseMap
from vln_robot.draw.track import draw_track
from vln_robot.evaluate.results import EpisodeResult, Outcome, Results
from vln_robot.evaluate.runner import Evaluator
from vln_robot.evaluate.table import metric_rows
from vln_robot.sim.embedded import EmbeddedWorld

EXAMPLES = 4  # of each outcome
MOST_HEAT_STEPS = 150


def write_report(
    folder: Path, evaluator: Evaluator, summary: dict[str, Any], results: Sequence[EpisodeResult]
) -> None:
    settings = msgspec.to_builtins(evaluator.settings)
    with replacing(folder / "results.json") as scratch:
        content = Results(settings, summary, list(results), model_checksum=evaluator.model_checksum)
        scratch.write_bytes(msgspec.json.encode(content))
    examples = {}
    for outcome in Outcome:
        if indices := [index for index, result in enumerate(results) if result.outcome == outcome]:
            examples[outcome.value] = [
                _example(evaluator, k, results[k]) for k in indices[:EXAMPLES]
            ]
    source = resources.files("vln_robot.evaluate").joinpath("report.html.jinja").read_text("utf-8")
    page = jinja2.Template(source, autoescape=True).render(
        settings=settings,
        summary=summary,
        rows=metric_rows(summary),
        examples=examples,
        results=results,
    )
    with replacing(folder / "report.html") as scratch:
        scratch.write_text(page, "utf-8")


def _example(evaluator: Evaluator, index: int, result: EpisodeResult) -> dict[str, Any]:
    """Drives the episode again, so that no attention is kept for the many that aren't shown."""
    episode = evaluator.episode(index)
    trip = evaluator.trip(index, result.wordings)
    if isinstance(evaluator.world, EmbeddedWorld):
        plan = HouseMap(evaluator.world.scene, (720, 520)).draw(episode, trip.poses)
    else:
        plan = draw_track(trip.poses, len(trip.poses), episode.path)
    heat_maps = []
    decisions = [one for one in trip.decisions[:MOST_HEAT_STEPS] if one.attention]
    for number, words in enumerate(decisions[0].words if decisions else []):
        weights = np.array([decision.attention[number] for decision in decisions])
        heat_maps.append({"words": words, "steps": len(weights), "image": _embedded(heat(weights))})
    return {
        "result": result,
        "map": _embedded(plan.quantize(128, Image.Quantize.FASTOCTREE)),
        "heat_maps": heat_maps,
    }


def _embedded(image: Image.Image) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
