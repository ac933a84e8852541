"""The interface that every reader of observations has."""

from abc import ABC, abstractmethod
from typing import Any

from ..names import Names
from ..spaces import Grid, Picture


class Reader(ABC):
    """Turns one world's observations into grids."""

    bounds: tuple[int, int]
    """The least and the greatest value that its grids may hold."""
    names: Names = Names()
    """The names of its channels and values. It is a new object whenever more are known."""

    def begin(self) -> None:  # noqa: B027
        """Prepare for an episode, whose board may have another size."""

    @abstractmethod
    def grid(self, observation: Any) -> Grid:
        """Turn an observation into a read-only grid that shares no memory with it."""

    def observation(self, grid: Grid, others: Any = None) -> Any:
        """The inverse of `grid`, or None if there is none. What the grid does not hold of a `Dict`
        is taken from the observation `others`."""
        return None

    def draw(self, grid: Grid) -> Picture | None:
        """Draw a grid as the world would, if the reader can tell how."""
        return None
