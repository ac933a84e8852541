"""Any Gymnasium environment with discrete actions and a grid of integers, played as a game."""

from .episodes import GridStep, GridWorld
from .making import World
from .spaces import ChannelsFirst, ChannelsLast

__all__ = ["ChannelsFirst", "ChannelsLast", "GridStep", "GridWorld", "World"]
