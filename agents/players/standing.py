"""How the laws have fared on a level, which decides how far the player leans on them."""

from ...worldmodel.grids import Action
from ...worldmodel.planning.searcher import Witnessed
from .settings import SETTINGS


class Standing:
    """Shares a level's actions between plans and the graph, and rations the search."""

    def __init__(self, credit: float) -> None:
        self.credit = credit
        """The work that long searches may yet do."""
        self.error = 0.0
        """The share of the latest steps that the laws have got wrong."""
        self._actions = self._stalled = self._stalls = self._graph_until = 0
        self._taken, self._boards = set[Action](), set[tuple[int, int]]()

    def note(self, action: Action, seen: Witnessed, is_sure: bool) -> None:
        """Count a step that has not ended a life. It `is_sure` if it is on a way to a win."""
        self._actions += 1
        self.credit += SETTINGS.action_work * max(1 - self.error / SETTINGS.poor_error, 0.1)
        # An action's first try on a level says nothing against the laws, if there are few.
        if action in self._taken or len(self._taken) > SETTINGS.period / 2:
            self.error += (seen.is_wrong - self.error) / SETTINGS.memory
        self._taken.add(action)
        is_new = (seen.digest, seen.context) not in self._boards
        if len(self._boards) < SETTINGS.most_states:
            self._boards.add((seen.digest, seen.context))
        is_lent = self._actions <= self._graph_until
        self._stalled = 0 if is_new or is_sure or is_lent else self._stalled + 1

    @property
    def is_unreliable(self) -> bool:
        """Whether the laws err so often that the way to a goal has to be felt out."""
        return self.error > SETTINGS.sound_error

    @property
    def is_shaky(self) -> bool:
        """Whether they err so often that few plans are carried through."""
        return self.error > 2 * SETTINGS.sound_error

    @property
    def is_spent(self) -> bool:
        """Whether laws that often err have used up their credit for searching."""
        return self.is_shaky and self.credit < 0

    def is_graphs_turn(self, is_lively: bool) -> bool:
        """Whether to prefer the graph for a period, in case the laws mislead."""
        period = self._actions // SETTINGS.period
        if self.error > SETTINGS.poor_error:
            return period % 4 > 0
        if is_lively:
            return False
        return period > 3 and period % (2 if self.is_shaky else 4) == 0

    def is_at_a_loss(self) -> bool:
        """Whether no search is worth making for now, since the laws are poor, or since their plans
        have long led only to known boards."""
        if self._stalled >= SETTINGS.period:
            self._stalled, self._stalls = 0, min(self._stalls + 1, SETTINGS.longest_loan)
            self._graph_until = self._actions + self._stalls * SETTINGS.period
        is_poor = self.error > SETTINGS.poor_error and self.is_graphs_turn(False)
        return is_poor or self._actions < self._graph_until
