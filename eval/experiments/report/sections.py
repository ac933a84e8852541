"""The report's section on one run. Nothing here knows a kind of run, so every kind is shown."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ....worldmodel import Theory
from ....worldmodel.text.document import numbered_lines, read_theory
from ...runs import Run
from ...runs.pictures import FIGURE_TYPES, draw_curves, draw_grid, draw_pixels, embed_figure
from ...runs.settings import flatten
from ...runs.tables import MINOR, Rows, format_value, scalar_columns
from ...worldmodel.captions import captions, painted
from .curves import game_curves, logged_curves, mean_curve

SHOWN_APART = ("summary", "samples", "failures", "notes")
ROW_PARTS_SHOWN_APART = ("curves", "laws", "misfit")
MOST_ROWS = 500
MOST_LISTED = 12
MOST_CARDS = 12
GROUND = 219, 228, 240
"""The colour that shows through a law's picture. It is none of the games' colours."""


@dataclass(frozen=True)
class PageImage:
    caption: str
    address: str


@dataclass(frozen=True)
class PageTable:
    title: str
    columns: list[str]
    wordy: set[str]
    rows: dict[str, list[Any]]
    rows_left_out: int
    folded: bool


@dataclass(frozen=True)
class Laws:
    lines: list[str]
    illustrated: list[tuple[str, list[PageImage]]]
    """Each line with its pictures. It is empty if the lines are not the symbolic model's text."""


@dataclass(frozen=True)
class Section:
    name: str
    run: Run
    is_open: bool
    cards: dict[str, Any]
    charts: list[PageImage]
    figures: list[PageImage]
    tables: list[PageTable]
    laws: dict[str, Laws]
    samples: list[dict[str, Any]]
    failures: dict[str, str]
    notes: list[str]
    settings: dict[str, str]


def section_of(name: str, run: Run, is_open: bool) -> Section:
    results = run.results() if run.finished else {}
    summary = flatten(results.get("summary") or {})
    known = [item for item in summary.items() if item[1] is not None]
    rest = {key: value for key, value in results.items() if key not in SHOWN_APART}
    figures = sorted(p for p in (run.folder / "figures").rglob("*") if p.suffix in FIGURE_TYPES)
    cards = dict([item for item in known if not item[0].endswith(MINOR)][:MOST_CARDS])
    rest |= {"summary": summary} if len(known) > len(cards) else {}
    return Section(
        name,
        run,
        is_open,
        cards,
        list(_charts(run, results)) if is_open else [],
        [PageImage(path.stem, embed_figure(path)) for path in figures],
        list(_tables(rest)),
        {
            game: _laws(row["laws"])
            for game, row in results.get("games", {}).items()
            if row.get("laws")
        },
        [_sample(sample) for sample in results.get("samples", [])],
        results.get("failures") or {},
        [*results.get("notes", []), *([] if run.finished else ["This run has not finished."])],
        {key: _brief(value, exact=True) for key, value in flatten(run.settings).items()},
    )


def make_table(title: str, rows: Rows, folded: bool = False) -> PageTable:
    """Build a table for the page, leaving out the columns that are empty in every row."""
    shown = {
        name: {key: _cell(value) for key, value in row.items() if key not in ROW_PARTS_SHOWN_APART}
        for name, row in list(rows.items())[:MOST_ROWS]
    }
    columns = [
        c for c in scalar_columns(shown) if any(r.get(c) is not None for r in shown.values())
    ]
    columns.sort(key=lambda column: column.endswith(MINOR))
    cells = {name: [row.get(column) for column in columns] for name, row in shown.items()}
    wordy = {key for row in shown.values() for key, cell in row.items() if isinstance(cell, str)}
    return PageTable(title, columns, wordy, cells, len(rows) - len(shown), folded)


def _laws(lines: list[str]) -> Laws:
    """Add pictures to a theory's lines, unless they are of an older version or another kind."""
    try:
        theory = Theory(**vars(read_theory(numbered_lines("\n".join(lines)))))
    except ValueError:
        return Laws(lines, [])
    illustrated = [
        (
            text,
            [PageImage(name, draw_pixels(painted(figure, GROUND))) for name, figure in named],
        )
        for text, named in captions(theory)
    ]
    return Laws(lines, illustrated)


def _charts(run: Run, results: Mapping[str, Any]) -> Iterator[PageImage]:
    for name, curve in logged_curves(run).items():
        yield PageImage(name, draw_curves({0: [curve]}))
    for name, curves in game_curves(results).items():
        caption = name if len(curves) == 1 else f"{name}: each game, and the mean"
        yield PageImage(caption, draw_curves({0: [mean_curve(curves)]}, curves))


def _tables(values: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[PageTable]:
    """The tables at any depth. Those of the top level are open, and the rest start folded."""
    title, deep = " › ".join(path), len(path) != 1
    nested = {key: value for key, value in values.items() if isinstance(value, dict) and value}
    if path and len(nested) == len(values) and (table := make_table(title, nested, deep)).columns:
        yield table
        for name, row in nested.items():
            for key, value in row.items():
                if isinstance(value, dict) and key not in ROW_PARTS_SHOWN_APART:
                    yield from _tables(value, (*path, name, key))
        return
    single = {}
    for key, value in values.items():
        if key in nested:
            yield from _tables(value, (*path, key))
        elif isinstance(value, list) and len(value) > MOST_LISTED:
            items = {str(number): {"": item} for number, item in enumerate(value, 1)}
            yield make_table(" › ".join((*path, key)), items, folded=True)
        else:
            single[key] = {"": value}
    if (table := make_table(title or "other results", single)).columns:
        yield replace(table, folded=deep or len(single) > MOST_LISTED)


def _cell(value: Any) -> Any:
    return _brief(value) or None if isinstance(value, list) else value


def _brief(value: Any, exact: bool = False) -> str:
    if not isinstance(value, list):
        return str(value) if exact and value is not None else format_value(value)
    shown = value if exact else value[:MOST_LISTED]
    parts = [
        f"[{_brief(item, exact)}]" if isinstance(item, list) else _brief(item, exact)
        for item in shown
    ]
    return ", ".join(parts) + (f", … ({len(value):,} in all)" if len(parts) < len(value) else "")


def _sample(sample: Mapping[str, Any]) -> dict[str, Any]:
    panels = [
        {**panel, "image": draw_grid(grid, sample["palette"]), "width": len(grid[0])}
        if (grid := panel.get("grid")) and grid[0]
        else {"text": "empty", **panel}
        for panel in sample["panels"]
    ]
    return {**sample, "panels": panels}
