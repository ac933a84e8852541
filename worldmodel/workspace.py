"""Where a step is worked out: a table, the movers behind it, and scratch. Each thread has one."""

import threading
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .cells import Cells, channels_of
from .grids import LONGEST_SIDE, VALUES, Frame, Immutable, Ints, Vector
from .perception.bars import Bar
from .perception.lattice import Lattice, margin_of
from .table import MOST_BARS, MOST_MOVERS, MOST_THINGS, RUN, TABLE, THING, WORD, folded, pack

type Space = Any

ATLAS = 2 * LONGEST_SIDE
"""The side of the map that a view scrolls over. It wraps around."""
UNSEEN = -1
PIXELS = LONGEST_SIDE**2
LONGEST_STATE = 12 * PIXELS
MOST_FIRINGS = 1024

_SQUARE = LONGEST_SIDE, LONGEST_SIDE
_BOX = np.dtype([(name, "i4") for name in ("left", "top", "right", "bottom", "area", "strips")])

SPACE = np.dtype(
    [
        ("table", TABLE),
        ("movers", THING, MOST_MOVERS + 1),  # lowest first, and one spare
        *((name, "i8") for name in ("mover_count", "firings", "changed")),
        ("rewound", "i8"),  # where the scene that undo has brought back begins in the state
        *((name, "i8") for name in ("clicked_colour", "clicked_area")),
        ("counts", "i8", MOST_BARS),  # the hidden counter behind each bar
        ("readings", "i8", MOST_BARS),
        ("fired", "i8", 2 * MOST_FIRINGS),
        ("rows", "i8", MOST_THINGS),
        ("atlas", "i2", (ATLAS, ATLAS)),
        *((name, "i8") for name in ("origin_x", "origin_y", "has_origin")),
        # The backdrop that the first `still_things` rows of the table describe.
        ("segmented", "u2", _SQUARE),
        *((name, "i8") for name in ("still_things", "still_runs")),
        ("strips", RUN, PIXELS),
        ("labels", "i4", PIXELS),
        ("owners", "i4", PIXELS),
        ("slots", "i4", PIXELS),
        ("blobs", _BOX, PIXELS),
        ("groups", _BOX, PIXELS),
        ("touching", "i4", (5 * PIXELS, 2)),
        *((name, "i8") for name in ("strip_count", "blob_count", "touch_count")),
        ("sheet", "i2", _SQUARE),  # a colour plus one for each pixel of a mover in the making
        ("spare", "u2", _SQUARE),
        ("loose", "u1", _SQUARE),
        ("stack", "i4", PIXELS),
        ("tried", "u1", (ATLAS, ATLAS)),
        ("votes", "i4", VALUES),
        ("out", "i2", LONGEST_STATE),
    ],
    align=True,
)


class Guise(NamedTuple):
    """A thing of one value shows as another while it stands on some ground. Laws see only the
    thing and the ground."""

    own: int
    ground: int
    shown: int


class Meanings(NamedTuple):
    """What a theory says of values and keys that a step needs, whatever its laws."""

    cells: Cells = ()
    facings: tuple[tuple[int, Vector], ...] = ()
    takers: tuple[int, ...] = ()
    guises: tuple[Guise, ...] = ()

    def write_into(self, table: Any) -> None:
        """Copy these meanings into a table."""
        channels = table["channels"] = channels_of(self.cells)
        count = table["cell_count"] = len(self.cells) * bool(channels)
        table["cells"][:count, :channels] = self.cells[:count] or 0
        table["takers"] = sum({*map(folded, self.takers)})
        table["facings"][: table["facing_count"]] = 0
        table["facing_count"] = max(dict(self.facings), default=-1) + 1
        for value, way in self.facings:
            table["facings"][value] = pack(*way)


@dataclass(frozen=True, eq=False)
class Level(Immutable):
    """What all the states of one board share."""

    shape: tuple[int, int]
    atlas: Ints
    """(256, 256): each pixel of the map as it was last seen outside the view, or `UNSEEN`."""
    lattice: Lattice
    number: int
    """Boards are numbered from 1, in the order in which they first appear."""
    digest: int
    """A fingerprint of the first frame."""
    highest: int
    """No colour or key so far has been above this."""
    bars: tuple[Bar, ...] = ()
    scrolls: bool = False
    meanings: Meanings = Meanings()  # noqa: RUF009

    @staticmethod
    def atlas_of(frame: Frame) -> Ints:
        """The map of which only a first frame is known."""
        atlas = np.full((ATLAS, ATLAS), UNSEEN, np.int16)
        atlas[: frame.shape[0], : frame.shape[1]] = frame
        return atlas

    @property
    def words(self) -> int:
        """How many words the level's sets take."""
        return (max(self.highest, len(self.meanings.cells) - 1) + 1) // WORD + 1


class Workspace(threading.local):
    """`spaces` and `tables` are arrays of one record each; `space` and `table` are the records."""

    def __init__(self) -> None:
        self.spaces = np.zeros(1, SPACE)
        self.tables = self.spaces["table"]
        self.space, self.table = self.spaces[0], self.tables[0]
        self.out = self.spaces["out"][0]
        self.level: Level | None = None

    def enter(self, level: Level) -> "Workspace":
        """Set the workspace up for a board."""
        if level is self.level:
            return self
        table, space, (height, width) = self.table, self.space, level.shape
        if self.level is None or self.level.shape != level.shape:
            for name in ("canvas", "backdrop", "before", "origin", "draft", "truth"):
                table[name] = 0
            space["spare"] = 0
        table["height"], table["width"], table["words"] = height, width, level.words
        table["level"], table["first_digest"] = level.number, level.digest
        table["pitch"], table["offset_x"], table["offset_y"] = level.lattice
        table["cellular"] = level.lattice.is_coarse(level.shape)
        table["margin"] = margin_of(level.shape)
        table["largest"] = max(height * width // 6, 4)
        space["atlas"], space["has_origin"], space["still_things"] = level.atlas, 0, 0
        level.meanings.write_into(table)
        self.level = level
        return self

    def image(self, name: str) -> Frame:
        """A view of one of the table's images, cut to the frame."""
        return self.table[name][: self.table["height"], : self.table["width"]]


WORKSPACE = Workspace()
