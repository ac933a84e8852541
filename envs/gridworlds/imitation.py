"""Shows grids as a real environment would show them, without stepping that environment."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any
from warnings import catch_warnings

import gymnasium
import numpy as np
from gymnasium import spaces

from ..errors import InputError
from .declarations import declarations_of
from .readers import Reader, reader_of_space
from .readers.arrays import as_grid
from .readers.choosing import UnreadEntryWarning
from .spaces import LARGEST_VALUE, Grid, entries_of, has_plane, is_plane, with_entry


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
            raise InputError(f"A start has the shape {shape}, not {next(iter(planes))}.")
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
