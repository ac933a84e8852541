"""Lists the effects that might have brought an event about, by inverting each source and site.

A guess need not be right. The ledger keeps only those that do explain the event.
"""

from collections.abc import Container, Iterator
from itertools import product
from typing import Any

import numpy as np
from scipy import ndimage

from ...cells import Cell
from ...grids import Ending, Ints, Mask
from ..boards.board import HOME, LOOK, PLACES, X, Y, centres_of, regions
from ..boards.catalogue import CLEAR, LARGEST_THING
from ..language.laws import Effect
from ..language.pictures import Look, Picture, kind_of, symmetries
from ..language.words import BACKDROP_LAYER, BOARD_LAYER, WAYS, Attribute, Site, Source, Verb, View
from .circuits import circuit
from .history import History, Record
from .verdicts import LOST, OUTCOME, PAINTED

LENDERS = View.CLICKED, View.PICKED, View.HELD, View.AHEAD, View.BEHIND
"""The views from which a look or a colour may be taken."""
NEAR_CLICK = 4
"""What appears no further than this from a click may have been put at it."""

RIM = 4
"""A picture that redraws a patch reaches at most so far beyond it."""

MOST_ENTRIES = 32

type Offset = tuple[int, int]
type Tables = dict[tuple[int, int], dict[Picture, Picture]]
"""For each key and layer, what each picture has last been redrawn as."""


def _pair(numbers: Ints) -> Offset:
    return int(numbers[0]), int(numbers[1])


