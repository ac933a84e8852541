"""Laws as tables that one compiled interpreter runs, so that a new theory compiles nothing."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ..boards.board import PLACES
from ..boards.catalogue import Catalogue
from ..boards.records import Rows, dtype_of
from ..cells import Cell
from ..grids import MILLIONTHS, Immutable
from ..language.contents import Facings
from ..language.counts import Count, Event
from ..language.laws import EDGE_LAYER, Condition, Effect, Law, counts_of
from ..language.pictures import SYMMETRIES, Look, Picture, symmetries
from ..language.words import (
    BACKDROP_LAYER,
    MINE,
    TABLED,
    Aspect,
    Attribute,
    Fact,
    Happening,
    LookSource,
    Site,
    Verb,
    View,
)
from .counting import COUNT, CountRow
from .dice import CERTAIN
from .tape import Small

type _Graded = tuple[int, tuple[int, ...], list[int | Count]]

MOST_COMPILED = 4096


class LawRow:
    """A law. Its conditions, and any table, are ranges of other arrays."""

    verb: int
    layer: int
    source: int
    argument: int
    rate: int
    site: int
    dy: int
    dx: int
    landmark: int
    table: int
    table_end: int
    first: int
    own: int
    """Where the conditions on the whole frame end, and those on the subject's look begin."""
    near: int
    last: int
    follows: int
    chance: int
    """Its weight in a draw, or 0 if it needs none."""
    is_single: int
    is_aimed: int
    group: int
    """The first law of chance that has its effect."""
    is_second: int
    """Whether it gives way to an earlier law of its group."""


class ConditionRow:
    sight: int
    """Its view. numba keeps that name for a method of arrays."""
    aspect: int
    attribute: int
    denied: int
    is_aimless: int
    """Whether it says the same facing every way."""
    values: int
    values_end: int


LAW, CONDITION = dtype_of(LawRow, np.int64), dtype_of(ConditionRow)


class Program(NamedTuple):
    """Some laws, in order."""

    laws: Rows[LawRow]
    conditions: Rows[ConditionRow]
    numbers: Small
    """The conditions' values, and the tables. A table's row is a key and a result for each way."""
    facings: Small
    counts: Rows[CountRow]


def _grade(condition: Condition) -> tuple[int, bool, int]:
    """Conditions on the frame come first, then those on the subject's look, then the nearest."""
    view, aspect, attribute, values, denied = condition
    if view < View.SELF and not values & {MINE}:
        return 0, view == View.ANYWHERE, -aspect
    is_static = aspect == Aspect.IS and attribute >= Attribute.KIND
    return (
        1 if view == View.SELF and is_static else 2,
        view > View.AROUND or denied,
        view - (aspect != Aspect.IS),
    )


def _is_aimless(condition: Condition) -> bool:
    view, aspect, attribute, *_ = condition
    if view == View.MOMENT:
        return attribute not in (Fact.POINTING, Fact.WAY, Fact.AXIS)
    is_aimed = aspect in (Aspect.GOING, Aspect.CAME, Aspect.HEADS) or attribute == Attribute.FACING
    return (view <= View.HERE or view == View.AROUND) and not is_aimed


def _implied(conditions: frozenset[Condition]) -> Iterator[Condition]:
    """What must be somewhere on the board for some conditions to hold, which is quick to check."""
    for condition in conditions:
        view, aspect, attribute, values, denied = condition
        is_named = attribute >= Attribute.KIND and not values & {MINE, EDGE_LAYER}
        is_stirring = attribute == Attribute.ANY and Aspect.IS < aspect < Aspect.WAS
        if view >= View.HERE and not denied and (is_named or is_stirring):
            yield condition._replace(view=View.ANYWHERE)


