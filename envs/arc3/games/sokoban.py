"""Read Sokoban levels from text files: XSB and .sok, plain or with run-length rows."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from .board import DIRECTIONS, Cell, neighbour

SUFFIXES = (".txt", ".xsb", ".sok")
MOST_BYTES = 4 * 2**20
MOST_LEVELS = 10_000
LONGEST_SIDE = 60
"""Of a level's floor, which must fit the frame inside its rim and budget bar."""
LONGEST_LINE = 5000
"""Of a run-length line once it is written out, which may hold a whole level."""
TAB_WIDTHS = (8, 4)

_USUAL_MARKS = str.maketrans("pPbB-_\N{NO-BREAK SPACE}", "@+$*   ")
_STRANGER = re.compile(r"[^#@+$*. \t|()0-9]")
_ROW = re.compile(r"[ \t]*(?:[#*](?:[#@+$*. \t]*[#*])?[ \t]*)?")
_RUN = re.compile(r"(\d{0,4})\(([^()]*)\)|(\d{1,4})([^\d()])")
_LONG_COMMENT = re.compile(r"\s*comment\s*:?\s*", re.IGNORECASE)
_COMMENT_END = re.compile(r"\s*comment[-_ ]?end\b", re.IGNORECASE)


class Level(NamedTuple):
    """What lies within a level's walls. The floor's bounding box begins at (0, 0)."""

    floor: frozenset[Cell]
    bays: frozenset[Cell]
    crates: frozenset[Cell]
    porter: Cell

    @property
    def size(self) -> tuple[int, int]:
        """The floor's width and height."""
        return max(x for x, _ in self.floor) + 1, max(y for _, y in self.floor) + 1


def read_levels(path: str | Path) -> tuple[Level, ...]:
    """The levels of a file in order, or of the level files at any depth of a folder."""
    path = Path(path).expanduser()
    files = (
        sorted(filter(_is_level_file, path.rglob("*")), key=_natural) if path.is_dir() else [path]
    )
    found = (level for file in files for level in _levels_in(_read(file), file))
    if len(levels := tuple(islice(found, MOST_LEVELS + 1))) > MOST_LEVELS:
        raise InputError(f"{path} holds over {MOST_LEVELS:,} levels, which is the limit.")
    if not levels:
        raise InputError(
            f"{path} holds no Sokoban level. Levels are UTF-8 text ({', '.join(SUFFIXES)}), drawn "
            "with # for walls, @ for the player, $ for crates and . for goals."
        )
    return levels


