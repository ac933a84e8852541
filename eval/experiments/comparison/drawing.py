"""Show a comparison. Every run is drawn, since a mean of few runs can hide two outcomes."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...runs.tables import ABSENT, format_value, print_table, say
from .conditions import COMMAND
from .differing import describe

STRIP_WIDTH = 31
MOST_NAMES_SHOWN = 6
CAVEATS = {
    "left_out": "Left out, since some run has no score there",
    "unfinished": "Left out as unfinished",
    "without_settings": "Files that do not record their settings, which may differ",
    "with_failures": "Runs in which something failed",
}
RUN_COLOUR, MEAN_COLOUR = "#2563eb", "#111827"


def print_comparison(results: Mapping[str, Any]) -> None:
    for measure in _measures(results):
        _print_measure(measure)
    if results["differing_settings"]:
        say("Settings that differ", "bold")
        for key, values in results["differing_settings"].items():
            say(f"  {describe(key, values)}")
    if COMMAND in results["differing_settings"]:
        say("These are runs of different commands, whose budgets may be unequal.", "yellow")
    if any(row["runs"] == 1 for row in results["conditions"].values()):
        say("A condition with one run shows no variation between runs, only between programs.")
    for key, caveat in CAVEATS.items():
        if names := results[key]:
            shown = ", ".join(names[:MOST_NAMES_SHOWN]) + ", …" * (len(names) > MOST_NAMES_SHOWN)
            say(f"{caveat} ({len(names)}): {shown}", "yellow")


def draw_comparison(results: Mapping[str, Any], folder: Path) -> None:
    """Draw each run as a dot, and each condition's mean with its interval."""
    from ...runs.pictures import saved_figure

    measures, names = _measures(results), list(results["conditions"])
    with saved_figure(folder, "runs", (8, 1.3 + 0.45 * len(names)), ".png") as figure:
        panels = figure.subplots(1, len(measures), sharex=True, sharey=True, squeeze=False)[0]
        for axes, measure in zip(panels, measures, strict=True):
            for line, row in enumerate(measure["conditions"].values()):
                values = list(row["run_means"].values())
                heights = line - np.linspace(0.12, 0.3, len(values))
                axes.plot(values, heights, "o", color=RUN_COLOUR, alpha=0.7, markeredgewidth=0)
                axes.plot([row["low"], row["high"]], [line + 0.1] * 2, color=MEAN_COLOUR)
                axes.plot(row["mean"], line + 0.1, "D", color=MEAN_COLOUR, markersize=5)
            table = measure["table"].removeprefix("splits.").removesuffix(".programs")
            axes.set_xlabel(f"{measure['metric']}, {table}".replace("_", " "))
        panels[0].set_yticks(range(len(names)), names)
        panels[0].set_ylim(len(names) - 0.5, -0.6)
        keys = ["a run", "95% interval", "mean"]
        figure.legend(panels[0].lines[:3], keys, loc="outside upper right", ncols=len(keys))


def _measures(results: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [results, results["beside"]] if "beside" in results else [results]


def _print_measure(results: Mapping[str, Any]) -> None:
    conditions = results["conditions"]
    every = [value for row in conditions.values() for value in row["run_means"].values()]
    low, high = min(every), max(every)
    axis = f"each run, {format_value(low)} to {format_value(high)}"
    rows = {
        name: {
            "runs": row["runs"],
            "mean": row["mean"],
            "95% interval": _interval(row["low"], row["high"]),
            axis: _strip(list(row["run_means"].values()), low, high),
        }
        for name, row in conditions.items()
    }
    programs = results["summary"]["programs"]
    print_table(rows, title=f"{results['metric']} over {programs} of {results['table']}")
    for kind in ("difference", "interaction"):
        for name, row in results[f"{kind}s"].items():
            say(name, "bold")
            for line in _describe(row[kind], row):
                say(f"  {line}")


def _describe(estimate: float, row: Mapping[str, Any]) -> list[str]:
    p = "no p, for nothing varies" if row["p"] is None else f"p = {format_value(row['p'])}"
    lines = [f"{format_value(estimate)}, 95% interval {_interval(row['low'], row['high'])}, {p}"]
    tests = []
    if row.get("welch_p") is not None:
        tests.append(f"Welch {format_value(row['welch_p'])}")
    if row.get("permutation_p") is not None:
        kind = "exact" if row["permutation_exact"] else "sampled"
        p, least = (format_value(row[key]) for key in ("permutation_p", "smallest_permutation_p"))
        tests.append(f"{kind} permutation {p} (least possible {least})")
    if tests:
        lines.append(f"Tests of the runs' means, for these programs only: {', '.join(tests)}")
    return lines


def _interval(low: float | None, high: float | None) -> str:
    return ABSENT if low is None else f"{format_value(low)} to {format_value(high)}"


def _strip(values: list[float], low: float, high: float) -> str:
    """Draw a line of text with a dot for each run, or their number where several coincide."""
    span = high - low or 1.0
    counts = Counter(round((value - low) / span * (STRIP_WIDTH - 1)) for value in values)
    return "".join("·●23456789+"[min(counts[place], 10)] for place in range(STRIP_WIDTH))
