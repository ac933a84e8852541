"""Lists the effects that might have brought an event about, by inverting each source and site.

A guess need not be right. The ledger keeps only those that do explain the event.
"""

from collections.abc import Container, Iterator
from itertools import product
from typing import Any

import numpy as np

from ..boards.board import HOME, LOOK, PLACES, X, Y, centres_of
from ..grids import Ending, Ints
from ..language.laws import Effect
from ..language.pictures import Look
from ..language.words import BACKDROP_LAYER, BOARD_LAYER, WAYS, Attribute, LookSource, Site, Verb
from .drawings import LENDERS, Drawings, Tables, pair
from .history import History, TapedStep
from .verdicts import LOST, OUTCOME, PAINTED


def _is_arbitrary(effect: Effect) -> bool:
    if effect.site == Site.FORWARDS:
        return effect.offset[1] != 0 or abs(effect.offset[0]) > 2
    return effect.site == Site.PLACE or (
        effect.offset != (0, 0) and effect.source != LookSource.RIM
    )


class Abducer:
    """Proposes effects for the events of one history. The kinds that are `still` never jump."""

    def __init__(self, history: History, tables: Tables, still: Container[int]) -> None:
        self._history, self._catalogue, self._still = history, history.catalogue, still
        self._tables, self._drawings = tables, Drawings(history, tables)

    def __call__(self, record: TapedStep, event: int) -> Iterator[Effect]:
        """The effects for an event. One that names a place or a distance has to recur first."""
        for effect in self._effects(record, event):
            if not _is_arbitrary(effect) or self._tables.has_recurred(effect, record):
                yield effect

    def _effects(self, record: TapedStep, event: int) -> Iterator[Effect]:
        number, sort = divmod(event, 4)
        frames = self._history.reel.frames
        if sort == OUTCOME:
            return self._for_outcome(record, number == record.final)
        if sort == PAINTED:
            start, owners = frames["paints"][record.final], record.step.after.backdrop.owners
            events = self._history.reel.places[start : start + owners.size].reshape(owners.shape)
            return self._drawings.of_paint(record, events, number - start - owners.size)
        if sort == LOST:
            old = number - int(frames["things"][record.final - 1])
            return self._for_thing(
                record, old, max(np.flatnonzero(record.origins == old).tolist(), default=-1)
            )
        new = number - int(frames["things"][record.final])
        return self._for_thing(record, record.origins[new], new)

    def _for_outcome(self, record: TapedStep, is_ending: bool) -> Iterator[Effect]:
        step, amounts = record.step, list[Any]([None])
        verb = Verb.PAY if not is_ending else Verb.WIN if step.ending == Ending.WIN else Verb.LOSE
        if verb == Verb.PAY:
            amounts, clock = [(step.reward, 0)], step.moment.clock
            alike = [r.step for r in self._history.records if r.step.ending == step.ending != 0]
            other = max(alike, key=lambda other: abs(other.moment.clock - clock), default=step)
            if other.reward != step.reward and other.moment.clock != clock:
                rate = PLACES * (step.reward - other.reward) // (clock - other.moment.clock)
                amounts.append((step.reward - rate * clock // PLACES, rate))
        layers = np.unique(self._catalogue.rows["layer"][step.after.things[:, LOOK]]).tolist()
        for layer, amount in product([BOARD_LAYER, *layers], amounts):
            yield Effect(verb, layer, argument=amount)

    def _for_thing(self, record: TapedStep, old: int, new: int) -> Iterator[Effect]:
        looks, is_layered = self._catalogue.looks, self._catalogue.is_layered
        was, now = record.moved[old] if old >= 0 else None, record.step.after.things[new:][:1]
        if was is not None and new >= 0:
            layer = looks[was[LOOK]].layer
            sites = [*self._sites(record, was, now[0])]
            is_in_place = sites[0] == (Site.CENTRE, (0, 0))
            kind = self._catalogue.rows["attributes"][was[LOOK], Attribute.KIND]
            sites = sites if is_in_place or kind not in self._still else []
            for source, site in product(
                self._sources(record, looks[was[LOOK]], looks[now[0, LOOK]]), sites
            ):
                yield Effect(Verb.BECOME, layer, *source, *site)
            if is_in_place:
                return
        if was is not None:
            yield Effect(Verb.BECOME, looks[was[LOOK]].layer, LookSource.NOTHING)
        if new >= 0:
            look = looks[now[0, LOOK]]
            if is_layered:
                yield Effect(Verb.PUT, BACKDROP_LAYER, LookSource.GIVEN, look)
                return
            if len(look.picture.colours) == 1:
                yield Effect(
                    Verb.PUT, BACKDROP_LAYER, LookSource.TINTED, (1, *look.picture.colours)
                )
            yield from self._drawings.of_look(record, look, now[0, Y : X + 1], [])

    def _sources(self, record: TapedStep, old: Look, new: Look) -> Iterator[tuple[LookSource, Any]]:
        if old == new:
            yield LookSource.OWN, None
            return
        yield from ((LookSource.FACING, turn) for turn in range(4))
        yield from ((LookSource.TURNED, turn) for turn in range(1, 4))
        was, now = ({*look.picture.colours} for look in (old, new))
        if len(was - now) == len(now - was) == 1 and not self._catalogue.is_layered:
            (one,), (other,) = was - now, now - was
            if isinstance(one, tuple) and isinstance(other, tuple):
                yield from ((LookSource.SET, (c, n)) for c, n in enumerate(other) if n != one[c])
            elif old.picture.size != (1, 1):
                yield LookSource.SET, (one, other)
        if not self._catalogue.is_layered:
            yield from ((LookSource.SEEN, view) for view in LENDERS)
            yield from self._drawings.tabled(record, old, new.picture)
        yield LookSource.GIVEN, new

    def _sites(self, record: TapedStep, was: Ints, now: Ints) -> Iterator[tuple[Any, ...]]:
        moment, centre = record.step.moment, self._drawings.centre(now)
        if (gap := pair(centre - self._drawings.centre(was))) == (0, 0):
            yield Site.CENTRE, gap
            return
        stride = moment.stride or self._catalogue.rows["height"][was[LOOK]]
        if not np.any(np.mod(gap, stride)):
            is_along = moment.pointed >= 0 and (
                np.dot(WAYS[moment.pointed], gap) or not moment.is_layered
            )
            way = moment.pointed if is_along else np.argmax(np.dot(WAYS, gap))
            yield Site.FORWARDS, pair(np.dot([WAYS[way], WAYS[(way + 1) % 4]], gap) // stride)
        yield Site.CENTRE, gap
        if (corner := pair(now[Y:] - was[Y:])) != gap and corner == (0, 0):
            yield Site.CORNER, corner
        yield from self._drawings.at_click(record, centre)
        if was[HOME] == PLACES * now[Y] + now[X]:
            yield Site.HOME, (0, 0)
        backdrop, rows = record.step.before.backdrop, self._catalogue.rows
        for others in (record.moved, backdrop.patches):
            there = others[(centres_of(rows, others) == centre).all(axis=1), LOOK]
            for ink in {*rows["ink"][there].tolist()} - {moment.floor}:
                yield Site.THING, (0, 0), self._catalogue.cells[ink]
        yield Site.PLACE, pair(now[Y:])
