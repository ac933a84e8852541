"""Finds the course of chance that comes closest to what has really happened in a step."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..boards.board import Board, names_of
from .dice import CERTAIN, MOST_DRAWS
from .engine import Engine, Guess
from .reel import Moment

MOST_COURSES = 64
"""So many courses are tried, to find whether chance explains a real step."""


class Course(NamedTuple):
    """One way in which a step may go."""

    guess: Guess
    misses: int
    """In how many particulars it differs from the real step."""
    wishes: list[int]


def differences(one: Board, other: Board) -> int:
    """How many things, and pixels of the backdrop, two boards do not share."""
    things = {*names_of(one.things).tolist()} ^ {*names_of(other.things).tolist()}
    return len(things) + int(np.count_nonzero(one.backdrop.pixels != other.backdrop.pixels))


class Courses:
    """The courses of one step. `misses` tells how far a guess is from what has happened."""

    def __init__(
        self, engine: Engine, board: Board, moment: Moment, misses: Callable[[Guess], int]
    ) -> None:
        self._engine, self._given, self._misses = engine, (board, moment), misses

    def _run(self, wishes: list[int]) -> Course:
        dice = self._engine.dice
        dice["wishes"][: len(wishes)] = wishes
        try:
            guess = self._engine.imagine(*self._given)
        finally:
            dice["wishes"][: len(wishes)] = 0
        picks = dice["picks"][: min(dice["drawn"], MOST_DRAWS)] + 1
        return Course(guess, self._misses(guess), picks.tolist())

    def closest(self, most_runs: int) -> Course:
        """Settle one draw after another. The engine is left with the step that is found."""
        best, draw = self._run([]), 0
        options = self._engine.dice["options"][: len(best.wishes)].tolist()
        while best.misses and draw < len(options) and most_runs > 0:
            # Later draws are left free, since they may be about other things by now.
            start, own = best.wishes[:draw], best.wishes[draw]
            for wish in range(1, min(options[draw], most_runs) + 1):
                if wish == own or not best.misses:
                    continue
                rival, most_runs = self._run([*start, wish]), most_runs - 1
                if rival.misses < best.misses:
                    best = rival
                    options = self._engine.dice["options"][: len(best.wishes)].tolist()
            draw += 1
        return self._run(best.wishes) if draw else best

    def log_probability(self, course: Course) -> float:
        """That of a course, with all that differ from it in one draw and come to the same."""
        dice, total = self._engine.dice, 0.0
        self._run(course.wishes)
        drawn = len(course.wishes)
        options, odds = (dice[name][:drawn].tolist() for name in ("options", "odds"))
        for draw, own in enumerate(course.wishes):
            for wish in range(1, options[draw] + 1):
                if wish != own:
                    rival = self._run([*course.wishes[:draw], wish, *course.wishes[draw + 1 :]])
                    is_alike = not differences(rival.guess.board, course.guess.board)
                    odds[draw] += int(dice["odds"][draw]) * is_alike
            total += np.log(min(max(odds[draw], 1) / CERTAIN, 1))
        return float(total)
