"""Learns from play which kinds of thing move, and which of them the keys steer."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..boards.board import HEADING, HOME, LOOK, Things, X, Y
from ..boards.catalogue import Catalogue
from ..grids import CLICK, Immutable, Mask
from ..language.words import NO_WAY, Attribute
from ..running.situations import AVATAR, MOVER, Cast
from ..theories.theory import Theory

FADING = 0.8
"""What is left of a kind's score after each step in which an arrow moves anything."""
LEAST_SCORE = -3.0
"""A kind whose score falls below this, while other things move too, only wanders."""
USUAL_SHARE = 0.8
"""An arrow moves the avatar one way at least so often."""
MOST_AVATARS = 32

type _Change = tuple[int, int, int]
"""A thing's kind before a step and after it, and the way that it has gone, or `NO_WAY`."""


@dataclass(frozen=True)
class Steering(Immutable):
    """What the steps so far have shown. Kinds go by their numbers in one catalogue."""

    movers: frozenset[int] = frozenset()
    avatars: tuple[int, ...] = ()
    """The kinds that have been steered, the likeliest first."""
    ways: tuple[tuple[int, int], ...] = ()
    """If the avatar goes where it faces, whatever the key: each of its kinds, with its way."""
    _scores: dict[int, float] = field(default_factory=dict, compare=False)
    _moves: Counter[tuple[int, int]] = field(default_factory=Counter, compare=False)
    """How often each key has moved the avatar each way."""

    @cached_property
    def cast(self) -> Cast:
        """The same, for compiled code."""
        size = max([0, *self.movers, *self.avatars]) + 1
        cast = Cast(np.zeros(size, np.int32), np.full(size, NO_WAY, np.int32))
        cast.roles[[*self.movers]] = MOVER
        cast.roles[[*self.avatars[::-1]]] = AVATAR + np.arange(len(self.avatars))
        for kind, way in self.ways:
            cast.ways[kind] = way
        return cast

    @cached_property
    def guessed_ways(self) -> frozenset[int]:
        """The ways along whose axis the avatar has yet to move. Which of its looks faces which of
        them is only a guess."""
        axes = {way % 2 for _, way in self._moves}
        return frozenset(way for _, way in self.ways if way % 2 not in axes)

    def is_avatar(self, catalogue: Catalogue) -> Mask:
        """Whether each look is of a kind that has been steered."""
        kinds = catalogue.rows["attributes"][: len(catalogue.looks), Attribute.KIND]
        return np.isin(kinds, self.avatars)

    def after(
        self, catalogue: Catalogue, theory: Theory, before: Things, key: int, after: Things
    ) -> "Steering":
        """What is known after one more step."""
        changes = [*_changes(catalogue, before, after)]
        if not changes:
            return self
        movers = self.movers.union(*((old, new) for old, new, way in changes if way != NO_WAY))
        avatars, scores, moves = [*self.avatars], self._scores, self._moves
        pointed = NO_WAY if key == CLICK or self.ways else dict(theory.arrows).get(key, NO_WAY)
        if pointed != NO_WAY:
            scores = _scored(scores, changes, pointed)
            present = _kinds(catalogue, before)
            lead = next((kind for kind in avatars if kind in present), None)
            rivals = [old for old, _, way in changes if way == pointed]
            if lead is not None and len(changes) > 1 and scores.get(lead, 0) < LEAST_SCORE:
                avatars, moves = [], Counter[tuple[int, int]]()
            elif lead is None and len(changes) == 1 and not avatars:
                avatars = [changes[0][0]]
            elif rivals and all(old != lead for old, *_ in changes):
                rival = max(rivals, key=scores.__getitem__)
                if scores[rival] > (0 if lead is None else scores.get(lead, 0)):
                    avatars.insert(0, rival)
        for old, new, way in changes:
            if old in avatars and new not in avatars:
                avatars.insert(avatars.index(old) + 1, new)
                scores = scores | {new: scores.get(old, 0)}
            if old in avatars and way != NO_WAY and key != CLICK:
                moves = moves + Counter([(key, way)])
        ways = ()
        if not (theory.arrows and avatars) or _goes_where_it_faces(moves):
            ways = _ways(catalogue, theory, avatars or movers)
        kept = tuple(dict.fromkeys([*avatars, *(kind for kind, _ in ways)]))[:MOST_AVATARS]
        return replace(self, movers=movers, avatars=kept, ways=ways, _scores=scores, _moves=moves)


def _kinds(catalogue: Catalogue, things: Things) -> set[int]:
    return {*catalogue.rows["attributes"][things[:, LOOK], Attribute.KIND].tolist()}


def _changes(catalogue: Catalogue, before: Things, after: Things) -> Iterator[_Change]:
    """What has become of the things that have ever moved. Each is known again by its home."""
    layers, kinds = catalogue.rows["layer"], catalogue.rows["attributes"][:, Attribute.KIND]
    for new in after[after[:, HEADING] != NO_WAY].tolist():
        olds = before[before[:, HOME] == new[HOME]].tolist()
        old = next((row for row in olds if layers[row[LOOK]] == layers[new[LOOK]]), new)
        if old[:HEADING] != new[:HEADING] and min(kinds[old[LOOK]], kinds[new[LOOK]]) >= 0:
            way = new[HEADING] if (old[Y], old[X]) != (new[Y], new[X]) else NO_WAY
            yield int(kinds[old[LOOK]]), int(kinds[new[LOOK]]), way


def _scored(scores: dict[int, float], changes: list[_Change], pointed: int) -> dict[int, float]:
    """A kind gains by going where an arrow points, and loses by going another way."""
    scores = {kind: score * FADING for kind, score in scores.items()}
    for kind, way in {(old, way) for old, _, way in changes if way != NO_WAY}:
        scores[kind] = scores.get(kind, 0) + (1 if way == pointed else -1)
    return scores


def _goes_where_it_faces(moves: Counter[tuple[int, int]]) -> bool:
    """Whether the key that moves the avatar most has no way of its own."""
    keys = Counter(key for key, _ in moves)
    if not keys or len(keys) > 2:
        return False
    counts = max(([moves[key, way] for way in range(4)] for key in keys), key=sum)
    return max(counts) < USUAL_SHARE * sum(counts)


def _ways(
    catalogue: Catalogue, theory: Theory, kinds: Collection[int]
) -> tuple[tuple[int, int], ...]:
    """The kinds and ways of the first thing that faces, and that has one of some kinds."""
    for pictures in theory.facings:
        known = ((picture, way) for way, picture in enumerate(pictures) if picture)
        ways = tuple((catalogue.code(Attribute.KIND, picture), way) for picture, way in known)
        if any(kind in kinds for kind, _ in ways):
            return ways
    return ()
