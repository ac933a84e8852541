"""Keep the start of a player's play in a grid world, to check later whether its theory fits."""

from ...envs.games import AnyGame
from ...envs.gridworlds import GridStep, GridWorld
from ...worldmodel import SymbolicWorldModel, Theory
from ..worldmodel.fit import Opening, attempts_of, misfit
from ..worldmodel.lives import NewBoard, step_events


class PlayWatch:
    """Follows a grid world as it is played. It keeps nothing of an ARC-AGI-3 game."""

    def __init__(self, game: AnyGame) -> None:
        self._game = game
        self._opening = Opening()
        self._last: GridStep | None = None

    def see_step(self) -> None:
        """Note the world's latest step. The first one that is noted only gives a board."""
        if not isinstance(self._game, GridWorld) or self._opening.is_full:
            return
        before, self._last = self._last, self._game.last_step
        if before is None:
            self._opening.add(NewBoard(self._last.frame, names=self._last.names))
            return
        for event in step_events(before, self._last):
            self._opening.add(event)

    def misfit(self, theory: Theory) -> str | None:
        """Return a sentence if the final theory predicts this play worse than `patch` does."""
        if not (life := self._opening.events):
            return None
        return misfit(theory, life, list(attempts_of(SymbolicWorldModel(theory).frozen(), life)))
