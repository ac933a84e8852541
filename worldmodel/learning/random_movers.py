"""Tell the things that move at random, so that no effort goes on laws for them."""

from collections import defaultdict, deque
from functools import partial

from ..grids import CLICK
from ..table import Table
from .settings import SETTINGS


class RandomMovers:
    """Keeps, for each colour of a coarse board, in which steps the laws missed its moves."""

    def __init__(self) -> None:
        self._missed: defaultdict[int, deque[bool]] = defaultdict(
            partial(deque, maxlen=SETTINGS.random_span)
        )

    def observe(self, table: Table) -> set[int]:
        """The colours that move at random, in a step whose misses are noted. Their moves become
        evidence of nothing, as if each were carried along."""
        if table["stage"] or not table["cellular"] or table["key"] == CLICK:
            return set()
        things, found = table["things"][1 : table["count"]], set[int]()
        for colour in set(things["colour"][things["active"] > things["avatar"]].tolist()):
            own, record = things["colour"] == colour, self._missed[colour]
            record.append(bool(things["missed"][own].any()))
            if sum(record) > SETTINGS.most_missed:
                found.add(colour)
                things["riding"][own], things["active"][own] = 1, 0
        return found
