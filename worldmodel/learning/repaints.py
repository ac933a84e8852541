"""Abduction for repainting: every small transform that may account for a patch of new pixels."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import table as t
from ..frames import HEADINGS, SIDE, Frame, Ints, Mask, on_frame
from ..language import terms, transforms
from ..language import vectors as v
from ..language.expressions import Expression
from ..perception import columns as c
from ..perception.layers import ground_colour
from ..perception.segmentation import label_mask
from ..perception.sprites import CLEAR, Sprite, Stamp
from ..table import Table
from .abduction import Explanation

MOST_SUBJECTS = 5
REACH = 20
"""How far from an entity its new look may lie."""

_SOURCES = (terms.the_clicked(), terms.the_selection(), terms.the_picked(), terms.the_pilot())


def stamp_of(mask: Mask, picture: Frame) -> Stamp:
    """The masked pixels of a picture."""
    ys, xs = np.nonzero(mask)
    return Stamp.of(xs, ys, picture[ys, xs])


def _turned(grid: Ints, symmetry: int) -> Ints:
    grid = grid[:: -1 if symmetry & 2 else 1, :: -1 if symmetry & 1 else 1]
    return grid.T if symmetry & 4 else grid


@dataclass(frozen=True)
class Change:
    """One region of a step's unexplained pixels, `missed`, with the picture that came true."""

    table: Table
    step: int
    truth: Frame
    missed: Mask
    region: Mask

    @cached_property
    def canvas(self) -> Frame:
        """The picture before repainting."""
        return self.table.images[self.step, t.CANVAS]

    @cached_property
    def stamp(self) -> Stamp:
        """The region as it came true."""
        return stamp_of(self.region, self.truth)

    def reference(self, column: int) -> int:
        """The row that a column of the step points at."""
        return int(self.table.steps[self.step, t.FIRST] + self.table.steps[self.step, column])

    def pixels(self, row: int) -> tuple[Ints, Ints, Ints]:
        """The xs, ys and colours of an entity's pixels that are on the frame."""
        x, y, area, start = self.table.entities[row, [c.X, c.Y, c.AREA, c.START]].tolist()
        cells = self.table.cells[start : start + area] + np.array([x, y, 0])
        xs, ys, colours = on_frame(*cells.T)
        return xs, ys, colours

    @cached_property
    def nearby(self) -> list[int]:
        """The entities whose boxes meet or touch the region's, the best fitting first."""
        rows = self.table.rows_of(self.step)[1:]
        x, y, width, height = self.table.entities[rows, : c.AREA].T
        sprite, left, top = self.stamp
        across = np.minimum(x + width, left + sprite.width) - np.maximum(x, left)
        down = np.minimum(y + height, top + sprite.height) - np.maximum(y, top)
        shared = (across + 1) * (down + 1)
        union = (width + 1) * (height + 1) + (sprite.width + 1) * (sprite.height + 1) - shared
        near = (across >= 0) & (down >= 0)
        return rows[near][np.argsort(-shared[near] / union[near], kind="stable")].tolist()

    @cached_property
    def subjects(self) -> list[int]:
        """The nearby figures that have pixels in the region, movers first."""
        subjects = []
        for row in self.nearby[: 4 * MOST_SUBJECTS]:
            xs, ys, colours = self.pixels(row)
            hit = self.region[ys, xs] & (self.canvas[ys, xs] == colours)
            if len(xs) <= c.LARGEST_FIGURE and hit.any():
                subjects.append(row)
        subjects.sort(key=lambda row: self.table.entities[row, c.KIND] != c.MOVER)
        return subjects[:MOST_SUBJECTS]

    def offset(self, row: int, stamp: Stamp) -> Expression:
        """From an entity's corner to a stamp's."""
        x, y = self.table.entities[row, : c.WIDTH].tolist()
        return v.by(stamp.x - x, stamp.y - y)


def _tints(colour: int) -> Iterator[Expression]:
    yield v.colour(colour)
    yield from map(v.colour_of, _SOURCES)


def _recolourings(change: Change) -> Iterator[Explanation]:
    for row in change.subjects:
        xs, ys, _ = change.pixels(row)
        new = change.truth[ys, xs][change.region[ys, xs]]
        if new.min() == new.max():
            yield Explanation(row, transforms.vanish())
            yield Explanation(row, transforms.pass_under(int(new[0])))
            yield from (Explanation(row, transforms.recolour(e)) for e in _tints(int(new[0])))
            yield from (Explanation(row, transforms.recolour(e)) for e in _handed_on(change, row))
        elif change.table.entities[row, c.LAYER]:
            yield Explanation(row, transforms.vanish())


def _handed_on(change: Change, row: int) -> Iterator[Expression]:
    """The colour of the next entity along, for rings that rotate and rows that shift."""
    for way in HEADINGS.values():
        yield v.colour_of(terms.the_twin(*way))


