"""Let a player play one game, and count its actions, rewards and episodes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import gymnasium

from ...agents.players import Player
from ...agents.players.arc import GridPlayer
from ...envs.errors import InputError
from ...envs.outcomes import EpisodeOutcome
from ...envs.rollout import Rollout
from ..clocks import cpu_time


class RefusedError(InputError):
    """A player will not begin a game, which is not the same as losing it."""


class EndedEpisode(NamedTuple):
    """A level, or an episode of a grid world, that has ended."""

    actions: int
    outcome: EpisodeOutcome
    reward: float
    """Its return: the sum of its rewards."""


@dataclass
class Tally:
    """The counts of a player's play so far: its actions, rewards, episodes and time."""

    actions: int = 0
    reward: float = 0.0
    episodes: list[EndedEpisode] = field(default_factory=list, repr=False)
    thinking: float = 0.0
    """The CPU seconds spent in the player."""
    seconds: float = 0.0
    """The CPU seconds spent in the player and in the world together."""
    moments: list[tuple[int, float]] = field(default_factory=list, repr=False)
    """The `actions` and the `seconds` that had been spent when each episode ended."""
    unfinished: tuple[int, float] = field(default=(0, 0.0), repr=False)
    """The actions and the reward of the episode that is under way."""

    @property
    def mean_return(self) -> float | None:
        """The mean of the ended episodes' total rewards, or None if none has ended."""
        return fmean(episode.reward for episode in self.episodes) if self.episodes else None

    @property
    def level_actions(self) -> list[int]:
        """The actions that each win took."""
        return [
            episode.actions for episode in self.episodes if episode.outcome is EpisodeOutcome.WON
        ]

    @property
    def wins(self) -> int:
        return len(self.level_actions)

    def count(self, reward: float, info: dict[str, Any]) -> None:
        """Note an action. An ARC-AGI-3 game tells no `outcome`, and pays 1 for each level."""
        self.actions, self.reward = self.actions + 1, self.reward + reward
        self.unfinished = self.unfinished[0] + 1, self.unfinished[1] + reward
        outcomes = [info["outcome"]] if "outcome" in info else [EpisodeOutcome.WON] * int(reward)
        for outcome in filter(None, outcomes):
            self.episodes.append(EndedEpisode(self.unfinished[0], outcome, self.unfinished[1]))
            self.moments.append((self.actions, self.seconds))
            self.unfinished = 0, 0.0


def play(
    env: gymnasium.Env[Any, Any],
    player: Player,
    actions: int,
    seed: int = 0,
    tally: Tally | None = None,
    until: Callable[[Tally], bool] | None = None,
) -> Tally:
    """Play an ARC-AGI-3 game or any grid world until it is won or `actions` are spent.

    A shipped player goes on from what it has learned in earlier calls. A `tally` that is passed in
    survives an exception. `until` may stop the run after any action.
    """
    rollout, tally = Rollout(env), tally or Tally()

    def timed(method: Callable[..., Any], *arguments: Any) -> Any:
        started = cpu_time()
        result = method(*arguments)
        tally.thinking += cpu_time() - started
        return result

    clock_at_zero = cpu_time() - tally.seconds
    first = rollout.reset(seed)
    try:
        timed(player.reset, *first)
    except InputError as error:
        raise RefusedError(str(error)) from error
    for reward in rollout.run(partial(timed, player.act), actions - tally.actions):
        tally.seconds = cpu_time() - clock_at_zero
        tally.count(reward, rollout.info)
        if rollout.terminated or (until and until(tally)):
            break
    if isinstance(player, GridPlayer):
        timed(player.see, rollout.observation, rollout.info)
    return tally
