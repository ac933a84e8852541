"""Everything that the model holds about one moment of a board, seen and hidden."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import dynamics, packing
from . import table as t
from .grids import BYTE, NO_KEY, Frame, Immutable, Ints
from .language.gauges import HIDDEN
from .perception.bars import Readings, overlay
from .workspace import WORKSPACE, Level, Workspace

NO_ACTION = NO_KEY, -1, -1, 0, 0, t.OTHER
NO_LAWS = np.zeros(dynamics.HEAD, np.int64)


class Entity(NamedTuple):
    """One thing of a scene. `colours` is a bit mask, and equal pictures have an equal `look`."""

    x: int
    y: int
    width: int
    height: int
    area: int
    colour: int
    colours: int
    look: int
    shape: int
    kind: str


class Scene(NamedTuple):
    """A board with its budget bars unspent, and its things. They overlap."""

    board: Frame
    entities: tuple[Entity, ...]

    @property
    def digest(self) -> int:
        """A fingerprint of the board, which is the same in every process."""
        return digest(self.board)


def digest(frame: Frame) -> int:
    """A 31-bit fingerprint of a picture."""
    packed = frame.astype(np.uint8) if frame.max() < BYTE else frame
    return zlib.crc32(packed.tobytes()) >> 1


def _read_only(image: Frame) -> Frame:
    image.flags.writeable = False
    return image


@dataclass(frozen=True)
class State(Immutable):
    """An immutable moment of a game. States with equal pictures and hidden state are equal."""

    level: Level
    packed: bytes
    """The state's numbers, as `packing` lays them out."""

    @classmethod
    def blank(cls, level: Level) -> "State":
        """A board as its map has it, on which nothing has happened."""
        numbers = [0, packing.MOVERS + 1, *[0] * t.MOST_BARS, *[HIDDEN] * t.MOST_BARS]
        numbers += [packing.BLANKS[register] for register in range(t.REGISTERS)]
        return cls(level, np.array([*numbers, 0], np.int16).tobytes())

    @classmethod
    def left_in(cls, workspace: Workspace, level: Level, length: int) -> "State":
        """The state that a step has just written, with the picture that it has drawn."""
        state = cls(level, workspace.out[:length].tobytes())
        vars(state)["board"] = _read_only(workspace.image("canvas").copy())
        return state

    @property
    def numbers(self) -> Ints:
        """`packed`, as compiled code reads it."""
        return np.frombuffer(self.packed, np.int16)

    def tabulate(self, action: dynamics.Given = NO_ACTION) -> Workspace:
        """This thread's workspace, with its table filled. It holds until the next step."""
        workspace = WORKSPACE.enter(self.level)
        dynamics.begin(workspace.spaces, NO_LAWS, self.numbers, action)
        return workspace

    @cached_property
    def board(self) -> Frame:
        """The picture with its budget bars unspent and with no guises, read-only."""
        return _read_only(self.tabulate().image("canvas").copy())

    @cached_property
    def backdrop(self) -> Frame:
        """The board without its movers, read-only."""
        return _read_only(self.tabulate().image("backdrop").copy())

    @cached_property
    def readings(self) -> Readings:
        """The spent pixels of each bar that shows."""
        levels = self.numbers[packing.READINGS : packing.HIDDEN].tolist()
        return {bar: n for bar, n in zip(self.level.bars, levels, strict=False) if n != HIDDEN}

    def register(self, number: int) -> int:
        """One of the hidden registers that `table` lists."""
        return int(self.numbers[packing.HIDDEN + number])

    @property
    def camera(self) -> tuple[int, int]:
        """Where on the level's map the view stands."""
        return self.register(t.CAMERA_X), self.register(t.CAMERA_Y)

    @cached_property
    def frame(self) -> Frame:
        """The picture, read-only."""
        board = self.board
        for own, ground, shown in self.level.meanings.guises:
            board = np.where((self.board == own) & (self.backdrop == ground), shown, board)
        return _read_only(overlay(board, self.readings, self.level.scrolls))

    @cached_property
    def entities(self) -> tuple[Entity, ...]:
        """Blobs, their cells and groups, movers and their parts. They overlap."""
        table = self.tabulate().table
        rows = table["things"][1 : table["count"]][[*Entity._fields]].tolist()
        return tuple(
            Entity._make([*row[:6], row[6] >> 1, *row[7:9], t.KIND_NAMES[row[9]]]) for row in rows
        )

    @property
    def scene(self) -> Scene:
        """What can be seen of the state."""
        return Scene(self.board, self.entities)

    def gauged(self, level: Level, readings: Readings, counts: Readings) -> "State":
        """The same state on a level that may have other bars, with these readings and counts."""
        numbers = self.numbers.copy()
        numbers[packing.COUNTS : packing.HIDDEN] = [*[0] * t.MOST_BARS, *[HIDDEN] * t.MOST_BARS]
        for slot, bar in enumerate(level.bars):
            numbers[packing.COUNTS + slot] = counts.get(bar, 0)
            numbers[packing.READINGS + slot] = readings.get(bar, HIDDEN)
        state = State(level, numbers.tobytes())
        vars(state)["board"] = self.board
        return state

    @property
    def counts(self) -> Readings:
        """The hidden counter behind each bar."""
        counts = self.numbers[packing.COUNTS : packing.READINGS].tolist()
        return dict(zip(self.level.bars, counts, strict=False))
