"""What a goal is: a statement in the theory's law language, with a distance from its being true."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ....envs.arc3.actions import SIDE
from ....worldmodel import table as t
from ....worldmodel.frames import members
from ....worldmodel.language.distances import TENTHS
from ....worldmodel.language.expressions import Expression
from ....worldmodel.language.laws import Selector, select
from ....worldmodel.perception import columns as c
from ....worldmodel.table import Table
from ..scenery import Scenery
from ..view import Ints, View
from . import stages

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
    """Every entity that meets `selector` at the level's start comes to have `term == 0`."""

    gloss: str = field(compare=False)
    selector: Selector
    term: Expression
    weight: float = 1.0
    """The pixels of travel that one unit of the term is worth."""
    guide: Expression | None = None
    """A term that leads the search while the other does not change."""
    stage: Callable[[Scenery], Table] = stages.of_things

    def measure(self, scenery: Scenery) -> Measure | None:
        table = self.stage(scenery)
        rows = self._rows(table)
        if not (len(rows) and self.term.evaluate(table, rows).any()):
            return None
        # Each colour counts once, however many marks it has.
        colours, areas = table.own(c.COLOUR, rows), table.own(c.AREA, rows).clip(1)
        shares = areas / np.bincount(colours, areas)[colours] / TENTHS
        canvas = table.images[0, t.CANVAS]

        def measure(view: View) -> float:
            canvas[:] = view.pixels
            values = self.weight * self.term.evaluate(table, rows)
            if self.guide is not None:
                values += self.guide.evaluate(table, rows)
            return float(values @ shares)

        return measure

    def colours(self, scenery: Scenery) -> list[int]:
        table = self.stage(scenery)
        nodes = (node for term in (self.term, self.guide) if term for node in term.walk())
        if named := [node for node in nodes if isinstance(node, int)]:
            return sorted(set(named))
        return members(int(np.bitwise_or.reduce(table.own(c.COLOURS, self._rows(table)))))

    @property
    def statement(self) -> str:
        return f"every ({' and '.join(map(str, self.selector))}) has {self.term} == 0"

    def __str__(self) -> str:
        return self.gloss

    def _rows(self, table: Table) -> Ints:
        return np.asarray(select(self.selector, table, table.rows_of(0)), np.int64)
