"""Remembers the steps that have been seen, so that a theory can be exact on its past."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..grids import Action, Ending, Immutable, Ints
from .language.contents import Lapse
from .language.pictures import Picture
from .state import State
from .world import Outcome, World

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

    def is_explained(self, world: World) -> bool:
        """Whether a world's laws get this step right, given the hidden state that it had."""
        basis = world.theory.laws, world.theory.arrows, world.theory.undo
        if self.verdict[0] != basis:
            self.verdict = basis, self.agrees(world.imagine(self.before, self.action))
        return self.verdict[1]

    def agrees(self, outcome: Outcome) -> bool:
        is_alike = (outcome.ending, outcome.reward) == (self.ending, self.reward)
        return is_alike and np.array_equal(outcome.state.board, self.board)

    @cached_property
    def lapse(self) -> Lapse:
        """The step as an exception."""
        old, new = np.atleast_3d(self.before.board), np.atleast_3d(self.board)
        ys, xs = np.nonzero((old != new).any(axis=2))
        change, corner = None, (0, 0)
        if len(ys):
            cells, places = np.unique(self.board[ys, xs], axis=0, return_inverse=True)
            marks, corner = (
                np.full((np.ptp(ys) + 1, np.ptp(xs) + 1), -1),
                (int(ys.min()), int(xs.min())),
            )
            marks[ys - corner[0], xs - corner[1]] = places
            change = Picture.of(
                marks, lambda n: (*cells[n].tolist(),) if cells.ndim > 1 else int(cells[n])
            )
        return Lapse(self.before.fingerprint, self.action, change, corner, self.ending, self.reward)


def redrawn(board: Ints, lapse: Lapse) -> Ints:
    """A board after an exception's change."""
    board = board.copy()
    if lapse.change:
        ys, xs = np.nonzero(lapse.change.marks >= 0)
        if (ys + lapse.corner[0]).max() < len(board) and (xs + lapse.corner[1]).max() < board.shape[
            1
        ]:
            cells = np.array(lapse.change.colours)[lapse.change.marks[ys, xs]]
            board[ys + lapse.corner[0], xs + lapse.corner[1]] = cells
    return board


class Memory:
    """The exceptions that a theory came with, and the steps that have been seen since."""

    def __init__(self, given: Collection[Lapse]) -> None:
        self.steps: dict[tuple[int, Action], Lapse | Memo] = {lapse[:2]: lapse for lapse in given}

    def add(self, memo: Memo, was_foreseen: bool) -> None:
        memo.verdict = None, was_foreseen
        name = memo.before.fingerprint, memo.action
        self.steps.pop(name, None)
        self.steps[name] = memo
        if len(self.steps) > MOST_REMEMBERED:
            explained = (
                n for n, step in self.steps.items() if isinstance(step, Memo) and step.verdict[1]
            )
            del self.steps[next(explained, next(iter(self.steps)))]

    def exception(
        self, world: World, state: State, action: Action, by_law: Outcome
    ) -> Lapse | None:
        """What an action has done on this board, unless the laws know better: they may if they
        get that step right, and the hidden state is now another."""
        step = self.steps.get((state.fingerprint, action))
        if isinstance(step, Memo) and not step.agrees(by_law):
            is_again = step.before.moment.hidden == state.moment.hidden
            return step.lapse if is_again or not step.is_explained(world) else None
        return None if isinstance(step, Memo) else step


def _exception(world: World, step: Lapse | Memo | None) -> Lapse | None:
    if isinstance(step, Memo):
        return None if step.is_explained(world) else step.lapse
    return step


class Exceptions(Collection[Lapse], Immutable):
    """The steps that one theory's laws get wrong. They are found when they are first asked for."""

    def __init__(self, memory: Memory, world: World) -> None:
        self._steps, self._world = [*memory.steps.values()], world

    @cached_property
    def _lapses(self) -> tuple[Lapse, ...]:
        return tuple(filter(None, (_exception(self._world, step) for step in self._steps)))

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
