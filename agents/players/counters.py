"""Learn which pixels only count actions, and how many actions they have left.

A counter is a number, or a thin bar that changes colour a little at a time, from one end. Its
pixels are hidden from the player's view: otherwise no two visits to a position would look alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from ...envs.arc3.actions import CLICK, SIDE, Action
from ...envs.arc3.steps import Frame
from .lifespan import Lifespan
from .readouts import Readouts
from .view import HIDDEN, Mask, View, boxes_of

THICKEST = 4
LONGEST_TICK = 10
WIDEST_GAP = 2
MARGIN = 4
"""A first bar this near the edge, or right across the board, is believed after two ticks."""
DOUBTED_TICKS = 5
DOUBTED_ACTIONS = 3
"""Any other might be part of the game, and has to tick this often, under this many actions."""
MOST_CHANGES = 40
GLYPH = 4


@dataclass(frozen=True)
class Track:
    """Where a bar might run: rows `low` to `high`, or columns if `upright`, and its two colours."""

    upright: bool
    low: int
    high: int
    full: int
    spent: int

    def band(self, image: np.ndarray) -> np.ndarray:
        """(thickness, 64): a writable window on `image`, with the bar lying along it."""
        return (image.T if self.upright else image)[self.low : self.high]

    @property
    def at_edge(self) -> bool:
        return self.high <= MARGIN or self.low >= SIDE - MARGIN


class Counters:
    """The mask of all counters found so far, and the budget that the first of them shows."""

    def __init__(self) -> None:
        self.mask: Mask = np.zeros((SIDE, SIDE), bool)
        self._ticks: dict[Track, list[tuple[int, int, Action]]] = {}
        self._budget: Track | None = None
        self._readouts, self.lifespan = Readouts(), Lifespan()
        self._fatal = False
        self._spent = self._actions = self._largest = 0

    def view(self, frame: Frame) -> View:
        return View(np.where(self.mask, np.uint8(HIDDEN), frame))

    def begin_level(self) -> None:
        self._ticks.clear()
        self.lifespan = Lifespan()
        self._spent = self._actions = self._largest = 0

    def learn(self, before: Frame, action: Action, after: Frame) -> bool:
        """Watch one step, and say whether the mask grew."""
        if self._budget is not None and not self._spent:
            self._budget = _recoloured(self._budget, before, after)
        spent = self._fuel(before) - self._fuel(after)
        if self._budget is not None and spent >= 0:
            self._spent, self._actions = self._spent + spent, self._actions + 1
            self._largest = max(self._largest, spent)
        grew, first = False, self._budget is None
        for track, start, stop in _ticks(before, action, after, (before != after) & ~self.mask):
            ticks = self._ticks.setdefault(track, [])
            if not _continues(ticks, start, stop):
                ticks.clear()
            ticks.append((start, stop, action))
            causes = len({action for *_, action in ticks})
            proven = (
                len(ticks) >= DOUBTED_TICKS
                and causes >= DOUBTED_ACTIONS
                and (first or track.at_edge)
            )
            plain = track.at_edge or _crosses_board(track, after)
            if proven or (first and plain and len(ticks) >= 2):
                track.band(self.mask)[:, _extent(track, after, start)] = True
                self._budget = self._budget or track
                grew = True
        if self._readouts.learn(before, action, after, (before != after) & ~self.mask):
            self.mask, grew = self.mask | self._readouts.mask, True
        return grew

    def refilled(self, before: Frame, after: Frame) -> bool:
        return self._fuel(after) > self._fuel(before)

    def ran_out(self, before: Frame, action: int, after: Frame, lost: bool) -> bool:
        """Whether this step ended the life because the budget was gone, whatever the action."""
        aged = self.lifespan.ran_out(hash((self.view(before).key, action)), lost)
        if self._budget is None:
            return aged and bool(self._readouts.mask.any())
        if not self._largest or self._fuel(before) > self._largest:
            return False
        ended = lost or self.refilled(before, after)
        self._fatal |= ended
        return ended

    def actions_left(self, frame: Frame) -> float:
        """An estimate, which is infinite until an empty bar has been seen to end a life."""
        if not (self._fatal and self._spent):
            return inf
        return self._fuel(frame) * self._actions / self._spent

    def budget(self, frame: Frame, first: Frame) -> tuple[float, float]:
        """The actions left in this life, and in one that begins with the `first` frame."""
        if self._budget is None and self._readouts.mask.any():
            return self.lifespan.actions_left, self.lifespan.limit
        return self.actions_left(frame), self.actions_left(first)

    def _fuel(self, frame: Frame) -> int:
        if self._budget is None:
            return 0
        return int(np.count_nonzero(self._budget.band(frame) == self._budget.full))


def _ticks(
    before: Frame, action: Action, after: Frame, changed: Mask
) -> Iterator[tuple[Track, int, int]]:
    """Each small rectangle that changed from one colour to another, with its span along a track."""
    boxes = boxes_of(changed)
    if len(boxes) > MOST_CHANGES:
        return
    number, x, y = action
    for rows, columns in boxes:
        old, new = before[rows, columns], after[rows, columns]
        if old.size > THICKEST * LONGEST_TICK or np.ptp(old) or np.ptp(new):
            continue
        if number == CLICK and rows.start <= y < rows.stop and columns.start <= x < columns.stop:
            continue
        if _is_stroke(before, after, rows, columns):
            continue
        for upright, across, along in ((False, rows, columns), (True, columns, rows)):
            track = Track(upright, across.start, across.stop, int(old[0, 0]), int(new[0, 0]))
            if track.high - track.low <= THICKEST and _is_bar(track, before, after, along):
                yield track, along.start, along.stop


def _is_stroke(before: Frame, after: Frame, rows: slice, columns: slice) -> bool:
    """Whether a change has others of its two colours close by, as the strokes of a digit have."""
    palette = before[rows.start, columns.start], after[rows.start, columns.start]
    near = tuple(slice(max(side.start - GLYPH, 0), side.stop + GLYPH) for side in (rows, columns))
    old, new = before[near], after[near]
    alike = (old != new) & np.isin(old, palette) & np.isin(new, palette)
    return bool(alike.sum() > before[rows, columns].size)


def _is_bar(track: Track, before: Frame, after: Frame, tick: slice) -> bool:
    """Whether a change is alone on its track, unlike a moving thing's, and thin on both sides."""
    if np.count_nonzero((track.band(before) != track.band(after)).any(axis=0)) > (
        tick.stop - tick.start
    ):
        return False
    image = after.T if track.upright else after
    sides = {int(image[row, tick.start]) for row in (track.low - 1, track.high) if 0 <= row < SIDE}
    return not {track.full, track.spent} <= sides


