"""An imagined step, as users get it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from ..grids import Action, Ending, Immutable
from ..language.laws import Law
from ..simulating.simulator import Simulator
from ..worlds.confidence import KNOWN
from ..worlds.state import State


@dataclass(frozen=True, eq=False)
class Outcome(Immutable):
    """An imagined step."""

    before: State
    action: Action
    state: State
    """The state that the theory expects."""
    ending: Ending
    """Whether the step wins or loses the level."""
    reward: float
    """What the step earns."""
    kind: int
    """A number for what the action meets. Steps of one kind are expected to go alike."""
    confidence: float
    """From 0 to 1: how well the latest steps of this kind have been predicted."""
    _simulate: Callable[[State], Simulator] = field(repr=False)

    @property
    def known(self) -> bool:
        """False where the theory is guessing."""
        return self.confidence >= KNOWN

    @cached_property
    def laws(self) -> list[Law]:
        """The laws that fired."""
        simulator = self._simulate(self.before)
        return simulator.laws(simulator.start, self.action)
