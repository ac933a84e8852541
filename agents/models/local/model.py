"""The `local` model: run a step by the laws, and refit any law that errs to the whole history."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ....envs.arc3.actions import Action
from ....envs.arrows import ARROWS, arrows_by_name
from ....envs.errors import InputError
from ....worldmodel.cells import as_grid
from .laws import Examples, Law, fit, holds
from .routes import Route, going_by, moved, routes_between
from .views import (
    CHANGE_COSTS,
    EDGE,
    MOVE_COSTS,
    VIEW_COUNT,
    WAYS,
    Bits,
    Going,
    Kinds,
    Layered,
    Views,
    add_change_views,
    add_move_views,
    kinds_going,
    shifted,
    views_at_rest,
)

USUAL_ARROWS = (0, 1, 2, 3)
MOST_TICKS = 30
MOST_ROUNDS = 8
"""The most rounds in which one tick's moves are worked out, where one depends on another."""
MOST_CELLS = 2**20
"""The most cells in the history, each of about 700 bytes. Learning stops at this size."""


class _Tick(NamedTuple):
    grid: Layered
    views: Views
    going: Going


class LocalLaws:
    """A world model that knows no mechanic, for worlds of cells whose actions are numbers.

    Args:
        arrows: The actions that mean up, left, down and right. By default they are those that the
            world names so, or else 0 to 3. With others the model still learns, but needs an
            example in each direction.
    """

    def __init__(self, arrows: Sequence[int] | None = None) -> None:
        if arrows is not None and (np.shape(arrows) != (4,) or len(set(arrows)) < 4):
            raise InputError(
                f"`arrows` must be four actions, for up, left, down and right, not {arrows!r}."
            )
        self._told_arrows = arrows is not None
        self._arrows = USUAL_ARROWS if arrows is None else tuple(arrows)
        self._kinds = Kinds()
        self._moves: dict[int, list[Law]] = {}
        """For each layer, the laws by which its things move."""
        self._changes: dict[tuple[int, int], list[Law]] = {}
        """For each layer and value, the laws by which a cell takes it."""
        self._seen: set[tuple[bytes, tuple[int, ...], int]] = set()
        self._ticks, self._steps = _Columns(), _Columns()
        self._steps_tally = np.zeros((2, VIEW_COUNT, 64), np.int64)
        self._grid: Layered = np.zeros((0, 0, 0), np.int64)
        self._shape: tuple[int, ...] = ()
        self._dtype: DTypeLike = np.int64
        self._empty = 0
        """The value that means nothing. In a grid with no channels, the first board's commonest."""

    def name(
        self,
        actions: Sequence[str] = (),
        channels: Sequence[str] = (),
        values: Sequence[Mapping[int, str]] = (),
    ) -> None:
        """Take the world's names, from which the model may tell which actions are the arrows."""
        named = arrows_by_name(actions)
        if len(named) == len(ARROWS) and not self._told_arrows and not self._seen:
            self._arrows = tuple(named[arrow] for arrow in ARROWS)

    def reset(self, frame: ArrayLike) -> None:
        grid = as_grid(frame)
        if self._shape and grid.shape[2:] != self._shape[2:]:
            raise InputError(f"A grid of shape {grid.shape} has other channels than {self._shape}.")
        if not self._shape and grid.ndim == 2:
            values, counts = np.unique(grid, return_counts=True)
            self._empty = int(values[counts.argmax()])
        self._shape, self._dtype = grid.shape, grid.dtype
        self._grid = np.atleast_3d(grid).astype(np.int64) ^ self._empty

    def predict(self, action: Action | int) -> NDArray[Any]:
        _, grid, views = self._run(self._grid, self._key(action), self._kinds.copy())
        return (self._changed(grid, views) ^ self._empty).reshape(self._shape).astype(self._dtype)

    def learn(self, action: Action | int, frame: ArrayLike) -> None:
        key, before = self._key(action), self._grid
        case = before.tobytes(), before.shape, key
        self.reset(as_grid(frame, before.shape[:2]))
        if case in self._seen or self._ticks.size + self._steps.size >= MOST_CELLS:
            return
        self._seen.add(case)
        routes = list(routes_between(before, self._grid, key))
        ticks, grid, views = self._run(before, key, self._kinds, routes)
        self._learn_moves(ticks)
        self._learn_changes(grid, views, self._grid)

    def _key(self, action: Action | int) -> int:
        """An action's number here: 0 to 3 for the arrows, and the others in order after them."""
        if not isinstance(action, Integral) or int(action) < 0:
            raise InputError(
                f"The model 'local' takes actions that are numbers from 0 up, not {action!r}. It "
                "reads worlds of cells, and not the pictures of ARC-AGI-3. For those, use 'patch'."
            )
        number = int(action)
        if number in self._arrows:
            return self._arrows.index(number)
        return number + sum(arrow > number for arrow in self._arrows)

    def _run(
        self, grid: Layered, key: int, known: Kinds, routes: list[Route] | None = None
    ) -> tuple[list[_Tick], Layered, Views]:
        """Move things, along `routes` or else by the laws.

        Returns the ticks, the grid that they leave, and its views for the laws of changing.
        """
        came = arrived = departed = np.zeros((*grid.shape[:2], len(WAYS)), np.uint64)
        ticks: list[_Tick] = []
        kinds = known.of(grid)
        for tick in range(MOST_TICKS):
            views = views_at_rest(kinds, None if tick else key)
            if routes is None:
                going = self._going(grid, kinds, views, came)
            else:
                going = going_by(routes, tick, grid)
            leaving = kinds_going(kinds, going)
            add_move_views(views, leaving, came)
            ticks.append(_Tick(grid, views, going))
            if not going.any():
                break
            came = shifted(leaving, -1) & ~EDGE
            grid, arrived, departed = moved(grid, going), arrived | came, departed | leaving
            kinds = known.of(grid)
        views = views_at_rest(kinds, key)
        add_change_views(views, ticks[0].views, arrived, departed)
        return ticks, grid, views

    def _going(self, grid: Layered, kinds: Bits, views: Views, came: Bits) -> Going:
        """Return what the laws move in one tick.

        A thing that could go several ways takes the first.
        """
        going = going_by([], 0, grid)
        for _ in range(MOST_ROUNDS):
            add_move_views(views, kinds_going(kinds, going), came)
            last = going.copy()
            for layer in self._moves:
                going[..., layer] = self._moving(layer, grid, views)
            going &= going.cumsum(2) == 1
            if (going == last).all():
                break
        return going

    def _moving(self, layer: int, grid: Layered, views: Views) -> NDArray[np.bool_]:
        return holds(self._moves.get(layer, ()), views) & (grid[..., layer, None] != 0)

    def _changed(self, grid: Layered, views: Views) -> Layered:
        after = grid.copy()
        for (layer, value), laws in sorted(self._changes.items()):
            after[holds(laws, views).any(2) & (grid[..., layer] != value), layer] = value
        return after

    def _learn_moves(self, ticks: list[_Tick]) -> None:
        for tick in ticks:
            self._ticks.add(*tick)
        values, views, going = self._ticks.read()
        for layer in range(values.shape[1]):
            if any((self._moving(layer, *t[:2]) != t.going[..., layer]).any() for t in ticks):
                there, went = values[:, layer, None] != 0, going[..., layer]
                yes, no = (Examples.in_one_way(views, there & did) for did in (went, ~went))
                self._moves[layer] = fit(yes, no, no.tally(), MOVE_COSTS)

    def _learn_changes(self, grid: Layered, views: Views, after: Layered) -> None:
        known = self._steps.size
        self._steps.add(grid, views, after)
        old, history, new = self._steps.read()
        self._steps_tally += Examples.in_any_way(history, np.arange(len(old)) >= known).tally()
        guess = self._changed(grid, views)
        mistaken = {
            (layer, int(side[y, x, layer]))
            for side in (guess, after)
            for y, x, layer in np.argwhere((guess != after) & (side != grid)).tolist()
        }
        for layer, value in mistaken:
            ends = new[:, layer] == value
            yes = Examples.in_any_way(history, ends & (old[:, layer] != value))
            no, rest = Examples.in_any_way(history, ~ends), Examples.in_any_way(history, ends)
            no_tally = self._steps_tally - rest.tally() if rest.size < no.size else no.tally()
            self._changes[layer, value] = fit(yes, no, no_tally, CHANGE_COSTS)


class _Columns:
    """Arrays that grow together, with a row for each cell of each grid that is added."""

    def __init__(self) -> None:
        self.size = 0
        self._arrays: list[NDArray[Any]] = []

    def add(self, *grids: NDArray[Any]) -> None:
        parts = [grid.reshape(-1, *grid.shape[2:]) for grid in grids]
        end = self.size + len(parts[0])
        if not self._arrays or end > len(self._arrays[0]):
            kept = self.read()
            self._arrays = [np.zeros((2 * end, *part.shape[1:]), part.dtype) for part in parts]
            for array, rows in zip(self._arrays, kept, strict=False):
                array[: self.size] = rows
        for array, part in zip(self._arrays, parts, strict=True):
            array[self.size : end] = part
        self.size = end

    def read(self) -> list[NDArray[Any]]:
        return [array[: self.size] for array in self._arrays]
