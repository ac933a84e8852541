"""A level as pure rules over immutable states, which both the engine and the solver run."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable

from arcengine import Sprite

from ..actions import Action


class Puzzle[State: Hashable](ABC):
    """The rules of one level. It never changes, since all that does change is in a `State`."""

    start: State

    @abstractmethod
    def actions(self, state: State) -> Iterable[Action]:
        """List one action for each different thing that can be done."""

    @abstractmethod
    def after(self, state: State, action: Action) -> State:
        """The state to which an action leads."""

    @abstractmethod
    def won(self, state: State) -> bool:
        """Whether the level is complete."""

    @abstractmethod
    def scenery(self) -> list[Sprite]:
        """Return the sprites that never change, from back to front."""

    @abstractmethod
    def pieces(self, state: State) -> list[Sprite]:
        """Return the sprites that stand in front of the scenery, from back to front."""

    def lost(self, state: State) -> bool:
        """Whether the game is over, whatever budget remains."""
        return False

    def passage(self, state: State, action: Action) -> list[State]:
        """The states that are shown on the way to `after(state, action)`."""
        return []

    def solve(self, limit: int) -> list[Action] | None:
        """A shortest solution, by breadth-first search, if one has at most `limit` actions."""
        seen = {self.start}
        frontier: list[tuple[State, tuple[Action, ...]]] = [(self.start, ())]
        for state, path in frontier:
            if self.won(state):
                return list(path)
            if len(path) == limit:
                continue
            for action in self.actions(state):
                following = self.after(state, action)
                if following not in seen and not self.lost(following):
                    seen.add(following)
                    frontier.append((following, (*path, action)))
        return None

    def takes(self, fewest: int, most: int) -> bool:
        """Whether the shortest solution has from `fewest` to `most` actions."""
        solution = self.solve(most)
        return solution is not None and len(solution) >= fewest
