"""Iterated learning: how a language changes as each learner passes it to the next."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ..statistics import DIFFERENCE, hierarchical_bootstrap
from .language import Language
from .naming import messages_per_meaning
from .structure import topographic_similarity

MEASURES = {
    "signals_per_meaning": messages_per_meaning,
    "topographic_similarity": lambda language: topographic_similarity(language, "hamming", "edit"),
}


@dataclass(frozen=True)
class Generation:
    """The language that one learner of one chain produced."""

    condition: str
    chain: str
    number: int
    language: Language


type Scores = dict[str, dict[int, list[dict[str, float | None]]]]
"""The measures of each chain, by condition and generation."""


def measure_chains(generations: Iterable[Generation], seed: int = 0) -> dict[str, Any]:
    """Each measure by generation, with 95% intervals from a bootstrap over chains.

    `contrasts` compares each two conditions at the last generation that both reach. A chain with
    no topographic similarity, as when one signal is left, stays out of that measure's mean.
    """
    rng = np.random.default_rng(seed)
    scores: Scores = defaultdict(lambda: defaultdict(list))
    chains = defaultdict(lambda: defaultdict(dict))
    for one in sorted(generations, key=lambda one: (one.condition, one.number, one.chain)):
        row = {name: function(one.language) for name, function in MEASURES.items()}
        scores[one.condition][one.number].append(row)
        chains[one.condition][one.chain][one.number] = row
    means = {
        (condition, number): _means(rows, rng)
        for condition, by_number in scores.items()
        for number, rows in by_number.items()
    }
    return {
        "summary": {
            f"{condition}_{name}": means[condition, max(by_number)][name]
            for condition, by_number in scores.items()
            for name in MEASURES
        },
        "generations": {
            f"{condition} {number}": {"condition": condition, "generation": number} | row
            for (condition, number), row in means.items()
        },
        "contrasts": _contrasts(scores, rng),
        "chains": {condition: dict(each) for condition, each in chains.items()},
    }


def _defined(rows: list[dict[str, float | None]], name: str) -> np.ndarray:
    """Return the values of a measure that are defined, as (chains, 1)."""
    return np.array([row[name] for row in rows if row[name] is not None]).reshape(-1, 1)


def _means(rows: list[dict[str, float | None]], rng: np.random.Generator) -> dict[str, Any]:
    means = {}
    for name in MEASURES:
        values = _defined(rows, name)
        interval = (
            hierarchical_bootstrap([values], [1], rng).interval if len(values) else [None] * 3
        )
        means |= zip((name, f"{name}_low", f"{name}_high"), interval, strict=True)
        means[f"{name}_chains"] = len(values)
    return means


def _contrasts(scores: Scores, rng: np.random.Generator) -> dict[str, dict[str, float]]:
    contrasts = {}
    for first, second in combinations(scores, 2):
        last = max(scores[first].keys() & scores[second].keys(), default=None)
        if last is None:
            continue
        for name in MEASURES:
            values = [_defined(scores[condition][last], name) for condition in (first, second)]
            if all(map(len, values)):
                interval = hierarchical_bootstrap(values, DIFFERENCE, rng).interval
                if min(map(len, values)) == 1:  # One chain says nothing of how chains vary.
                    interval = interval._replace(low=np.nan, high=np.nan)
                label = f"{first} - {second}: {name.replace('_', ' ')}"
                contrasts[label] = {"generation": last, **interval._asdict()}
    return contrasts
