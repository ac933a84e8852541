"""Lay the conditions' results out as (runs, programs) arrays over the same programs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....envs.errors import InputError, unknown_name
from ...runs.results import find_tables, is_number
from ...statistics import Scores, linearised
from .conditions import ComparedCondition, Scored

HEADLINE, PAPERS_MEASURE = "splits.unfitted.programs", "splits.new_triples.programs"
USUAL_TABLES = ("games", HEADLINE, PAPERS_MEASURE, "splits.heldout_triples.programs")
USUAL_METRICS = ("exact_match", "exact_changes", "change_f1", "score", "mean_return", "levels")

type Weighted = dict[str, tuple[float, float]]
"""A score and its weight, by program."""


@dataclass(frozen=True)
class ScoreArrays:
    """The scores of a comparison, as an array for each condition.

    `scores[condition]` has a row for each of `runs[condition]`, and a column for each program.

    A split's programs weigh as many episodes as they have, so a row's mean is the run's own score.
    """

    table: str
    metric: str
    programs: list[str]
    left_out: list[str]
    runs: dict[str, list[str]]
    scores: dict[str, Scores]


def lay_out(
    conditions: Sequence[ComparedCondition], table: str | None, metric: str | None
) -> ScoreArrays:
    """Keep the programs on which every run has a score, and list the others as left out."""
    runs = [run for condition in conditions for run in condition.runs]
    tables = {run.path: find_tables(run.results) for run in runs}
    table = _choose_table(list(tables.values()), table)
    rows = {path: found[table] for path, found in tables.items()}
    metric = _choose_metric(list(rows.values()), metric)
    by_episode = table.endswith(".programs")
    replicates = {c.name: _replicates(c.runs, rows, metric, by_episode) for c in conditions}
    every = [scores for found in replicates.values() for scores in found.values()]
    failed = {name for run in runs for name in run.results.get("failures", {})}
    named = sorted({name for found in rows.values() for name in found} | failed)
    programs = [name for name in named if all(name in scores for scores in every)]
    if not programs:
        raise InputError(
            f"No row of {table} has a {metric} in all of these runs, so there is nothing to "
            "compare."
        )
    scores = {
        name: np.array([[run[p] for p in programs] for run in found.values()], float)
        for name, found in replicates.items()
    }
    return ScoreArrays(
        table,
        metric,
        programs,
        sorted(set(named) - set(programs)),
        {name: list(found) for name, found in replicates.items()},
        {name: linearised(array[..., 0], array[..., 1]) for name, array in scores.items()},
    )


def _choose_table(found: Sequence[Mapping[str, Any]], wanted: str | None) -> str:
    shared = [name for name in found[0] if all(name in tables for tables in found)]
    if not shared:
        raise InputError("These runs share no table of scores. Compare runs of one kind.")
    splits = {name.removeprefix("splits.").removesuffix(".programs"): name for name in shared}
    if wanted is not None:
        if wanted not in splits and wanted not in shared:
            raise unknown_name("split or table", wanted, splits)
        return splits.get(wanted, wanted)
    by_program = [name for name in shared if name.endswith(".programs")]
    usual = [name for name in USUAL_TABLES if name in shared] or by_program[-1:]
    if not usual:
        raise InputError(f"Choose what to compare with --split: {', '.join(splits)}.")
    return usual[0]


def _choose_metric(tables: Sequence[Mapping[str, Any]], wanted: str | None) -> str:
    """Choose the metric. By default it is the first usual one among those that most runs have."""
    metrics = Counter(
        metric
        for table in tables
        for metric in {key for row in table.values() for key in row if is_number(row[key])}
    )
    if wanted is not None:
        if wanted not in metrics:
            raise unknown_name("metric", wanted, metrics)
        return wanted
    usual = [name for name in USUAL_METRICS if name in metrics]
    if not usual:
        raise InputError(f"Choose a --metric: {', '.join(sorted(metrics))}.")
    return max(usual, key=metrics.__getitem__)


def _replicates(
    runs: Sequence[Scored], rows: Mapping[Any, Mapping[str, Any]], metric: str, by_episode: bool
) -> dict[str, Weighted]:
    """Return each run's scores.

    Runs with one seed on different games, as in a sweep, are merged.
    """
    merged: list[tuple[Scored, Weighted]] = []
    for run in runs:
        scores: Weighted = {
            name: (row[metric], (by_episode and row.get("episodes")) or 1)
            for name, row in rows[run.path].items()
            if is_number(row.get(metric))
        }
        for first, others in merged:
            same_seed = first.settings.get("seed") == run.settings.get("seed")
            if same_seed and scores.keys().isdisjoint(others):
                others.update(scores)
                break
        else:
            merged.append((run, scores))
    return {str(run.path): scores for run, scores in merged}
