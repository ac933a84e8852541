"""Read a delimited text table by the names of its columns."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ...envs.errors import InputError

DELIMITERS = ",\t;|"
HEADER_WITHIN_LINES = 20
MOST_BYTES = 100_000_000
MISSING = {
    *("NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL"),
    *("#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!"),
}
"""What R, pandas, databases and spreadsheets write in place of a value."""


@dataclass(frozen=True)
class Sheet:
    """The rows below a header, each with the line of the file on which it ends."""

    path: Path
    header: list[str]
    rows: list[list[str]]
    lines: list[int]

    def names(self, pattern: str) -> list[str]:
        """The names of the columns that match a regular expression."""
        return [name for name in self.header if re.fullmatch(pattern, name)]

    def column(self, name: str, allow_empty: bool = False) -> list[str]:
        """The cells of a column. A name may be repeated only if nobody asks for it."""
        if self.header.count(name) > 1:
            raise InputError(f"{self.path} has more than one column named {name!r}.")
        at = self.header.index(name)
        cells = [row[at] for row in self.rows]
        if allow_empty:
            return cells
        for row, cell in enumerate(cells):
            if not cell:
                raise self.error(row, f"the {name} is empty")
            if cell in MISSING:
                raise self.error(
                    row,
                    f"the {name} is {cell!r}, which marks a missing value. Remove the row or, if "
                    "it is meant, write it another way, such as a list of quoted symbols: "
                    f"[{' '.join(map(repr, cell))}]",
                )
        return cells

    def error(self, row: int, cause: str) -> InputError:
        """The error for a fault in one row."""
        return InputError(f"{self.path}, line {self.lines[row]}: {cause}.")


def read_sheet(path: Path, required: Sequence[str]) -> Sheet:
    """Read a table whose header has a match for each of the regular expressions in `required`.

    The header decides the delimiter, whatever the file's suffix. Its names are put in lower case,
    with underscores for spaces. Lines above it, blank lines and repeats of it are skipped.
    """
    text = _read_text(path)
    for delimiter in DELIMITERS:
        records = _records(path, text, delimiter, strict=False)
        for line, cells in islice(records, HEADER_WITHIN_LINES):
            header = _as_header(cells)
            if all(any(re.fullmatch(want, name) for name in header) for want in required):
                return _below(path, header, line, _records(path, text, delimiter, strict=True))
    wanted = ", ".join(want.removesuffix(".*").replace("|", " or ") for want in required)
    raise InputError(
        f"{path} has no header with the columns {wanted}, separated by commas, tabs or semicolons."
    )


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is larger than {MOST_BYTES // 10**6} MB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from error


def _records(
    path: Path, text: str, delimiter: str, strict: bool
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    try:
        for cells in reader:
            stripped = [unicodedata.normalize("NFC", cell.strip()) for cell in cells]
            if any(stripped):
                yield reader.line_num, stripped
    except csv.Error as error:
        if strict:
            raise InputError(f"{path}, line {reader.line_num}: bad quoting ({error}).") from error


def _as_header(cells: list[str]) -> list[str]:
    return ["_".join(cell.lower().split()) for cell in cells]


def _below(
    path: Path, header: list[str], header_line: int, records: Iterator[tuple[int, list[str]]]
) -> Sheet:
    rows, lines = [], []
    for line, cells in records:
        if line <= header_line or _as_header(cells) == header:
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under {len(header)} column names. "
                "Put quotes around a cell that contains the delimiter."
            )
        rows.append(cells + [""] * (len(header) - len(cells)))
        lines.append(line)
    if not rows:
        raise InputError(f"{path} has a header but no rows.")
    return Sheet(path, header, rows, lines)
