"""A figure for each table of an analysis's results, saved where the report finds it."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...envs.storage import atomic_path
from ..report.pictures import STYLE, colour
from .iterated import MEASURES
from .language import number

type Results = Mapping[str, Any]

MOST_NAMES_DRAWN = 40
MOST_SYMBOLS_DRAWN = 16
LONGEST_LABEL = 36
GREY = "#64748b"


def draw_figures(results: Results, folder: Path, suffix: str = ".svg") -> None:
    """Draw whichever of `FIGURES` the results have a table for."""
    style: Any = STYLE | {"text.parse_math": False, "svg.fonttype": "none", "axes.axisbelow": True}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        # The text of an SVG is drawn by its viewer, whose fonts cover more scripts than ours.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for table, draw in FIGURES.items():
            if results.get(table):
                figure = Figure((5.4, 3.0), layout="constrained")
                draw(figure, results)
                with atomic_path(folder / "figures" / f"{table}{suffix}") as scratch:
                    figure.savefig(scratch)


def _dictionary(figure: Figure, results: Results) -> None:
    entries = dict(islice(results["dictionary"].items(), MOST_NAMES_DRAWN))
    names = [entry["message"].split()[:MOST_SYMBOLS_DRAWN] for entry in entries.values()]
    figure.set_figheight(0.8 + 0.17 * len(entries))
    symbols, purity = figure.subplots(1, 2, sharey=True, width_ratios=(3, 1))
    shades = iter(number(symbol for name in names for symbol in name) % 20)
    palette = matplotlib.colormaps["tab20"]
    for row, name in enumerate(names):
        places = np.arange(len(name))
        colours = [palette(next(shades), alpha=0.6) for _ in name]
        symbols.barh(row, np.ones(len(name)), 1, places + 0.5, color=colours, edgecolor="white")
        for place, symbol in enumerate(name, 1):
            symbols.text(place, row, _short(symbol, 6), ha="center", va="center", fontsize=7)
    symbols.set_yticks(range(len(entries)), map(_short, entries), fontsize=7)
    symbols.set(xlabel="position in the name", ylim=(len(entries) - 0.5, -0.5))
    symbols.xaxis.set_major_locator(MaxNLocator(integer=True))
    symbols.grid(False)
    purity.barh(range(len(entries)), [entry["purity"] for entry in entries.values()], color=GREY)
    purity.set(xlabel="purity", xlim=(0, 1))
    if len(entries) < len(results["dictionary"]):
        symbols.set_title(f"the first {len(entries)} of {len(results['dictionary']):,}", fontsize=8)


def _decoding(figure: Figure, results: Results) -> None:
    axes, rows = figure.subplots(), results["decoding"]
    _bars(axes, rows, "accuracy")
    null = [row["null_95"] for row in rows.values()]
    axes.plot(null, range(len(rows)), "|", color="black", markersize=18, label="95% of the null")
    axes.set(xlabel="held-out episodes whose meaning is identified", xlim=(0, 1))
    figure.legend(loc="outside upper right", frameon=False)


def _lesions(figure: Figure, results: Results) -> None:
    panels = figure.subplots(1, 2, sharey=True)
    for axes, score in zip(panels, ("cell_accuracy", "exact_match"), strict=True):
        _bars(axes, results["lesions"], score)
        axes.axvline(results["lesions"]["intact"][score], color=GREY, linestyle="--", linewidth=1)
        axes.set_xlim(0, 1)


def _serial_execution(figure: Figure, results: Results) -> None:
    axes, rows = figure.subplots(), list(results["serial_execution"].values())
    for shade, grid in enumerate(rows[0]):
        values = [row[grid] for row in rows]
        axes.plot(range(1, len(rows) + 1), values, "o-", color=colour(shade), label=grid)
    axes.set(xlabel="symbols read", ylabel="cell accuracy against each grid", ylim=(0, 1.02))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False)


def _transmission(figure: Figure, results: Results) -> None:
    curves, originals = results["transmission"], results["co_adaptation"]["original executor"]
    panels = np.atleast_1d(figure.subplots(1, len(originals)))
    for axes, (score, original) in zip(panels, originals.items(), strict=True):
        for shade, (listener, rows) in enumerate(curves.items()):
            steps, values = [int(step) for step in rows], [row[score] for row in rows.values()]
            axes.plot(steps, values, ".-", color=colour(shade), label=listener)
        axes.axhline(original, color=GREY, linestyle="--", label="original executor")
        axes.set(xlabel="steps", title=_words(score), ylim=(0, None))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)


def _runs(figure: Figure, results: Results) -> None:
    axes, points = figure.subplots(), defaultdict(list)
    for row in results["runs"].values():
        if row["nearest_neighbour"] is not None:
            label = f"{_short(row['source'])}, {row['meanings']} rules"
            points[label].append((row["nearest_neighbour"], row["exact_match"]))
    for shade, (label, runs) in enumerate(points.items()):
        axes.scatter(*np.transpose(runs), color=colour(shade), label=label, clip_on=False)
    axes.set(xlabel="the message identifies the rule (nearest neighbour)", ylabel="exact match")
    axes.set(xlim=(0, None), ylim=(0, None))
    if points:
        figure.legend(loc="outside upper right")


def _larc(figure: Figure, results: Results) -> None:
    axes = figure.subplots()
    _bars(axes, results["larc"], "r", longest=50)
    axes.set_xlabel("Mantel r")
    axes.xaxis.set_major_locator(MaxNLocator(4))


def _generations(figure: Figure, results: Results) -> None:
    figure.set_figwidth(7)
    panels = figure.subplots(1, len(MEASURES))
    for axes, name in zip(panels, MEASURES, strict=True):
        for shade, (condition, chains) in enumerate(results["chains"].items()):
            for rows in chains.values():
                steps, values = list(map(int, rows)), _floats(rows.values(), name)
                axes.plot(steps, values, color=colour(shade), alpha=0.25, linewidth=0.7)
            means = [
                row for row in results["generations"].values() if row["condition"] == condition
            ]
            keys = ("generation", name, f"{name}_low", f"{name}_high")
            steps, mean, low, high = (_floats(means, key) for key in keys)
            axes.fill_between(steps, low, high, color=colour(shade), alpha=0.2, linewidth=0)
            axes.plot(steps, mean, ".-", color=colour(shade), linewidth=2, label=_short(condition))
        axes.set(xlabel="generation", ylabel=_words(name))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    panels[0].set_ylim(0, 1.05)
    panels[0].legend(frameon=False)


FIGURES: dict[str, Callable[[Figure, Results], None]] = {
    "dictionary": _dictionary,
    "decoding": _decoding,
    "lesions": _lesions,
    "serial_execution": _serial_execution,
    "transmission": _transmission,
    "runs": _runs,
    "larc": _larc,
    "generations": _generations,
}


def _bars(axes: Axes, rows: Results, key: str, longest: int = LONGEST_LABEL) -> None:
    axes.barh(range(len(rows)), _floats(rows.values(), key), 0.65, color=colour(0))
    axes.set_yticks(range(len(rows)), [_short(_words(name), longest) for name in rows])
    axes.set(xlabel=_words(key), ylim=(len(rows) - 0.5, -0.5))


def _floats(rows: Any, key: str) -> np.ndarray:
    """A column, with NaN for None."""
    return np.array([row[key] for row in rows], float)


def _words(key: str) -> str:
    return key.replace("_", " ")


def _short(text: str, longest: int = LONGEST_LABEL) -> str:
    text = "".join(character for character in text if character.isprintable())
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