class Abducer:
    """Proposes effects for the events of one history. The kinds that are `still` never jump."""

    def __init__(self, history: History, tables: Tables, still: Container[int]) -> None:
        self._still = still
        self._history, self._catalogue, self._tables = history, history.catalogue, tables

    def __call__(self, record: Record, event: int) -> Iterator[Effect]:
        number, sort = divmod(event, 4)
        frames = self._history.reel.frames
        if sort == OUTCOME:
            return self._for_outcome(record, number == record.final)
        if sort == PAINTED:
            start, owners = frames["paints"][record.final], record.step.after.backdrop.owners
            events = self._history.reel.places[start : start + owners.size].reshape(owners.shape)
            return self._for_paint(record, events, number - start - owners.size)
        if sort == LOST:
            old = number - int(frames["things"][record.final - 1])
            return self._for_thing(
                record, old, max(np.flatnonzero(record.origins == old).tolist(), default=-1)
            )
        new = number - int(frames["things"][record.final])
        return self._for_thing(record, record.origins[new], new)

    def _for_outcome(self, record: Record, is_ending: bool) -> Iterator[Effect]:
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

    def _centre(self, thing: Ints) -> Ints:
        return centres_of(self._catalogue.rows, thing[None])[0]

    def _for_thing(self, record: Record, old: int, new: int) -> Iterator[Effect]:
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
            yield Effect(Verb.BECOME, looks[was[LOOK]].layer, Source.NOTHING)
        if new >= 0:
            look = looks[now[0, LOOK]]
            if is_layered:
                yield Effect(Verb.PUT, BACKDROP_LAYER, Source.GIVEN, look)
                return
            if len(look.picture.colours) == 1:
                yield Effect(Verb.PUT, BACKDROP_LAYER, Source.TINTED, (1, *look.picture.colours))
            yield from self._drawings(record, look, now[0, Y : X + 1], [])

    def _sources(self, record: Record, old: Look, new: Look) -> Iterator[tuple[Source, Any]]:
        if old == new:
            yield Source.OWN, None
            return
        yield from ((Source.FACING, turn) for turn in range(4))
        yield from ((Source.TURNED, turn) for turn in range(1, 4))
        was, now = ({*look.picture.colours} for look in (old, new))
        if len(was - now) == len(now - was) == 1 and not self._catalogue.is_layered:
            (one,), (other,) = was - now, now - was
            if isinstance(one, tuple) and isinstance(other, tuple):
                yield from ((Source.SET, (c, n)) for c, n in enumerate(other) if n != one[c])
            elif old.picture.size != (1, 1):
                yield Source.SET, (one, other)
        if not self._catalogue.is_layered:
            yield from ((Source.SEEN, view) for view in LENDERS)
            yield from self._tabled(record, old, new.picture)
        yield Source.GIVEN, new

    def _sites(self, record: Record, was: Ints, now: Ints) -> Iterator[tuple[Any, ...]]:
        moment, centre = record.step.moment, self._centre(now)
        if (gap := _pair(centre - self._centre(was))) == (0, 0):
            yield Site.CENTRE, gap
            return
        stride = moment.stride or self._catalogue.rows["height"][was[LOOK]]
        if not np.any(np.mod(gap, stride)):
            way = moment.pointed if moment.pointed >= 0 else np.argmax(np.dot(WAYS, gap))
            yield Site.FORWARDS, _pair(np.dot([WAYS[way], WAYS[(way + 1) % 4]], gap) // stride)
        yield Site.CENTRE, gap
        if (corner := _pair(now[Y:] - was[Y:])) != gap and corner == (0, 0):
            yield Site.CORNER, corner
        yield from self._at_click(record, centre)
        if was[HOME] == PLACES * now[Y] + now[X]:
            yield Site.HOME, (0, 0)
        backdrop, rows = record.step.before.backdrop, self._catalogue.rows
        for others in (record.moved, backdrop.patches):
            there = others[(centres_of(rows, others) == centre).all(axis=1), LOOK]
            for ink in {*rows["ink"][there].tolist()} - {moment.floor}:
                yield Site.THING, (0, 0), self._catalogue.cells[ink]
        yield Site.PLACE, _pair(now[Y:])

    def _at_click(self, record: Record, centre: Ints) -> Iterator[tuple[Site, Offset]]:
        click = record.step.moment.click_y, record.step.moment.click_x
        if click[0] >= 0 and abs(centre - click).max() <= NEAR_CLICK:
            yield Site.CLICK, _pair(centre - click)

    def _drawings(
        self, record: Record, look: Look, corner: Ints, patches: list[int]
    ) -> Iterator[Effect]:
        """The ways to put a look at a corner: from the click, a patch, a thing or the board."""
        moment, backdrop = record.step.moment, record.step.before.backdrop
        centre = corner + np.array(look.picture.size) // 2
        for site in self._at_click(record, centre):
            yield Effect(Verb.PUT, BOARD_LAYER, Source.GIVEN, look, *site)
        if moment.click_y >= 0:
            patches = [*patches, backdrop.owners[moment.click_y, moment.click_x]]
        anchors = [backdrop.patches[patch] for patch in patches]
        if len(record.moved):
            far = abs(centres_of(self._catalogue.rows, record.moved) - centre).sum(axis=1)
            anchors.append(record.moved[far.argmin()])
        is_small = np.prod(look.picture.size) <= LARGEST_THING
        for anchor in anchors:
            row, offset = self._catalogue.rows[anchor[LOOK]], centre - self._centre(anchor)
            if (
                row["area"] <= LARGEST_THING
                and abs(offset).max() <= 2 * max(row["height"], row["width"])
                and is_small
            ):
                yield Effect(Verb.PUT, int(row["layer"]), Source.GIVEN, look, offset=_pair(offset))
        yield Effect(Verb.PUT, BOARD_LAYER, Source.GIVEN, look, Site.PLACE, _pair(corner))

    def _for_paint(self, record: Record, events: Ints, event: int) -> Iterator[Effect]:
        old, new, catalogue = (
            record.step.before.backdrop,
            record.step.after.backdrop,
            self._catalogue,
        )
        y, x = np.argwhere(events == event)[0]
        patch, colour = old.patches[old.owners[y, x]], catalogue.cells[new.pixels[y, x]]
        repaint = Effect(Verb.PUT, BACKDROP_LAYER)
        yield repaint._replace(source=Source.TINTED, argument=(BACKDROP_LAYER, colour))
        yield from (repaint._replace(source=Source.TINTED_LIKE, argument=view) for view in LENDERS)
        was = catalogue.cells[old.pixels[y, x]]
        if isinstance(was, tuple) and isinstance(colour, tuple):
            differing = ((c, n) for c, n in enumerate(colour) if n != was[c])
            yield from (repaint._replace(source=Source.SET, argument=pair) for pair in differing)
        if (events == event).sum() == catalogue.rows["area"][patch[LOOK]]:
            if table := circuit(self._history, record, patch):
                yield repaint._replace(source=Source.TINTED_FROM, argument=table)
        else:
            yield from self._strips(
                events == event, colour, new.pixels[y, x] == record.step.moment.floor
            )
        yield from (repaint._replace(source=Source.SEEN, argument=view) for view in LENDERS[:3])
        owners, _ = regions(np.where(ndimage.binary_dilation(events >= 0), 0, -1).astype(np.int32))
        cluster = (owners == owners[y, x]) & (events >= 0)
        involved = np.unique(old.owners[cluster])
        rows = catalogue.rows[old.patches[involved, LOOK]]
        boxes = rows["height"] * rows["width"]
        is_within = boxes <= np.prod(np.ptp(np.nonzero(cluster), axis=1) + 1 + RIM)
        largest = involved[is_within][np.argsort(-boxes[is_within])[:1]]
        yield from self._pictures(record, cluster, largest.tolist())
        if owners.max():
            yield from self._pictures(record, events >= 0, [])

    def _strips(self, event: Mask, colour: Cell, is_floor: bool) -> Iterator[Effect]:
        """A strip that takes its neighbour's colour may be that neighbour, drawn a little further,
        or else the rim of its own patch."""
        ys, xs = np.nonzero(event)
        size = int(np.ptp(ys)) + 1, int(np.ptp(xs)) + 1
        if 2 * len(ys) > size[0] * size[1]:  # A thing may hide some of it.
            for dy, dx in WAYS:
                shifted = Effect(Verb.PUT, BACKDROP_LAYER, offset=(dy * size[0], dx * size[1]))
                if not is_floor:
                    yield shifted
                yield shifted._replace(source=Source.RIM, argument=(BACKDROP_LAYER, colour))

    def _pictures(self, record: Record, mask: Mask, patches: list[int]) -> Iterator[Effect]:
        (ys, xs), catalogue = np.nonzero(mask), self._catalogue
        old, values = (
            record.step.before.backdrop,
            np.where(mask, record.step.after.backdrop.pixels, CLEAR),
        )
        box = np.s_[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]
        look = Look(BACKDROP_LAYER, catalogue.picture(values[box]))
        yield from self._drawings(record, look, np.array([ys.min(), xs.min()]), patches)
        for patch in patches:
            number, top, left = old.patches[patch, : X + 1].tolist()
            height, width = catalogue.looks[number].picture.size
            beyond = top - ys.min(), left - xs.min(), ys.max() + 1 - top - height
            rim = max(0, *beyond, xs.max() + 1 - left - width)
            if rim <= RIM and height * width <= LARGEST_THING:
                box = np.s_[top : top + height + 2 * rim, left : left + width + 2 * rim]
                drawn = catalogue.picture(np.pad(values, rim, constant_values=CLEAR)[box])
                for source in self._tabled(record, catalogue.looks[number], drawn):
                    yield Effect(Verb.PUT, BACKDROP_LAYER, *source)

    def _tabled(self, record: Record, old: Look, new: Picture) -> Iterator[tuple[Source, Any]]:
        """All that this key has been seen to redraw, as one table."""
        table = self._tables.setdefault((record.step.moment.key, old.layer), {})
        for turned in (*symmetries(old.picture), *[*table][: 1 - MOST_ENTRIES]):
            table.pop(turned, None)
        table[old.picture] = new
        if len(table) > 1 or kind_of(old.picture).width > 1:
            yield Source.REDRAWN, tuple(sorted(table.items()))
