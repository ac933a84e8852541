"""A moving body's picture: finding it in a view, what lies in its way, and drawing it elsewhere."""

from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from scipy import ndimage

from ....envs.arc3.actions import SIDE
from ....envs.arc3.steps import Frame
from ..backdrop import FREE
from ..motion import Body, box_of
from ..view import (
    AREA,
    BOTTOM,
    COLOUR,
    GROUND_AREA,
    HIDDEN,
    LEFT,
    LOOK,
    RIGHT,
    TOP,
    Ints,
    Mask,
    View,
)

LEAST_MATCH = 0.6
SAME_SIZE = 0.12


@dataclass(frozen=True, eq=False)
class Sprite:
    """Its position is that of the top left corner of its largest blob."""

    lead: Ints
    """(9,): its largest blob, as it was seen."""
    cells: Ints
    """(k, 3): x and y from its position, and the colour there."""
    colours: int
    """A bit for each of its colours."""
    floor: int
    """The colour that it has left behind."""

    @classmethod
    def of(cls, body: Body, before: View, after: View) -> "Sprite":
        lead = after.blobs[body.after[0]]
        covered = after.covered_by(body.after)
        # A detail shows no change where it takes the place of one like it.
        left, top, right, bottom = box_of(after, body.after)
        carried = np.roll(before.pixels, (body.dy, body.dx), (0, 1)) == after.pixels
        carried &= np.isin(after.pixels, after.pixels[covered]) & after.things[after.labels]
        covered[top:bottom, left:right] |= carried[top:bottom, left:right]
        trodden = np.bincount(before.pixels[covered], minlength=FREE)
        trodden[lead[COLOUR]] = 0
        if before.areas[ground := trodden.argmax()] >= GROUND_AREA and trodden.any():
            # Floor that shows through a hole seems to move with the body, and is no part of it.
            covered &= after.pixels != ground
        y, x = covered.nonzero()
        cells = np.column_stack([x - lead[LEFT], y - lead[TOP], after.pixels[y, x]]).astype(
            np.int64
        )
        own = np.unique(cells[:, 2])
        uncovered = np.bincount(after.pixels[before.covered_by(body.before)], minlength=FREE)
        uncovered[own] = 0
        return cls(lead, cells, int((1 << own).sum()), int(uncovered.argmax()))

    @property
    def colour(self) -> int:
        return int(self.lead[COLOUR])

    def find(self, view: View, taken: Mask) -> tuple[int, int, int]:
        """The likest blob that is not `taken`, or -1, and the position that it stands for."""
        return _find(view.pixels, view.blobs, self.lead, self.cells, self.colours, taken)

    def scale_in(self, view: View) -> float:
        """How much larger its largest blob is drawn in a view, or 1 if nothing there is like it."""
        blobs = np.vstack([view.blobs[view.blobs[:, COLOUR] == self.colour], self.lead])
        sides = (blobs[:, [RIGHT, BOTTOM]] - blobs[:, [LEFT, TOP]]).max(axis=1)
        scales, growths = sides[:-1] / sides[-1], blobs[:-1, AREA] / self.lead[AREA]
        fitting = scales[np.isclose(growths, scales**2) & (abs(np.log2(scales)) <= 1)]
        if (abs(growths - 1) < SAME_SIZE).any():
            return 1.0
        return min(fitting.tolist(), key=lambda scale: abs(scale - 1), default=1.0)

    def scaled(self, scale: float) -> "Sprite":
        low = self.cells[:, :2].min(axis=0)
        picture = np.full(np.ptp(self.cells[:, :2], axis=0) + 1, FREE)
        picture[*(self.cells[:, :2] - low).T] = self.cells[:, 2]
        picture = np.asarray(ndimage.zoom(picture, scale, order=0, grid_mode=True, mode="nearest"))
        places = np.argwhere(picture != FREE)
        cells = np.column_stack([places + np.rint(low * scale), picture[*places.T]])
        lead = self.lead.copy()
        sides = np.rint((lead[[RIGHT, BOTTOM]] - lead[[LEFT, TOP]]) * scale).clip(1)
        lead[[RIGHT, BOTTOM]] = lead[[LEFT, TOP]] + sides
        lead[AREA] = max(round(lead[AREA] * scale**2), 1)
        return replace(self, lead=lead, cells=cells.astype(np.int64)) if len(cells) else self

    def match(self, view: View, x: int, y: int) -> float:
        """The share of its cells that show one of its colours there."""
        return _match(view.pixels, self.cells, self.colours, x, y)[0]

    def struck(self, view: View, by: "Sprite", x: int, y: int) -> tuple[int, int] | None:
        """The position of a copy of this sprite that `by` would overlap at (x, y), if any."""
        low = by.cells[:, :2].min(axis=0) - self.cells[:, :2].max(axis=0) + (x, y)
        high = by.cells[:, :2].max(axis=0) - self.cells[:, :2].min(axis=0) + (x, y)
        found, u, v = _scan(view.pixels, self.cells, low, high)
        return (u, v) if found else None

    def ahead(self, view: View, x: int, y: int, dx: int, dy: int) -> int:
        """A bit for each colour that it would sweep over."""
        return _ahead(view.pixels, self.cells, x, y, dx, dy)

    def erase(self, pixels: Frame, backdrop: Frame, x: int, y: int) -> None:
        _erase(pixels, backdrop, self.cells, self.colours, self.floor, x, y)

    def shadow(self, backdrop: Frame, pixels: Frame, x: int, y: int) -> None:
        """Copy what it would cover at (x, y) to the backdrop."""
        _shadow(backdrop, pixels, self.cells, x, y)

    def draw(self, pixels: Frame, x: int, y: int) -> None:
        _draw(pixels, self.cells, x, y)


