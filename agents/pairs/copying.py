"""The baseline that learns nothing: its answer is the query."""

from collections.abc import Sequence

from ...envs.referential import Demonstration, Grid
from ...envs.referential.grids import as_grid
from ...envs.referential.seats import Game


class SilentSpeaker:
    """A speaker that sends only zeros, as many as the game asks for."""

    game = Game()

    def join(self, game: Game) -> None:
        self.game = game

    def speak(self, demonstrations: Sequence[Demonstration]) -> list[int]:
        return [0] * self.game.length


class CopyingExecutor:
    """An executor that ignores the message, and answers with the query."""

    def execute(self, message: Sequence[int], query: Grid) -> Grid:
        return as_grid(query, "The query")


class CopyPair:
    """The `copy` baseline, which shows what a pair can score by leaving the query as it is."""

    def __init__(self) -> None:
        self.speaker, self.executor = SilentSpeaker(), CopyingExecutor()
