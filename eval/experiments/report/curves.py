"""The learning curves that a run holds, in its metrics and in its results."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...runs import Run
from ...runs.pictures import Curve
from ...runs.results import is_number
from ...runs.settings import flatten

WINDOW = 20


def logged_curves(run: Run) -> dict[str, Curve]:
    """Return a curve against `step` for each number in `metrics.jsonl`."""
    curves: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for line in run.metrics():
        if is_number(line.get("step")):
            for name, value in flatten(line).items():
                if name != "step" and is_number(value):
                    curves[name].append((line["step"], value))
    return dict(curves)


def game_curves(results: Mapping[str, Any]) -> dict[str, list[Curve]]:
    """For each metric, every game's curve, smoothed by a trailing mean."""
    curves: dict[str, list[Curve]] = defaultdict(list)
    for game in results.get("games", {}).values():
        for name, values in (game.get("curves") or {}).items():
            if curve := _smoothed(values):
                curves[name].append(curve)
    return dict(curves)


def mean_curve(curves: Sequence[Curve]) -> Curve:
    """The mean at each step. A curve that has ended keeps its last value."""
    steps = sorted({step for curve in curves for step, _ in curve})
    means = np.mean([np.interp(steps, *np.transpose(curve)) for curve in curves], axis=0)
    return list(zip(steps, means.tolist(), strict=True))


def _smoothed(values: Sequence[Any]) -> Curve:
    steps = [step for step, value in enumerate(values, 1) if is_number(value)]
    known = [values[step - 1] for step in steps]
    if not all(isinstance(value, int) for value in known):
        known = [float(np.mean(known[max(0, n - WINDOW) : n])) for n in range(1, len(known) + 1)]
    return list(zip(steps, known, strict=True))
