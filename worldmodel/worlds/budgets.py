"""Runs the budget bars of a board, and reads them off its frames."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..grids import BYTE, CLICK, Action, Frame, Ints
from ..language.bars import MOST_BARS, Readings
from ..language.gauges import ARROW, OTHER, POINTER, UNDO, Gauge, advance
from ..language.words import MOST_LEFT
from ..learning.gauges import BarStep, GaugeLearner
from ..learning.paces import KEYS, Tick
from ..reading.bars import find_bars, peel
from ..theories.theory import Theory
from .state import State


class Occasion(NamedTuple):
    """A step as a gauge sees it."""

    role: int
    changed: bool
    target: int


def occasion_of(theory: Theory, state: State, action: Action, changed: bool) -> Occasion:
    if action.key == CLICK:
        return Occasion(POINTER, changed, 2 << int(state.board[action.y, action.x]))
    role = (
        ARROW if action.key in dict(theory.arrows) else UNDO if action.key in theory.undo else OTHER
    )
    return Occasion(role, changed, 2 << KEYS + action.key)


def may_have_bars(grid: Ints) -> bool:
    """Only a picture in plain colours does."""
    return bool(grid.ndim == 2 and grid.min() >= 0 and grid.max() < BYTE)


def _frame(grid: Ints) -> Frame:
    return grid.astype(np.uint16)


def first_readings(gauges: Sequence[Gauge], grid: Ints) -> Readings:
    """The known bars that a first frame shows unspent."""
    if not may_have_bars(grid):
        return {}
    readings: Readings = {}
    frame = _frame(grid)
    for bar in (gauge.bar for gauge in reversed(gauges)):
        is_taken = any((*bar[:2], bar.full) == (*other[:2], other.full) for other in readings)
        if not is_taken and bar.read(frame) == 0 and len(readings) < MOST_BARS:
            readings[bar] = 0
    return readings


def advanced(
    gauges: Sequence[Gauge], state: State, occasion: Occasion
) -> tuple[Readings, Readings]:
    """The readings and the counts that the gauges expect after a step."""
    readings, counts, tick = dict(state.readings), dict(state.counts), Tick(False, 0, 0, *occasion)
    for gauge in gauges:
        if (bar := gauge.bar) in readings:
            pace, inert = gauge.pace(state.moment.level), gauge.inert | gauge.inert_keys << KEYS
            now = counts.get(bar, 0), readings[bar], tick.occasion(inert)
            counts[bar], readings[bar] = advance(bar.length, pace, *now)
    return readings, counts


def actions_left(gauges: Sequence[Gauge], state: State) -> int:
    """How many actions the tightest budget has left, up to `MOST_LEFT`."""
    shown = (gauge for gauge in gauges if gauge.bar in state.readings)
    left = (g.pace(state.moment.level).budget - state.counts.get(g.bar, 0) for g in shown)
    return max(min([MOST_LEFT, *left]), 0)


def read_bars(state: State, grid: Ints, first: Ints) -> tuple[Readings, Ints]:
    """The bars that the next grid shows, and that grid with them unspent."""
    if not (may_have_bars(grid) and may_have_bars(state.board)):
        return {}, grid
    frame = _frame(grid)
    new = find_bars(state.readings, _frame(state.grid), frame, _frame(first))
    readings, board = peel(_frame(state.board), [*state.readings, *new][:MOST_BARS], frame)
    return readings, board.astype(grid.dtype)


class BarLearner:
    """Learns a gauge for each bar that shows itself."""

    def __init__(self) -> None:
        self._learner = GaugeLearner()

    @property
    def counts(self) -> Readings:
        """The hidden counters on the present board."""
        return self._learner.counts

    def learn(
        self, theory: Theory, state: State, action: Action, readings: Readings, board: Ints
    ) -> Theory:
        """The theory after a step, which has led to some readings and a board."""
        if not may_have_bars(state.board):
            return theory
        occasion = occasion_of(theory, state, action, not np.array_equal(board, state.board))
        moment = state.moment.level, not state.moment.clock, _frame(state.grid)
        gauges = self._learner.observe(
            theory.gauges, BarStep(*moment, state.readings, readings, *occasion)
        )
        return theory if gauges == theory.gauges else replace(theory, gauges=gauges)
