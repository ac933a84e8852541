"""Keeps a world's first steps while they may show that its grids are to be read in another way."""

from ..grids import Ending, Ints
from ..language.contents import Contents
from ..language.windows import Window
from ..reading.layers import has_moved_in_ground, has_moved_over_ground
from ..reading.stacks import has_changed_depth, has_no_gaps
from ..windows.surveyor import Surveyor
from .student import RealStep

MOST_EVENTS = 500
"""Within so many steps, a grid's channels may turn out to be stacks or no layers, and the grid a
window."""


class Hindsight:
    """Holds the best way of reading so far, and the `events` to go over when that changes.

    Args:
        prior: The theory that the model has started from. Whatever that settles stays settled.
        channels: How many the world's grids have.
        maps: Whether to look for a window.
    """

    def __init__(self, prior: Contents, channels: int, maps: bool) -> None:
        self.events: list[Ints | RealStep] = []
        """Each board's first grid and its steps, as the world gave them."""
        self._may_be_layers = bool(channels) and not prior.channels
        self._is_layered, self.window = self._may_be_layers or prior.is_layered, prior.window
        self._may_be_stacks = self._may_be_layers and channels > 1
        self._is_stacked = prior.stack is not None
        self._latest: Ints | None = None
        is_blank = not (prior.laws or prior.window)
        self._surveyor = Surveyor(channels) if maps and is_blank else None

    @property
    def is_layered(self) -> bool:
        """Whether channels are read as layers. On a map they never are."""
        return (self._is_layered or self._is_stacked) and self.window is None

    @property
    def is_stacked(self) -> bool:
        """Whether those layers are listed from the top down, with no gaps between them."""
        return self._is_stacked and self.window is None

    @property
    def _reading(self) -> object:
        return self.is_layered, self.is_stacked, _outline(self.window)

    def _is_open(self) -> bool:
        """Whether the way of reading may still change. Once it cannot, the past is let go."""
        is_open = self._may_be_layers or self._may_be_stacks or self._surveyor
        if len(self.events) >= MOST_EVENTS or not is_open:
            self.events, self._surveyor = [], None
            self._may_be_layers = self._may_be_stacks = False
            return False
        return True

    def begin(self, grid: Ints) -> None:
        """Keep a board's first grid."""
        if self._is_open():
            self.events.append(grid)
            self._latest = grid
        if self._surveyor:
            self._surveyor.begin(grid)

    def changes_its_mind(self, step: RealStep) -> bool:
        """Keep a step, and say whether it shows that grids are to be read in another way. The
        picture in which a level ends may be no board, so it says nothing of a window."""
        if not self._is_open():
            return False
        self.events.append(step)
        was, before, self._latest = self._reading, self._latest, step.board
        if before is None or step.board is None:
            return False
        if self._may_be_layers and has_moved_over_ground(before, step.board):
            self._may_be_layers = False
        if self._may_be_layers and has_moved_in_ground(before, step.board):
            self._may_be_layers = self._is_layered = False
        if self._may_be_stacks:
            self._may_be_stacks = has_no_gaps(before) and has_no_gaps(step.board)
            self._is_stacked |= has_changed_depth(before, step.board)
            self._is_stacked &= self._may_be_stacks
        if self._surveyor and step.ending == Ending.NONE:
            self._surveyor.see(step.action.key, before, step.board)
            self.window = self._surveyor.window
            if self._surveyor.is_done:
                self._surveyor = None
        return was != self._reading


def _outline(window: Window | None) -> Window | None:
    """A window without what it goes on learning, which changes no map."""
    return window and window._replace(opaque=frozenset(), ground=0)
