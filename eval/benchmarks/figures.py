"""The figures that a suite can report, and how the rows of its games and seeds make each one."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..statistics import Interval, Scores, weighted_interval
from .definitions import Exam
from .tasks import BenchmarkTask, Row

type Rows = Mapping[str, Sequence[Row]]
"""A row for each seed, by game."""
type Figures = dict[str, dict[str, float]]
"""Each figure's `estimate` and the `low` and `high` ends of its 95% interval, by name."""

UNKNOWN = Interval(math.nan, math.nan, math.nan)


def _mean(scores: Scores, weights: Scores) -> Interval:
    return weighted_interval(scores, weights, np.random.default_rng(0))


def _total(scores: Scores, weights: Scores) -> Interval:
    return Interval(*(scores.shape[1] * value for value in _mean(scores, weights)))


def _average(scores: Scores, weights: Scores) -> Interval:
    known = ~np.isnan(scores)
    return UNKNOWN._replace(estimate=float(np.average(scores[known], weights=weights[known])))


def _count(scores: Scores, _: Scores) -> Interval:
    return UNKNOWN._replace(estimate=float(scores.max(axis=0).sum()))


def _median(scores: Scores, _: Scores) -> Interval:
    return UNKNOWN._replace(estimate=float(np.nanmedian(scores)))


def _largest(scores: Scores, _: Scores) -> Interval:
    return UNKNOWN._replace(estimate=float(np.nanmax(scores)))


class Figure(NamedTuple):
    """How one entry of the rows becomes a figure."""

    heading: str
    combine: Callable[[Scores, Scores], Interval] = _mean
    """The function that turns (seeds, games) scores and their weights into the figure."""
    weight: str | None = None
    """The entry by which a game is weighed."""
    bounds: tuple[float, float] = (0, math.inf)
    failed: float | None = None
    """The value that counts for a game in which the player or model raised an error."""
    optional: bool = False
    """Whether a game that lacks the entry is left out. If not, there is then no figure."""
    is_cost: bool = False
    """Whether it depends on the machine."""
    is_extra: bool = False
    """Whether only some models have it, so that it is not printed for the others."""


def _accuracy(heading: str) -> Figure:
    return Figure(heading, bounds=(0, 1), failed=0, optional=True)


FIGURES = {
    "share_won": Figure("share of levels won", weight="win_levels", bounds=(0, 1), failed=0),
    "levels": Figure("levels won", _total, failed=0),
    "win_levels": Figure("levels in all", _count),
    "games_won": Figure("games won", _total, failed=0),
    "score": Figure("score", bounds=(0, 100), failed=0),
    "won": Figure("share won", bounds=(0, 1), failed=0),
    "return": Figure("mean return", bounds=(-math.inf, math.inf)),
    "steps_to_learn": Figure("steps to learn, slowest", _largest),
    "exact_changes": _accuracy("changed boards exact"),
    "exact_stills": _accuracy("still boards exact"),
    "change_f1": _accuracy("change F1"),
    "change_f1_q4": _accuracy("last quarter's change F1"),
    "log_likelihood": Figure("log-likelihood", bounds=(-math.inf, 0), is_extra=True),
    "calibration_error": Figure("calibration error", bounds=(0, 1), is_extra=True),
    "ms_per_action": Figure("ms an action", _average, "actions", optional=True, is_cost=True),
    "ms_per_step": Figure("ms a step, median game", _median, optional=True, is_cost=True),
    "peak_mb": Figure("peak MB", _largest, optional=True, is_cost=True),
}


def failed_row(task: BenchmarkTask) -> Row:
    """The row of a game in which nothing was won or predicted."""
    return {key: figure.failed for key, figure in FIGURES.items()} | {"win_levels": task.levels}


def figures_of(exam: Exam, rows: Rows, by_game: bool) -> Figures:
    """Compute an exam's figures.

    With `by_game`, that of a single game is named `GAME: KEY`, and otherwise it is a total.
    """
    found, totals = {}, exam.figures
    if by_game:
        for game in rows:
            found |= {f"{game}: {k}": combined(k, [rows[game]]) for k in exam.figures_by_game}
    else:
        totals = (*exam.figures_by_game, *totals)
    found |= {key: combined(key, [*rows.values()]) for key in totals}
    return {name: interval._asdict() for name, interval in found.items()}


def split_name(name: str) -> tuple[str, Figure]:
    """The game that a figure's name begins with, if any, and what the rest of it stands for."""
    game, _, key = name.rpartition(": ")
    return game, FIGURES[key]


def combined(key: str, games: Sequence[Sequence[Row]]) -> Interval:
    """Compute one figure, with an interval over seeds and games, or over one game's episodes."""
    figure = FIGURES[key]
    scores = _scores(key, games)
    missing = np.isnan(scores)
    if missing.all() or (missing.any() and not figure.optional):
        return UNKNOWN
    weights = np.ones_like(scores) if figure.weight is None else _scores(figure.weight, games)
    interval = figure.combine(scores, weights)
    return Interval(*np.clip(interval, *figure.bounds).tolist())


def _scores(key: str, games: Sequence[Sequence[Row]]) -> Scores:
    """Return (seeds, games) values, or (seeds, episodes) for one game. NaN marks a missing one."""
    tables = []
    for rows in games:
        by_seed = (np.array(row.get(key), dtype=float, ndmin=1) for row in rows)
        tables.append(np.array(np.broadcast_arrays(*by_seed)))
    if not all(table.size for table in tables):
        return np.full((1, 1), np.nan)
    return tables[0] if len(tables) == 1 else np.transpose([t.mean(axis=1) for t in tables])