def _is_level_file(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and path.is_file()


def _natural(path: Path) -> str:
    """An order in which level2 comes before level10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.as_posix().lower())


def _read(path: Path) -> list[str]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is over {MOST_BYTES // 2**20} MB, which is the limit.")
        # Only titles and comments go beyond ASCII, and they are not kept.
        return path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _levels_in(lines: list[str], path: Path) -> Iterator[Level]:
    """A block of rows with nothing to play, such as a ruled line in a comment, is passed over."""
    for is_board, block in groupby(_numbered_rows(lines, path), key=lambda line: bool(line[1])):
        numbers, parts = zip(*block, strict=True)
        rows = [row for part in parts for row in part]
        if is_board and re.search(r"[@+$.]", "".join(rows)):
            try:
                yield _level_with_tabs(rows)
            except InputError as error:
                fault = _stray_mark(lines, numbers[0] - 1) or _stray_mark(lines, numbers[-1] + 1)
                fault = fault or f"line {numbers[0] + 1}: the level that begins here {error}"
                raise InputError(f"{path}, {fault}.") from None


def _numbered_rows(lines: list[str], path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each line's index and rows. What lies between `Comment:` and `Comment-End:` has none."""
    last_end = max((n for n, line in enumerate(lines) if _COMMENT_END.match(line)), default=-1)
    in_comment = False
    for number, line in enumerate(lines):
        opens = number < last_end and _LONG_COMMENT.fullmatch(line)
        in_comment = bool(in_comment or opens) and not _COMMENT_END.match(line)
        try:
            yield number, [] if in_comment else _rows(line)
        except InputError as error:
            raise InputError(f"{path}, line {number + 1}: {error}.") from None


def _marks(line: str) -> str:
    return line.partition(";")[0].translate(_USUAL_MARKS).rstrip()


def _rows(line: str) -> list[str]:
    """The rows that a line draws: one, several between bars, or none if it is text."""
    marks = _marks(line)
    if "#" not in marks or _STRANGER.search(marks):
        return []
    runs = 1
    while runs:
        if len(marks) > LONGEST_LINE:
            raise InputError(f"it draws over {LONGEST_LINE:,} cells, which is the limit")
        marks, runs = _RUN.subn(_written_out, marks)
    rows = marks.rstrip("|").split("|")
    return rows if all(map(_ROW.fullmatch, rows)) else []


def _written_out(run: re.Match[str]) -> str:
    count, marks = (run[3], run[4]) if run[3] else (run[1] or "1", run[2])
    return marks * int(count)


def _stray_mark(lines: list[str], number: int) -> str | None:
    """What is wrong with a line that has a wall at each end, and yet is no row."""
    marks = _marks(lines[number]).strip() if 0 <= number < len(lines) else ""
    if marks[:1] == marks[-1:] == "#" and (stray := re.search(r"[^#@+$*. \t]", marks)):
        return f"line {number + 1}: {stray[0]!r} is none of Sokoban's marks, # @ + $ * . - _"
    return None


def _level_with_tabs(rows: list[str]) -> Level:
    """The one level that the rows draw under the usual widths of a tab."""
    if not any("\t" in row for row in rows):
        return _level(rows)
    readings = set[Level]()
    for width in TAB_WIDTHS:
        with suppress(InputError):
            readings.add(_level([row.expandtabs(width) for row in rows]))
    if len(readings) > 1:
        raise InputError("depends on how wide a tab is. Replace its tabs by spaces")
    return readings.pop() if readings else _level([row.expandtabs() for row in rows])


def _level(rows: list[str]) -> Level:
    marks = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
    porters, crates, bays = (
        {cell for cell, mark in marks.items() if mark in kind} for kind in ("@+", "$*", ".+*")
    )
    if len(porters) != 1:
        raise InputError(f"has {len(porters)} players, and needs one @ or +")
    floor = _floor(marks, porter := porters.pop())
    if len(crates) != len(bays) or not crates & floor:
        raise InputError(f"has {len(crates & floor)} crates for {len(bays & floor)} goals in reach")
    if crates - floor != bays - floor:
        raise InputError("has a crate or a goal that is walled off from the player")
    left, top = min(x for x, _ in floor), min(y for _, y in floor)

    def shifted(cells: set[Cell]) -> frozenset[Cell]:
        return frozenset((x - left, y - top) for x, y in cells & floor)

    return Level(
        shifted(floor), shifted(bays), shifted(crates), (porter[0] - left, porter[1] - top)
    )


def _floor(marks: dict[Cell, str], porter: Cell) -> set[Cell]:
    """The cells that no wall parts from the porter."""
    floor, frontier = {porter}, [porter]
    for cell in frontier:
        for beside in (neighbour(cell, direction) for direction in DIRECTIONS):
            if beside not in marks:
                raise InputError("is not closed in by walls. A blank line, or text, ends a level")
            if marks[beside] != "#" and beside not in floor:
                floor.add(beside)
                frontier.append(beside)
        if len(floor) > LONGEST_SIDE**2:
            break
    if any(max(axis) - min(axis) >= LONGEST_SIDE for axis in zip(*floor, strict=True)):
        raise InputError(f"has a floor of over {LONGEST_SIDE} cells a side, which is the limit")
    return floor
