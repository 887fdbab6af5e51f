"""The results on other cameras, as Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from cells import HEIGHTS, HFOVS, REFERENCE, SIDE_ROWS, Cell, main_rows, sweep_cell

from vln_robot.evaluate.results import EpisodeResult, compare, summarise

Results = Mapping[Cell, Sequence[EpisodeResult]]
TITLES = {"height": "0.2 m, 90°", "hfov": "1.25 m, 60°", "hard": "0.3 m, 55°, noisy"}
RIVALS = [
    ("`maml`", "`finetune`"),
    ("`affine`", "`affine`, without its layers"),
    ("`maml`, shipped", "`finetune`"),
    ("`auto`, shipped", "`reproject`"),
]


def sr(results: Sequence[EpisodeResult]) -> float:
    return 100 * sum(result.metrics.sr for result in results) / len(results)


def tables(results: Results) -> str:
    reference = sr(results[REFERENCE])
    lines = [f"Reference camera: {_estimate(results[REFERENCE])}"]
    lines += _heading("Camera", "Adaptation", "SR", "SPL", "Share of the reference", "Recovered")
    for rig, title in TITLES.items():
        none = sr(results[Cell(rig, "none")])
        for k, (name, cell) in enumerate(main_rows(rig).items()):
            own = results[cell]
            shares = f"{sr(own) / reference:.0%}", f"{(sr(own) - none) / (reference - none):.0%}"
            spl = f"{100 * summarise(own)['spl']:.1f}"
            lines.append(_row(["" if k else title, name, _estimate(own), spl, *shares]))
    lines += _heading("Gain in SR", *TITLES.values())
    for one, other in RIVALS:
        gains = [
            _gain(results[rows[other]], results[rows[one]]) if one in rows else ""
            for rows in map(main_rows, TITLES)
        ]
        lines.append(_row([f"{one} over {other}", *gains]))
    cases = product(("0.2 m", "60°"), ("none", "maml", "affine"))
    lines += _heading("", "Reference", *(f"{camera} `{name}`" for camera, name in cases))
    for title, cells in SIDE_ROWS.items():
        lines.append(_row([title, *(f"{sr(results[cell]):.1f}" for cell in cells)]))
    lines += _heading("`auto` over `none`", *(f"{hfov}°" for hfov in HFOVS))
    for height in HEIGHTS:
        gains = [
            _gain(*(results[sweep_cell(height, hfov, name)] for name in ("none", "auto")))
            for hfov in HFOVS
        ]
        lines.append(_row([f"{height} m", *gains]))
    return "\n".join(lines)


def _estimate(results: Sequence[EpisodeResult]) -> str:
    low, high = summarise(results)["sr_interval"]
    return f"{sr(results):.1f} ({100 * low:.1f}–{100 * high:.1f})"


def _gain(first: Sequence[EpisodeResult], second: Sequence[EpisodeResult]) -> str:
    gain = compare(first, second)
    low, high = gain["sr_interval"]
    return f"{100 * gain['sr']:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def _heading(*titles: str) -> list[str]:
    return ["", _row(titles), "|" + "---|" * len(titles)]


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
