"""Hands the tallies of a state, and the changes of a step, to compiled code and back."""

from collections.abc import Sequence

import numpy as np

from ..boards.board import Board
from ..boards.catalogue import Catalogue
from ..language.counts import Count, CountState, CountStates, is_just_now
from .counting import MOST_CHANGED, list_changes
from .tape import Small

_NO_PIXELS = np.zeros(0, np.int16)


def laid_out(counts: Sequence[Count], tallies: CountStates) -> Small:
    """The tallies of some counts, end to end. A count that has none is as on a new board."""
    known = dict(tallies)
    pairs = (known.get(count) or CountState(int(is_just_now(count))) for count in counts)
    return np.array([number for pair in pairs for number in pair], np.int32)


def tallies_of(counts: Sequence[Count], numbers: Small) -> CountStates:
    """The inverse of `laid_out`."""
    pairs = numbers.reshape(-1, 2).tolist()
    return tuple((count, CountState(*pair)) for count, pair in zip(counts, pairs, strict=True))


def changes_between(catalogue: Catalogue, before: Board, after: Board) -> Small:
    """A row for each value that has changed: the value, and how often it has left and come."""
    changes, old, new = np.empty((MOST_CHANGED, 3), np.int32), _NO_PIXELS, _NO_PIXELS
    if before.backdrop is not after.backdrop:
        old, new = before.backdrop.pixels.flatten(), after.backdrop.pixels.flatten()
    return changes[: list_changes(catalogue.rows, before.things, after.things, old, new, changes)]
