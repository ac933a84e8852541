"""Shows grids as a real environment would show them, without stepping that environment."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from typing import Any
from warnings import catch_warnings

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import concatenate, create_empty_array

from ..errors import InputError
from .declarations import declarations_of
from .readers import Reader, reader_of_space
from .readers.arrays import as_grid
from .readers.choosing import UnreadEntryWarning
from .spaces import (
    LARGEST_VALUE,
    Entry,
    Grid,
    entries_of,
    entry_in,
    has_plane,
    is_numeric,
    is_plane,
    with_entry,
)


class Imitation:
    """Turns grids into observations of the environment `like`, given some of its first grids.

    Those are read from the first observations that are `given`, or else are the grids that a model
    has `met`. Where a grid cannot be turned back into an observation, the grid is shown.
    """

    def __init__(
        self, like: gymnasium.Env[Any, Any], given: Sequence[Any], met: Sequence[Grid]
    ) -> None:
        self._space, self._declared = deepcopy(like.observation_space), declarations_of(like)
        self._reader: Reader | None = None
        if given and has_plane(self._space):
            self._firsts = [self._whole(start) for start in given]
            self._reader = reader_of_space(self._space, self._firsts[0], self._declared)
            self.starts = [self._reader.grid(first) for first in self._firsts]
        elif not all(
            isinstance(start, np.ndarray | list) and np.ndim(start) > 1 for start in given
        ):
            raise InputError(
                "This world is read from its text, so its observations hold no board. Leave out "
                "`starts`, or give grids: `GridWorld(env).reset()[1]['grid_step'].frame`."
            )
        else:
            self.starts = [*map(as_grid, given)] or [g for g in met if g.shape == met[-1].shape]
            self._firsts = [self._blank()] * len(self.starts)
            self._reader = self._reader_that_gives(self.starts[0].shape)
        if not self._reader or self._reader.observation(self.starts[0], self._firsts[0]) is None:
            self._reader = None
            self._space = spaces.Box(0, LARGEST_VALUE, self.starts[0].shape, np.int32)
        self.spaces = self._space, deepcopy(like.action_space)

    def observation(self, grid: Grid, start: int) -> Any:
        """Turn a grid into an observation, in an episode that began with one of the starts."""
        if self._reader is None:
            return grid.astype(np.int32)
        return self._reader.observation(grid, deepcopy(self._firsts[start]))

    def observations(self, grids: Grid, starts: Grid) -> Any:
        """Do the same for a stack of grids, and give a vector environment's observation."""
        if self._reader is None:
            return grids.astype(np.int32)
        count, space, kept = len(grids), self._space, self._kept
        if kept is None:
            each = [*map(self.observation, grids, starts)]
            return concatenate(space, each, create_empty_array(space, count))
        # The reader takes the grids as one tall board, whose planes are then cut apart.
        batch = self._reader.observation(grids.reshape(-1, *grids.shape[2:]), self._firsts[0])
        for entry, inner in entries_of(space):
            if entry not in kept:
                part = _unstacked(entry_in(batch, entry), inner.shape, count)
            elif is_numeric(inner):
                part = kept[entry][starts]
            else:
                part = tuple(kept[entry][start] for start in starts.tolist())
            batch = with_entry(batch, entry, part)
        return batch

    @cached_property
    def _kept(self) -> dict[Entry, Any] | None:
        """Return the entries that are no part of the grid, each with its value at every start.

        The result is None if the grid holds attributes besides its planes.
        """
        assert self._reader
        grid, first = self.starts[0], self._firsts[0]
        shown, kept, drawn = self._reader.observation(grid, first), {}, 0
        for entry, inner in entries_of(self._space):
            if entry_in(shown, entry) is entry_in(first, entry):
                values = [entry_in(each, entry) for each in self._firsts]
                kept[entry] = np.array(values, inner.dtype) if is_numeric(inner) else values
            else:
                drawn += np.size(entry_in(shown, entry))
        return kept if drawn == grid.size else None

    def _blank(self) -> Any:
        """Make an observation whose grids are empty."""
        (space := deepcopy(self._space)).seed(0)
        blank = space.sample()
        for entry, inner in entries_of(space):
            if is_plane(inner):
                blank = with_entry(blank, entry, np.zeros(inner.shape, inner.dtype))
        return blank

    def _whole(self, start: Any) -> Any:
        """A copy of a first observation. The grid of a `Dict` may have been given alone."""
        if isinstance(start, Mapping | tuple) and not is_plane(self._space):
            return deepcopy(start)
        planes = {space.shape: e for e, space in entries_of(self._space) if is_plane(space)}
        if (shape := np.asarray(start).shape) not in planes:
            raise InputError(
                f"A start has the shape {shape}, but the world's grid has {next(iter(planes))}."
            )
        return with_entry(self._blank(), planes[shape], np.array(start))

    def _reader_that_gives(self, shape: tuple[int, ...]) -> Reader | None:
        """Choose a reader from the shape of the grids, where there is no real observation."""
        for channels_first in (self._declared.channels_first or False, True):
            # A wrong guess leaves entries unread, which is no reason to warn.
            with suppress(InputError), catch_warnings(action="ignore", category=UnreadEntryWarning):
                declared = replace(self._declared, channels_first=channels_first)
                reader = reader_of_space(self._space, self._firsts[0], declared)
                if reader.grid(self._firsts[0]).shape == shape:
                    return reader
        return None


def _unstacked(tall: Grid, shape: tuple[int, ...], count: int) -> Grid:
    """Cut an array into planes of some shape, along the one axis in which it is longer."""
    axis = next((axis for axis, side in enumerate(shape) if tall.shape[axis] != side), 0)
    planes = tall.reshape(*shape[:axis], count, *shape[axis:])
    return np.ascontiguousarray(np.moveaxis(planes, axis, 0)) if axis else planes
