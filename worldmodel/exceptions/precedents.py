"""An exception as a precedent: the pieces of its change, each with its surroundings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..boards.catalogue import CLEAR, Catalogue
from ..boards.cutting import regions
from ..grids import CLICK, LONGEST_SIDE, VALUES, Action, Ints
from ..language.contents import Lapse
from ..language.pictures import Picture
from ..reading.matching import box_of
from .lapses import grown, redrawn, rim_depth, target_of

MOST_PIECES = 12
EMPHASIS = 1.5
"""A pixel of the surroundings weighs its colour's rarity over its distance, to this power."""

PIXEL = np.dtype(
    [(name, np.int16) for name in ("y", "x", "old", "new", "far")] + [("weight", np.float32)]
)
"""`far` is 0 for a pixel that changes, and for any other it is the distance to one that does."""


class ClickedPatch(NamedTuple):
    """A click, and the box and the colour of the patch that it hits. A large one has no box."""

    y: int = -1
    x: int = -1
    top: int = 0
    left: int = 0
    height: int = 0
    width: int = 0
    colour: int = CLEAR

    @classmethod
    def of(cls, values: Ints, action: Action) -> "ClickedPatch":
        if action.key != CLICK:
            return cls()
        colour = int(values[action.y, action.x])
        if not (target := target_of(values, action)).any():
            return cls(action.y, action.x, colour=colour)
        top, left, bottom, right = box_of(target).tolist()
        return cls(action.y, action.x, top, left, bottom - top, right - left, colour)


class Precedent(NamedTuple):
    """A change that may happen again elsewhere."""

    pixels: NDArray[np.void]
    """For each piece in turn: those that change, and then those around, the heaviest first."""
    pieces: Ints
    """(pieces, 2): how many pixels change in each, and how many lie around it."""
    key: int
    click: ClickedPatch
    level: int
    is_reversed: bool
    """Whether it is the undoing of its step, as the opposite arrow or another click may be."""
    likeness: int
    """Equal for precedents that make the same change, wherever they make it."""


def _in_values(catalogue: Catalogue, picture: Picture) -> Picture:
    return picture._replace(colours=tuple(map(catalogue.value, picture.colours)))


def precedents_of(lapse: Lapse, catalogue: Catalogue, typical: Ints) -> list[Precedent]:
    """An exception's change, and its reverse. The `typical` values say which colours are rare."""
    if not (lapse.scene and lapse.change):
        return []
    ends = np.add(lapse.scene.size, lapse.scene_corner), (lapse.action.y + 1, lapse.action.x + 1)
    blank = np.full(np.max([typical.shape, *ends], axis=0).clip(max=LONGEST_SIDE), CLEAR, np.int16)
    old = redrawn(blank, _in_values(catalogue, lapse.scene), lapse.scene_corner)
    new = redrawn(old, _in_values(catalogue, lapse.change), lapse.corner)
    masks = _pieces((old != new) & (old != CLEAR), rim_depth(typical.shape))
    if not 0 < len(masks) <= MOST_PIECES:
        return []
    shares = (np.bincount(typical.ravel(), minlength=VALUES) + 1) / (typical.size + 1)
    rarity, found = 0.1 - np.log2(shares), []
    distances = [_distances(mask, rim_depth(typical.shape)) for mask in masks]
    for is_reversed, (before, after) in enumerate([(old, new), (new, old)]):
        pieces = [_pixels(before, after, far, rarity) for far in distances]
        pieces.sort(key=lambda piece: -rarity[piece["old"][piece["far"] == 0]].sum())
        changes = [piece[piece["far"] == 0] for piece in pieces]
        sizes = [(len(c), len(piece) - len(c)) for c, piece in zip(changes, pieces, strict=True)]
        click = ClickedPatch.of(before, lapse.action)
        likeness = hash((lapse.action.key, is_reversed, *map(_likeness, changes)))
        told = lapse.action.key, click, lapse.level, bool(is_reversed), likeness
        found.append(Precedent(np.concatenate(pieces), np.array(sizes), *told))
    return found


def _pieces(is_changed: NDArray[np.bool_], margin: int) -> list[NDArray[np.bool_]]:
    """The changes that lie close together, apart from those that keep to the rim."""
    owners, _ = regions(np.where(grown(is_changed, min(margin, 1)), 0, -1).astype(np.int32))
    inner = np.s_[margin : len(owners) - margin, margin : owners.shape[1] - margin]
    shown = np.unique(owners[inner][is_changed[inner]])[: MOST_PIECES + 1]
    return [is_changed & (owners == piece) for piece in shown]


def _distances(mask: NDArray[np.bool_], margin: int) -> Ints:
    """Each pixel's distance to a piece, or -1 if it is not among its surroundings."""
    far = np.asarray(ndimage.distance_transform_cdt(~mask))
    return np.where(far <= max(margin, 1), far, -1)


def _pixels(before: Ints, after: Ints, far: Ints, rarity: NDArray[np.float64]) -> NDArray[np.void]:
    ys, xs = np.nonzero((far >= 0) & (before != CLEAR))
    pixels = np.zeros(len(ys), PIXEL)
    pixels["y"], pixels["x"], pixels["far"] = ys, xs, far[ys, xs]
    pixels["old"], pixels["new"] = before[ys, xs], after[ys, xs]
    weights, is_around = (rarity[pixels["old"]] / far[ys, xs].clip(1)) ** EMPHASIS, far[ys, xs] > 0
    pixels["weight"] = weights / (weights[is_around].sum() or 1)
    return pixels[np.lexsort((-weights, is_around))]


def _likeness(change: NDArray[np.void]) -> int:
    ys, xs = (change[axis].astype(int) - change[axis].min() for axis in ("y", "x"))
    return int(((ys * 131 + xs + 1) ** 2 * (change["old"] * 4099.0 + change["new"])).sum())
