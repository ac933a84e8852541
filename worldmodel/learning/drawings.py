"""Proposes effects that put a picture somewhere: on the backdrop, or as a new thing."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import ndimage

from ..boards.board import LOOK, X, centres_of
from ..boards.catalogue import CLEAR, LARGEST_THING
from ..boards.cutting import regions
from ..cells import Cell
from ..grids import Ints, Mask
from ..language.laws import Effect
from ..language.pictures import Look, Picture, kind_of, symmetries
from ..language.prices import picture_bits
from ..language.words import BACKDROP_LAYER, BOARD_LAYER, WAYS, LookSource, Site, Verb, View
from .circuits import Links, circuit
from .history import History, TapedStep

LENDERS = View.CLICKED, View.PICKED, View.HELD, View.AHEAD, View.BEHIND
"""The views from which a look or a colour may be taken."""
NEAR_CLICK = 4
"""What appears no further than this from a click may have been put at it."""

RIM = 4
"""A picture that redraws a patch reaches at most so far beyond it."""

MOST_ENTRIES = 32
PLAIN_BITS = 6
"""A picture that costs more is proposed only when it recurs. Until then it is an exception."""
MOST_FIRSTS = 5000

type Offset = tuple[int, int]


@dataclass
class Tables:
    """What earlier steps have shown, from which effects are proposed."""

    redrawn: dict[tuple[int, int], dict[Picture, Picture]] = field(default_factory=dict)
    """For each key and layer, what each picture has last been redrawn as."""
    recoloured: dict[Hashable, dict[Cell, Cell]] = field(default_factory=dict)
    """For each size of patch, what each colour has last been painted."""
    links: Links = field(default_factory=dict)
    firsts: dict[Hashable, int] = field(default_factory=dict)
    """The step in which each picture or effect first came up."""

    def has_recurred(self, part: Hashable, record: TapedStep) -> bool:
        """Whether a picture or an effect has come up in another step too."""
        if len(self.firsts) > MOST_FIRSTS:
            self.firsts.clear()
        return self.firsts.setdefault(part, record.step.number) != record.step.number


def pair(numbers: Ints) -> Offset:
    return int(numbers[0]), int(numbers[1])


class Drawings:
    """Proposes drawings for the events of one history."""

    def __init__(self, history: History, tables: Tables) -> None:
        self._history, self._catalogue, self._tables = history, history.catalogue, tables

    def centre(self, thing: Ints) -> Ints:
        return centres_of(self._catalogue.rows, thing[None])[0]

    def at_click(self, record: TapedStep, centre: Ints) -> Iterator[tuple[Site, Offset]]:
        click = record.step.moment.click_y, record.step.moment.click_x
        if click[0] >= 0 and abs(centre - click).max() <= NEAR_CLICK:
            yield Site.CLICK, pair(centre - click)

    def of_look(
        self, record: TapedStep, look: Look, corner: Ints, patches: list[int]
    ) -> Iterator[Effect]:
        """The ways to put a look at a corner: from the click, a patch, a thing or the board."""
        moment, backdrop = record.step.moment, record.step.before.backdrop
        centre = corner + np.array(look.picture.size) // 2
        for site in self.at_click(record, centre):
            yield Effect(Verb.PUT, BOARD_LAYER, LookSource.GIVEN, look, *site)
        if moment.click_y >= 0:
            patches = [*patches, backdrop.owners[moment.click_y, moment.click_x]]
        anchors = [backdrop.patches[patch] for patch in patches]
        if len(record.moved):
            far = abs(centres_of(self._catalogue.rows, record.moved) - centre).sum(axis=1)
            anchors.append(record.moved[far.argmin()])
        is_small = np.prod(look.picture.size) <= LARGEST_THING
        for anchor in anchors:
            row, offset = self._catalogue.rows[anchor[LOOK]], centre - self.centre(anchor)
            if (
                row["area"] <= LARGEST_THING
                and abs(offset).max() <= 2 * max(row["height"], row["width"])
                and is_small
            ):
                yield Effect(
                    Verb.PUT, int(row["layer"]), LookSource.GIVEN, look, offset=pair(offset)
                )
        yield Effect(Verb.PUT, BOARD_LAYER, LookSource.GIVEN, look, Site.PLACE, pair(corner))

    def of_paint(self, record: TapedStep, events: Ints, event: int) -> Iterator[Effect]:
        """The effects that might have painted one of the events in a raster of them."""
        old, new, catalogue = (
            record.step.before.backdrop,
            record.step.after.backdrop,
            self._catalogue,
        )
        y, x = np.argwhere(events == event)[0]
        patch, colour = old.patches[old.owners[y, x]], catalogue.cells[new.pixels[y, x]]
        repaint = Effect(Verb.PUT, BACKDROP_LAYER)
        yield repaint._replace(source=LookSource.TINTED, argument=(BACKDROP_LAYER, colour))
        yield from (
            repaint._replace(source=LookSource.TINTED_LIKE, argument=view) for view in LENDERS
        )
        was = catalogue.cells[old.pixels[y, x]]
        if isinstance(was, tuple) and isinstance(colour, tuple):
            differing = ((c, n) for c, n in enumerate(colour) if n != was[c])
            yield from (
                repaint._replace(source=LookSource.SET, argument=pair) for pair in differing
            )
        if (events == event).sum() == catalogue.rows["area"][patch[LOOK]]:
            if not catalogue.channels and (colours := self._colours(patch, was, colour)):
                yield repaint._replace(source=LookSource.RECOLOURED, argument=colours)
            if table := circuit(self._history, record, patch, self._tables.links):
                yield repaint._replace(source=LookSource.TINTED_FROM, argument=table)
        else:
            yield from self._strips(
                events == event, colour, new.pixels[y, x] == record.step.moment.floor
            )
        yield from (repaint._replace(source=LookSource.SEEN, argument=view) for view in LENDERS[:3])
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

    def _colours(self, patch: Ints, old: Cell, new: Cell) -> tuple[tuple[Cell, Cell], ...]:
        """The colours that patches of one size have been seen to pass through, if they are a chain
        of several."""
        size = self._catalogue.looks[patch[LOOK]].picture.size
        table = self._tables.recoloured.setdefault(size, {})
        table[old], chain = new, {old}
        while True:
            later = {table[each] for each in chain} & table.keys()
            earlier = {each for each in table if table[each] in chain}
            if chain >= later | earlier:
                break
            chain |= later | earlier
        return tuple(sorted((each, table[each]) for each in chain)) if len(chain) > 1 else ()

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
                yield shifted._replace(source=LookSource.RIM, argument=(BACKDROP_LAYER, colour))

    def _pictures(self, record: TapedStep, mask: Mask, patches: list[int]) -> Iterator[Effect]:
        (ys, xs), catalogue = np.nonzero(mask), self._catalogue
        old, values = (
            record.step.before.backdrop,
            np.where(mask, record.step.after.backdrop.pixels, CLEAR),
        )
        box = np.s_[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]
        look = Look(BACKDROP_LAYER, catalogue.picture(values[box]))
        is_plain = picture_bits(look.picture) <= PLAIN_BITS
        if not (is_plain or self._tables.has_recurred(kind_of(look.picture), record)):
            return
        yield from self.of_look(record, look, np.array([ys.min(), xs.min()]), patches)
        for patch in patches:
            number, top, left = old.patches[patch, : X + 1].tolist()
            height, width = catalogue.looks[number].picture.size
            beyond = top - ys.min(), left - xs.min(), ys.max() + 1 - top - height
            rim = max(0, *beyond, xs.max() + 1 - left - width)
            # A plain cell that takes another colour is better painted, which holds at any scale.
            is_cell = height * width == len(ys) == old.lattice.pitch**2 and not rim
            if is_cell and len(look.picture.colours) == 1:
                continue
            if rim <= RIM and height * width <= LARGEST_THING:
                box = np.s_[top : top + height + 2 * rim, left : left + width + 2 * rim]
                drawn = catalogue.picture(np.pad(values, rim, constant_values=CLEAR)[box])
                for source in self.tabled(record, catalogue.looks[number], drawn):
                    yield Effect(Verb.PUT, BACKDROP_LAYER, *source)

    def tabled(
        self, record: TapedStep, old: Look, new: Picture
    ) -> Iterator[tuple[LookSource, Any]]:
        """All that this key has been seen to redraw, as one table."""
        table = self._tables.redrawn.setdefault((record.step.moment.key, old.layer), {})
        for turned in (*symmetries(old.picture), *[*table][: 1 - MOST_ENTRIES]):
            table.pop(turned, None)
        table[old.picture] = new
        if len(table) > 1 or kind_of(old.picture).width > 1:
            yield LookSource.REDRAWN, tuple(sorted(table.items()))
