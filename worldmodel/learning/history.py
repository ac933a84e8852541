"""The evidence of one stage: a bounded store of tables that keeps the counterexamples."""

import copy
import mmap
from typing import Any

import numpy as np

from ..grids import Ints
from ..table import POINT, TABLE, Table, copy_table
from ..workspace import Meanings
from .settings import SETTINGS

ROWS = 1024
"""A past row is known by its table's slot times this, plus its own number."""


def _untouched_tables(count: int) -> np.ndarray:
    """Zeroed tables that take no memory until they are written, a page at a time."""
    pages = mmap.mmap(-1, count * TABLE.itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, TABLE)


class History:
    """`tables` has a table in each slot that `order` lists, the latest first."""

    def __init__(self, capacity: int) -> None:
        self.tables = _untouched_tables(capacity)
        self.order: Ints = np.empty(0, np.int64)
        self.serials = np.zeros(capacity, np.int64)
        """For each slot, a number that changes whenever its table does."""
        self.steps = 0
        self._surprising = np.zeros(capacity, bool)

    def add(self, table: np.ndarray) -> int:
        """Keep a copy of an array of one table, and give its slot."""
        slot, order = len(self.order), self.order
        if slot == len(self.tables):
            ordinary = order[~self._surprising[order]]
            slot = int((ordinary if len(ordinary) > SETTINGS.ordinary_share * slot else order)[-1])
            order = order[order != slot]
        copy_table(table, self.tables[slot : slot + 1])
        self.steps += 1
        self.order = np.concatenate([[slot], order])
        self.serials[slot], self._surprising[slot] = self.serials.max() + 1, False
        return slot

    def evidence(self) -> list[int]:
        """The slots of the steps that have not been blanked, the latest first."""
        return self.order[self.tables["count"][self.order] > 0].tolist()

    def keep(self, slot: int) -> None:
        """Mark a step as one that the theory got wrong."""
        self._surprising[slot] = True

    def locate(self, row: int) -> tuple[Table, int]:
        """A past row's table, and its number there."""
        return self.tables[row // ROWS], row % ROWS

    def redefine(self, key: int, heading: tuple[int, int], role: int) -> None:
        """Tell the past steps of a key what it has turned out to be for."""
        slots = self.order[self.tables["key"][self.order] == key]
        for name, value in zip(("heading_x", "heading_y", "role"), (*heading, role), strict=True):
            self.tables[name][slots] = value
        self.serials[slots] = self.serials.max() + 1 + np.arange(len(slots))

    def name_avatar(self, look: int) -> None:
        """Tell the past steps in which just one thing had a look that it was the player."""
        for slot in self.evidence():
            table = self.tables[slot]
            things = table["things"][: table["count"]]
            rows = np.flatnonzero((things["look"] == look) & (things["kind"] != POINT))
            if len(rows) == 1 and rows[0] != table["avatar"]:
                table["avatar"], things["avatar"] = rows[0], np.arange(len(things)) == rows[0]
                self.serials[slot] = self.serials.max() + 1

    def blank(self, key: int) -> None:
        """Take all rows out of the past steps of a key, so that they are evidence of nothing."""
        self.tables["count"][self.order[self.tables["key"][self.order] == key]] = 0

    def blank_showing(self, colours: set[int]) -> None:
        """Take all rows out of the past steps in which any of some colours was to be seen."""
        for table in (self.tables[slot] for slot in self.order if colours):
            frame = np.s_[: table["height"], : table["width"]]
            table["count"] *= not np.isin(
                [table["canvas"][frame], table["truth"][frame]], [*colours]
            ).any()

    def face(self, meanings: Meanings) -> None:
        """Tell the past steps which way values face. Those whose player faced no way that was
        then known become evidence of nothing."""
        for slot in self.order:
            table = self.tables[slot]
            avatar = table["things"][table["avatar"]]
            table["count"] *= bool(table["avatar"] and table["facings"][avatar["colour"]])
            meanings.write_into(table)
        self.serials[self.order] = self.serials.max() + 1 + np.arange(len(self.order))

    def __deepcopy__(self, memo: dict[int, Any]) -> "History":
        twin = History(len(self.tables))
        vars(twin).update(copy.deepcopy(vars(self), memo | {id(self.tables): twin.tables}))
        for slot in range(len(self.order)):
            copy_table(self.tables[slot : slot + 1], twin.tables[slot : slot + 1])
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """Most of a table is zero, so only its other words are kept, with their places."""
        words = self.tables[: len(self.order)].view(np.int64)
        places = np.flatnonzero(words)
        return vars(self) | {"tables": (places, words[places])}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, tables=_untouched_tables(len(state["serials"])))
        places, words = state["tables"]
        self.tables.view(np.int64)[places] = words
