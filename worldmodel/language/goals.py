"""A goal is a law of winning: what has to be true of a board, and of the action that leads to it.

A goal names things and views as any law does, and adds a quantifier. "Every target has a crate
here" and "no gem is left" are goals.
"""

from enum import IntEnum
from typing import NamedTuple

from ..cells import Cell
from .laws import Test
from .words import View

MOST_CLAUSES = 12
"""In one goal."""


class Quantifier(IntEnum):
    """How many things of a kind a clause speaks of."""

    NO = 0
    SOME = 1
    EVERY = 2


class Clause(NamedTuple):
    """No, some or every `subject` has an `other` thing in a view. If there is no `other`, the
    clause says whether any subject is on the board."""

    quantifier: Quantifier
    subject: Test
    other: Test | None = None
    view: View = View.HERE

    @property
    def kinds(self) -> tuple[Test, ...]:
        """The kinds of thing that it names."""
        return (self.subject, self.other) if self.other else (self.subject,)


class Filling(NamedTuple):
    """Every place of a `colour` has something loose of a `load` colour on it, or in line with it.

    A *place* is where a figure of a level's first picture lies that never moves: what it encloses
    if it is an outline, and otherwise what it covers. With no `colour`, this speaks of the places
    whose own colour is also that of something loose, and each is to have that. With no `load`,
    anything loose will do.
    """

    colour: Cell | None = None
    load: Cell | None = None
    is_in_line: bool = False

    @property
    def kinds(self) -> tuple[Test, ...]:
        """It names no kind of thing."""
        return ()


class Finish(NamedTuple):
    """What the winning action has to be, and to meet.

    A click meets what it falls on. An arrow meets what is ahead of the avatar, and so does any key
    if the avatar faces some way. Any other key meets what is under the avatar or next to it.
    """

    key: int | None
    """None stands for any arrow."""
    met: Test | None = None

    @property
    def kinds(self) -> tuple[Test, ...]:
        """The kinds of thing that it names."""
        return (self.met,) if self.met else ()


class Likeness(NamedTuple):
    """Every cell is like its counterpart in another panel, or across a line that divides the
    board. Across the line it is enough that both, or neither, are floor."""

    is_mirrored: bool

    @property
    def kinds(self) -> tuple[Test, ...]:
        """It names no kind of thing."""
        return ()


type Demand = Clause | Filling | Finish | Likeness
type Goal = tuple[Demand, ...]
"""A step wins if all of these hold."""