@njit(cache=True, inline="always")
def _colour_at(pixels: Frame, x: int, y: int) -> np.int64:
    return np.int64(pixels[y, x]) if 0 <= x < SIDE and 0 <= y < SIDE else np.int64(HIDDEN)


@njit(cache=True)
def _match(pixels: Frame, cells: Ints, colours: int, x: int, y: int) -> tuple[float, int]:
    """The share of the visible cells that match, and the colours that they show."""
    matched = visible = shown = 0
    for i in range(len(cells)):
        colour = _colour_at(pixels, x + cells[i, 0], y + cells[i, 1])
        visible += colour != HIDDEN
        matched += colours >> colour & 1
        shown |= 1 << colour
    return float(matched / max(visible, len(cells) / 3)), int(shown)


@njit(cache=True)
def _find(
    pixels: Frame, blobs: Ints, lead: Ints, cells: Ints, colours: int, taken: Mask
) -> tuple[int, int, int]:
    best, least = (-1, 0, 0), np.inf
    for row, blob in enumerate(blobs):
        if taken[row] or blob[COLOUR] != lead[COLOUR] or not 0.3 < blob[AREA] / lead[AREA] < 2.5:
            continue
        # Where a blob is cut short or has merged with another, some corner is still the sprite's.
        for x in (blob[LEFT], blob[RIGHT] - lead[RIGHT] + lead[LEFT]):
            for y in (blob[TOP], blob[BOTTOM] - lead[BOTTOM] + lead[TOP]):
                share, shown = _match(pixels, cells, colours, x, y)
                cost = abs(x - lead[LEFT]) + abs(y - lead[TOP]) + 1000 * (1 - share)
                cost += 100 * (blob[LOOK] != lead[LOOK])
                if share >= LEAST_MATCH and shown & colours == colours and cost < least:
                    best, least = (row, x, y), cost
    return best


@njit(cache=True)
def _scan(pixels: Frame, cells: Ints, low: Ints, high: Ints) -> tuple[bool, int, int]:
    for y in range(low[1], high[1] + 1):
        for x in range(low[0], high[0] + 1):
            for i in range(len(cells)):
                if _colour_at(pixels, x + cells[i, 0], y + cells[i, 1]) != cells[i, 2]:
                    break
            else:
                return True, x, y
    return False, 0, 0


@njit(cache=True)
def _ahead(pixels: Frame, cells: Ints, x: int, y: int, dx: int, dy: int) -> int:
    rest = pixels.copy()
    for i in range(len(cells)):
        if _colour_at(pixels, x + cells[i, 0], y + cells[i, 1]) != HIDDEN:
            rest[y + cells[i, 1], x + cells[i, 0]] = FREE
    colours, steps = 0, max(abs(dx), abs(dy))
    for step in range(1, steps + 1):
        u, v = x + dx * step // steps, y + dy * step // steps
        for i in range(len(cells)):
            colours |= 1 << _colour_at(rest, u + cells[i, 0], v + cells[i, 1])
    return int(colours & ~(1 << FREE))


@njit(cache=True)
def _erase(
    pixels: Frame, backdrop: Frame, cells: Ints, colours: int, floor: int, x: int, y: int
) -> None:
    for i in range(len(cells)):
        u, v = x + cells[i, 0], y + cells[i, 1]
        if colours >> _colour_at(pixels, u, v) & 1:
            pixels[v, u] = floor if backdrop[v, u] == FREE else backdrop[v, u]


@njit(cache=True)
def _draw(pixels: Frame, cells: Ints, x: int, y: int) -> None:
    for i in range(len(cells)):
        if _colour_at(pixels, x + cells[i, 0], y + cells[i, 1]) != HIDDEN:
            pixels[y + cells[i, 1], x + cells[i, 0]] = cells[i, 2]


@njit(cache=True)
def _shadow(backdrop: Frame, pixels: Frame, cells: Ints, x: int, y: int) -> None:
    for i in range(len(cells)):
        u, v = x + cells[i, 0], y + cells[i, 1]
        if _colour_at(pixels, u, v) != HIDDEN:
            backdrop[v, u] = pixels[v, u]
