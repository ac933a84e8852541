"""Families: the kinds that turn into each other, and which of them face which way."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from ..boards.board import LOOK
from ..boards.catalogue import Catalogue
from ..language.contents import Facings
from ..language.words import NONE, Attribute
from ..running.tape import Numbers, Small
from .habits import Habits
from .history import TapedStep

FACING_SHARE = 0.9
"""A kind faces a way if at least this share of its moves have gone that way."""


class Families:
    """Two kinds are kin if one has turned into the other, and has become rarer by it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._heads: dict[int, int] = {}
        self.habits = Habits()
        self._ways = defaultdict[int, Counter[int]](Counter)
        self._turns = defaultdict[int, dict[int, int]](dict)
        """For each key, the kind that it has last turned each kind into."""

    def members(self, kind: int) -> list[int]:
        """A kind and its kin, by their numbers."""
        head = self._heads.get(kind)
        return [other for other, its in self._heads.items() if its == head] or [kind]

    @property
    def numbers(self) -> Small:
        """The family of each kind, or `NONE` if it has no kin."""
        numbers = np.full(max(self._heads, default=0) + 1, NONE, np.int32)
        numbers[[*self._heads]] = [*self._heads.values()]
        return numbers

    @property
    def of_looks(self) -> Numbers:
        """One number for all the looks of a family."""
        kinds, numbers = self._kinds[: len(self._catalogue.looks)], self.numbers
        heads = numbers[kinds.clip(0, len(numbers) - 1)]
        return np.where((kinds >= 0) & (kinds < len(numbers)) & (heads != NONE), heads, kinds)

    @property
    def _kinds(self) -> Small:
        return self._catalogue.rows["attributes"][:, Attribute.KIND]

    def count_habits_again(self, records: Iterable[TapedStep]) -> None:
        """Know only the habits that some steps show."""
        self.habits = Habits()
        for record in records:
            self.habits.learn(record, self._kinds)

    def learn(self, record: TapedStep) -> None:
        """Note what has turned into what, and the kind in which each thing has ended its move."""
        origins, script, kinds = record.origins, record.step.script, self._kinds
        before, after = kinds[record.moved[:, LOOK]], kinds[record.step.after.things[:, LOOK]]
        if not len(before):
            return
        self.habits.learn(record, kinds)
        for thing, way in {thing: way for _, thing, way in script.tolist()}.items():
            for kind in after[origins == thing].tolist():
                self._ways[kind][way] += 1
        changed = np.flatnonzero((origins >= 0) & (before[origins] != after))
        for old, new in zip(
            before[origins[changed]].tolist(), after[changed].tolist(), strict=True
        ):
            is_net = (after == old).sum() < (before == old).sum()
            if min(old, new) >= 0 and is_net and (after == new).sum() > (before == new).sum():
                self._turns[record.step.moment.key][old] = new
                head = self._heads.setdefault(old, old)
                self._heads.update(dict.fromkeys([old, *self.members(new)], int(head)))

    def facings(self) -> Facings:
        """The families in which several kinds have each gone a way of their own."""
        found = defaultdict[int, dict[int, tuple[int, int]]](dict)
        for kind, head in self._heads.items():
            for way, count in self._ways[kind].items():
                if count >= FACING_SHARE * self._ways[kind].total():
                    found[head][way] = max(found[head].get(way, (0, 0)), (count, kind))
        pictures = self._catalogue.pictures
        known = ({kind: way for way, (_, kind) in ways.items()} for ways in found.values())
        kinds = ({way: kind for kind, way in self._completed(each).items()} for each in known)
        return tuple(
            tuple(pictures[ways[way]] if way in ways else None for way in range(4))
            for ways in kinds
            if len(ways) > 1
        )

    def _completed(self, ways: dict[int, int]) -> dict[int, int]:
        """Some kinds' ways, and those that follow if a key which has made a quarter turn between
        two of them always does."""
        for turned in [*self._turns.values()] * 2:
            for old, new in turned.items():
                # Halfway between opposite ways is one of the others, until a move says which.
                if (
                    len(ways) == 2
                    and old in ways
                    and ways.get(turned.get(new, NONE)) == ways[old] ^ 2
                ):
                    ways.setdefault(new, (ways[old] + 1) % 4)
            turns = {(ways[b] - ways[a]) % 4 for a, b in turned.items() if {a, b} <= ways.keys()}
            if turns not in ({1}, {3}):
                continue
            for old, new in turned.items():
                for known, other, turn in ((old, new, min(turns)), (new, old, -min(turns))):
                    if known in ways and (way := (ways[known] + turn) % 4) not in ways.values():
                        ways.setdefault(other, way)
        return ways
