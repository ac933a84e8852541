"""Put the runs' sections, and an overview of runs of one kind, on one page."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from ....envs.errors import InputError
from ...runs import Run, find_runs
from ...runs.pictures import Curve, colour, draw_curves, styled_figure, svg_address
from ...runs.results import is_number
from ...runs.settings import flatten
from ...runs.tables import format_value
from ..comparison.conditions import Scored, by_settings
from . import returns
from .curves import game_curves, logged_curves, mean_curve
from .sections import PageImage, PageTable, Section, make_table, section_of

MOST_RUNS = 500
MOST_OPEN = 4
"""The most runs of a kind that start unfolded. With more, their curves are in the overview only."""


@dataclass(frozen=True)
class Overview:
    """A summary of the runs of one kind. Runs that differ only in their seed share a colour."""

    kind: str
    table: PageTable
    charts: list[PageImage]
    legend: dict[str, str]


def render_report(paths: Sequence[Path], title: str) -> str:
    """Return the HTML page of the runs at or below `paths`."""
    runs = _named(paths)
    kinds: dict[str, dict[str, Run]] = defaultdict(dict)
    for name, run in runs.items():
        kinds[run.kind][name] = run
    sections = [
        _section(name, run, len(kinds[run.kind]) <= MOST_OPEN) for name, run in runs.items()
    ]
    alike = {kind: group for kind, group in kinds.items() if len(group) > 1 and kind != "sweep"}
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": format_value, "words": lambda key: key.replace("_", " ")}
    return environment.get_template("page.jinja").render(
        title=title,
        returns=_returns(list(runs.values())),
        overviews=[_overview(kind, group) for kind, group in alike.items()],
        sections=sections,
    )


def _named(paths: Sequence[Path]) -> dict[str, Run]:
    """Name each run by as little of its path as tells it from the others."""
    runs: dict[Path, Run] = {}
    for path in paths:
        if not (found := find_runs(path)):
            raise InputError(f"{path} holds no run: there is no run.json in it or below it.")
        runs |= {run.folder.resolve(): run for run in found}
    if len(runs) > MOST_RUNS:
        raise InputError(f"These are {len(runs):,} runs, and a report holds up to {MOST_RUNS}.")
    if len({folder.name for folder in runs}) == len(runs):
        return {folder.name: run for folder, run in runs.items()}
    common = os.path.commonpath([folder.parent for folder in runs])
    return {folder.relative_to(common).as_posix(): run for folder, run in runs.items()}


def _section(name: str, run: Run, is_open: bool) -> Section:
    try:
        return section_of(name, run, is_open)
    except (AttributeError, IndexError, KeyError, TypeError) as error:
        raise InputError(f"The results in {run.folder} are malformed: {error!r}.") from error


def _returns(runs: Sequence[Run]) -> PageImage | None:
    """The figure of the runs that have episodes, unless they are one sweep that has drawn it."""
    first, *others = runs
    drawn = (first.folder / "figures" / f"{returns.NAME}.png").exists()
    if drawn and all(run.folder.is_relative_to(first.folder) for run in others):
        return None
    finished = [Scored.of(run) for run in runs if run.finished]
    played = [run for run in finished if returns.has_episodes(run.results)]
    if not (histories := returns.histories_of(_by_agent(played))):
        return None
    with styled_figure(returns.inches_for(histories)) as figure:
        returns.draw_returns(figure, histories)
        return PageImage("return against real steps and CPU time", svg_address(figure))


def _by_agent(runs: Sequence[Scored]) -> dict[str, list[dict[str, Any]]]:
    """The runs' results, by their agent and by the settings that vary among that agent's runs."""
    agents: dict[str, list[Scored]] = defaultdict(list)
    for run in runs:
        agents[str(run.settings.get("agent") or run.settings.get("algorithm", ""))].append(run)
    conditions = {}
    for agent, own in agents.items():
        for condition in by_settings(own, []):
            label = f"{agent}\n{condition.name}" if condition.levels else agent
            conditions[label] = [run.results for run in condition.runs]
    return conditions


def _overview(kind: str, runs: dict[str, Run]) -> Overview:
    numbers: dict[str, int] = {}
    legend, rows = {}, {}
    curves: dict[str, dict[int, list[Curve]]] = defaultdict(lambda: defaultdict(list))
    for name, run in runs.items():
        condition = json.dumps(flatten(run.settings) | {"seed": None}, sort_keys=True)
        number = numbers.setdefault(condition, len(numbers))
        legend[name] = colour(number)
        results = run.results() if run.finished else {}
        summary = results.get("summary") or {}
        rows[name] = {k: v for k, v in summary.items() if v is None or is_number(v)}
        by_game = {key: mean_curve(found) for key, found in game_curves(results).items()}
        for key, curve in (logged_curves(run) | by_game).items():
            curves[key][number].append(curve)
    charts = [PageImage(key, draw_curves(groups)) for key, groups in curves.items()]
    return Overview(kind, make_table("", rows), charts, legend)
