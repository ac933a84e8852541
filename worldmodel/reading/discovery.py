"""Adopts a figure as a sprite when that leaves less of a step to be explained by repainting."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..boards.board import Board
from ..boards.catalogue import Catalogue
from ..boards.lattice import Lattice
from ..grids import Ints
from ..language.pictures import Picture, kind_of
from ..language.words import WAYS
from ..running.reel import Moment
from .figures import cut_out, moved_figures, shuffled_cells
from .lattices import finer_lattice, is_one_pixel_step
from .parsing import MOST_OF_A_KIND
from .pictures import PictureReader, placed
from .settings import Reading, Setting

MOST_LOOKED_BACK, MOST_GROUND = 40, 0.1
FIRST_CREDIT = 3
FEWEST_TILES = 8
"""So many plain figures of one kind are tiles, unless one goes the arrow's way. A tile seems to go
the other way whenever something walks over them."""
NEAR = 3
"""A figure that goes further than so many times its size, or askew, has to do so twice."""

type _Places = set[tuple[int, int]]


def _no_leap() -> tuple[_Places, _Places]:
    return set(), set()


class Seen(NamedTuple):
    """A grid, and the board that it has been read as."""

    grid: Ints
    board: Board


class Discoverer:
    """Adds to the sprites of one reader."""

    def __init__(self, catalogue: Catalogue, reader: PictureReader) -> None:
        self._catalogue, self._reader = catalogue, reader
        self._credit, self._refuted = Counter[Picture](), set[Picture]()
        self._leaps = defaultdict[Picture, tuple[_Places, _Places]](_no_leap)
        """The places that each figure has last left, and those in which it has then landed."""

    def discover(self, before: Seen, after: Seen, setting: Setting, moment: Moment) -> bool:
        """Adopt the figure that explains most of a step, and say whether any does."""
        reader, old, new = self._reader, before.board.backdrop, after.board.backdrop
        if not (setting.lattice.pitch or reader.sprites) and is_one_pixel_step(
            before.grid, after.grid
        ):
            setting.lattice, setting.stride = Lattice(), 1
            return True
        values = self._catalogue.values
        lattice = finer_lattice(values(before.grid), values(after.grid), setting.lattice)
        # Where a sprite fills a cell with a pattern, cells cannot be taken for their colours.
        patterned = {s.picture.size for s in reader.sprites if len(s.picture.colours) > 1}
        if lattice and (setting.lattice.pitch or (lattice.pitch,) * 2 not in patterned):
            reader.adopt_lattice(setting, lattice)
            return True
        if moment.click_y >= 0:
            self._refuted.update(shuffled_cells(self._catalogue, old, new))
        known = best = reader.sprites
        least = float(np.count_nonzero(old.pixels != new.pixels))
        was, now = (reader.covered(seen.board.things, old.pixels.shape) for seen in (before, after))
        # A load may have left the place that its pusher now hides.
        bared = reader.board(np.where(now & ~was, setting.floor, new.pixels), [], setting).backdrop
        shown = bared if setting.lattice.pitch else new
        for figure in dict.fromkeys(moved_figures(self._catalogue, old, shown, moment.pointed)):
            if kind_of(figure) in self._refuted and moment.pointed < 0:
                continue
            reader.sprites = known
            reader.add(figure, setting.lattice.pitch)
            if (
                reader.sprites is not known
                and (cost := self._cost(figure, before, after, setting, moment)) < least
            ):
                best, least = reader.sprites, cost
        reader.sprites = best
        if best is not known:
            kind = kind_of([*best][-1].picture)
            self._credit[kind] += FIRST_CREDIT ** (1 + 2 * (kind in self._refuted))
        return best is not known

    def refute(self, before: Board, after: Board) -> bool:
        """Give up any adopted sprite that comes and goes more than it moves, since repainting says
        that more briefly, and say whether there is one."""
        was, now = ({*placed(board.things)} for board in (before, after))
        gone, come = (
            Counter(self._catalogue.kind(t[0]) for t in ts) for ts in (was - now, now - was)
        )
        for kind in self._credit.keys() & {*gone, *come}:
            is_exchanged = gone.total() == come.total()
            self._credit[kind] += 1 if gone[kind] == come[kind] else 0 if is_exchanged else -1
        if refuted := {kind for kind, credit in self._credit.items() if credit <= 0}:
            self._refuted |= refuted
            self._credit = +self._credit
            self._reader.sprites = tuple(
                s for s in self._reader.sprites if kind_of(s.picture) not in refuted
            )
        return bool(refuted)

    def _cost(
        self, figure: Picture, before: Seen, after: Seen, setting: Setting, moment: Moment
    ) -> float:
        """The pixels that are still repainted if the reader's newest sprite has moved."""
        reader, kept, kind = self._reader, before.board.backdrop.pixels, kind_of(figure)
        lifted = reader.first(before.grid, setting)
        was_covered = reader.covered(before.board.things, kept.shape)
        pixels = np.where(was_covered, kept, lifted.board.backdrop.pixels)
        own = [
            thing for thing in placed(lifted.board.things) if self._catalogue.kind(thing[0]) == kind
        ]
        board = reader.board(
            pixels, [*dict.fromkeys([*placed(before.board.things), *own])], setting
        )
        reading = Reading(board, lifted.is_guessed & ~was_covered)
        parse, new, old = reader.parse(
            self._catalogue.values(after.grid), reading, board, setting, moment
        )
        was = {thing[1:] for thing in own}
        now = {thing[1:] for thing in parse.things if self._catalogue.kind(thing[0]) == kind}
        is_texture = len(was) >= MOST_OF_A_KIND and not setting.lattice.pitch
        if was == now or len(was) != len(now) or is_texture:
            return np.inf
        shifts = (np.array([*(now - was)])[:, None] - [*(was - now)]).reshape(-1, 2)
        is_tile = (
            not setting.lattice.pitch and len(figure.colours) == 1 and len(was) >= FEWEST_TILES
        )
        if is_tile and not (moment.pointed >= 0 and (shifts @ WAYS[moment.pointed] > 0).all()):
            return np.inf
        gaps = abs(shifts)
        is_near = (gaps.min(axis=1) < max(figure.size) / 2) & (
            gaps.max(axis=1) <= NEAR * max(figure.size)
        )
        (left, landed), self._leaps[kind] = self._leaps[kind], (was - now, now - was)
        # What only turns, or goes to and fro, may be a switch that is drawn in two ways.
        is_again = landed & (was - now) and not left & now and figure.size != (1, 1)
        has_turned = {thing[0] for thing in own}.isdisjoint(thing[0] for thing in parse.things)
        if moment.pointed < 0 and (has_turned or not (is_near.any() or is_again)):
            return np.inf
        surprises = np.count_nonzero((old != pixels) & (old != kept))
        return np.count_nonzero(new != old) + surprises / 2 + len(parse.novelties)

    def look_back(self, grids: Sequence[Ints], setting: Setting) -> bool:
        """Where repainting has turned a figure into a known sprite, adopt that figure too, as the
        same thing in an earlier look. Say whether there is one."""
        reader, known, catalogue = self._reader, self._reader.sprites, self._catalogue
        if setting.lattice.pitch or not known:
            return False
        new = reader.first(grids[-1], setting).board
        for grid, later in [*pairwise(grids)][::-1][:MOST_LOOKED_BACK]:
            if np.array_equal(grid, later):
                continue
            old, picture = reader.first(grid, setting).board, catalogue.values(grid)
            if len(new.things) <= len(old.things):
                new = old
                continue
            is_taken = reader.covered(old.things, picture.shape)
            for thing in new.things:
                is_own = reader.covered(thing[None], picture.shape)
                is_ground = picture[is_own] == new.backdrop.pixels[is_own]
                if not is_taken[is_own].any() and is_ground.mean() < MOST_GROUND:
                    reader.add(cut_out(catalogue, picture, is_own)[0], 0)
                    old = reader.first(grid, setting).board
            new = old
        return reader.sprites is not known
