"""Find the drawings of levels among the titles and notes of a Sokoban file."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

LONGEST_LINE = 10_000
"""The most cells on a line, once its run lengths are written out. It may hold a whole level."""

_USUAL_MARKS = str.maketrans("pPbB-_\N{NO-BREAK SPACE}", "@+$*   ")
_STRANGER = re.compile(r"[^#@+$*. \t|()0-9]")
_ROW = re.compile(r"[ \t]*(?:[#*](?:[#@+$*. \t]*[#*])?[ \t]*)?")
_RUN = re.compile(r"(?<!\d)(?:(\d{0,4})\(([^()]*)\)|(\d{1,4})([^\d()]))")
_BEGINS_WITH_WALL = re.compile(r"[\s\d(]*[#*]")
_WORDS = re.compile(r"\w{1,64}@\w{1,63}\.\w\w|(?![pPbB]{1,99}\b)[^\W\d_]{2,}")
"""A pattern for an e-mail address, or for letters that are not all marks of a level."""
_COMMENT = re.compile(r"\s*comment(?:\s*:?\s*$|(?P<end>[-_ ]?end\b))", re.IGNORECASE)


class FileLine(NamedTuple):
    """A line of a file, with the rows of a level that it draws."""

    number: int
    """The line's number, counted from 1."""
    text: str
    rows: tuple[str, ...] = ()
    """The rows that it draws, which are several if bars separate them, and none in a title."""
    too_long: bool = False
    mistyped: bool = False
    """Whether it draws no rows, although it has pieces and stands where a row would."""

    @property
    def has_words(self) -> bool:
        return bool(_WORDS.search(self.text))

    @property
    def is_walled(self) -> bool:
        """Whether it has a wall at each end, as a row does."""
        marks = _marks(self.text)
        return bool(_BEGINS_WITH_WALL.match(marks)) and marks.endswith("#")

    @property
    def fault(self) -> str:
        """Why a line that was meant as part of a level draws no rows."""
        if stranger := _STRANGER.search(_marks(self.text)):
            return f"{stranger[0]!r} is none of Sokoban's marks, # @ + $ * . - _"
        if re.search(r"[\d()]", _written_out(_marks(self.text))):
            return "a run length must be at most 9999, and come before a mark or a (group)"
        return "each row must begin and end with a wall. Check its marks and any run lengths"


def read_lines(text: str) -> Iterator[FileLine]:
    """Read a file's lines. Comments, after `;` or from `Comment:` to `Comment-End:`, are blank."""
    texts = [line.partition(";")[0] for line in text.splitlines()]
    markers = [(n, match) for n, line in enumerate(texts) if (match := _COMMENT.match(line))]
    for (first, opening), (last, closing) in pairwise(markers):
        if closing["end"] and not opening["end"]:
            texts[first:last] = [""] * (last - first)
    padded = ["", *texts, ""]
    for number, line in enumerate(texts, 1):
        yield _line(number, line, padded[number - 1], padded[number + 1])


def _line(number: int, text: str, above: str, below: str) -> FileLine:
    marks = _marks(text)
    if "#" not in marks:
        return FileLine(number, text)
    if not _STRANGER.search(marks):
        if len(cells := _written_out(marks)) > LONGEST_LINE:
            return FileLine(number, text, too_long=True)
        rows = tuple(cells.strip("|").split("|"))
        if all(map(_ROW.fullmatch, rows)):
            return FileLine(number, text, rows)
    has_pieces = re.search("[@+$]", _WORDS.sub("", text) if _WORDS.search(text) else marks)
    has_bars = "|" in marks and marks.count("#") > 1
    between_rows = all(_BEGINS_WITH_WALL.match(_marks(line)) for line in (above, below))
    return FileLine(number, text, mistyped=bool(has_pieces) and (has_bars or between_rows))


def _marks(text: str) -> str:
    return text.translate(_USUAL_MARKS).rstrip()


def _written_out(marks: str) -> str:
    """Expand run lengths, so that `2(3#.)` becomes `###.###.`. It stops at the limit."""

    def repeated(run: re.Match[str]) -> str:
        count, unit = (run[3], run[4]) if run[3] else (run[1] or "1", run[2])
        return (unit * int(count))[: LONGEST_LINE + 1]

    runs = 1
    while runs and len(marks) <= LONGEST_LINE:
        marks, runs = _RUN.subn(repeated, marks)
    return marks
