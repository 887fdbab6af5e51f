"""The results on other cameras, as pictures."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from cells import HEIGHTS, HFOVS, REFERENCE, RIGS, main_rows, sweep_cell
from matplotlib.figure import Figure
from tables import TITLES, Results, sr

from vln_robot.camera.reproject import Reprojector
from vln_robot.core.action import Action
from vln_robot.evaluate.results import summarise
from vln_robot.sim.dataset import EpisodeDataset

SIDE = 192


def write_figures(folder: Path, results: Results) -> None:
    for name, figure in (("chart", chart(results)), ("sweep", sweep(results)), ("views", views())):
        figure.savefig(folder / f"cameras-{name}.png", dpi=90)


def chart(results: Results) -> Figure:
    figure, names = Figure((11, 3.8), layout="constrained"), list(main_rows("height"))
    panels = figure.subplots(1, len(TITLES), sharey=True)
    for axes, (rig, title) in zip(panels, TITLES.items(), strict=True):
        for name, cell in main_rows(rig).items():
            row, rate = names.index(name), sr(results[cell])
            ends = 100 * np.array(summarise(results[cell])["sr_interval"])
            colour = "tab:orange" if "shipped" in name else "tab:blue"
            axes.barh(row, rate, xerr=np.abs(ends - rate)[:, None], color=colour)
        axes.axvline(sr(results[REFERENCE]), color="black", ls="--", label="reference camera")
        axes.set(title=title, xlim=(0, 100), xlabel="success rate (%)")
    panels[0].set_yticks(range(len(names)), [name.replace("`", "") for name in names])
    panels[0].invert_yaxis()
    panels[0].legend(loc="upper left")
    return figure


def sweep(results: Results) -> Figure:
    figure = Figure((8, 3.6), layout="constrained")
    for axes, name in zip(figure.subplots(1, 2), ("none", "auto"), strict=True):
        rates = np.array([[sr(results[sweep_cell(h, f, name)]) for f in HFOVS] for h in HEIGHTS])
        shown = axes.imshow(rates, vmin=0, vmax=100, origin="lower", aspect="auto")
        for (row, column), rate in np.ndenumerate(rates):
            colour = "white" if rate < 55 else "black"
            axes.text(column, row, f"{rate:.0f}", ha="center", va="center", color=colour)
        axes.set_xticks(range(len(HFOVS)), [f"{hfov}°" for hfov in HFOVS])
        axes.set_yticks(range(len(HEIGHTS)), [f"{height} m" for height in HEIGHTS])
        axes.set(title=name, xlabel="field of view")
    figure.colorbar(shown, label="success rate (%)")
    return figure


def views(index: int = 0, steps: int = 40) -> Figure:
    """Some steps into the oracle's way. Holes are black."""
    figure, dataset = Figure((11, 5.9), layout="constrained"), EpisodeDataset("test")
    reference = RIGS["reference"].camera.sized(SIDE, SIDE)
    for row, (rig, title) in zip(figure.subplots(len(TITLES), 6), TITLES.items(), strict=True):
        world, camera = dataset.open(RIGS[rig].noise), RIGS[rig].camera.sized(SIDE, SIDE)
        clean, reprojector = dataset.open(), Reprojector(reference, SIDE)
        for each in (world, clean):
            each.reset(dataset.episode(index))
        for step in range(steps):
            action = world.oracle_action() if step else Action.STOP
            for each in (world, clean):
                each.step(action)
            frame = world.observe(camera)
            reprojector.add(*frame, camera, world.odometry.matrix())
        frames = frame, reprojector.render(world.odometry.matrix()), clean.observe(reference)
        captions = title, "re-rendered", "reference camera"
        for k, ((rgb, depth), caption) in enumerate(zip(frames, captions, strict=True)):
            row[k].imshow(rgb)
            row[3 + k].set_facecolor("black")
            row[3 + k].imshow(np.ma.masked_equal(depth, 0), vmin=0, vmax=6, cmap="turbo_r")
            for axes in (row[k], row[3 + k]):
                axes.set(xticks=[], yticks=[])
                axes.set_title(caption, fontsize=10)
    return figure
