"""Turns the states of one board into bytes, and back."""

from collections.abc import Sequence
from dataclasses import replace
from math import lcm

import numpy as np

from ..boards.board import COLUMNS, Board, Things
from ..grids import NO_KEY, Ints
from ..language.laws import Law, counts_of
from ..language.words import Aspect, Attribute, Fact, LookSource, Site, Verb, View
from ..reading.settings import Reading
from ..running import advancing as a
from ..running import packing as p
from ..running.tallies import laid_out, tallies_of
from ..running.tape import Small
from ..worlds.state import State
from ..worlds.world import ModelWorld

WORD = 4
"""The bytes of each packed number."""


def needs_of(laws: Sequence[Law]) -> Small:
    """What hidden state some laws read, as `advancing` lists it."""
    conditions, effects = [c for law in laws for c in law.conditions], [law.effect for law in laws]
    facts = {c.attribute for c in conditions if c.view == View.MOMENT}
    periods = [fact - Fact.PHASE + 2 for fact in facts if fact >= Fact.PHASE]
    needs = np.zeros(a.TOP + 1, np.int32)
    needs[a.PERIOD] = lcm(*periods) if periods else 0
    needs[a.TIMED] = any(effect.verb == Verb.PAY and effect.argument[1] for effect in effects)
    needs[a.PICKS], needs[a.LAST_KEYS] = View.PICKED in views_of(laws), Fact.LAST_KEY in facts
    needs[a.HEADINGS] = any(c.aspect == Aspect.HEADS for c in conditions)
    needs[a.HOMES] = any(effect.site == Site.HOME for effect in effects) or any(
        c.view != View.MOMENT and c.attribute == Attribute.HOME for c in conditions
    )
    needs[a.JUDGES] = any(effect.stage == Verb.PAY for effect in effects)
    return needs


def reads_past(law: Law) -> bool:
    """Whether a law reads the clock, an earlier step, or where a thing has come from."""
    return bool(law.counts or needs_of([law])[: a.JUDGES].any())


def views_of(laws: Sequence[Law]) -> set[View]:
    """The views that some laws look at."""
    copying = (
        law.effect for law in laws if law.effect.source in (LookSource.SEEN, LookSource.TINTED_LIKE)
    )
    return {c.view for law in laws for c in law.conditions} | {each.argument for each in copying}


class Packer:
    """Keeps of each state what a world's laws read, as its differences from a `base` state."""

    def __init__(self, world: ModelWorld, base: State) -> None:
        theory, board = world.theory, base.reading.board
        self._world, self._base, self.needs = world, base, needs_of(theory.laws)
        self.holds = not theory.is_layered and bool(
            theory.facings or View.HELD in views_of(theory.laws)
        )
        """Whether states keep what is in hand."""
        self.needs[a.HOLDS :] = self.holds, *board.backdrop.lattice
        self._counts = counts_of(theory.laws)
        self.tag = base.fingerprint % 2**31
        self.pixels = board.backdrop.pixels.flatten()
        self.things = board.things.copy()
        self._pack_things(self.things, self.things[:0])

    def room(self, things: int) -> Small:
        """An array that can hold any packed state of so many things."""
        tallies = 2 * len(self._counts)
        size = p.HEAD + tallies + len(self.things) + COLUMNS * things + p.RUN * len(self.pixels)
        out = np.empty(size, np.int32)
        out[p.TAG], out[p.TALLIES] = self.tag, tallies
        return out

    def _pack_things(self, things: Things, base: Things) -> tuple[Small, int]:
        out, looks = self.room(len(things)), self._world.catalogue.rows
        kept = bool(self.needs[a.HEADINGS]), bool(self.needs[a.HOMES])
        return out, p.pack_things(things, base, looks, *kept, out)

    def pack(self, state: State) -> bytes:
        """A state as bytes, without its budget."""
        board, moment, needs = state.reading.board, state.moment, self.needs
        out, length = self._pack_things(board.things.copy(), self.things)
        length = p.pack_pixels(board.backdrop.pixels.flatten(), self.pixels, out, length)
        out[p.HEAD : p.missing_start(out)] = laid_out(self._counts, moment.tallies)
        out[p.CLOCK : p.TALLIES] = (
            moment.clock if needs[a.TIMED] else 0,
            moment.clock % needs[a.PERIOD] if needs[a.PERIOD] else 0,
            *((moment.pick_y, moment.pick_x) if needs[a.PICKS] else (-1, -1)),
            moment.last_key if needs[a.LAST_KEYS] else NO_KEY,
            moment.held if self.holds else 0,
        )
        return out[:length].tobytes()

    def unpack(self, packed: bytes) -> tuple[Ints, Things, int]:
        """A state's backdrop, its things, and the look that is in hand."""
        numbers, catalogue = np.frombuffer(packed, np.int32), self._world.catalogue
        count, pixels = p.UNSOUND, np.empty_like(self.pixels)
        things = np.empty((len(self.things) + len(numbers) // COLUMNS, COLUMNS), np.int32)
        is_own = len(numbers) >= p.HEAD and numbers[p.TAG] == self.tag
        if is_own and numbers[p.TALLIES] == 2 * len(self._counts):
            count = p.unpack(numbers, self.things, self.pixels, catalogue.rows, things, pixels)
        if count == p.UNSOUND or not 0 <= (held := int(numbers[p.HELD])) < len(catalogue.looks):
            raise ValueError("This is no state of this simulator.")
        return pixels.reshape(self._base.level.shape), things[:count], held

    def board(self, packed: bytes) -> Board:
        """A state's board."""
        pixels, things, _ = self.unpack(packed)
        lattice = self._base.reading.board.backdrop.lattice
        return Board(self._world.cutter.cut(pixels, lattice), things)

    def state(self, packed: bytes) -> State:
        """A state as the model gives it, with no budget bars."""
        base, board = self._base, self.board(packed)
        numbers = np.frombuffer(packed, np.int32)
        clock, phase, y, x, key, held = numbers[p.CLOCK : p.TALLIES].tolist()
        tallies = tallies_of(self._counts, numbers[p.HEAD : p.missing_start(numbers)])
        moment = base.moment._replace(
            pick_y=y, pick_x=x, last_key=key, clock=clock or phase, held=held, tallies=tallies
        )
        is_guessed = base.reading.is_guessed
        grid, reading = self._world.reader.write(board, base.setting), Reading(board, is_guessed)
        return replace(
            base, board=grid, reading=reading, moment=moment, readings={}, counts={}, past=()
        )
