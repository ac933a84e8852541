"""The terms that selector search tries, and their values on past rows."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..grids import LONGEST_SIDE, WAYS, Ints
from ..language import facing, step_terms, terms, vectors
from ..language import relations as r
from ..language.expressions import (
    COMPARABLE,
    PRIMITIVES,
    SETS,
    Expression,
    Type,
    is_about_it,
    type_of,
)
from ..language.program import expression_code
from . import evidence, literals
from .history import ROWS, History

type Vocabulary = Mapping[Expression, float]
"""Terms, with the surprise of each."""

CACHED_ROWS = 4096
_PROBES = (step_terms.made_for(), step_terms.underfoot(), terms.company(), facing.colour_ahead())
"""These need no argument, and still are tried only where an effect asks for them."""
_IN_PIXELS = (terms.width(), terms.height())


def standing() -> dict[Expression, float]:
    """The terms that are always tried. Each effect adds probes of its own."""
    clicked, selection, avatar = r.the_clicked(), r.the_selection(), r.the_avatar()
    others = clicked, selection, avatar
    plain = (word() for word in PRIMITIVES.values() if word.gives in COMPARABLE and not word.takes)
    relations = r.same_as, r.shares_colour, r.touching, r.overlapping, r.bearing, r.in_line
    found = (
        *(
            terms.in_cells(term) if term in _IN_PIXELS else term
            for term in plain
            if term not in _PROBES
        ),
        *(terms.twins_towards(*way) for way in WAYS),
        *(terms.towards(x * reach, y * reach) for x, y in WAYS for reach in (1, 6, LONGEST_SIDE)),
        *(
            word(period)
            for word in (step_terms.clock_phase, step_terms.mode)
            for period in (2, 3, 4)
        ),
        *(step_terms.clock_phase(period) for period in (5, 6, 8, 10)),
        *(step_terms.change_phase(period) for period in (2, 3)),
        *(word(other) for word in relations for other in others),
        *(terms.in_cells(word(other)) for word in (r.distance, r.gap) for other in others),
        *(terms.in_cells(r.offset(other, axis)) for other in others for axis in (0, 1)),
        *(
            r.of(other, word())
            for other in others
            for word in (terms.colours, terms.look, terms.place)
        ),
        *(r.of(clicked, word()) for word in (terms.size, terms.x, terms.y, terms.around)),
        *(r.of(r.the_clicked_figure(), word()) for word in (terms.look, terms.place)),
        r.same_as(r.the_clicked_figure()),
        r.of(r.the_picked(), terms.colours()),
        r.same_as(r.the_picked()),
        *(r.of(avatar, word()) for word in (terms.beneath, terms.shown_before, terms.around)),
        *(r.of(avatar, word()) for word in (terms.moving, terms.x, terms.y)),
        *(r.of(r.the_neighbour(*way), terms.colours()) for way in ((0, 0), *WAYS)),
    )
    surprises = {term: term.surprise for term in (*found, r.passed(avatar))}
    # A player's or a picked thing's colours mostly tell one stretch of play from another.
    surprises |= {r.of(other, terms.colours()): 5.5 for other in (avatar, r.the_picked())}
    return surprises | {vectors.colour_under(): 5.0, r.same_as(avatar): 2.8}


class Columns(NamedTuple):
    """Terms compiled for `evidence.describe`. A set has a column for each of its words."""

    code: Ints
    layout: Ints
    kinds: Ints
    terms: tuple[Expression, ...]


def _words_of(term: Expression, words: int) -> int:
    return words if type_of(term) in (Type.COLOURS, Type.ACTIONS) else 1


def _kind(term: Expression, words: int) -> int:
    if term == step_terms.level():
        return literals.ORDINAL
    if (gives := type_of(term)) in SETS:
        return literals.SET if _words_of(term, words) == 1 else literals.WORD_OF_A_SET
    return {Type.FLAG: literals.FLAG, Type.NUMBER: literals.NUMBER}.get(gives, literals.TOKEN)


@lru_cache(maxsize=512)
def columns_of(vocabulary: tuple[Expression, ...], words: int) -> Columns:
    """Some terms, compiled."""
    codes, layout, names, start = list[Ints]([np.empty(0, np.int64)]), [], [], 0
    for term in vocabulary:
        for word in range(_words_of(term, words)):
            layout.append((start, word, is_about_it(term)))
            names.append(term)
        codes.append(expression_code(term))
        start += len(codes[-1])
    kinds = np.array([_kind(term, words) for term in names], np.int64)
    return Columns(
        np.concatenate(codes), np.array(layout, np.int64).reshape(-1, 3), kinds, (*names,)
    )


def describe(history: History, columns: Columns, rows: Ints) -> Ints:
    """(rows, columns) values."""
    out = np.empty((len(rows), len(columns.terms)), np.int64)
    evidence.describe(history.tables, columns.code, columns.layout, rows, out)
    return out


class Descriptions:
    """The standing vocabulary's values, with those of recently used rows kept."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._keys = np.zeros(CACHED_ROWS, np.int64)
        self._values = np.empty((CACHED_ROWS, 0), np.int64)

    def __call__(self, columns: Columns, rows: Ints) -> Ints:
        """(rows, columns) values."""
        if self._values.shape[1] != len(columns.terms):
            self._keys[:], self._values = 0, np.empty((CACHED_ROWS, len(columns.terms)), np.int64)
        keys = self._history.serials[rows // ROWS] * ROWS + rows % ROWS
        places = (keys // ROWS * 61 + rows % ROWS) % CACHED_ROWS
        values, new = self._values[places], np.flatnonzero(self._keys[places] != keys)
        values[new] = describe(self._history, columns, rows[new])
        self._keys[places[new]], self._values[places[new]] = keys[new], values[new]
        return values
