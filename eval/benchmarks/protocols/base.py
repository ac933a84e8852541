"""What a protocol must offer, and the scoring of a model, which all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path

from ....agents.models import load_model
from ....envs.errors import InputError
from ...worldmodel.lives import Event
from ...worldmodel.scoring import Scorer
from ..tasks import BenchmarkSettings, BenchmarkTask, Row


class GameProtocol(ABC):
    """The way in which one kind of game is found, played and predicted."""

    options: tuple[str, ...] = ()
    """The options that may say where its games are."""
    has_arc3_keys = False
    """Whether `symbolic` starts from ARC-AGI-3's usual keys. Otherwise it is told none."""

    def check(self, settings: BenchmarkSettings) -> None:  # noqa: B027
        """Raise an `InputError` if something that every game needs is missing."""

    def games_at_hand(self, settings: BenchmarkSettings) -> list[str]:
        """The names of all games in the place that the user has given."""
        return []

    @abstractmethod
    def locate(self, task: BenchmarkTask, settings: BenchmarkSettings) -> BenchmarkTask:
        """Return the task with all that it takes to open its game, or raise if that is absent."""

    @abstractmethod
    def play(self, task: BenchmarkTask, agent: str, seed: int) -> Row:
        """Have a new player play the game."""

    @abstractmethod
    def life(self, task: BenchmarkTask, seed: int) -> Iterable[Event]:
        """Yield the events of the play that a model is to predict."""

    def predict(self, task: BenchmarkTask, model: str, seed: int) -> Row:
        """Have a new model predict each step of a life, and then learn from it."""
        life = list(self.life(task, seed))
        scorer = Scorer(load_model(model, self.has_arc3_keys), replay_every=0)
        for event in life:
            scorer.see(event)
        row = scorer.results()
        milliseconds = 1000 * row["cpu_seconds"] / len(life)
        return row | {"ms_per_step": milliseconds, "misfit": scorer.misfit()}


def place_of(task: BenchmarkTask) -> Path:
    """The path of a task that has been located."""
    if task.path is None:
        raise InputError(f"The task {task.name} does not say where its game is.")
    return task.path
