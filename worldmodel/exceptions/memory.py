"""Remembers the steps that have been seen, so that a theory can be exact on its past."""

import copy
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..grids import Action, Ending, Immutable, Ints
from ..language.contents import Lapse
from ..recency import remember
from ..worlds.state import State
from ..worlds.world import Expectation, ModelWorld
from .analogy import Analogist, Analogy
from .lapses import lapse_of, redrawn
from .precedents import precedents_of

MOST_REMEMBERED = 2000
"""Past so many steps, the oldest that the laws last got right is forgotten, or else the oldest."""


@dataclass(eq=False)
class Memo(Immutable):
    """The latest outcome of one action on one board."""

    before: State
    action: Action
    board: Ints
    ending: Ending
    reward: int
    verdict: tuple[object, bool] = (None, False)
    """Whether the last laws to be tried on it got it right."""

    def is_explained(self, world: ModelWorld) -> bool:
        """Whether a world's laws get this step right, given the hidden state that it had."""
        basis = world.theory.laws, world.theory.arrows, world.theory.undo
        if self.verdict[0] != basis:
            is_expected = self.agrees(world.imagine(self._read_by(world), self.action))
            self.verdict = basis, is_expected or self.is_luck(world)
        return self.verdict[1]

    def is_luck(self, world: ModelWorld) -> bool:
        """Whether a world's laws of chance allow this step."""
        return world.allows(self._read_by(world), self.action, self.board, self.ending, self.reward)

    def _read_by(self, world: ModelWorld) -> State:
        """The state before the step, which is read again if the world has other sprites by now."""
        before, sprites = self.before, world.reader.sprites
        if {sprite[:2] for sprite in before.sprites} != {sprite[:2] for sprite in sprites}:
            reading = world.reader.first(before.board, before.setting)
            if len(reading.board.things) != len(before.reading.board.things):
                before = replace(before, reading=reading)
            self.before = replace(before, sprites=sprites)
        return self.before

    def agrees(self, outcome: Expectation) -> bool:
        is_alike = (outcome.ending, outcome.reward) == (self.ending, self.reward)
        return is_alike and np.array_equal(outcome.state.board, self.board)

    @cached_property
    def lapse(self) -> Lapse:
        """The step as an exception."""
        return lapse_of(self.before, self.action, self.board, self.ending, self.reward)


def _was_explained(step: Lapse | Memo) -> bool:
    return isinstance(step, Memo) and step.verdict[1]


def _undone(state: State) -> list[bytes]:
    return [board.tobytes() for board, _ in state.past[-1:]]


class Recollection(NamedTuple):
    """What a whole theory expects of a step, and what its precedents have said of it."""

    outcome: Expectation
    analogy: Analogy | None = None


class Memory:
    """The exceptions that a theory came with, and the steps that have been seen since."""

    def __init__(self, given: Collection[Lapse]) -> None:
        self.steps: dict[Hashable, Lapse | Memo] = {lapse[:2]: lapse for lapse in given}
        self._analogist, self._unshelved = Analogist(), [*given]

    def copy(self) -> "Memory":
        """A memory that this one's later steps leave alone."""
        twin = copy.copy(self)
        twin.steps, twin._analogist = dict(self.steps), self._analogist.copy()
        return twin

    def _shelve(self, lapse: Lapse, state: State) -> None:
        catalogue = state.level.catalogue
        for precedent in precedents_of(lapse, catalogue, catalogue.values(state.board)):
            self._analogist.library = self._analogist.library.added(precedent, lapse[:2])

    def add(self, memo: Memo, was_foreseen: bool) -> None:
        memo.verdict = None, was_foreseen
        if not was_foreseen:
            self._shelve(memo.lapse, memo.before)
        name = memo.before.fingerprint, memo.action
        remember(self.steps, name, memo, MOST_REMEMBERED, is_spare=_was_explained)

    def recall(
        self, world: ModelWorld, state: State, action: Action, by_law: Expectation
    ) -> Recollection:
        """What the whole theory expects of a step, given what its laws do."""
        for lapse in self._unshelved:
            self._shelve(lapse, state)
        self._unshelved = []

        def stands(name: Hashable) -> bool:
            return _is_exception(world, self.steps.get(name))

        is_new = (state.fingerprint, action) not in self.steps
        board, (expected, ending, reward), analogy = None, by_law, None
        if action.key not in world.theory.undo:
            arrows = dict(world.theory.arrows)
            judged = stands if is_new else None
            analogy = self._analogist.consult(state, action, arrows, expected.board, judged)
            board = analogy.board
        if lapse := self._exception(world, state, action, by_law):
            board, ending, reward = redrawn(state.board, lapse.change, lapse.corner), *lapse[4:6]
        if board is None:
            return Recollection(by_law, analogy)
        reading = world.read(state, action, by_law.state, board)[1]
        return Recollection(
            Expectation(world.after(state, action, board, reading), ending, reward), analogy
        )

    def judge(self, recollection: Recollection, state: State, board: Ints) -> None:
        """Note whether the laws or the analogies were right about a step."""
        if recollection.analogy:
            self._analogist.learn(recollection.analogy, state, board)

    def _exception(
        self, world: ModelWorld, state: State, action: Action, by_law: Expectation
    ) -> Lapse | None:
        """What an action has done on this board, unless the laws know better: they may if they
        get that step right, and the hidden state is now another."""
        step = self.steps.get((state.fingerprint, action))
        if isinstance(step, Memo) and not step.agrees(by_law):
            if action.key in world.theory.undo and _undone(step.before) != _undone(state):
                return None
            # What is in hand is inferred, and may come out otherwise when the past is read again.
            is_again = step.before.moment._replace(held=state.moment.held) == state.moment
            is_again &= not world.engine.has_chance
            return step.lapse if is_again or not step.is_explained(world) else None
        return None if isinstance(step, Memo) else step


def _is_exception(world: ModelWorld, step: Lapse | Memo | None) -> bool:
    return not step.is_explained(world) if isinstance(step, Memo) else step is not None


class Exceptions(Collection[Lapse], Immutable):
    """The steps that one theory's laws get wrong. They are found when they are first asked for."""

    def __init__(self, memory: Memory, world: ModelWorld) -> None:
        self._steps, self._world = [*memory.steps.values()], world

    @cached_property
    def _lapses(self) -> tuple[Lapse, ...]:
        steps = (step for step in self._steps if _is_exception(self._world, step))
        return tuple(step.lapse if isinstance(step, Memo) else step for step in steps)

    def __iter__(self) -> Iterator[Lapse]:
        return iter(self._lapses)

    def __len__(self) -> int:
        return len(self._lapses)

    def __contains__(self, lapse: object) -> bool:
        return lapse in self._lapses

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Collection) and self._lapses == (*other,)

    __hash__: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._lapses,)
