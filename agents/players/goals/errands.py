"""A goal that has to wait for others: the exit counts only once the gems are gone."""

from dataclasses import dataclass

from ..scenery import Scenery
from ..view import View
from .statement import FAR, Every, Measure


@dataclass(frozen=True)
class Errands:
    """All of `errands` are met, and then `last`."""

    errands: tuple[Every, ...]
    last: Every

    def measure(self, scenery: Scenery) -> Measure | None:
        firsts = [first for errand in self.errands if (first := errand.measure(scenery))]
        if not firsts or (last := self.last.measure(scenery)) is None:
            return None

        def measure(view: View) -> float:
            left = sum(first(view) for first in firsts)
            return left + FAR if left else last(view)

        return measure

    def colours(self, scenery: Scenery) -> list[int]:
        return sorted({c for goal in (*self.errands, self.last) for c in goal.colours(scenery)})

    @property
    def statement(self) -> str:
        return ", and ".join(goal.statement for goal in (*self.errands, self.last))

    def __str__(self) -> str:
        return f"{', '.join(map(str, self.errands))}, then {self.last}"
