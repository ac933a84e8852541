"""The episodes of a training in a grid world. They go into the run's log, and so outlive a stop."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any

from .....envs.gridworlds import GridStep
from .....envs.outcomes import EpisodeOutcome
from ....clocks import cpu_time

KEYS = [f"episode_{key}" for key in ("actions", "outcomes", "rewards", "starts", "ends", "seconds")]


class EpisodeLog:
    """Follows all copies of a world, going on from the `logged` lines of earlier starts.

    Steps and CPU seconds are counted over all the copies together, from the first reset.
    """

    def __init__(self, logged: Sequence[Mapping[str, Any]]) -> None:
        self._steps = logged[-1]["step"] if logged else 0
        self._earlier_seconds = logged[-1]["cpu_seconds"] if logged else 0.0
        self._started: float | None = None
        self._reward = logged[-1]["total_reward"] if logged else 0.0
        self._episodes: list[tuple[Any, ...]] = []

    def watcher(self) -> Callable[[GridStep], None]:
        """Return a function that is to be told of each step of one copy of the world."""
        start, length, earned = 0, 0, 0.0

        def watch(step: GridStep) -> None:
            nonlocal start, length, earned
            if step.key is None:
                self._started = self._started or cpu_time()
                return
            if not length:
                start = self._steps
            self._steps, self._reward = self._steps + 1, self._reward + step.reward
            length, earned = length + 1, earned + step.reward
            if step.outcome is not None:
                moments = start, self._steps, self._seconds()
                self._episodes.append((length, step.outcome, earned, *moments))
                length, earned = 0, 0.0

        return watch

    def drain(self) -> dict[str, Any]:
        """Return a line for the log: the totals so far, and the episodes since the last line."""
        episodes, self._episodes = self._episodes, []
        return {"total_reward": self._reward, "cpu_seconds": self._seconds(), "episodes": episodes}

    def _seconds(self) -> float:
        now = cpu_time()
        return self._earlier_seconds + now - (self._started or now)


def row_of(logged: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """A row of results like that of `eval agent --env`, from a whole training's log."""
    episodes = [episode for line in logged for episode in line["episodes"]]
    lists = {key: [episode[place] for episode in episodes] for place, key in enumerate(KEYS)}
    return {
        "mean_return": fmean(lists["episode_rewards"]) if episodes else None,
        "episodes": len(episodes),
        "wins": lists["episode_outcomes"].count(EpisodeOutcome.WON),
        "reward": logged[-1]["total_reward"],
        "actions": logged[-1]["step"],
        **lists,
    }
