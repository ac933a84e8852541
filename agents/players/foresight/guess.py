"""What the sources of foresight are given, and what they answer."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ....envs.arc3.actions import FIRST_CLICK
from ..motion import Body
from ..view import BOX, PLACE, View

ARROWS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
"""The directions that the official keys stand for. They are only a first guess."""
RISK = 4.0
"""The least doubt in a step that looks partly like one that lost."""


@dataclass(frozen=True)
class Experience:
    """An action index and the views on either side of it. If it lost, `after` is `before`."""

    before: View
    action: int
    after: View
    bodies: list[Body]
    lost: bool

    @property
    def steered(self) -> bool:
        """Whether an arrow has moved a thing whole, which needs a model that knows of obstacles."""
        if self.action not in ARROWS or not self.bodies:
            return False
        body = self.bodies[0]
        shift = self.after.blobs[body.after[0], BOX] - self.before.blobs[body.before[0], BOX]
        return bool((shift[:2] == shift[2:]).all())


class Guess(NamedTuple):
    """The view that an action should lead to. `doubt` is a cost in actions, and 0 if it is sure."""

    view: View
    doubt: float = 0.0


class Source(Protocol):
    """A way of telling what an untried action will do."""

    cost: float
    """The work of one guess, in units of about a tenth of a millisecond."""

    def begin_level(self) -> None: ...

    def learn(self, experience: Experience) -> None: ...

    def guess(self, view: View, action: int) -> Guess | None: ...


def control(view: View, action: int) -> int:
    """Names what an action works: a key, or the place of the blob that it clicks."""
    return action if action < FIRST_CLICK else int(view.under(action)[PLACE]) + FIRST_CLICK
