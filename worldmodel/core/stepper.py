"""Runs a world's laws on packed states. Python has a part only where the backdrop is another."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..grids import Action
from .boards.board import COLUMNS, LOOK, Backdrop, Board
from .boards.catalogue import Catalogue
from .boards.drawing import RIM
from .language.laws import Law
from .language.words import MINE, Aspect, Attribute, Verb, View
from .packer import WORD, Packer
from .running import advancing as a
from .running import packing as p
from .running.causes import note_firings
from .running.engine import Met
from .running.program import Compiler
from .running.reel import Reel
from .running.situations import Cast
from .running.step import judge
from .running.tape import MOST_TICKS
from .state import State
from .world import World

MOST_BACKDROPS = 1024
"""So many of the latest backdrops are kept cut."""

type Given = tuple[int, int, int, int, int]
"""A key, its way, a click's row and column, and the actions that are left."""


class Stepped(NamedTuple):
    """What has come of a step."""

    packed: bytes
    has_changed: bool
    situation: int
    ending: int
    reward: int
    """In millionths."""


class Stepper:
    """Holds the frames of its last step, so it serves one thread at a time."""

    def __init__(self, world: World, base: State, packer: Packer, cast: Cast) -> None:
        self._world, self._packer, self._cast = world, packer, cast
        self._moment = world.moment(base, Action(0))
        self._compiler = Compiler(world.catalogue, world.theory.facings)
        self._reel, self._met = Reel(world.catalogue), Met(self._compiler)
        self._is_met, self._compiled_for = np.zeros(0, bool), -1
        judging = (law for law in world.theory.laws if law.effect.stage == Verb.PAY)
        self._vetoes = [_vetoes(world.catalogue, law) for law in judging]
        self._backdrop_of = lru_cache(MOST_BACKDROPS)(self._cut)
        self._advance: Any = a.advance
        self._given: tuple[Any, ...] | None = None
        self._bench: a.Bench | None = None

    def _cut(self, runs: bytes) -> Backdrop:
        head = np.zeros(p.HEAD, np.int32)
        head[p.TAG] = self._packer.tag
        return self._packer.board(head.tobytes() + runs).backdrop

    def _lay(self, packed: bytes) -> tuple[Any, ...]:
        """Lay the bench for a state, and give the first arguments of `advance`."""
        things, numbers = self._packer.unpack(packed)[1], np.frombuffer(packed, np.int32)
        start, reel = p.runs_start(numbers), self._reel
        board = Board(backdrop := self._backdrop_of(packed[WORD * start :]), things)
        self._meet(board)
        room = 2 * (len(things) + len(backdrop.patches)) + len(self._packer.things) + 8
        if self._bench is None or len(self._bench.after) < room:
            self._bench = self._new_bench(backdrop, room + room // 2)
        room = len(self._bench.after)
        reel.rewind(backdrop)
        reel.begin(board, self._moment, MOST_TICKS)
        frames = MOST_TICKS + 3
        reel.make_room(frames, frames * room, frames * backdrop.pixels.size)
        self._bench.first[0], self._bench.pixels[:] = reel.frames[0], backdrop.pixels
        self._bench = self._bench._replace(runs=numbers[start:].copy(), is_met=self._is_met)
        self._laid = backdrop
        return reel.tape, self._program, self._bench, self._cast

    def _meet(self, board: Board) -> None:
        """Compile the laws for a board's looks."""
        self._met.add(board.things)
        self._met.add(board.backdrop.patches)
        if self._compiled_for != len(self._met.looks):
            self._met.add(self._packer.things)
            self._program = self._compiler.compile(self._world.theory.laws, self._met.looks)
            self._compiled_for = len(self._met.looks)
        if len(self._is_met) < len(self._world.catalogue.looks):
            self._is_met = np.zeros(len(self._world.catalogue.rows), bool)
            self._is_met[self._met.looks] = True
        self._is_met[board.things[:, LOOK]] = self._is_met[self._packer.things[:, LOOK]] = True

    def _new_bench(self, backdrop: Backdrop, room: int) -> a.Bench:
        packer, pixels, canvas = self._packer, backdrop.pixels.copy(), backdrop.pixels.copy()
        laid = self._reel.frames[:1].copy(), np.zeros(0, np.int32), pixels, self._is_met
        things, after, paints = (
            np.zeros((room, n), np.int32) for n in (COLUMNS, COLUMNS + 1, RIM + 2)
        )
        rows = things, after, paints
        scratch = canvas, canvas.ravel(), np.zeros(4 * room + 8, np.int32), packer.room(room)
        return a.Bench(packer.needs, packer.things, packer.pixels, *laid, *rows, *scratch)

    def step(self, packed: bytes, given: Given) -> Stepped:
        """Carry a state through an action."""
        numbers = np.frombuffer(packed, np.int32)
        if self._given is None or (found := self._advance(*self._given, numbers, given))[0] < 0:
            self._given = self._lay(packed)
            found = self._advance(*self._given, numbers, given)
            self._advance = _entry_of(a.advance)
        length, change, situation, ending, reward, self._changes, count = found
        after, self._is_judged = self._given[2].out[:length].tobytes(), change != a.PAINTED
        if change == a.PAINTED and (self._packer.holds or self._may_be_judged()):
            after, ending, reward = self._finish(packed, after, count)
        return Stepped(after, change != a.STILL, situation, ending, reward)

    def _may_be_judged(self) -> bool:
        """Whether any law of ending can hold on the painted backdrop, which is slow to cut."""
        assert self._bench
        canvas = self._bench.flat_canvas
        return not all(any(value in canvas for value in values) for values in self._vetoes)

    def _finish(self, before: bytes, after: bytes, count: int) -> tuple[bytes, int, int]:
        """The state, the ending and the reward of a step that has painted the backdrop."""
        assert self._bench
        numbers, reel, judged = np.frombuffer(after, np.int32).copy(), self._reel, (0, 0)
        backdrop = self._backdrop_of(after[WORD * p.runs_start(numbers) :])
        things = self._bench.after[:count]
        if self._packer.needs[a.JUDGES]:
            reel.keep(self._changes)
            final = reel.finish(backdrop, things)
            judged = judge(reel.tape, final, self._program, reel.fired)
            self._is_judged = True
            reel.rewind(self._laid)
            laid = self._given[0] if self._given else ()
            if any(old is not new for old, new in zip(laid, reel.tape, strict=False)):
                self._given = None
        if self._packer.holds:
            state = self._packer.state(before)
            reading = state.reading._replace(board=Board(backdrop, things))
            numbers[p.HELD] = self._world.after(state, Action(0), state.board, reading).moment.held
        return numbers.tobytes(), *judged

    def fired(self) -> list[Law]:
        """The laws that have fired in the last step."""
        assert self._bench
        laws = self._world.theory.laws
        has_fired, frames = np.zeros(len(laws), bool), self._changes + 1
        frames += bool(self._packer.needs[a.JUDGES] and self._is_judged)
        fired = max(self._bench.fired, self._reel.fired, key=len)
        note_firings(self._reel.tape, self._program, frames, fired, has_fired)
        return [law for law, has in zip(laws, has_fired, strict=True) if has]


def _vetoes(catalogue: Catalogue, law: Law) -> list[int]:
    """The values that keep a law from holding, wherever the backdrop has one."""
    nowhere = View.ANYWHERE, Aspect.IS, Attribute.COLOUR, True
    denials = (c for c in law.conditions if (*c[:3], c.denied) == nowhere)
    return [catalogue.value(cell) for denial in denials for cell in denial.values - {MINE}]


def _entry_of(kernel: Any) -> Any:
    """A kernel that has been called, without the check of its arguments' types, which takes longer
    than a step does."""
    compiled = getattr(kernel, "overloads", {})
    return next(iter(compiled.values())).entry_point if len(compiled) == 1 else kernel
