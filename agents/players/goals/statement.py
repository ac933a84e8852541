"""What a goal is: a statement about the board, with a distance from its being true."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Protocol

from ....envs.arc3.actions import SIDE
from ..scenery import Scenery
from ..view import View

type Measure = Callable[[View], float]
"""How far a view is from a goal, in about pixels."""

FAR = float(SIDE)


class Goal(Protocol):
    """Hashable, and readable through `str`."""

    def measure(self, scenery: Scenery) -> Measure | None:
        """None if the level offers nothing for the goal to speak of."""
        ...

    def colours(self, scenery: Scenery) -> list[int]:
        """The colours whose positions matter to it."""
        ...


@dataclass(frozen=True)
class Every:
    """A goal whose distance, and the colours that it speaks of, come from one function."""

    gloss: str = field(compare=False)
    form: Callable[..., tuple[Measure | None, list[int]]]
    arguments: tuple[Hashable, ...] = ()

    def measure(self, scenery: Scenery) -> Measure | None:
        measure = self.form(scenery, *self.arguments)[0]
        return measure if measure and measure(scenery.first) else None

    def colours(self, scenery: Scenery) -> list[int]:
        return self.form(scenery, *self.arguments)[1]

    @property
    def statement(self) -> str:
        return f"{self.form.__name__}{self.arguments} == 0"

    def __str__(self) -> str:
        return self.gloss
