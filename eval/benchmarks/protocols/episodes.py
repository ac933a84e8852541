"""Worlds with a score: a player learns for some steps, and a frozen copy plays fresh episodes."""

import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import accumulate

from ....agents.players import load_player
from ....envs.gridworlds import World
from ....envs.outcomes import EpisodeOutcome
from ...players.playing import EndedEpisode, Tally, play
from ...worldmodel.lives import Event, events
from ...worldmodel.sources import RandomLife
from ...worlds.settings import open_with_time_limit
from ...worlds.stalls import STEP_SECONDS
from ..tasks import BenchmarkSettings, BenchmarkTask, Row
from .base import GameProtocol

LONGEST_EPISODE = 2500
TEST_SEEDS = 1_000_000
"""The amount by which the test's seed exceeds the run's, so that it is no run's own seed."""
WINDOW, ENOUGH = 20, 18
"""The episodes in a row that are looked at, and the wins among them that count as learned."""


class ScoredWorlds(GameProtocol):
    """The protocol for worlds with a score.

    A task's `env` has a gap for its name. A name with a version, or a module, is a whole id.
    """

    def locate(self, task: BenchmarkTask, settings: BenchmarkSettings) -> BenchmarkTask:
        is_id = task.env is None or re.search(r":|-v\d+$", task.name)
        env = task.name if is_id else str(task.env).format(name=task.name)
        located = task.model_copy(update={"env": env})
        # A suite keeps the version of a world on which figures were published.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            _world(located).open().close()
        return located

    def play(self, task: BenchmarkTask, agent: str, seed: int) -> Row:
        """Let a player learn, and then test it.

        A player with no `frozen` takes the test as it is, and so may go on learning.
        """
        player, episodes = load_player(agent, seed), task.episodes or 0

        def is_over(tally: Tally) -> bool:
            return len(tally.episodes) >= episodes

        with closing(open_with_time_limit(_world(task), STEP_SECONDS)) as env:
            learning = play(env, player, task.actions, seed)
            freeze = getattr(player, "frozen", None)
            tested = freeze() if freeze else player
            test = play(env, tested, episodes * LONGEST_EPISODE, TEST_SEEDS + seed, until=is_over)
        actions = learning.actions + test.actions
        return {
            "return": [episode.reward for episode in test.episodes],
            "won": [episode.outcome is EpisodeOutcome.WON for episode in test.episodes],
            "steps_to_learn": steps_to_learn(learning.episodes),
            "frozen": freeze is not None,
            "actions": actions,
            "ms_per_action": 1000 * (learning.thinking + test.thinking) / actions,
        }

    def life(self, task: BenchmarkTask, seed: int) -> Iterable[Event]:
        return events(RandomLife(_world(task), task.actions, seed, 0).steps())


def steps_to_learn(episodes: Sequence[EndedEpisode]) -> int | None:
    """The step that ends the first `WINDOW` episodes in a row with `ENOUGH` wins, if any does."""
    won = [episode.outcome is EpisodeOutcome.WON for episode in episodes]
    for count, steps in enumerate(accumulate(episode.actions for episode in episodes), 1):
        if count >= WINDOW and sum(won[count - WINDOW : count]) >= ENOUGH:
            return steps
    return None


def _world(task: BenchmarkTask) -> World:
    cut = f"gymnasium.wrappers:TimeLimit(max_episode_steps={LONGEST_EPISODE})"
    return World(task.env or task.name, task.env_kwargs, (*task.wrapper, cut))
