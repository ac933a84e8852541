"""The lines that give the names of a world's actions, channels and numbers."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import batched
from typing import Any

from ..grids import MOST_CHANNELS, MOST_KEYS
from ..language.contents import Contents
from . import parsing as p
from .nouns import A_NUMBER
from .spelling import quoted

type Revision = Callable[[Contents], Contents]
"""What one line does to the theory that has been read so far."""

_PER_LINE = 64
_NAMED, _UNNAMED = "The values from 0 up are called {}", "The values have no {}names"
_LISTS = {name: f"The {name} from {{}} up are called {{}}" for name in ("actions", "channels")}
_IN_CHANNEL, _IN_GRID, _IS = "In channel {},? {}", "In the grid,? {}", "{} is {}"
_OPENINGS = "values from", "values have", "actions from", "channels from", "in channel", "in grid"


def write_names(theory: Contents) -> list[str]:
    """The lines that `A_NAMING` reads, with no full stops."""
    lines, labels = [], theory.labels
    for name, template in _LISTS.items():
        for number, batch in enumerate(batched(getattr(labels, name), _PER_LINE)):
            lines.append(
                p.filled(template, number * _PER_LINE, p.joined(map(quoted, batch), "and"))
            )
    is_plain = len(labels.values) == 1 and not theory.channels
    for channel, names in enumerate(labels.values):
        for batch in batched(names, _PER_LINE):
            text = p.joined((_IS.format(number, quoted(name)) for number, name in batch), "and")
            lines.append(
                p.filled(_IN_GRID, text) if is_plain else p.filled(_IN_CHANNEL, channel, text)
            )
    if theory.names:
        lines.append(_NAMED.format(p.joined(map(quoted, theory.names), "and")))
    elif theory.names is not None and not theory.channels:
        lines.append(_UNNAMED.format("other " if labels.values else ""))
    return lines


def _with_names(names: tuple[str, ...], theory: Contents) -> Contents:
    if theory.names is not None:
        raise ValueError("the values have been named already")
    return replace(theory, names=names)


def _with_list(what: str, start: int, names: tuple[str, ...], theory: Contents) -> Contents:
    if any(getattr(theory.labels, what)[start:]):
        raise ValueError(f"the {what} have been named already")
    more: dict[str, Any] = {what: ("",) * start + names}
    return replace(theory, labels=theory.labels.extended(**more))


def _with_values(channel: int, pairs: tuple[tuple[int, str], ...], theory: Contents) -> Contents:
    labels = theory.labels.extended(values=[*[{}] * channel, dict(pairs)])
    known = dict(labels.values[channel]) if channel < len(labels.values) else {}
    for number, name in pairs:
        if not name.startswith(known.get(number, "")):
            raise ValueError(f"{number} is given a second name")
    return replace(theory, labels=labels)


def _adding(
    template: str, add: Callable[..., Contents], *parsers: p.Parser[Any]
) -> p.Parser[Revision]:
    return p.phrase(template, lambda *said: partial(add, *said), *parsers)


def _unquoted(token: str) -> str:
    return json.loads(token) if token.startswith('"') else token


_A_NAME = p.phrase("{}", _unquoted, p.matching(r'".*"|[^\W\d]+', "a name"))
_NAMES, _A_START = p.listed(_A_NAME, "and"), p.number(range(MOST_KEYS))
_PAIRS = p.listed(p.phrase(_IS, p.together, A_NUMBER, _A_NAME), "and")
A_NAMING = p.either(
    _adding(_UNNAMED, _with_names, p.optional(p.word("other", ()), ())),
    _adding(_NAMED, _with_names, _NAMES),
    *(_adding(text, partial(_with_list, name), _A_START, _NAMES) for name, text in _LISTS.items()),
    _adding(_IN_CHANNEL, _with_values, p.number(range(MOST_CHANNELS)), _PAIRS),
    _adding(_IN_GRID, partial(_with_values, 0), _PAIRS),
)


def is_naming(tokens: tuple[str, ...]) -> bool:
    """Whether a line is one of these, as its first two words tell."""
    return tokens[:2] in map(p.tokens_of, _OPENINGS)
