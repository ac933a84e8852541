"""Print a benchmark's figures beside its baselines and the published figures."""

import math
from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import Any

from ..runs.tables import ABSENT, print_table, say
from .benchmark import HELD_OUT
from .figures import FIGURES, split_name

type Results = Mapping[str, Any]


def print_results(results: Results) -> None:
    """Print each game's figures, unless the split is held out, and then the suite's."""
    if results["split"] != HELD_OUT:
        _print_games(results["games"])
    published = dict(zip(ascii_lowercase, _applying(results), strict=False))
    rows = {
        _heading(name): _row(name, results, published)
        for name, figure in results["figures"].items()
        if _is_shown(name, [figure["estimate"]])
    }
    count, seeds = len(results["games"]), _seeds(results["seeds"])
    games = f"{count} game{'s' * (count > 1)}"
    say("{suite}, split {split}, {form} form: ".format(**results) + f"{games}, {seeds}")
    print_table(rows, {key: key for key in next(iter(rows.values()))})
    say("Brackets hold 95% intervals over seeds and games, or one game's test episodes.", "dim")
    for name, baseline in results["baselines"].items():
        if baseline["shipped"]:
            failed = f", with {baseline['failed']} failures" if baseline["failed"] else ""
            say(f"{name} was measured for this release, on {_seeds(baseline['seeds'])}{failed}.")
    for mark, found in published.items():
        say(f"({mark}) {found['who']}: {found['conditions']}")
    for note in results["notes"]:
        say(note, "yellow")


def _print_games(games: Mapping[str, Mapping[str, Any]]) -> None:
    keys = [
        key
        for key in next(iter(games.values()))
        if key != "peak_mb" and _is_shown(key, [row[key] for row in games.values()])
    ]
    rows = {
        game: {key: _with_interval({"estimate": row[key]}) for key in keys}
        for game, row in games.items()
    }
    print_table(rows, {key: FIGURES[key].heading.partition(",")[0] for key in keys}, label="game")


def _is_shown(name: str, values: Sequence[float | None]) -> bool:
    return not split_name(name)[1].is_extra or any(value is not None for value in values)


def _applying(results: Results) -> list[Results]:
    """The published results that have a figure of this table, or that are only words."""
    return [
        found
        for found in results["published"]
        if not found["figures"] or found["figures"].keys() & results["figures"].keys()
    ]


def _row(name: str, results: Results, published: Mapping[str, Results]) -> dict[str, str]:
    row = {results["subject"]: _with_interval(results["figures"][name])}
    for baseline, found in results["baselines"].items():
        row.setdefault(baseline, _with_interval(found["figures"].get(name)))
    if any(found["figures"] for found in published.values()):
        theirs = {mark: found["figures"].get(name) for mark, found in published.items()}
        shown = (f"{value:g} ({mark})" for mark, value in theirs.items() if value is not None)
        row["published"] = ", ".join(shown)
    return row


def _heading(name: str) -> str:
    game, figure = split_name(name)
    return f"{game}: {figure.heading}" if game else figure.heading


def _with_interval(figure: Mapping[str, float | None] | None) -> str:
    if figure is None or figure["estimate"] is None:
        return ABSENT
    estimate, *ends = _written([value for value in figure.values() if value is not None])
    return f"{estimate} [{', '.join(ends)}]" if ends else estimate


def _written(values: Sequence[float]) -> list[str]:
    """Write numbers with the same number of decimals, which is none if all are whole."""
    largest = max(map(abs, values))
    decimals = 3 if largest <= 1 else 2 if largest < 10 else 1
    if all(math.isclose(value, round(value)) for value in values):
        decimals = 0
    return [f"{value:,.{decimals}f}" for value in values]


def _seeds(seeds: Sequence[int]) -> str:
    return f"seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}"
