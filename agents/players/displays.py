"""The displays at a frame's edge, which are no part of the board, and the counters among them."""

from collections import defaultdict

import numpy as np
from scipy import ndimage

from ...worldmodel import State
from ...worldmodel.boards.lattice import Lattice, margin_of
from ...worldmodel.grids import Action, Frame, Mask
from ...worldmodel.reading.bars import SMALLEST_FRAME

DISPLAY_RIM = 2
"""Pixels this near the edge are never board."""
DISPLAY_MARGIN = 8
"""Thin things this near the edge are displays."""
THICKEST_DISPLAY = 4
"""A thicker thing in the margin is part of the board."""
LEAST_FLOOR = 0.35
"""A board with a smaller share of floor is all tiles, and a display over them may be the
picture to make."""
MOVER_SHOWN = 0.3
"""A cell under a display holds a known mover if this share of it has that colour."""
THING_SHOWN = 0.7
"""The share asked for any other thing, which is more since the colour may be the display's."""
COUNTER_TICKS = 3
"""A line of a display counts actions if it changes so often, under several actions, and never
to what it was."""


def _thickest(state: State) -> int:
    """A display is thinner than a cell."""
    return min(max(state.level.lattice.pitch - 1, DISPLAY_RIM), THICKEST_DISPLAY)


def board_mask(state: State) -> Mask:
    """(height, width): the pixels of a level's first state that belong to the board."""
    shape = state.level.shape
    mask = np.full(shape, min(shape) < SMALLEST_FRAME)
    if not mask.any():
        mask[
            DISPLAY_RIM:-DISPLAY_RIM,
            DISPLAY_RIM:-DISPLAY_RIM,
        ] = True
        coarse = state.level.lattice.is_coarse(shape)
        for x, y, width, height, area, *_, kind in state.entities:
            thin = min(width, height) <= _thickest(state) and area == width * height
            depth = min(x + width, y + height, shape[1] - x, shape[0] - y)
            small_button = not coarse and width == height > 1 and depth > margin_of(shape)
            if thin and kind == "blob" and depth <= DISPLAY_MARGIN and not small_button:
                mask[y : y + height, x : x + width] = False
    for bar in state.readings:
        bar.strip(mask)[:] = False
    return mask


def uncovered(frame: Frame, lattice: Lattice, movers: set[int]) -> Frame:
    """A plain board with its things whole where displays are drawn over them. Under a display, a
    mover would seem to change its shape."""
    (pitch, left, top), frame = lattice, frame.copy()
    areas, (height, width) = np.bincount(frame.ravel()), frame.shape
    if areas[floor := areas.argmax()] < LEAST_FLOOR * frame.size:
        return frame
    for y in range(top, height - pitch + 1, pitch):
        for x in range(left, width - pitch + 1, pitch):
            cell = frame[y : y + pitch, x : x + pitch]
            if min(x, y, width - x - pitch, height - y - pitch) < DISPLAY_MARGIN and np.ptp(cell):
                shares = np.bincount(cell.ravel()) / cell.size
                for colour in np.flatnonzero(shares > MOVER_SHOWN).tolist():
                    if colour in movers or (colour != floor and shares[colour] > THING_SHOWN):
                        cell[:] = colour
    return frame


class Counters:
    """Finds the pixels that only count actions. With them no two visits to a place look alike."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.mask: Mask = np.zeros(shape, bool)
        self.unexplained: Mask = np.zeros(shape, bool)
        """The counters' pixels that are no bar's, so that no gauge can say how they run."""
        self._bars: Mask = np.zeros(shape, bool)
        self._tallies: dict[tuple[bool, int], list[bytes]] = {}
        self._causes: defaultdict[tuple[bool, int], set[Action]] = defaultdict(set)
        self._cyclic: set[tuple[bool, int]] = set()

    def restart(self) -> None:
        """Begin a life, in which each counter runs from its start again."""
        self._tallies.clear()

    def learn(self, before: State, action: Action, after: State) -> bool:
        """Watch one step, and say whether the mask grew."""
        size = self.mask.sum()
        for bar in after.readings:
            bar.strip(self._bars)[:] = True
        self.mask |= self._bars
        for upright, line in self._ticked(before, after) - self._cyclic:
            old, new = ((s.frame.T if upright else s.frame)[line] for s in (before, after))
            tallies = self._tallies.setdefault((upright, line), [_tally(old)])
            if _tally(new) in tallies[:-1]:
                self._cyclic.add((upright, line))
            elif _tally(new) != tallies[-1]:
                tallies.append(_tally(new))
                (causes := self._causes[upright, line]).add(action)
                if len(tallies) > COUNTER_TICKS and len(causes) > 1:
                    (self.mask.T if upright else self.mask)[line] = True
        self.unexplained = self.mask & ~self._bars
        return bool(self.mask.sum() > size)

    def _ticked(self, before: State, after: State) -> set[tuple[bool, int]]:
        """The rows, and the upright columns, along which something thin has changed."""
        changed, lines = (before.frame != after.frame) & ~self.mask, set()
        if min(changed.shape) < SMALLEST_FRAME or not changed.any():
            return lines
        labels = np.zeros(changed.shape, np.int32)
        ndimage.label(changed, output=labels)
        for box in ndimage.find_objects(labels):
            depths = [min(s.stop, n - s.start) for s, n in zip(box, changed.shape, strict=True)]
            for upright, (side, depth) in enumerate(zip(box, depths, strict=True)):
                if depth <= DISPLAY_MARGIN and side.stop - side.start <= _thickest(after):
                    lines |= {(bool(upright), line) for line in range(side.start, side.stop)}
        return lines


def _tally(line: Frame) -> bytes:
    """A line's colours whatever their order, which a thing that only moves leaves the same."""
    return np.sort(line).tobytes()
