"""Read Sokoban levels from text files: XSB and .sok, plain or with run-length rows.

No level is left out in silence. One that is drawn wrongly is an error, and one that is too large
to play is named and skipped.
"""

import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...storage import files_below
from .board import DIRECTIONS, Cell, neighbour
from .sokoban_text import LONGEST_LINE, FileLine, read_lines

SUFFIXES = (".txt", ".xsb", ".sok")
MOST_BYTES = 4 * 2**20
"""The largest size of a file, both as it is stored and with its run lengths written out."""
MOST_LEVELS = 10_000
LONGEST_SIDE = 60
"""The longest side of a level's floor, which must fit the frame inside its rim and budget bar."""
TAB_WIDTHS = (8, 4)


class SkippedLevelWarning(UserWarning):
    """A part of a Sokoban collection cannot be played, and is left out."""


class _TooLargeError(InputError):
    """A level does not fit the frame."""


class SokobanLevel(NamedTuple):
    """A Sokoban level: what lies within its walls. The floor's bounding box begins at (0, 0)."""

    floor: frozenset[Cell]
    bays: frozenset[Cell]
    crates: frozenset[Cell]
    porter: Cell

    @property
    def size(self) -> tuple[int, int]:
        """The floor's width and height."""
        return max(x for x, _ in self.floor) + 1, max(y for _, y in self.floor) + 1


class Collection(NamedTuple):
    """The levels that can be played, and for each of the others its place and the reason."""

    levels: tuple[SokobanLevel, ...]
    skipped: tuple[str, ...]


def read_levels(path: str | Path) -> tuple[SokobanLevel, ...]:
    """The levels of a file in order, or of the level files at any depth of a folder."""
    return read_collection(path).levels


def read_collection(path: str | Path) -> Collection:
    """Read a file or a folder, with a `SkippedLevelWarning` for whatever is left out."""
    path = Path(path).expanduser()
    files = (
        sorted(filter(_is_level_file, files_below(path)), key=_natural) if path.is_dir() else [path]
    )
    levels: list[SokobanLevel] = []
    skipped: list[str] = []
    empty = set(files)
    for file in files:
        for level in _levels_in(_read(file), file):
            empty.discard(file)
            levels.append(level) if isinstance(level, SokobanLevel) else skipped.append(level)
            if len(levels) + len(skipped) > MOST_LEVELS:
                raise InputError(f"{path} holds over {MOST_LEVELS:,} levels, which is the limit.")
    if skipped and not levels:
        raise InputError(f"{path} holds no level that can be played. {skipped[0]}")
    if not levels:
        raise InputError(
            f"{path} holds no Sokoban level. Levels are text ({', '.join(SUFFIXES)}), drawn "
            "with # for walls, @ for the player, $ for crates and . for goals."
        )
    for reason in (*skipped, *(f"{file} holds no Sokoban level." for file in sorted(empty))):
        warnings.warn(f"{reason} It is skipped.", SkippedLevelWarning, stacklevel=2)
    return Collection(tuple(levels), tuple(skipped))


def _is_level_file(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and path.is_file()


def _natural(path: Path) -> str:
    """Return a sorting key under which level2 comes before level10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.as_posix().lower())


def _read(path: Path) -> list[FileLine]:
    too_large = InputError(f"{path} is over {MOST_BYTES // 2**20} MB, which is the limit.")
    try:
        with path.open("rb") as file:
            if len(data := file.read(MOST_BYTES + 1)) > MOST_BYTES:
                raise too_large
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    # Only titles and comments go beyond ASCII, and they are not kept.
    lines, cells = [], 0
    for line in read_lines(data.decode(json.detect_encoding(data), errors="replace")):
        lines.append(line)
        cells += LONGEST_LINE if line.too_long else sum(map(len, line.rows))
        if cells > MOST_BYTES:
            raise InputError(f"{path} draws over {MOST_BYTES:,} cells, which is the limit.")
    return lines


def _levels_in(lines: list[FileLine], path: Path) -> Iterator[SokobanLevel | str]:
    """Yield each level, or in its place the reason why it is skipped."""
    for count, drawing in enumerate(_drawings(lines), 1):
        first, last = drawing[0], drawing[-1]
        place = f"{path}, line {first.number}"
        if first.mistyped and not first.has_words:
            raise InputError(f"{place}: {first.fault}.")
        if first.mistyped:
            # Words make it a title or a note as likely as a level, so the file is not refused.
            yield f"{place}: this looks like a level, but {first.fault}."
            continue
        try:
            yield _drawn_level(drawing)
        except _TooLargeError as error:
            yield f"{place}: level {count} of the file {error}."
        except InputError as error:
            for line in (*lines[: first.number - 1][-1:], *lines[last.number : last.number + 1]):
                if not line.rows and (line.mistyped or line.is_walled):
                    raise InputError(f"{path}, line {line.number}: {line.fault}.") from None
            raise InputError(f"{place}: the level that begins here {error}.") from None


def _drawings(lines: list[FileLine]) -> Iterator[list[FileLine]]:
    """The lines of each level. Rows with nothing to play, such as a ruled line, are passed over."""

    def group(line: FileLine) -> int | None:
        """Return a line's group: 0 for neighbouring rows, or its own number if it stands alone."""
        if line.mistyped or _is_whole_level(line):
            return line.number
        return 0 if line.rows or line.too_long else None

    for _, grouped in groupby(lines, group):
        drawing = list(grouped)
        has_pieces = re.search("[@+$.]", "".join(row for line in drawing for row in line.rows))
        if has_pieces or any(line.mistyped or line.too_long for line in drawing):
            yield drawing


def _is_whole_level(line: FileLine) -> bool:
    """Whether a line draws a level by itself. If not, it may be a part of one that was wrapped."""
    if len(line.rows) <= 1 and not (line.too_long and "|" in line.text):
        return False
    try:
        _drawn_level([line])
    except InputError as error:
        return isinstance(error, _TooLargeError)
    return True


def _drawn_level(drawing: list[FileLine]) -> SokobanLevel:
    """The one level that the lines draw under the usual widths of a tab."""
    if any(line.too_long for line in drawing):
        raise _TooLargeError(f"has a line of over {LONGEST_LINE:,} cells, which is the limit")
    rows = [row for line in drawing for row in line.rows]
    if not any("\t" in row for row in rows):
        return _level(rows)
    readings = set[SokobanLevel]()
    for width in TAB_WIDTHS:
        with suppress(InputError):
            readings.add(_level([row.expandtabs(width) for row in rows]))
    if len(readings) > 1:
        raise InputError("depends on how wide a tab is. Replace its tabs by spaces")
    return readings.pop() if readings else _level([row.expandtabs() for row in rows])


def _level(rows: list[str]) -> SokobanLevel:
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

    return SokobanLevel(
        shifted(floor), shifted(bays), shifted(crates), (porter[0] - left, porter[1] - top)
    )


def _floor(marks: dict[Cell, str], porter: Cell) -> set[Cell]:
    """Find the cells that the porter can reach without crossing a wall."""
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
        raise _TooLargeError(f"has a floor of over {LONGEST_SIDE} cells a side, which is the limit")
    return floor
