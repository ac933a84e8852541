"""Facts about a step, and goals, which are conjunctions of them. They name only kinds and keys,
so that they carry over to other levels.

A *kind* is a colour or, in a world with channels, a trait: one reading of one channel.
"""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from ..cells import A_READING, Cell
from ..grids import EDGE, MOST_CHANNELS, VALUES
from ..text.nouns import Nouns
from ..theories.theory import Theory

NONE = -2
"""In place of a colour that a form does not name."""


def traits_of(cell: Cell) -> list[int]:
    """A cell's traits, which are numbered after the colours."""
    readings = enumerate(cell) if isinstance(cell, tuple) else ()
    return [VALUES + MOST_CHANNELS * A_READING.index(reading) + k for k, reading in readings]


def channel_of(trait: int) -> int:
    """The channel that a trait is a reading of."""
    return (trait - VALUES) % MOST_CHANNELS


class Palette(NamedTuple):
    """Names kinds in a theory's words."""

    nouns: Nouns
    cells: Sequence[Cell]
    """What each colour stands for in the world's own grids."""

    def name(self, kind: int, article: bool = False) -> str:
        """A kind's name. A trait's may have an `article`."""
        if kind == NONE:
            return "whatever is ahead"
        if kind == EDGE:
            return "the edge"
        if kind < VALUES:
            return self.nouns.cell(self.cells[kind])
        reading, channel = divmod(kind - VALUES, MOST_CHANNELS)
        name, held = self.nouns.channel(channel), self.nouns.number(channel, A_READING[reading])
        return f"{'a thing' if article else 'thing'} whose {name} is {held}"


class Form(IntEnum):
    """The forms before `ENTER` speak of the board after a step, and the others of its action."""

    GONE = auto()
    FILLED = auto()
    HOUSED = auto()
    REACHED = auto()
    VISITED = auto()
    SORTED = auto()
    STOWED = auto()
    MATCHED = auto()
    MIRRORED = auto()
    JOINED = auto()
    ALIGNED = auto()
    ENTER = auto()
    PUSH = auto()
    PRESS = auto()
    PRESS_ON = auto()
    PRESS_BY = auto()
    PRESS_AT = auto()
    PRESS_LADEN = auto()
    PRESS_FREE = auto()
    CLICK = auto()
    CLICK_BY = auto()
    CLICK_MOVER = auto()


_WORDING = {
    Form.GONE: "leave no {colour}",
    Form.FILLED: "put {other} on every {colour} place",
    Form.HOUSED: "put every {other} thing on a {colour} place",
    Form.REACHED: "put {other} on a {colour} place",
    Form.VISITED: "visit every {colour} place",
    Form.SORTED: "put its own colour in every frame",
    Form.STOWED: "put everything in a frame of its own colour",
    Form.MATCHED: "make one panel match the other",
    Form.MIRRORED: "make the board symmetrical",
    Form.JOINED: "bring the {colour} things together",
    Form.ALIGNED: "line up each pair of one colour",
    Form.ENTER: "walk into {a_colour}",
    Form.PUSH: "push {other} into {colour}",
    Form.PRESS: "press {key}",
    Form.PRESS_ON: "press {key} on {a_colour}",
    Form.PRESS_BY: "press {key} beside {a_colour}",
    Form.PRESS_AT: "press {key} facing {a_colour}",
    Form.PRESS_LADEN: "press {key} facing {a_colour}, with something in hand",
    Form.PRESS_FREE: "press {key} facing {a_colour}, with nothing in hand",
    Form.CLICK: "click on {colour}",
    Form.CLICK_MOVER: "click on {colour}, where it moves",
    Form.CLICK_BY: "click on the ground beside {colour}",
}
_UNIVERSAL = (Form.GONE, Form.FILLED, Form.VISITED)


class GoalFact(NamedTuple):
    """`colour` is the kind of the place or thing that is met, and `other` the colour of what is
    brought to it, or the key that is pressed."""

    form: Form
    colour: int = NONE
    other: int = NONE

    @property
    def of_action(self) -> bool:
        """Whether the fact says what the action meets, and not what the board shows afterwards."""
        return self.form >= Form.ENTER

    @property
    def colours(self) -> tuple[int, ...]:
        """The kinds that the fact names."""
        named = self[1:] if self.form <= Form.PUSH else self[1:2]
        return tuple(kind for kind in named if kind > EDGE)

    def is_vacuous(self, kinds: frozenset[int]) -> bool:
        """Whether the fact holds for want of anything to speak of, on a level of these kinds."""
        return self.form in _UNIVERSAL and self.colour not in kinds

    def text(self, palette: Palette) -> str:
        """The fact as an order."""
        other = palette.name(self.other) if self.form <= Form.PUSH else ""
        colour, a_colour = palette.name(self.colour), palette.name(self.colour, article=True)
        key = palette.nouns.action(self.other)
        return _WORDING[self.form].format(colour=colour, a_colour=a_colour, other=other, key=key)


class Goal(NamedTuple):
    """Facts that are to hold of one step. At most one is about its action, and comes last."""

    facts: tuple[GoalFact, ...]

    @property
    def finish(self) -> GoalFact | None:
        """What the winning action has to meet."""
        return self.facts[-1] if self.facts and self.facts[-1].of_action else None

    def text(self, palette: Palette) -> str:
        """The goal in words."""
        return ", and ".join(fact.text(palette) for fact in self.facts)

    def __str__(self) -> str:
        return self.text(Palette(Theory().palette, range(VALUES)))
