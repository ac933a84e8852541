"""Facts about a step, and goals, which are conjunctions of them. They name only colours and keys,
so that they carry over to other levels."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from ..grids import COLOUR_NAMES, EDGE

NONE = -2
"""In place of a colour that a form does not name."""


class Form(IntEnum):
    """The forms before `ENTER` speak of the board after a step, and the others of its action."""

    GONE = 0
    FILLED = 1
    HOUSED = 2
    REACHED = 3
    VISITED = 4
    SORTED = 5
    MATCHED = 6
    MIRRORED = 7
    JOINED = 8
    ENTER = 9
    PUSH = 10
    PRESS = 11
    PRESS_ON = 12
    PRESS_BY = 13
    CLICK = 14


_WORDING = {
    Form.GONE: "leave no {colour}",
    Form.FILLED: "put {other} on every {colour} place",
    Form.HOUSED: "put every {other} thing on a {colour} place",
    Form.REACHED: "put {other} on a {colour} place",
    Form.VISITED: "visit every {colour} place",
    Form.SORTED: "put its own colour in every frame",
    Form.MATCHED: "make one panel match the other",
    Form.MIRRORED: "make the board symmetrical",
    Form.JOINED: "bring the {colour} things together",
    Form.ENTER: "walk into {colour}",
    Form.PUSH: "push {other} into {colour}",
    Form.PRESS: "press key {key}",
    Form.PRESS_ON: "press key {key} on {colour}",
    Form.PRESS_BY: "press key {key} beside {colour}",
    Form.CLICK: "click on {colour}",
}
_UNIVERSAL = (Form.GONE, Form.FILLED, Form.VISITED)


class Fact(NamedTuple):
    """`colour` is that of the place or thing that is met, and `other` that of what is brought to
    it, or the key that is pressed."""

    form: Form
    colour: int = NONE
    other: int = NONE

    @property
    def of_action(self) -> bool:
        """Whether it says what the action meets, and not what the board shows afterwards."""
        return self.form >= Form.ENTER

    def is_vacuous(self, colours: frozenset[int]) -> bool:
        """Whether it holds for want of anything to speak of, on a level of these colours."""
        return self.form in _UNIVERSAL and self.colour not in colours

    def text(self, names: Sequence[str] | None = None) -> str:
        """The fact as an order, with these names for the values."""
        known = dict(enumerate(COLOUR_NAMES if names is None else names))
        known |= {EDGE: "the edge", NONE: "whatever is ahead"}
        colour, other = (known.get(value, f"value {value}") for value in self[1:])
        return _WORDING[self.form].format(colour=colour, other=other, key=self.other)


class Goal(NamedTuple):
    """Facts that are to hold of one step. At most one is about its action, and comes last."""

    facts: tuple[Fact, ...]

    @property
    def finish(self) -> Fact | None:
        """What the winning action has to meet."""
        return self.facts[-1] if self.facts and self.facts[-1].of_action else None

    def text(self, names: Sequence[str] | None = None) -> str:
        """The goal in words."""
        return ", and ".join(fact.text(names) for fact in self.facts)

    def __str__(self) -> str:
        return self.text()
