"""Across libraries: the four quantities with which the paper tried to predict a code's collapse.

The paper names them without defining them, so the definitions are ours.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

import numpy as np

from ...envs.referential import Library
from ...envs.referential.accuracy import accuracy
from ...envs.referential.seats import Answers
from .across import FEWEST_RUNS, rho_with_interval
from .mechanism import encoder_identity
from .naming import collapse
from .study import Study

PREDICTORS = ("operations", "confusability", "partial_credit", "message_value")
OUTCOME = "names_per_meaning"

type Row = Mapping[str, Any]


def predictors(study: Study) -> dict[str, Any]:
    """Measure one run's predictors and outcome on single operations.

    The result is empty for real rules, and for a continuous channel.
    """
    library = study.source
    if not (isinstance(library, Library) and study.discrete and len(library.operations) > 1):
        return {}
    played, singles = study.played("singles"), library.split("singles")
    episodes = played.episodes
    outputs, _ = library.machine.run(library.programs[singles], episodes.queries, library.canvas)
    spill = np.zeros(len(episodes), np.int64)
    answers = (Answers(grids, spill) for grids in (*outputs, episodes.queries))
    credit = np.array([accuracy(each, episodes).cell_accuracy for each in answers])
    identity = encoder_identity(played, study.pair.speaker).get("encoder_identity")
    return {
        "library": library.name,
        "operations": len(singles),
        "confusability": None if identity is None else 1 - identity,
        "partial_credit": float(credit[:-1][singles[:, None] != episodes.rules].mean()),
        "message_value": float(1 - credit.mean(axis=1).max()),
        OUTCOME: collapse(study.language("singles"))[OUTCOME],
    }


def across_libraries(runs: Iterable[Row], seed: int = 0) -> dict[str, Any]:
    """Each library's means over its runs, and Spearman's rho of each predictor with the outcome.

    The unit is the library, as its runs share their predictors. Empty with too few libraries.
    """
    grouped = defaultdict(list)
    for run in filter(None, runs):
        grouped[run["library"]].append(run)
    if len(grouped) < FEWEST_RUNS:
        return {}
    libraries = {
        name: {key: _mean(run[key] for run in rows) for key in (*PREDICTORS, OUTCOME)}
        for name, rows in grouped.items()
    }
    rng, table = np.random.default_rng(seed), {}
    for name in PREDICTORS:
        points = [(row[name], row[OUTCOME]) for row in libraries.values() if row[name] is not None]
        if len(points) >= FEWEST_RUNS:
            table[name] = rho_with_interval(np.array(points), rng) | {"libraries": len(points)}
    return {"libraries": libraries, "predictors": table}


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
