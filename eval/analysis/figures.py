"""A figure for each table of an analysis's results, as SVG for the report and as PDF."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy import stats

from ..runs.pictures import COLOURS, colour, saved_figure
from .intervals import ENDS, without_intervals
from .iterated import MEASURES
from .predictors import OUTCOME, PREDICTORS

type Results = Mapping[str, Any]
type Rows = Collection[Mapping[str, Any]]

MOST_NAMES_DRAWN = 40
MOST_SYMBOLS_DRAWN = 16
LONGEST_LABEL = 36
GREY, PALE = "#64748b", "#93b4f5"
SHAPES = "os^DvP*X<>hdp"
"""The shapes of markers. Their number shares no factor with the colours', so all pairs occur."""
WHISKERS: Any = {"ecolor": "black", "elinewidth": 0.8, "capsize": 2, "capthick": 0.8}


def draw_figures(results: Results, folder: Path) -> None:
    """Draw whichever of `FIGURES` the results have a table for."""
    for table, draw in FIGURES.items():
        if results.get(table):
            with saved_figure(folder, table, (5.4, 3.0)) as figure:
                draw(figure, results)


def mark(number: int) -> dict[str, Any]:
    """The shape and colours of a symbol or a series. The first 208 all differ."""
    hollow = number // (len(SHAPES) * len(COLOURS)) % 2
    return {
        "marker": SHAPES[number % len(SHAPES)],
        "color": colour(number),
        "markerfacecolor": "white" if hollow else colour(number),
        "clip_on": False,
    }


def _dictionary(figure: Figure, results: Results) -> None:
    entries = dict(islice(results["dictionary"].items(), MOST_NAMES_DRAWN))
    places = defaultdict(list)
    for row, entry in enumerate(entries.values()):
        for place, symbol in enumerate(entry["message"].split()[:MOST_SYMBOLS_DRAWN], 1):
            places[symbol].append((place, row))
    longest = max((place for found in places.values() for place, _ in found), default=1)
    figure.set_size_inches(max(5.4, 2.6 + 0.36 * longest), 0.9 + 0.17 * len(entries))
    symbols, purity = figure.subplots(1, 2, sharey=True, width_ratios=(3, 1))
    beside: Any = {"xytext": (5, 0), "textcoords": "offset points", "va": "center", "fontsize": 7}
    for number, (symbol, found) in enumerate(places.items()):
        symbols.plot(*np.transpose(found), linestyle="", **mark(number))
        for point in found:
            symbols.annotate(_short(symbol, 6), point, **beside)
    symbols.set_yticks(range(len(entries)), map(_short, entries), fontsize=7)
    symbols.set(xlabel="position in the name", ylabel="meaning", xticks=range(1, longest + 1))
    symbols.set(xlim=(0.6, longest + 0.8), ylim=(len(entries) - 0.5, -0.5))
    symbols.grid(False)
    shares = [_purity(entry["purity"], entry["episodes"]) for entry in entries.values()]
    _bars(purity, shares, "purity")
    purity.set_xlim(0, 1)
    if len(entries) < len(results["dictionary"]):
        symbols.set_title(f"the first {len(entries)} of {len(results['dictionary']):,}", fontsize=8)


def _purity(share: float, episodes: int) -> dict[str, float]:
    low, high = stats.binomtest(round(share * episodes), episodes).proportion_ci(method="wilson")
    return {"purity": share, "purity_low": low, "purity_high": high}


def _decoding(figure: Figure, results: Results) -> None:
    axes = _against_the_null(figure, results["decoding"], "accuracy")
    axes.set(xlabel="share of held-out episodes identified", ylabel="decoder", xlim=(0, 1))


def _lesions(figure: Figure, results: Results) -> None:
    panels, rows = figure.subplots(1, 2, sharey=True), results["lesions"]
    for axes, score in zip(panels, ("cell_accuracy", "exact_match"), strict=True):
        _bars(axes, rows.values(), score)
        axes.axvline(rows["intact"][score], color=GREY, linestyle="--", linewidth=1)
        axes.set_xlim(0, 1)
    _name_rows(panels[0], rows)
    panels[0].set_ylabel("lesion of the message")


def _serial_execution(figure: Figure, results: Results) -> None:
    axes, rows = figure.subplots(), list(results["serial_execution"].values())
    for number, grid in enumerate(without_intervals(rows[0])):
        _curve(axes, range(1, len(rows) + 1), rows, grid, number, grid)
    axes.set(xlabel="symbols read", ylabel="cell accuracy against each grid", ylim=(0, 1.02))
    figure.legend(loc="outside upper center", ncols=3)