class Compiler(Immutable):
    """Compiles laws for one catalogue, with one idea of which kinds face which way."""

    def __init__(self, catalogue: Catalogue, facings: Facings = ()) -> None:
        self.catalogue, self.facings = catalogue, facings
        self._turns = {
            kind: (way, kinds) for kinds in facings for way, kind in enumerate(kinds) if kind
        }
        codes = {catalogue.code(Attribute.KIND, k): way for k, (way, _) in self._turns.items()}
        self.ways = np.full(max(codes, default=0) + 1, -1, np.int32)
        self.ways[[*codes]] = [*codes.values()]
        self._tables: dict[Effect, tuple[tuple[int, ...], list[int]]] = {}
        self._conditions: dict[frozenset[Condition], list[_Graded]] = {}

    def compile(self, laws: Sequence[Law], met: Sequence[int]) -> Program:
        """The tables for some laws. They work out new looks only for the looks that were `met`."""
        rows, conditions, numbers = [], [], list[int]()
        counts, groups = counts_of(laws), dict[Effect, int]()
        for law in laws:
            effect, first, graded = law.effect, len(conditions), self._graded(law.conditions)
            for _, row, codes in graded:
                span = len(numbers), len(numbers) + len(codes)
                conditions.append((*row, *span))
                numbers += (counts.index(c) if isinstance(c, Count) else c for c in codes)
            table = len(numbers)
            numbers += self._table(effect, met)
            ends = (first + sum(grade <= most for grade, *_ in graded) for most in range(3))
            landmark = self.catalogue.value(effect.landmark) if effect.site == Site.THING else 0
            head = *effect[:3], *self._arguments(effect), effect.site, *effect.offset, landmark
            share, is_single = law.chance or (0, False)
            group = groups.setdefault(effect, len(rows)) if share else 0
            chance = share * (CERTAIN // MILLIONTHS), is_single, effect.is_aimed, group
            ranges = table, len(numbers), first, *ends
            is_second = group < len(rows) and not is_single
            rows.append((*head, *ranges, law.reads_intentions, *chance, is_second))
        arrays = np.array(rows, LAW), np.array(conditions, CONDITION), np.array(numbers, np.int32)
        tests = [(*self._event(c.counted), *self._event(c.since), *c[2:]) for c in counts]
        return Program(*arrays, self.ways, np.array(tests, COUNT))

    def _event(self, event: Event) -> tuple[int, int]:
        happening, subject = event
        return happening, self.catalogue.value(subject) if happening > Happening.KEY else subject

    def _graded(self, conditions: frozenset[Condition]) -> list[_Graded]:
        if conditions not in self._conditions:
            if len(self._conditions) > MOST_COMPILED:
                self._conditions.clear()
            self._conditions[conditions] = [
                (
                    _grade(c)[0],
                    (*c[:3], c.denied, _is_aimless(c)),
                    [self._code(c, v) for v in c.values],
                )
                for c in sorted({*conditions, *_implied(conditions)}, key=_grade)
            ]
        return self._conditions[conditions]

    def _code(self, condition: Condition, value: Any) -> int | Count:
        is_fact = condition.view == View.MOMENT
        return value if is_fact else self.catalogue.code(condition.attribute, value)

    def _arguments(self, effect: Effect) -> tuple[int, int]:
        if effect.verb == Verb.PAY:
            return effect.argument
        if effect.source == LookSource.GIVEN:
            return self.catalogue.number(effect.argument), 0
        if effect.source in (LookSource.TINTED, LookSource.RIM):
            return self.catalogue.value(effect.argument[1]), effect.argument[0]
        return effect.argument if effect.source in (
            LookSource.SEEN,
            LookSource.TINTED_LIKE,
        ) else 0, 0

    def _table(self, effect: Effect, met: Sequence[int]) -> list[int]:
        source = effect.source
        is_lifted = source == LookSource.TINTED and effect.argument[0] != BACKDROP_LAYER
        if source < LookSource.SET and source != LookSource.TINTED_FROM and not is_lifted:
            return []
        basis = () if source in TABLED else (*met,)
        if self._tables.get(effect, (None,))[0] != basis:
            if len(self._tables) > MOST_COMPILED:
                self._tables.clear()
            rows = sorted(self._rows(effect, met).items())
            self._tables[effect] = basis, [n for key, results in rows for n in (key, *results)]
        return self._tables[effect][1]

    def _rows(self, effect: Effect, met: Sequence[int]) -> dict[int, list[int]]:
        number, rows = self.catalogue.number, dict[int, list[int]]()
        if effect.source == LookSource.TINTED_FROM:
            return {PLACES * y + x: [PLACES * v + u] * 4 for (y, x), (v, u) in effect.argument}
        if effect.source == LookSource.RECOLOURED:
            value = self.catalogue.value
            return {value(old): [value(new)] * 4 for old, new in effect.argument}
        if effect.source == LookSource.REDRAWN:
            table: list[tuple[Picture, Picture]] = effect.argument
            for symmetry, (old, new) in product(SYMMETRIES, table):
                key, result = (
                    Look(effect.layer, symmetries(each)[symmetry]) for each in (old, new)
                )
                rows.setdefault(number(key), [number(result)] * 4)
            return rows
        for key in met:
            if (look := self.catalogue.looks[key]).layer == effect.layer:
                results = (self._result(effect, look, way) for way in range(4))
                rows[key] = [number(result) if result else -1 for result in results]
        return rows

    def _result(self, effect: Effect, look: Look, way: int) -> Look | None:
        """What a source that works on the subject's own look makes of one, if anything."""
        source, argument, picture = effect.source, effect.argument, look.picture
        if source == LookSource.TINTED:
            return Look(argument[0], picture.recoloured(lambda _: argument[1]))
        if source == LookSource.SET:
            return look._replace(picture=picture.recoloured(lambda c: _with(c, *argument)))
        if look.layer == BACKDROP_LAYER:
            return None
        turn, kinds = self._turns.get(picture.reduced(), (None, ()))
        if turn is not None:
            kind = kinds[((turn if source == LookSource.TURNED else way) + argument) % 4]
            return (
                look._replace(picture=kind.enlarged(picture.width // kind.width or 1))
                if kind
                else None
            )
        if source == LookSource.FACING:
            if (turn := self.catalogue.rows["turn"][self.catalogue.number(look)]) < 0:
                return None
            argument += way - int(turn)
        return look._replace(picture=symmetries(picture)[argument % 4])


def _with(cell: Cell, channel: int, number: int) -> Cell:
    """A cell with a number in one channel. In a plain grid, one colour stands for the channel."""
    if isinstance(cell, tuple):
        return (*cell[:channel], number, *cell[channel + 1 :])
    return number if cell == channel else cell