def _crosses_board(track: Track, frame: Frame) -> bool:
    """Whether the bar runs from edge to edge, and stands out from what lies on either side."""
    image, colours = frame.T if track.upright else frame, (track.full, track.spent)
    sides = image[[track.low - 1, track.high % SIDE]]
    return bool(np.isin(track.band(frame), colours).all() and np.isin(sides, colours).mean() < 0.25)


def _continues(ticks: list[tuple[int, int, Action]], start: int, stop: int) -> bool:
    """Whether a tick lies just beyond the last one, on the side away from the others."""
    if not ticks:
        return True
    onward = 0 <= start - ticks[-1][1] <= WIDEST_GAP and ticks[0][0] <= ticks[-1][0]
    return onward or (0 <= ticks[-1][0] - stop <= WIDEST_GAP and ticks[0][0] >= ticks[-1][0])


def _recoloured(track: Track, before: Frame, after: Frame) -> Track:
    """The track with the colours of this step's tick, since each level may have its own."""
    old, new = track.band(before), track.band(after)
    changed = old != new
    if not changed.any():
        return track
    return replace(track, full=int(old[changed][0]), spent=int(new[changed][0]))


def _extent(track: Track, frame: Frame, start: int) -> Mask:
    """(64,): the bar's span. At the edge that is the whole band, where lives are shown too."""
    if track.at_edge:
        return np.ones(SIDE, bool)
    coloured = np.isin(track.band(frame), (track.full, track.spent)).all(axis=0)
    gaps = np.cumsum(np.convolve(coloured, np.ones(WIDEST_GAP + 1), "same") == 0)
    return coloured & (gaps == gaps[start])