def _transmission(figure: Figure, results: Results) -> None:
    curves, original = results["transmission"], results["co_adaptation"]["original executor"]
    splits = without_intervals(original)
    panels = np.atleast_1d(figure.subplots(1, len(splits)))
    for axes, split in zip(panels, splits, strict=True):
        for number, (listener, rows) in enumerate(curves.items()):
            _curve(axes, [int(step) for step in rows], rows.values(), split, number, listener)
        axes.axhline(original[split], color=GREY, linestyle="--", label="original executor")
        low, high = (_floats([original], split + end).item() for end in ENDS)
        axes.axhspan(low, high, color=GREY, alpha=0.15, linewidth=0)
        axes.set(xlabel="training steps", ylabel=f"exact match, {_words(split)}", ylim=(0, None))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)


def _runs(figure: Figure, results: Results) -> None:
    axes, tasks = figure.subplots(), defaultdict(list)
    for row in results["runs"].values():
        if row["nearest_neighbour"] is not None:
            tasks[f"{_short(row['source'])}, {row['meanings']} rules"].append(row)
    for number, (label, rows) in enumerate(tasks.items()):
        keys = "nearest_neighbour", "exact_match"
        (x, y), (xerr, yerr) = ([part(rows, key) for key in keys] for part in (_floats, _reach))
        axes.errorbar(x, y, yerr, xerr, linestyle="", elinewidth=0.6, label=label, **mark(number))
    axes.set(xlabel="the message identifies the rule (nearest neighbour)", ylabel="exact match")
    axes.set(xlim=(0, None), ylim=(0, None))
    if tasks:
        figure.legend(loc="outside upper right")


def _libraries(figure: Figure, results: Results) -> None:
    figure.set_figwidth(8)
    panels = figure.subplots(1, len(PREDICTORS), sharey=True)
    for axes, name in zip(panels, PREDICTORS, strict=True):
        for number, (library, row) in enumerate(results["libraries"].items()):
            point = _floats([row], name), row[OUTCOME]
            axes.plot(*point, linestyle="", label=_short(library), **mark(number))
        axes.set(xlabel=_words(name))
        axes.xaxis.set_major_locator(MaxNLocator(3))
    panels[0].set(ylabel="names for each operation", ylim=(0, 1.05))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=6)


def _larc(figure: Figure, results: Results) -> None:
    axes = _against_the_null(figure, results["larc"], "r")
    axes.set(xlabel="Mantel r", ylabel="similarities")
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
            _curve(axes, _floats(means, "generation"), means, name, shade, _short(condition))
        axes.set(xlabel="generation", ylabel=_words(name))
    panels[0].set_ylim(0, 1.05)
    panels[0].legend()


FIGURES: dict[str, Callable[[Figure, Results], None]] = {
    "dictionary": _dictionary,
    "decoding": _decoding,
    "lesions": _lesions,
    "serial_execution": _serial_execution,
    "transmission": _transmission,
    "runs": _runs,
    "libraries": _libraries,
    "larc": _larc,
    "generations": _generations,
}


def _against_the_null(figure: Figure, rows: Results, key: str) -> Axes:
    axes, null = figure.subplots(), _floats(rows.values(), "null_95")
    _bars(axes, rows.values(), key)
    _name_rows(axes, rows, longest=50)
    label = "95th percentile of the null"
    axes.plot(null, range(len(rows)), "|", color=colour(1), markersize=14, mew=2, label=label)
    figure.legend(loc="outside upper right")
    return axes


def _bars(axes: Axes, rows: Rows, key: str) -> None:
    values, reach = _floats(rows, key), _reach(rows, key)
    axes.barh(range(len(rows)), values, 0.65, xerr=reach, color=PALE, error_kw=WHISKERS)
    axes.set_xlabel(_words(key))


def _name_rows(axes: Axes, names: Collection[str], longest: int = LONGEST_LABEL) -> None:
    axes.set_yticks(range(len(names)), [_short(_words(name), longest) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)


def _curve(axes: Axes, steps: Any, rows: Rows, key: str, number: int, label: str) -> None:
    low, high = (_floats(rows, key + end) for end in ENDS)
    axes.fill_between(steps, low, high, color=colour(number), alpha=0.2, linewidth=0)
    axes.plot(steps, _floats(rows, key), markersize=4, label=label, **mark(number))
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))


def _reach(rows: Rows, key: str) -> np.ndarray:
    """Return how far each interval reaches below and above its value, as (2, rows)."""
    return np.abs([_floats(rows, key + end) - _floats(rows, key) for end in ENDS])


def _floats(rows: Rows, key: str) -> np.ndarray:
    """A column, with NaN where it has no value."""
    return np.array([row.get(key) for row in rows], float)


def _words(key: str) -> str:
    return key.replace("_", " ")


def _short(text: str, longest: int = LONGEST_LABEL) -> str:
    text = "".join(character for character in text if character.isprintable())
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
