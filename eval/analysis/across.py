"""Test whether, across runs, accuracy rises with how often a message identifies its rule."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..statistics import TAILS
from .decoding import DECODERS
from .intervals import ENDS, with_interval
from .measures import measure
from .structure import spearman
from .study import Study

FEWEST_RUNS = 3
RESAMPLES = 2000
SURVEYED = (*DECODERS, "purity", "names", "distinct_messages", "collapsed", "meanings")


def survey(study: Study) -> dict[str, Any]:
    """Measure one run: its accuracy on the test split, and how well its messages there decode."""
    split = study.splits.test
    played = study.played(split)
    measured = measure(study.language(split), seed=study.seed) if study.discrete else {}
    decoded = measured.get("decoding", {}).get("nearest_neighbour", {})
    return {
        "source": study.source.name,
        "split": split,
        **with_interval("exact_match", played.scores.exact_match, played.episodes.rules),
        **{name: measured.get("summary", {}).get(name) for name in SURVEYED},
        **{f"nearest_neighbour{end}": decoded.get(f"accuracy{end}") for end in ENDS},
    }


def correlate(runs: Mapping[str, Mapping[str, Any]], seed: int = 0) -> dict[str, dict[str, Any]]:
    """Correlate accuracy with each decoder, by Spearman's `rho` with a bootstrap over runs.

    Runs on different rules are not pooled, as both figures depend on how hard the rules are.
    """
    rng = np.random.default_rng(seed)
    tasks = dict.fromkeys((row["source"], row["meanings"]) for row in runs.values())
    table = {}
    for source, meanings in tasks:
        rows = [r for r in runs.values() if (r["source"], r["meanings"]) == (source, meanings)]
        for decoder in DECODERS:
            points = np.array(
                [(r[decoder], r["exact_match"]) for r in rows if r[decoder] is not None]
            )
            if len(points) >= FEWEST_RUNS:
                label = f"{source}, {meanings} rules: {decoder.replace('_', ' ')}"
                table[label] = rho_with_interval(points, rng) | {"runs": len(points)}
    return table


def rho_with_interval(points: np.ndarray, rng: np.random.Generator) -> dict[str, Any]:
    """Return Spearman's rho of (n, 2) points, with its bootstrap interval.

    A resample in which either figure is constant has no rho.
    """
    draws = (spearman(*rng.choice(points, len(points)).T) for _ in range(RESAMPLES))
    defined = [rho for rho in draws if rho is not None]
    low, high = np.quantile(defined, TAILS).tolist() if defined else (None, None)
    return {"rho": spearman(*points.T), "low": low, "high": high}