def _new_look(change: Change, row: int) -> Stamp | None:
    """What is left of an entity, and the missed pixels nearby that came true in its colours."""
    x, y, width, height, colours, layer = change.table.entities[
        row, [c.X, c.Y, c.WIDTH, c.HEIGHT, c.COLOURS, c.LAYER]
    ].tolist()
    backdrop = change.table.images[change.step, t.BACKDROP]
    xs, ys, _ = change.pixels(row)
    beneath = (
        backdrop[ys, xs] if layer else ground_colour(backdrop, x, y, width, height, colours, 0)
    )
    look = np.zeros_like(change.missed)
    near = np.s_[max(y - REACH, 0) : y + height + REACH, max(x - REACH, 0) : x + width + REACH]
    look[near] = change.missed[near] & (colours >> change.truth[near].astype(np.int32) & 1 > 0)
    look[ys, xs] = (change.truth[ys, xs] != beneath) | (change.canvas[ys, xs] == beneath)
    return stamp_of(look, change.truth) if look.any() else None


def _new_looks(change: Change) -> Iterator[Explanation]:
    action = int(change.table.steps[change.step, t.ACTION])
    for row in change.subjects:
        if not (look := _new_look(change, row)):
            continue
        offset, grid = change.offset(row, look), look.sprite.grid
        yield Explanation(row, transforms.become(look.sprite, offset))
        if action in HEADINGS and offset == v.by(0, 0) and grid.shape[0] == grid.shape[1]:
            undoing = {5: 6, 6: 5}.get(turn := int(transforms.FACING_TURNS[action]), turn)
            upright = look.sprite._replace(pixels=_turned(grid, undoing).tobytes())
            yield Explanation(row, transforms.face(upright))
        old = Stamp.of(*change.pixels(row)).sprite.grid
        for symmetry in (5, 6, 3, 1, 2, 4, 7):
            if np.array_equal(_turned(old, symmetry), grid):
                yield Explanation(row, transforms.turn(symmetry, offset))


def _growths(change: Change) -> Iterator[Explanation]:
    old, new = change.canvas[change.region], change.truth[change.region]
    if new.min() != new.max():
        return
    colour, (width, height, _) = int(new[0]), change.stamp.sprite
    rows = change.table.rows_of(change.step)
    for row in rows[terms.moving().evaluate(change.table, rows)][-2:].tolist():
        yield Explanation(row, transforms.trail(v.colour(colour)))
    sources = [row for row in change.nearby if change.table.entities[row, c.COLOURS] == 1 << colour]
    action = int(change.table.steps[change.step, t.ACTION])
    for row in sources[:2] if old.min() == old.max() else ():
        ways = [v.by(wx * width, wy * height) for wx, wy in HEADINGS.values()]
        if action in HEADINGS:
            ways.append(v.arrow(width if HEADINGS[action][0] else height))
        yield from (Explanation(row, transforms.spread(way, int(old[0]))) for way in ways)


def _stamps(change: Change) -> Iterator[Stamp]:
    """The region as it is and, if it completes a small blob, that whole blob."""
    yield change.stamp
    new = change.truth[change.region]
    if new.min() == new.max():
        labels, _ = label_mask(change.truth == new[0], False)
        whole = labels == labels[change.region][0]
        if whole[change.region].all() and len(new) < whole.sum() <= min(6 * len(new), 100):
            yield stamp_of(whole, change.truth)


def _spawns(change: Change) -> Iterator[Explanation]:
    table, rows = change.table, change.table.rows_of(change.step)
    moving = rows[terms.moving().evaluate(table, rows) & (table.own(c.KIND, rows) == c.MOVER)]
    pointed = [change.reference(column) for column in (t.CLICKED, t.PILOT, t.SELECTED)]
    anchors = [*moving[-2:].tolist(), *pointed[:1], *change.nearby[:3], *pointed[1:], int(rows[0])]
    click_x, click_y = table.steps[change.step, t.CLICK_X : t.CLICK_Y + 1].tolist()
    for stamp in _stamps(change):
        for row in dict.fromkeys(anchors):
            yield Explanation(row, transforms.spawn(stamp.sprite, change.offset(row, stamp)))
        if click_x >= 0:
            middle = SIDE // 2
            shift = v.by(stamp.x - click_x + middle, stamp.y - click_y + middle)
            yield Explanation(
                int(rows[0]), transforms.spawn(stamp.sprite, v.plus(v.to_click(), shift))
            )
        if len(set(stamp.sprite.cells[:, 2].tolist())) == 1:
            grid = np.where(stamp.sprite.grid == CLEAR, CLEAR, 0).astype(np.int8)
            stencil = Sprite(stamp.sprite.width, stamp.sprite.height, grid.tobytes())
            for row in dict.fromkeys([*anchors[:2], int(rows[0])]):
                for tint in map(v.colour_of, _SOURCES):
                    offset = change.offset(row, stamp)
                    yield Explanation(row, transforms.stain(stencil, offset, tint))


PROPOSERS = (_recolourings, _new_looks, _growths, _spawns)


def repaints(change: Change) -> Iterator[Explanation]:
    """Transforms that may bring the change about. Spawning it on the board always does."""
    for propose in PROPOSERS:
        yield from propose(change)
