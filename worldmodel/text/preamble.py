"""The first lines of a theory: the world's names, and the cells that the values stand for."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import batched
from typing import Any

from ..cells import A_READING, Cells, channels_of
from ..grids import MOST_CHANNELS, VALUES
from ..parts import Parts
from . import parsing as p
from .colours import A_CELL, write_cell
from .parsing import Line, filled, joined, listed, phrase
from .spelling import quoted

_PER_LINE = 64
_NAMED, _UNNAMED = "The values from 0 up are called {}", "The values have no {}names"
_CELLS = "The values from {} up stand for {}"
_LISTS = {name: f"The {name} from {{}} up are called {{}}" for name in ("actions", "channels")}
_IN_CHANNEL, _IN_GRID, _IS = "In channel {},? {}", "In the grid,? {}", "{} is {}"
_OPENINGS = [p.tokens_of(text) for text in ("values", "actions from", "channels from")]
_OPENINGS += [p.tokens_of(text) for text in ("in channel", "in the grid")]

type Addition = Callable[[Parts], Parts]


def _counted_lines(template: str, items: list[str]) -> list[str]:
    batches = enumerate(batched(items, _PER_LINE))
    return [filled(template, n * _PER_LINE, joined(batch, "and")) for n, batch in batches]


def write(parts: Parts) -> list[str]:
    """The lines. Values that have their usual names, which for cells is none, get no line."""
    lines, labels = [], parts.labels
    for name, template in _LISTS.items():
        lines += _counted_lines(template, [*map(quoted, getattr(labels, name))])
    for channel, names in enumerate(labels.values):
        for batch in batched(names, _PER_LINE):
            text = joined((filled(_IS, number, quoted(name)) for number, name in batch), "and")
            plain = len(labels.values) == 1 and not channels_of(parts.cells)
            lines.append(filled(_IN_GRID, text) if plain else filled(_IN_CHANNEL, channel, text))
    if parts.names:
        lines.append(filled(_NAMED, joined(map(quoted, parts.names), "and")))
    elif parts.names is not None and not parts.cells:
        lines.append(filled(_UNNAMED, "other " if labels.values else ""))
    lines += _counted_lines(_CELLS, [*map(write_cell, parts.cells)])
    return [f"{line}." for line in lines]


def _check_start(what: str, start: int, count: int) -> None:
    if start < count:
        raise ValueError(f"the {what} have been named already")
    if start > count:
        raise ValueError(f"the {what} go on from {count}, not {start}")


def _with_names(names: tuple[str, ...], parts: Parts) -> Parts:
    _check_start("values", 0, parts.names is not None)
    return replace(parts, names=names)


def _with_cells(start: int, new: Cells, parts: Parts) -> Parts:
    _check_start("values", start, len(parts.cells))
    cells = parts.cells + new
    if len({channels_of((cell,)) for cell in (cells[0], *new)}) > 1:
        raise ValueError("the cells have different numbers of channels")
    if not len(set(cells)) == len(cells) <= VALUES:
        raise ValueError(f"the values stand for up to {VALUES:,} cells, each listed once")
    return replace(parts, cells=cells)


def _with_list(what: str, start: int, names: tuple[str, ...], parts: Parts) -> Parts:
    if any(getattr(parts.labels, what)[start:]):
        raise ValueError(f"the {what} have been named already")
    more: dict[str, Any] = {what: ("",) * start + names}
    return replace(parts, labels=parts.labels.extended(**more))


def _with_values(channel: int, pairs: tuple[tuple[int, str], ...], parts: Parts) -> Parts:
    labels = parts.labels.extended(values=[*[{}] * channel, dict(pairs)])
    known = dict(labels.values[channel]) if channel < len(labels.values) else {}
    for number, name in pairs:
        if not name.startswith(known.get(number, "")):
            raise ValueError(f"{number} is given a second name")
    return replace(parts, labels=labels)


def _adding(
    template: str, add: Callable[..., Parts], *parsers: p.Parser[Any]
) -> p.Parser[Addition]:
    return phrase(template, lambda *said: lambda parts: add(*said, parts), *parsers)


def _unquoted(token: str) -> str:
    return json.loads(token) if token.startswith('"') else token


_A_NAME = phrase("{}", _unquoted, p.matching(r'".*"|[^\W\d]+', "a name"))
_NAMES, _A_START = listed(_A_NAME, "and"), p.number(range(VALUES))
_PAIRS = listed(phrase(_IS, p.together, p.number(A_READING), _A_NAME), "and")
_A_LINE = p.either(
    _adding(_UNNAMED, _with_names, p.optional(p.word("other", ()), ())),
    _adding(_NAMED, _with_names, _NAMES),
    _adding(_CELLS, _with_cells, _A_START, listed(A_CELL, "and")),
    *(_adding(text, partial(_with_list, name), _A_START, _NAMES) for name, text in _LISTS.items()),
    _adding(_IN_CHANNEL, _with_values, p.number(range(MOST_CHANNELS)), _PAIRS),
    _adding(_IN_GRID, partial(_with_values, 0), _PAIRS),
)


def opens(line: Line) -> bool:
    """Whether a line is one of these, as its first words tell."""
    return any(tuple(line.tokens[: len(opening)]) == opening for opening in _OPENINGS)


def read(line: Line, parts: Parts) -> Parts:
    """The parts, with what one more line says."""
    return line.read(_A_LINE)(parts)
