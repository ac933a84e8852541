"""Goals in the language of the theory's laws: no entity meets a selector, or some entity does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ....envs.arc3.actions import RESET
from ....worldmodel import State
from ....worldmodel.frames import members
from ....worldmodel.language import terms
from ....worldmodel.language.conditions import Condition, Relation, values_of
from ....worldmodel.language.laws import Selector, select
from ....worldmodel.table import Table, tabulate
from ..scenery import Scenery
from ..view import HIDDEN, View
from .statement import Measure

MOST_COMPARED = 40
ENTITY_DISTANCE = 4.0


@dataclass(frozen=True)
class Census:
    """Some entity meets `selector` if `present`, and otherwise none does."""

    selector: Selector
    present: bool

    def measure(self, scenery: Scenery) -> Measure | None:
        return self._distance if self._distance(scenery.first) else None

    def colours(self, scenery: Scenery) -> list[int]:
        return list(range(HIDDEN))

    @property
    def statement(self) -> str:
        return f"{'some' if self.present else 'no'} ({' and '.join(map(str, self.selector))})"

    def __str__(self) -> str:
        conditions = " and ".join(map(str, self.selector))
        return f"have {'some' if self.present else 'no'} entity with {conditions}"

    def _distance(self, view: View) -> float:
        table = _table(view)
        count = len(select(self.selector, table, table.rows_of(0)[1:]))
        return ENTITY_DISTANCE * (not count if self.present else count)


def contrast(earlier: Sequence[View], won: View) -> Census | None:
    """The shortest statement that holds of the winning view and of none of the earlier ones.

    `earlier` starts with the level's first view.
    """
    seen = [set(_selectors(view)) for view in (earlier[0], *earlier[1:][-MOST_COMPARED:])]
    final = set(_selectors(won))
    found = [Census(selector, False) for selector in set.intersection(*seen) - final]
    found += [Census(selector, True) for selector in final - set.union(*seen)]
    # That all of a kind are gone says more of a level with several than that one has appeared.
    return min(
        found,
        key=lambda goal: (goal.present, sum(part.bits for part in goal.selector), str(goal)),
        default=None,
    )


def _table(view: View) -> Table:
    ground = np.uint8(view.areas[:HIDDEN].argmax())
    state = State.begin(np.where(view.pixels == HIDDEN, ground, view.pixels))
    return tabulate(state, RESET, state.scene)


def _selectors(view: View) -> Iterator[Selector]:
    """What can be said of the entities: their colours, alone or with their area or surroundings."""
    table = _table(view)
    words = (terms.colours(), terms.area(), terms.around())
    columns = (values_of(word, table, table.rows_of(0)[1:]).tolist() for word in words)
    for colours, area, around in set(zip(*columns, strict=True)):
        kind = Condition(words[0], Relation.IS.value, colours)
        yield (kind,)
        yield kind, Condition(words[1], Relation.IS.value, area)
        for colour in members(around):
            yield kind, Condition(words[2], Relation.HAS.value, 1 << colour)
