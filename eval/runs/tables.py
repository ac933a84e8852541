"""Tables and messages for the terminal. Users' text is never read as markup or control codes."""

import math
import re
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from rich import box
from rich.console import Console
from rich.measure import Measurement
from rich.table import Table
from rich.text import Text

type Rows = Mapping[str, Mapping[str, Any]]

ABSENT = "–"
MINOR = ("_q1", "_q2", "_q3")
"""The endings of metrics that give way to the others where room is short."""
_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def format_value(value: Any) -> str:
    """Write a value as every table shows it."""
    if value is None:
        return ABSENT
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    if isinstance(value, Integral):
        return f"{int(value):,}"
    number = float(value)
    if not math.isfinite(number):
        return ABSENT
    if 0 < abs(number) < 0.0005:
        return f"{number:.1e}"
    return f"{number:,.1f}" if abs(number) >= 100 else f"{number:.3f}"


def scalar_columns(rows: Rows) -> list[str]:
    """The keys that hold single values, in the order of their first appearance."""
    cells = (cell for row in rows.values() for cell in row.items())
    return list(dict.fromkeys(k for k, v in cells if not isinstance(v, Mapping | list | tuple)))


def print_table(
    rows: Rows,
    columns: Sequence[str] | Mapping[str, str] | None = None,
    *,
    title: str = "",
    label: str = "",
    footer: Rows | None = None,
) -> None:
    """Print `{row name: {key: value}}`.

    `columns` picks the keys, or maps them to headings; `label` heads the column of row names;
    `footer` holds rows to set apart, such as `{"mean": summary}`.
    """
    if not isinstance(columns, Mapping):
        columns = {key: key.replace("_", " ") for key in columns or scalar_columns(rows)}
    table = Table(title=_plain(title) or None, title_justify="left", box=box.SIMPLE_HEAD)
    table.add_column(_plain(label), overflow="fold")
    for key, heading in columns.items():
        words = any(isinstance(row.get(key), str) for row in rows.values())
        table.add_column(_plain(heading), justify="left" if words else "right", overflow="fold")
    for section, style in ((rows, None), (footer or {}, "bold")):
        for name, row in section.items():
            cells = (_plain(format_value(row.get(key))) for key in columns)
            table.add_row(_plain(name), *cells, style=style)
        table.add_section()
    console = Console()
    if not console.is_terminal:
        # A log file has no right edge at which to fold a row.
        unbounded = console.options.update_width(10_000)
        console.width = max(console.width, Measurement.get(console, unbounded, table).maximum)
    console.print(table)


def say(text: str, style: str | None = None, *, stderr: bool = False) -> None:
    """Print a line as it is."""
    Console(stderr=stderr, soft_wrap=True).print(_plain(text), style=style)


def _plain(text: str) -> Text:
    return Text(_CONTROL_CODES.sub(lambda code: repr(code[0])[1:-1], str(text)))
