"""A sweep's figures: its jobs' returns, and the learning curves that its file asks for."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.ticker import MaxNLocator

from ....envs.errors import unknown_name
from ...runs import Run
from ...runs.pictures import Curve, colour, saved_figure
from ..report import returns
from ..report.curves import logged_curves
from .plan import SweepPlan

PANEL_INCHES = 1.8


def draw_sweep(plan: SweepPlan, jobs: dict[str, Run], folder: Path) -> None:
    """Draw the finished `jobs`, which are by name. A plan built in code gets only its `curves`."""
    if plan.file is not None:
        _draw_returns(plan, jobs, folder)
    if plan.curves:
        _draw_curves(plan, jobs, folder)


def _draw_returns(plan: SweepPlan, jobs: dict[str, Run], folder: Path) -> None:
    conditions = defaultdict(list)
    for point in plan.points:
        if point.name in jobs:
            conditions[point.condition].append(jobs[point.name].results())
    if histories := returns.histories_of(conditions):
        with saved_figure(folder, returns.NAME, returns.inches_for(histories), ".png") as figure:
            returns.draw_returns(figure, histories)


def _draw_curves(plan: SweepPlan, jobs: dict[str, Run], folder: Path) -> None:
    """Draw each job's curves, in a column for each condition."""
    conditions: dict[str, list[dict[str, Curve]]] = defaultdict(list)
    for point in plan.points:
        if point.name in jobs:
            conditions[point.condition].append(logged_curves(jobs[point.name]))
    logged = {name for runs in conditions.values() for curves in runs for name in curves}
    if unknown := [name for name in plan.curves if name not in logged]:
        raise unknown_name("curve", unknown[0], sorted(logged))
    rows, columns = len(plan.curves), len(conditions)
    inches = 0.6 + PANEL_INCHES * columns, 0.7 + PANEL_INCHES * rows
    with saved_figure(folder, "curves", inches, ".png") as figure:
        panels = figure.subplots(rows, columns, sharex=True, sharey="row", squeeze=False)
        for column, (condition, runs) in zip(panels.T, conditions.items(), strict=True):
            column[0].set_title(condition, fontsize="medium")
            column[-1].set_xlabel("step")
            for axes, name in zip(column, plan.curves, strict=True):
                for number, curves in enumerate(runs):
                    points = np.reshape(curves.get(name, []), (-1, 2))
                    axes.plot(*points.T, ".-", color=colour(number), alpha=0.8, markersize=3)
        for axes, name in zip(panels[:, 0], plan.curves, strict=True):
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
            axes.set_ylabel(name.replace("_", " "))
