"""Runs a world's laws on packed states. Python has a part only where a state has a new look."""

from typing import Any, NamedTuple

import numpy as np

from ..boards.board import COLUMNS, LOOK
from ..boards.cutting import UNKNOWN, Shears
from ..boards.drawing import RIM
from ..compiled import unchecked
from ..grids import Action
from ..language.laws import Law
from ..running import advancing as a
from ..running import packing as p
from ..running.causes import note_firings
from ..running.counting import MOST_CHANGED
from ..running.engine import Met
from ..running.program import Compiler, Program
from ..running.reel import Reel
from ..running.situations import Cast
from ..running.tape import MOST_TICKS, Tape
from ..worlds.state import State
from ..worlds.world import ModelWorld
from .packer import Packer


class Stepped(NamedTuple):
    """What has come of a step."""

    packed: bytes
    has_changed: bool
    situation: int
    ending: int
    reward: int
    """In millionths."""


class Workshop(NamedTuple):
    """The first arguments of `advance`, by which other compiled code steps states too."""

    tape: Tape
    program: Program
    bench: a.Bench
    shears: Shears
    cast: Cast


class Stepper:
    """Holds the frames of its last step, so it serves one thread at a time."""

    def __init__(self, world: ModelWorld, base: State, packer: Packer, cast: Cast) -> None:
        self._world, self._base, self._packer, self._cast = world, base, packer, cast
        self._met = Met(Compiler(world.catalogue, world.theory.facings))
        self._met.obey(world.theory.laws)
        self._reel, self._is_met = Reel(world.catalogue), np.zeros(0, bool)
        self._advance: Any = a.advance
        self._workshop: Workshop | None = None

    @property
    def workshop(self) -> Workshop:
        """It is another after each call of `meet`."""
        return self._workshop or self.meet(self._packer.pack(self._base))

    def pack(self, state: State) -> bytes:
        """A state of the model, without its budget."""
        return self._packer.pack(state)

    def meet(self, packed: bytes) -> Workshop:
        """Compile the laws for a state's looks, and make room for its things."""
        (backdrop, things), catalogue = self._packer.board(packed), self._world.catalogue
        if len(self._is_met) < len(catalogue.rows):
            self._is_met = np.pad(self._is_met, (0, len(catalogue.rows) - len(self._is_met)))
        for rows in (things, backdrop.patches, self._packer.things):
            self._met.add(rows)
            self._is_met[rows[:, LOOK]] = True
        program, old = self._met.program(), self._workshop
        room = 2 * (len(things) + len(backdrop.patches)) + len(self._packer.things) + 8
        bench = old.bench if old and len(old.bench.after) >= room else self._bench(room + room // 2)
        shears = self._world.cutter.shears(backdrop.pixels.shape)
        bench = bench._replace(is_met=self._is_met)
        self._workshop = Workshop(self._reel.tape, program, bench, shears, self._cast)
        return self._workshop

    def _bench(self, room: int) -> a.Bench:
        """A bench for so many things, and a tape to go with it."""
        packer, reel, board = self._packer, self._reel, self._base.reading.board
        shape, size, frames = board.backdrop.pixels.shape, len(packer.pixels), MOST_TICKS + 3
        reel.rewind(board.backdrop)
        first = reel.frames[[reel.begin(board, self._world.moment(self._base, Action(0)), 0)]]
        first["things"], first["places_end"] = a.FIRST_PATCH + 2 * size, 2 * size
        reel.make_room(frames, 2 * size + frames * room, (2 + frames) * size)
        slots, pixels = np.empty((2, 2 + p.RUN * size), np.int32), np.empty((2, *shape), np.int16)
        slots[:, a.PATCHES] = UNKNOWN
        laid = slots, pixels, pixels.reshape(2, -1), np.empty((2, size, COLUMNS), np.int32)
        things, after, paints = (
            np.empty((room, n), np.int32) for n in (COLUMNS, COLUMNS + 1, RIM + 2)
        )
        changes = np.empty((MOST_CHANGED, 3), np.int32)
        scratch = changes, np.empty(8 * (room + size), np.int32), packer.room(room)
        given = packer.needs, packer.things, packer.pixels, first
        return a.Bench(*given, *laid, self._is_met, things, after, paints, *scratch)

    def step(self, packed: bytes, given: a.Given) -> Stepped:
        """Carry a state through an action."""
        numbers, workshop = np.frombuffer(packed, np.int32), self._workshop or self.meet(packed)
        while (found := self._advance(*workshop, numbers, given))[1] == a.UNMET:
            workshop = self.meet(workshop.bench.out[: found[0]].tobytes() or packed)
        if self._advance is a.advance:
            self._advance = unchecked(a.advance, (*workshop, numbers, given))
        length, change, situation, ending, reward, self._frames = found
        after = workshop.bench.out[:length].tobytes()
        return Stepped(after, change == a.CHANGED, situation, ending, reward)

    def fired(self) -> list[Law]:
        """The laws that have fired in the last step."""
        (tape, program, bench, *_), laws = self.workshop, self._world.theory.laws
        has_fired = np.zeros(len(laws), bool)
        note_firings(tape, program, self._frames, bench.fired, has_fired)
        return [law for law, has in zip(laws, has_fired, strict=True) if has]
