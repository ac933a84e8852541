"""Any Gymnasium environment with discrete actions that shows a grid, played as a game."""

from .declarations import ChannelsFirst, ChannelsLast, Named, Tiles
from .episodes import GridStep, GridWorld
from .making import World
from .names import Names

__all__ = [
    "ChannelsFirst",
    "ChannelsLast",
    "GridStep",
    "GridWorld",
    "Named",
    "Names",
    "Tiles",
    "World",
]
