"""A tape that grows, and the part of laying a step that is done in Python."""

from typing import NamedTuple

import numpy as np

from ..boards.board import Backdrop, Board, Things
from ..boards.catalogue import BOARD, EDGE, Catalogue
from ..boards.records import with_room
from ..grids import NO_KEY
from ..language.counts import CountStates
from ..language.words import MOST_LEFT, NO_WAY
from .dice import DICE
from .frames import lay_final, write_rows
from .tape import FRAME, THING, WORK, Tape


class Moment(NamedTuple):
    """All that laws can know of a step besides its board. The fields are those of a `Frame`."""

    stride: int = 0
    floor: int = 0
    is_layered: int = False
    key: int = NO_KEY
    pointed: int = NO_WAY
    click_y: int = -1
    click_x: int = -1
    actions_left: int = MOST_LEFT
    pick_y: int = -1
    pick_x: int = -1
    last_key: int = NO_KEY
    clock: int = 0
    level: int = 0
    held: int = 0
    ground: int = 0
    tallies: CountStates = ()
    """Those of the counts that laws ask about. A frame has only the bits of their tests."""

    @property
    def hidden(self) -> tuple[int, int, int, int, int, int, int, CountStates]:
        """What the steps before have left: the fields from `pick_y` on."""
        return self[8:]


_FIELDS = {name: place for place, name in enumerate(FRAME.names or ())}


class Reel:
    """Holds the frames of some steps."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.things: np.ndarray = np.zeros(64, THING)
        self.frames: np.ndarray = np.zeros(64, FRAME)
        self.places, self.fired = np.zeros(64, np.int32), np.zeros(8, np.int32)
        self._seen = np.zeros(WORK + 1, np.int32)
        self.dice: np.ndarray = np.zeros(1, DICE)
        write_rows(
            self.things, 0, np.array([[n, 0, 0, NO_WAY, 0] for n in (EDGE, BOARD)], np.int32)
        )
        self.count, self.row_count, self.place_count = 0, 2, 0
        self._backdrop: Backdrop | None = None
        self._where = 2, 2, 0

    @property
    def tape(self) -> Tape:
        catalogue = self.catalogue
        arrays = self.things, self.frames, self.places, catalogue.rows, catalogue.pixels
        return Tape(*arrays, self._seen, self.dice)

    @property
    def bytes(self) -> int:
        return self.row_count * THING.itemsize + self.place_count * self.places.itemsize

    def work(self) -> int:
        """How much compiled code has done since the last call, in looks at a pixel or a thing."""
        work, self._seen[WORK] = int(self._seen[WORK]), 0
        return work

    def rewind(self, backdrop: Backdrop) -> None:
        """Forget every frame. A backdrop that was laid first is kept if it is needed again."""
        if self._backdrop is backdrop and self._where[0] == 2:
            self.count, self.row_count, self.place_count = 0, self._where[1], backdrop.owners.size
        else:
            self.count, self.row_count, self.place_count, self._backdrop = 0, 2, 0, None

    def make_room(self, frames: int, rows: int, places: int) -> None:
        self.frames = with_room(self.frames, self.count, self.count + frames)
        self.things = with_room(self.things, self.row_count, self.row_count + rows)
        self.places = with_room(self.places, self.place_count, self.place_count + places)

    def _lay(self, board: Board, ticks: int) -> tuple[int, int, int]:
        """Make room for a board's frames, and say where its backdrop lies."""
        backdrop, size = board.backdrop, board.backdrop.owners.size
        patches, things = len(backdrop.patches), len(board.things)
        self.make_room(ticks + 1, patches + ticks * things + 1, (ticks + 1) * size)
        # Its second half holds the chances of moves.
        self.fired = with_room(self.fired, 0, 8 * max(patches, things) + 16)
        if backdrop is not self._backdrop:
            self._backdrop = backdrop
            self._where = self.row_count, self.row_count + patches, self.place_count
            write_rows(self.things, self.row_count, backdrop.patches)
            self.places[self.place_count : self.place_count + size] = backdrop.owners.ravel()
            self.row_count, self.place_count = self.row_count + patches, self.place_count + size
        return self._where

    def begin(self, board: Board, moment: Moment, ticks: int) -> int:
        """Start the first frame of a step of at most so many ticks, and give its number."""
        where, backdrop = self._lay(board, ticks + 1), board.backdrop
        head = *backdrop.pixels.shape, backdrop.lattice.pitch, *moment[:-2], *where
        self.frames[self.count] = (
            *head,
            self.row_count,
            0,
            0,
            self.place_count,
            moment.ground,
            *[0] * 11,
        )
        return self.count

    def keep(self, last: int) -> None:
        """Note that compiled code has laid the frames up to one."""
        frame = self.frames[last].item()
        self.row_count, self.place_count = (
            frame[_FIELDS["things_end"]],
            frame[_FIELDS["places_end"]],
        )
        self.count = last + 1

    def finish(self, backdrop: Backdrop, things: Things) -> int:
        """Lay a step's final frame, and give its number. The things have a column of origins."""
        where, number = self._lay(Board(backdrop, things), 1), self.count
        frame = [*self.frames[number - 1].item()]
        frame[_FIELDS["patches"] : _FIELDS["things_end"]] = *where, self.row_count
        frame[_FIELDS["places_end"]], frame[_FIELDS["paints"]] = self.place_count, -1
        self.frames[number] = (*frame,)
        lay_final(self.tape, number, things)
        self.keep(number)
        return number
