"""The task in plain NumPy, one grid at a time: the baseline for speed, and the tests' reference."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

type Grid = NDArray[Any]

CANVAS, PAD = 12, 10


def _down(grid: Grid) -> Grid:
    return np.take_along_axis(grid, np.argsort(grid != 0, axis=0, kind="stable"), axis=0)


def _shifted(grid: Grid, down: int, right: int) -> Grid:
    height, width = grid.shape
    framed = np.zeros((height + 2, width + 2), grid.dtype)
    framed[1 + down : 1 + down + height, 1 + right : 1 + right + width] = grid
    return framed[1:-1, 1:-1]


def _neighbours(grid: Grid) -> Grid:
    return np.sum([_shifted(grid, *by) != 0 for by in ((0, 1), (0, -1), (1, 0), (-1, 0))], axis=0)


def _counts(grid: Grid) -> Grid:
    return np.bincount(grid[grid != 0], minlength=10)


def _commonest(grid: Grid) -> int:
    return int(_counts(grid).argmax())


def _rarest(grid: Grid) -> int:
    counts = _counts(grid)
    return int(np.where(counts > 0, counts, grid.size + 1).argmin())


def _crop(grid: Grid) -> Grid:
    return grid[_box(grid)] if grid.any() else grid


def _painted(grid: Grid, where: Any, colour: int) -> Grid:
    out = grid.copy()
    out[where] = colour
    return out


def _border(grid: Grid, colour: int) -> Grid:
    return _painted(_painted(grid, np.s_[[0, -1]], colour), np.s_[:, [0, -1]], colour)


def _sort_rows(grid: Grid) -> Grid:
    return grid[np.argsort(-(grid != 0).sum(axis=1), kind="stable")]


def _mark_row(grid: Grid, colour: int) -> Grid:
    return _painted(grid, (grid != 0).sum(axis=1).argmax(), colour) if grid.any() else grid


def _fill_rows(grid: Grid, colour: int) -> Grid:
    return _painted(grid, grid.any(axis=1, keepdims=True) & (grid == 0), colour)


def _rank_recolor(grid: Grid, first: int, last: int) -> Grid:
    if np.count_nonzero(_counts(grid)) < 2:
        return grid
    return _painted(_painted(grid, grid == _commonest(grid), first), grid == _rarest(grid), last)


def _regions(mask: Grid) -> list[Grid]:
    labels, count = cast("tuple[Grid, int]", ndimage.label(mask))
    return [labels == label for label in range(1, count + 1)]


def _objects(grid: Grid) -> list[Grid]:
    """Return a mask of each object, in the reading order of their first cells."""
    found = (mask for colour in np.unique(grid[grid != 0]) for mask in _regions(grid == colour))
    return sorted(found, key=lambda mask: int(mask.argmax()))


def _union(grid: Grid, masks: Iterable[Grid]) -> Grid:
    return np.any([np.zeros(grid.shape, bool), *masks], axis=0)


def _sized(grid: Grid, pick: Callable[..., int]) -> Grid:
    objects = _objects(grid)
    return _union(grid, (mask for mask in objects if mask.sum() == pick(map(np.sum, objects))))


def _at_edge(grid: Grid, masks: list[Grid]) -> Grid:
    return _union(grid, (mask for mask in masks if mask.sum() > mask[1:-1, 1:-1].sum()))


def _box(mask: Grid) -> tuple[slice, slice]:
    ys, xs = mask.nonzero()
    return np.s_[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]


def _over(top: Grid, under: Grid) -> Grid:
    return np.where(top != 0, top, under)


def _move_largest(grid: Grid, down: int, right: int) -> Grid:
    largest = _sized(grid, max)
    return _over(_shifted(grid * largest, down, right), grid * ~largest)


def _fill_boxes(grid: Grid) -> Grid:
    boxes = (_painted(0 * grid, _box(mask), grid[mask][0]) for mask in _objects(grid))
    return reduce(_over, boxes, grid)


def _extend(grid: Grid, down: int, right: int) -> Grid:
    return reduce(lambda g, _: _over(g, _shifted(g, down, right)), range(max(grid.shape)), grid)


def _connect(grid: Grid, down: int, right: int) -> Grid:
    forth, back = _extend(grid, down, right), _extend(grid, -down, -right)
    return forth * (forth == back)


OPERATIONS: dict[str, Callable[..., Grid]] = {
    "flip_h": np.fliplr,
    "flip_v": np.flipud,
    "rot90": np.rot90,
    "rot180": lambda g: np.rot90(g, 2),
    "rot270": lambda g: np.rot90(g, 3),
    "transpose": np.transpose,
    "gravity_down": _down,
    "gravity_up": lambda g: _down(g[::-1])[::-1],
    "gravity_right": lambda g: _down(g.T).T,
    "gravity_left": lambda g: _down(g.T[::-1])[::-1].T,
    "shift_down": lambda g: _shifted(g, 1, 0),
    "shift_up": lambda g: _shifted(g, -1, 0),
    "shift_right": lambda g: _shifted(g, 0, 1),
    "shift_left": lambda g: _shifted(g, 0, -1),
    "majority_fill": lambda g: (g != 0) * _commonest(g),
    "upscale": lambda g: g.repeat(2, axis=0).repeat(2, axis=1),
    "crop": _crop,
    "mirror_h": lambda g: np.hstack([g, g[:, ::-1]]),
    "mirror_v": lambda g: np.vstack([g, g[::-1]]),
    "outline": lambda g: g * (_neighbours(g) < 4),
    "recolor": lambda g, old, new: np.where(g == old, new, g),
    "swap": lambda g, a, b: np.where(g == a, b, np.where(g == b, a, g)),
    "border": _border,
    "keep_most_common": lambda g: g * (g == _commonest(g)),
    "keep_rarest": lambda g: g * (g == _rarest(g)),
    "keep_symmetric": lambda g: g * (g == g[:, ::-1]),
    "keep_touching": lambda g: g * (_neighbours(g) > 0),
    "keep_lonely": lambda g: g * (_neighbours(g) == 0),
    "sort_rows": _sort_rows,
    "sort_cols": lambda g: _sort_rows(g.T).T,
    "symmetrize_h": lambda g: np.where(g != 0, g, g[:, ::-1]),
    "symmetrize_v": lambda g: np.where(g != 0, g, g[::-1]),
    "count_row": lambda g, c: _painted(0 * g, np.s_[0, : max(1, np.count_nonzero(g))], c),
    "mark_densest_row": _mark_row,
    "mark_densest_col": lambda g, c: _mark_row(g.T, c).T,
    "fill_rows": _fill_rows,
    "fill_cols": lambda g, c: _fill_rows(g.T, c).T,
    "corners": lambda g, c: _painted(g, np.ix_([0, -1], [0, -1]), c),
    "diagonal": lambda g, c: _painted(g, np.eye(*g.shape, dtype=bool), c),
    "rank_recolor": _rank_recolor,
    "keep_largest": lambda g: g * _sized(g, max),
    "keep_smallest": lambda g: g * _sized(g, min),
    "keep_at_edge": lambda g: g * _at_edge(g, _objects(g)),
    "erase": lambda g, c: g * (g != c),
    "erase_largest": lambda g: g * ~_sized(g, max),
    "erase_specks": lambda g: g * ~_sized(g, lambda _: 1),
    "paint_largest": lambda g, c: _painted(g, _sized(g, max), c),
    "paint_smallest": lambda g, c: _painted(g, _sized(g, min), c),
    "paint_at_edge": lambda g, c: _painted(g, _at_edge(g, _objects(g)), c),
    "move_largest_right": lambda g: _move_largest(g, 0, 1),
    "move_largest_down": lambda g: _move_largest(g, 1, 0),
    "crop_largest": lambda g: g[_box(max(_objects(g), key=np.sum))] if g.any() else g,
    "fill_boxes": _fill_boxes,
    "fill_holes": lambda g, c: _painted(g, (g == 0) & ~_at_edge(g, _regions(g == 0)), c),
    "grow_right": lambda g: _over(g, _shifted(g, 0, 1)),
    "grow_up": lambda g: _over(g, _shifted(g, -1, 0)),
    "extend_left": lambda g: _extend(g, 0, -1),
    "extend_down": lambda g: _extend(g, 1, 0),
    "halo": lambda g, c: _painted(g, (g == 0) & (_neighbours(g) > 0), c),
    "connect_rows": lambda g: _connect(g, 0, 1),
    "connect_cols": lambda g: _connect(g, 1, 0),
}


def apply(rule: Sequence[str], grid: Grid, canvas: int = CANVAS) -> Grid | None:
    """The rule's output, or None if a step outgrows the canvas."""
    for name in rule:
        stem, *colours = re.split(r"_(?=\d)", name)
        grid = OPERATIONS[stem](grid, *map(int, colours))
        if max(grid.shape) > canvas:
            return None
    return grid


