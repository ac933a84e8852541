"""A batch of imagined episodes, and the form of it that can do whatever the model can."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from ..grids import Ending, Ints, Mask
from ..language.words import Verb
from ..modelling.model import SymbolicWorldModel
from ..worlds.confidence import KNOWN
from ..worlds.state import State


class Batch(ABC):
    """Holds some episodes, each in a numbered slot. Its arrays have an entry for each slot, and
    describe the latest step there.

    Args:
        model: A frozen model.
        starts: The states that episodes may begin in. Their views have one shape.
        size: How many slots there are.
        trusts_laws: Whether any step in which a law fires has full confidence. That is for a model
            that has no record of how well it has predicted.
    """

    is_compiled = False
    """Whether all slots are stepped in one compiled call."""

    def __init__(
        self, model: SymbolicWorldModel, starts: Sequence[State], size: int, trusts_laws: bool
    ) -> None:
        self._model, self._starts, self._trusts_laws = model, [*starts], trusts_laws
        self._first_views = np.array([start.view for start in starts], np.int32)
        self.views = np.zeros((size, *self._first_views.shape[1:]), np.int32)
        self.rewards, self.confidences = np.zeros(size), np.ones(size)
        self.endings = np.zeros(size, np.int64)
        self.has_rewards = any(law.effect.verb == Verb.PAY for law in model.theory.laws)
        """Whether any law speaks of rewards."""

    @property
    def wins(self) -> Mask:
        """The slots whose latest step has won."""
        return self.endings == Ending.WIN.value

    @property
    def guesses(self) -> Mask:
        """The slots whose latest step the theory is unsure of."""
        return self.confidences < KNOWN

    def begin(self, slots: Ints, starts: Ints) -> None:
        """Put each of some slots in one of the starts."""
        self.views[slots] = self._first_views[starts]
        self.rewards[slots], self.endings[slots], self.confidences[slots] = 0, 0, 1

    @abstractmethod
    def step(self, slots: Ints, actions: Ints, rng: np.random.Generator) -> None:
        """Take an action in each of some slots. It is a key, or a row (number, x, y)."""


class ModelBatch(Batch):
    """Asks the model to imagine each step."""

    def __init__(
        self, model: SymbolicWorldModel, starts: Sequence[State], size: int, trusts_laws: bool
    ) -> None:
        super().__init__(model, starts, size, trusts_laws)
        self._states = [starts[0]] * size

    def begin(self, slots: Ints, starts: Ints) -> None:
        super().begin(slots, starts)
        for slot, start in zip(slots, starts, strict=True):
            self._states[slot] = self._starts[start]

    def step(self, slots: Ints, actions: Ints, rng: np.random.Generator) -> None:
        for slot, action in zip(slots.tolist(), actions.tolist(), strict=True):
            outcome = self._model.imagine(self._states[slot], action, rng)
            self._states[slot], self.views[slot] = outcome.state, outcome.state.view
            self.rewards[slot], self.endings[slot] = outcome.reward, outcome.ending
            is_trusted = self._trusts_laws and outcome.laws
            self.confidences[slot] = 1 if is_trusted else outcome.confidence
