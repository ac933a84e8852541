"""Runs generated puzzles as an arcengine game, with a budget of actions for each level."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

import numpy as np
from arcengine import ARCBaseGame, Camera, Level, RenderableUserDisplay

from ..actions import CLICK, SIDE, Action
from .board import UNDO
from .puzzle import Puzzle


@dataclass(frozen=True, kw_only=True)
class Tier:
    """How hard a level is. Each game adds the settings of its generator."""

    budget: int


@dataclass
class BudgetBar(RenderableUserDisplay):
    """A line along one edge of the frame, which shortens with every action."""

    edge: str
    full: int
    spent: int
    budget: int = 1
    left: int = 1

    def render_interface(self, frame: np.ndarray) -> np.ndarray:
        edges = {"top": frame[0], "bottom": frame[-1], "left": frame[::-1, 0]}
        line = edges[self.edge]
        line[:] = self.spent
        line[: round(SIDE * self.left / self.budget)] = self.full
        return frame


class PuzzleGame[Settings: Tier](ARCBaseGame):
    """A game whose levels are drawn from the seed, each when it is first reached."""

    name: ClassVar[str]
    controls: ClassVar[tuple[int, ...]]
    background: ClassVar[int]
    bar: ClassVar[tuple[str, int, int]]
    """The budget bar's edge, its colour, and its colour once spent."""
    tiers: Sequence[Settings]

    def __init__(self, seed: int = 0) -> None:
        # The engine's constructor enters the first level, which needs all of these.
        self._seed = seed
        self._puzzles: dict[int, Puzzle[Any]] = {}
        self._bar = BudgetBar(*self.bar)
        super().__init__(
            game_id=self.name,
            levels=[Level() for _ in self.tiers],
            camera=Camera(background=self.background, interfaces=[self._bar]),
            available_actions=list(self.controls),
            seed=seed,
        )

    @abstractmethod
    def draft(self, tier: Settings, rng: Random) -> Puzzle[Any] | None:
        """Try to draw a puzzle that is solvable within the tier's budget, or return None."""

    def puzzle(self, level: int) -> Puzzle[Any]:
        """The puzzle of a level, counted from 0."""
        if level not in self._puzzles:
            rng = Random(f"{self.name} {self._seed} {level}")
            while (puzzle := self.draft(self.tiers[level], rng)) is None:
                pass
            self._puzzles[level] = puzzle
        return self._puzzles[level]

    def solution(self, level: int) -> list[Action]:
        """A shortest way through a level."""
        actions = self.puzzle(level).solve(self.tiers[level].budget)
        assert actions is not None, "`draft` gives only puzzles that can be solved"
        return actions

    def on_set_level(self, level: Level) -> None:
        self._puzzle = self.puzzle(self.level_index)
        self._scenery = self._puzzle.scenery()
        self._history = [self._puzzle.start]
        self._to_show = []
        self._bar.left = self._bar.budget = self.tiers[self.level_index].budget
        self._show(self._puzzle.start)

    def step(self) -> None:
        """Show one frame. The engine calls this until the action is complete."""
        if not self._to_show:
            if self.action.id.value not in self.controls:
                self.complete_action()
                return
            self._to_show = self._play(self._chosen_action())
        self._show(self._to_show.pop(0))
        if not self._to_show:
            self._settle()

    def _chosen_action(self) -> Action:
        number, data = self.action.id.value, self.action.data
        return (CLICK, data.get("x", 0), data.get("y", 0)) if number == CLICK else (number, 0, 0)

    def _play(self, action: Action) -> list[Any]:
        """Carry out an action, and return the states to show."""
        state = self._history[-1]
        if action[0] == UNDO:
            self._history = self._history[:-1] or self._history
            return self._history[-1:]
        following = self._puzzle.after(state, action)
        if following != state:
            self._history.append(following)
        return [*self._puzzle.passage(state, action), following]

    def _settle(self) -> None:
        self._bar.left -= 1
        if self._puzzle.won(self._history[-1]):
            self.next_level()
        elif self._puzzle.lost(self._history[-1]) or self._bar.left == 0:
            self.lose()
        self.complete_action()

    def _show(self, state: Any) -> None:
        self.current_level.remove_all_sprites()
        for sprite in self._scenery + self._puzzle.pieces(state):
            self.current_level.add_sprite(sprite)
