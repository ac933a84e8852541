"""Favours the states that have some small thing in a place from which little has been tried.

A level's states multiply with everything that can move. So the graph goes to a state for what is
new in it, and not merely for being a new combination of things that it has seen.
"""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from ...worldmodel import State
from ...worldmodel.grids import Mask
from .graph import Graph
from .settings import SETTINGS


class Rarity:
    """Knows the *features* of a graph's states. A feature is a look in a place on the `board`."""

    def __init__(self, graph: Graph, board: Mask) -> None:
        self._graph, self._board = graph, board
        self._numbers: dict[Hashable, int] = {None: 0}
        self._features, self._starts = np.zeros(0, int), [0]
        """Those of all states in a row, and where each state's begin. All have the feature 0."""

    def _features_of(self, state: State) -> list[int]:
        (height, width), numbers, found = self._board.shape, self._numbers, {0}
        most = SETTINGS.small_share * self._board.size
        for thing in state.entities:
            y, x = thing.y + thing.height // 2, thing.x + thing.width // 2
            if thing.area <= most and 0 <= y < height and 0 <= x < width and self._board[y, x]:
                found.add(numbers.setdefault((thing.look, y, x), len(numbers)))
        return [*found]

    def of_states(self) -> NDArray[np.float64]:
        """A factor for each state, which falls with the steps that have led on from states that
        share its rarest feature."""
        graph, starts = self._graph, self._starts
        if new := [*map(self._features_of, graph.boards[len(starts) - 1 :])]:
            self._features = np.concatenate([self._features, *new])
            starts += (starts[-1] + np.cumsum([*map(len, new)])).tolist()
        sources = graph.sources[tried := graph.tried()]
        steps = np.bincount(sources[graph.targets[tried] != sources], minlength=len(graph.boards))
        counts = np.bincount(self._features, np.repeat(steps, np.diff(starts)))
        least = np.minimum.reduceat(counts[self._features], starts[:-1])
        return 1 / (1 + least / SETTINGS.usual_steps)
