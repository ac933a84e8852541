"""Count the levels that are won in a game, as the toolkit's scorecard does."""

from .steps import Step


class Progress:
    """The levels won since a game's first step, each counted once.

    A game's own `levels_completed` can fall, since some games answer RESET by starting again from
    their first level. The scorecard calls each such start a new *play*, and does not count the
    RESET as an action of it.
    """

    def __init__(self, first: Step) -> None:
        self.levels = self._levels_in_play = first.levels_completed
        """The most levels that have been completed at any time."""
        self.plays: list[list[int]] = [[]]
        """For each play, the actions that each of its wins took."""
        self._actions = 0

    def count(self, step: Step | None) -> int:
        """Note an action's step, or None if the game ignored it. Returns the levels newly won."""
        self._actions += 1
        if step is None:
            return 0
        if step.restarted:
            self.plays.append([])
            self._levels_in_play = self._actions = 0
        # A few games keep a tally of their own in this field, which may pass their last level.
        completed = min(step.levels_completed, step.win_levels or step.levels_completed)
        if completed > self._levels_in_play:
            self.plays[-1].append(self._actions)
            self._levels_in_play, self._actions = completed, 0
        before, self.levels = self.levels, max(self.levels, completed)
        return self.levels - before