def draw_grid(rng: np.random.Generator) -> Grid:
    height, width = rng.integers(3, 7, size=2)
    palette = rng.permutation(9)[: rng.integers(2, 6)] + 1
    style = rng.integers(3)
    grid = np.zeros((height, width), np.int64)
    rectangles = rng.integers(1, 5 - style) if style else 0
    for _ in range(rectangles):
        tall, wide = (rng.integers(1, max(2, side // 2) + 1) for side in (height, width))
        top, left = rng.integers(height - tall + 1), rng.integers(width - wide + 1)
        grid[top : top + tall, left : left + wide] = palette[rng.integers(len(palette))]
    if style != 1:
        noisy = rng.random(grid.shape) < (0.1 if style else rng.uniform(0.2, 0.5))
        grid[noisy] = palette[rng.integers(len(palette), size=noisy.sum())]
    return grid


def draw_episode(rule: Sequence[str], rng: np.random.Generator, pairs: int = 4) -> Grid:
    """Draw one augmented episode, padded, as (pairs, 2, 12, 12)."""
    quarters, flipped = rng.integers(4), rng.integers(2)
    colours = np.append(0, rng.permutation(9) + 1)
    episode = np.full((pairs, 2, CANVAS, CANVAS), PAD, np.uint8)
    for canvases in episode:
        before = draw_grid(rng)
        while (after := apply(rule, before)) is None or np.array_equal(before, after):
            before = draw_grid(rng)
        for canvas, grid in zip(canvases, (before, after), strict=True):
            shown = colours[np.rot90(grid.T if flipped else grid, quarters)]
            canvas[: shown.shape[0], : shown.shape[1]] = shown
    return episode
