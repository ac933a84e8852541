"""What each key is known to be for."""

from typing import NamedTuple

from .. import table as t
from ..grids import CLICK, Action, Vector


class Controls(NamedTuple):
    """The keys that point one way, each with its direction, and those that undo or pick up."""

    arrows: tuple[tuple[int, Vector], ...] = ()
    undo: tuple[int, ...] = ()
    takers: tuple[int, ...] = ()
    """Once any key is known to pick things up, what another makes vanish is not held."""
    facings: tuple[tuple[int, Vector], ...] = ()
    """The player's values that face a way, each with its direction."""

    def heading(self, key: int) -> Vector:
        """The direction of an arrow key, and (0, 0) for any other."""
        return dict(self.arrows).get(key, (0, 0))

    def role(self, key: int) -> int:
        """`table.ARROW`, `POINTER`, `UNDO` or `OTHER`."""
        if key == CLICK:
            return t.POINTER
        return t.ARROW if key in dict(self.arrows) else t.UNDO if key in self.undo else t.OTHER

    def describe(self, action: Action) -> tuple[int, int, int, int, int, int]:
        """An action as compiled code takes it: key, x, y, the heading's x and y, and role."""
        return action.key, action.x, action.y, *self.heading(action.key), self.role(action.key)
