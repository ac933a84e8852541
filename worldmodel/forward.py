"""The forward model: a theory carries a state through an action, with no side effects."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from . import table as t
from .frames import CLICK, Action, Frame, Ints, digest
from .language import gauges
from .language.brushes import paint
from .language.conditions import Condition
from .language.laws import Law, select
from .perception import columns as c
from .perception.bars import Bar, Readings
from .perception.layers import Moves
from .perception.repainting import repaint
from .perception.scene import Scene, draw
from .state import State
from .table import Table, tabulate
from .theory import Chapter, MovePatch, Theory
from .transition import midway


class Firing(NamedTuple):
    """A law and the rows that it selects."""

    law: Law
    rows: Ints


def fire(laws: Iterable[Law], table: Table) -> list[Firing]:
    """The laws that select something in a table of one step. They all allow its action."""
    everything = np.arange(len(table.entities))
    firsts: dict[tuple[Condition, ...], Ints] = {}
    firings = []
    for law in laws:
        # Most laws begin with a test of colours that others share.
        first = law.tests[:1]
        if (rows := firsts.get(first)) is None:
            rows = firsts[first] = select(first, table, everything)
        if len(rows := select(law.tests[1:], table, rows)):
            firings.append(Firing(law, rows))
    return firings


def moves_of(firings: Iterable[Firing], table: Table, patch: MovePatch = ()) -> Moves:
    """Where laws clash over a row, the later one wins, and a patch wins over all."""
    moves = {}
    for law, rows in firings:
        own = (rows - table.step(t.FIRST, rows)).tolist()
        for transform in law.transforms:
            vectors = transform.evaluate(table, rows).tolist()
            moves |= {row: (x, y) for row, (x, y) in zip(own, vectors, strict=True) if x or y}
    # Among millions of imagined states, one may share a patch's key by chance.
    moves |= {row: (dx, dy) for row, dx, dy in patch if row < len(table.entities)}
    return {row: vector for row, vector in moves.items() if vector != (0, 0)}


def board_of(firings: Sequence[Firing], table: Table, step: int = 0) -> Frame:
    """A step's canvas once the firings have erased, and then drawn, the later over the earlier."""
    board = table.images[step, t.CANVAS].copy()
    brushes = [(rows, how.evaluate(table, rows)) for law, rows in firings for how in law.transforms]
    for erasing in (True, False):
        for rows, brush in brushes:
            paint(table, rows, brush, erasing, board)
    return board


def occasion_of(state: State, action: Action, changed: bool) -> gauges.Occasion:
    """A click's target is known by its look, its place and its level."""
    number, x, y = action
    if changed or number != CLICK:
        return gauges.Occasion(number, changed, -1)
    entities = state.scene.entities
    row = entities.rows[t.row_at(*entities, x, y), [c.X, c.Y, c.LOOK]].tolist()
    return gauges.Occasion(
        number, changed, digest(np.array([*row, state.first.digest], "<i4").tobytes())
    )


def reading_of(state: State, bar: Bar) -> int | None:
    """A bar's spent cells, whether or not it has moved yet; None if it is not on this board."""
    return state.readings[bar] if bar in state.readings else bar.read(state.frame)


def run_gauges(
    theory: Theory, state: State, action: Action, changed: bool
) -> tuple[Readings, dict[Bar, int]]:
    """The next readings and hidden counts."""
    readings, counts = dict(state.readings), {}
    for gauge in theory.gauges:
        bar = gauge.bar
        if (old := reading_of(state, bar)) is None:
            continue
        pace = gauge.paces.get(state.first.digest, gauge.latest)
        occasion = occasion_of(state, action, changed).number(gauge.inert)
        counts[bar], new = gauges.advance(bar.length, pace, state.counts.get(bar, 0), old, occasion)
        if gauge.patches:
            new = gauge.patches.get(state.situation(action) ^ counts[bar], new)
        if new == gauges.HIDDEN:
            readings.pop(bar, None)
        elif new != old:
            readings[bar] = new
    return readings, counts


def _consult[Patch](
    chapter: Chapter[Patch], state: State, action: Action, scene: Scene
) -> tuple[Table | None, list[Firing], Patch | None]:
    laws = chapter.laws_for(action[0], state.scene.digest)
    patch = chapter.patches.get(state.situation(action)) if chapter.patches else None
    table = tabulate(state, action, scene) if laws or patch else None
    return table, fire(laws, table) if table else [], patch


class Step(NamedTuple):
    """The next state, and the laws that made it."""

    state: State
    moving: list[Firing]
    painting: list[Firing]


def step(theory: Theory, state: State, action: Action) -> Step:
    """Move, repaint, then advance the bars."""
    table, moving, move_patch = _consult(theory.motion, state, action, state.scene)
    moves = moves_of(moving, table, move_patch or ()) if table else {}
    scene = moved = midway(state, action, moves)
    table, painting, stamps = _consult(theory.painting, state, action, moved)
    if table and (painting or stamps):
        board = board_of(painting, table)
        for stamp in stamps or ():
            draw(board, stamp)
        scene = repaint(moved, board)
    readings, counts = run_gauges(theory, state, action, scene.digest != state.scene.digest)
    return Step(state.after(action, moves, scene, readings, counts), moving, painting)
