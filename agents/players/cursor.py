"""The crosses and ripples that many games draw at a click, which are no part of the board.

Only on a plain board can they be told from it. Such a board is cut, along the edges of its thick
things, into rectangles of one colour each.
"""

from math import gcd

import numpy as np

from ...worldmodel import State
from ...worldmodel.boards.lattice import SMALL_SIDE, Lattice, find_lattice
from ...worldmodel.grids import CLICK, VALUES, Action, Frame, Mask
from .displays import DISPLAY_MARGIN, uncovered

CURSOR_REACH = 8
"""A cursor lies within so many pixels of its click."""
CURSOR_NEAR = 3
"""Off the board, strokes further than this from the click are displays."""
THINNEST_RECTANGLE = 3
"""The least side of a plain board's rectangle, and of an edge that cuts. A cursor is
thinner."""
CURSOR_COLOUR_WEIGHT = 0.1
"""The weight of a colour that only cursors have had, since a ripple can cover most of a
cell."""
MOST_DETAIL = 30
"""A plain board has at most so many pixels that differ from their rectangles."""

type Cuts = tuple[list[int], list[int]]
"""The first row, and the first column, of each rectangle."""


class Cursor:
    """Erases one game's cursor. A level's first frame may show the click that won the last."""

    def __init__(self) -> None:
        self._click: Action | None = None
        self._cuts: Cuts | None = None
        self._cells: Lattice | None = None
        self._stray, self._solid = np.zeros((2, VALUES), bool)
        """The colours that cursors have had, and those that have filled a rectangle."""

    @property
    def lattice(self) -> Lattice | None:
        """The cells that a plain board has shown so far, which may be finer than at first."""
        rows, columns = ([cut for cut in own if cut] for own in self._cuts or ([], []))
        pitch = gcd(*np.diff(rows).tolist(), *np.diff(columns).tolist())
        known = pitch >= THINNEST_RECTANGLE and rows and columns
        return Lattice(pitch, columns[0] % pitch, rows[0] % pitch) if known else None

    def begin(self, frame: Frame) -> Frame:
        """A level's first frame with no cursor."""
        self._cuts = self._cells = None
        if min(frame.shape) <= SMALL_SIDE:
            return frame
        cuts, inner = _cut(frame, ([0], [0])), np.zeros(frame.shape, bool)
        inner[
            DISPLAY_MARGIN:-DISPLAY_MARGIN,
            DISPLAY_MARGIN:-DISPLAY_MARGIN,
        ] = True
        flat = self._flattened(frame, cuts)
        marks = self._stray[frame] & (inner | self._around(CURSOR_NEAR, frame.shape))
        if np.count_nonzero((frame != flat) & inner & ~marks) > MOST_DETAIL:
            return frame
        frame = self._first = np.where(marks, flat, frame)
        self._details = frame != flat
        if (lattice := find_lattice(frame)).is_coarse(frame.shape):
            pitch, left, top = self._cells = lattice
            cuts = [0, *range(top, len(frame), pitch)], [0, *range(left, frame.shape[1], pitch)]
        self._cuts = cuts
        return self.uncover(frame, None)

    def uncover(self, frame: Frame, state: State | None) -> Frame:
        """A frame with the things of a plain board before its displays, but for a state's bars."""
        if self._cells is None:
            return frame
        if state is None:
            return uncovered(frame, self._cells, set())
        movers = {thing.colour for thing in state.entities if thing.kind == "mover"}
        whole = uncovered(frame, self._cells, movers)
        for bar in state.readings:
            bar.strip(whole)[:] = bar.strip(frame)
        return whole

    def erase(self, before: Frame, action: Action, frame: Frame, board: Mask) -> Frame:
        """The frame without what is thinner than a cell, in colours that have come at a click."""
        self._click = action if action.key == CLICK else self._click
        if self._cuts is None or self._click is None:
            return frame
        self._cuts = cuts = _cut(frame, self._cuts)
        flat, near = self._flattened(frame, cuts), self._around(CURSOR_NEAR, frame.shape)
        thin = (frame != flat) & ~(self._details & (frame == self._first))
        if action.key == CLICK:
            fresh = thin & (frame != before) & board & self._around(CURSOR_REACH, frame.shape)
            self._stray[frame[fresh]] = True
        self._solid[flat[~self._around(CURSOR_REACH, frame.shape)]] = True
        beneath = np.where(board, np.where(self._details, self._first, flat), before)
        return np.where(thin & self._stray[frame] & (board | near), beneath, frame)

    def _around(self, reach: int, shape: tuple[int, ...]) -> Mask:
        found = np.zeros(shape, bool)
        if self._click is not None:
            _, x, y = self._click
            found[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1] = True
        return found

    def _flattened(self, frame: Frame, cuts: Cuts) -> Frame:
        """The frame with each rectangle in its commonest colour."""
        rows, columns = (
            np.searchsorted(own, np.arange(side), "right")
            for own, side in zip(cuts, frame.shape, strict=True)
        )
        labels, colours = rows[:, None] * (columns[-1] + 1) + columns, int(frame.max()) + 1
        votes = np.where(self._stray & ~self._solid, CURSOR_COLOUR_WEIGHT, 1.0)[frame].ravel()
        counts = np.bincount(
            (labels * colours + frame).ravel(), votes, (labels.max() + 1) * colours
        )
        return counts.reshape(-1, colours).argmax(axis=1).astype(np.uint16)[labels]


def _cut(frame: Frame, cuts: Cuts) -> Cuts:
    """The cuts, and more along the edges between things that are two pixels thick or more."""
    rows, columns = (_cut_rows(*each) for each in zip((frame, frame.T), cuts, strict=True))
    return rows, columns


def _cut_rows(frame: Frame, known: list[int]) -> list[int]:
    same, rows = frame[1:] == frame[:-1], list(known)
    lengths = (same[:-2] & ~same[1:-1] & same[2:])[:, 1:-1].sum(axis=1)
    for row in (
        np.argsort(-lengths, kind="stable")[: np.sum(lengths >= THINNEST_RECTANGLE)] + 2
    ).tolist():
        if all(abs(row - other) >= THINNEST_RECTANGLE for other in rows if other):
            rows.append(row)
    return sorted({*rows})
