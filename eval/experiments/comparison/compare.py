"""Every difference and interaction between conditions, with the paper's tests."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import Any

import numpy as np
from pydantic import Field

from ....agents.settings import StrictSettings
from ....envs.errors import InputError
from ... import statistics
from ...runs import Run
from ...runs.results import find_tables
from .conditions import ComparedCondition, gather
from .differing import differing_settings, refuse_unequal_budgets
from .drawing import draw_comparison
from .scores import HEADLINE, PAPERS_MEASURE, ScoreArrays, lay_out

MOST_CONDITIONS = 24
LEAST_PROGRAMS = 5
LEAST_RUNS = 3
"""The fewest runs in every condition that will do when there are under `LEAST_PROGRAMS`."""


class CompareSettings(StrictSettings):
    sources: list[str] = Field(min_length=1)
    by: list[str] = Field(default_factory=list)
    split: str | None = None
    metric: str | None = None
    interaction: bool = False
    resamples: int = Field(statistics.RESAMPLES, ge=100, le=1_000_000)
    seed: int = Field(0, ge=0)


def compare(settings: CompareSettings, run: Run) -> dict[str, Any]:
    """Compare the conditions, and draw every run into the folder's `figures`."""
    conditions, unfinished = gather(settings.sources, settings.by)
    _check_count(len(conditions), settings.interaction)
    layout = lay_out(conditions, settings.split, settings.metric)
    differing = differing_settings(conditions)
    refuse_unequal_budgets(conditions, settings.by)
    _check_samples(layout)
    runs = [scored for condition in conditions for scored in condition.runs]
    results = _contrasts(layout, conditions, settings) | {
        "differing_settings": differing,
        "without_settings": [str(scored.path) for scored in runs if not scored.whole],
        "unfinished": unfinished,
        "with_failures": [str(scored.path) for scored in runs if scored.results.get("failures")],
    }
    headline = settings.split is None and layout.table == HEADLINE
    if headline and all(PAPERS_MEASURE in find_tables(scored.results) for scored in runs):
        beside = lay_out(conditions, PAPERS_MEASURE, layout.metric)
        results["beside"] = _contrasts(beside, conditions, settings)
    draw_comparison(results, run.folder)
    return results


def _contrasts(
    layout: ScoreArrays, conditions: Sequence[ComparedCondition], settings: CompareSettings
) -> dict[str, Any]:
    """The conditions' means, differences and interactions on one table."""
    rng = np.random.default_rng(settings.seed)
    means = {name: scores.mean(axis=1) for name, scores in layout.scores.items()}

    def bootstrap(label: str, names: Sequence[str], weights: Sequence[int]) -> dict[str, float]:
        scores = [layout.scores[name] for name in names]
        contrast = statistics.hierarchical_bootstrap(scores, weights, rng, settings.resamples)
        return {
            **dict(zip((label, "low", "high"), contrast.interval, strict=True)),
            **({"p": contrast.p} if len(names) > 1 else {}),
            "percentile_low": contrast.percentile.low,
            "percentile_high": contrast.percentile.high,
            **({"percentile_p": contrast.percentile_p} if len(names) > 1 else {}),
        }

    def difference(a: str, b: str) -> dict[str, Any]:
        permuted = statistics.permutation_test(means[a], means[b], rng)
        return {
            **bootstrap("difference", (a, b), statistics.DIFFERENCE),
            "welch_p": statistics.welch_test(means[a], means[b]),
            "permutation_p": permuted.p,
            "smallest_permutation_p": permuted.smallest_p,
            "permutation_exact": permuted.exact,
        }

    squares = [tuple(means)] if settings.interaction else _squares(conditions)
    return {
        "table": layout.table,
        "metric": layout.metric,
        "summary": {"conditions": len(conditions), "programs": len(layout.programs)},
        "conditions": {
            name: {
                "runs": len(values),
                **bootstrap("mean", [name], [1]),
                "run_means": dict(zip(layout.runs[name], values.tolist(), strict=True)),
            }
            for name, values in means.items()
        },
        "differences": {f"{a} - {b}": difference(a, b) for a, b in combinations(means, 2)},
        "interactions": {
            "({} - {}) - ({} - {})".format(*names): bootstrap(
                "interaction", names, statistics.INTERACTION
            )
            for names in squares
        },
        "left_out": layout.left_out,
    }


def _check_count(count: int, interaction: bool) -> None:
    if count < 2:
        raise InputError(
            "These runs form one condition: they differ only in seed or games. "
            "Name two or more, as in: rulegym compare RUN_A RUN_B."
        )
    if count > MOST_CONDITIONS:
        raise InputError(
            f"These runs form {count} conditions, past the limit of {MOST_CONDITIONS}. "
            "Pool them with --by SETTING."
        )
    if interaction and count != len(statistics.INTERACTION):
        raise InputError(f"--interaction takes four conditions, (a - b) - (c - d), not {count}.")


def _check_samples(layout: ScoreArrays) -> None:
    name, runs = min(layout.runs.items(), key=lambda item: len(item[1]))
    if len(layout.programs) < LEAST_PROGRAMS and len(runs) < LEAST_RUNS:
        raise InputError(
            f"Too few samples to compare: the runs share {len(layout.programs)} of "
            f"{layout.table}, and {name} has {len(runs)} run{'s' * (len(runs) > 1)}. It takes at "
            f"least {LEAST_PROGRAMS} games or programs, or {LEAST_RUNS} runs in every condition."
        )


def _squares(conditions: Sequence[ComparedCondition]) -> Iterator[tuple[str, ...]]:
    """Every four conditions that cross two levels of one setting with two of another."""
    names = {frozenset(c.levels.items()): c.name for c in conditions}
    seen: set[frozenset[str]] = set()
    for a, d in permutations(conditions, 2):
        changed = [key for key in a.levels if a.levels[key] != d.levels[key]]
        if len(changed) == 2:
            corners = [frozenset((a.levels | {key: d.levels[key]}).items()) for key in changed]
            if all(corner in names for corner in corners):
                square = (a.name, names[corners[1]], names[corners[0]], d.name)
                if frozenset(square) not in seen:
                    seen.add(frozenset(square))
                    yield square
