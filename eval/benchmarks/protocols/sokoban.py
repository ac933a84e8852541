"""A stretch of a file of Sokoban levels, which one player meets in order with one life each."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ....envs.arc3.catalog import ArcGame, select_games
from ....envs.errors import InputError
from ....envs.outcomes import EpisodeOutcome
from ...players import AgentSettings
from ...players.rows import play_local
from ...worldmodel.lives import Event, events
from ...worldmodel.sources import RandomLife
from ..tasks import BenchmarkSettings, BenchmarkTask, Row
from .base import GameProtocol, place_of

UNCOUNTED = 20
"""How many levels at the start of a stretch are for learning the rules, and do not count."""
LEVEL_SECONDS = 10


class SokobanLevels(GameProtocol):
    """The protocol for Sokoban levels.

    A task is named for its stretch, such as `1-300`, and its episodes are the levels that count.
    """

    options = ("levels",)
    has_arc3_keys = True

    def locate(self, task: BenchmarkTask, settings: BenchmarkSettings) -> BenchmarkTask:
        if settings.levels is None:
            raise InputError("Name a file of Sokoban levels with --levels.")
        levels = _stretch(task.model_copy(update={"path": settings.levels})).levels
        counted = min(task.episodes or 0, len(levels) - UNCOUNTED)
        content = [[sorted(part) for part in level[:3]] + [level.porter] for level in levels]
        return task.found(settings.levels.expanduser(), repr(content).encode(), episodes=counted)

    def play(self, task: BenchmarkTask, agent: str, seed: int) -> Row:
        game, count = _stretch(task), UNCOUNTED + (task.episodes or 0)
        settings = AgentSettings(
            agent=agent,
            seed=seed,
            actions=task.actions,
            levels=task.path,
            lives=1,
            level_seconds=LEVEL_SECONDS,
        )
        row = play_local(replace(game, levels=game.levels[:count]), settings)
        won = [outcome == EpisodeOutcome.WON for outcome in row.get("episode_outcomes", ())]
        unreached = [False] * (count - len(won))
        return row | {"won": (won + unreached)[UNCOUNTED:]}

    def life(self, task: BenchmarkTask, seed: int) -> Iterable[Event]:
        return events(RandomLife(_stretch(task), task.actions, seed, 0).steps())


def _stretch(task: BenchmarkTask) -> ArcGame:
    (game,) = select_games(levels=place_of(task))
    ends = re.fullmatch(r"(\d{1,9})-(\d{1,9})", task.name)
    first, last = map(int, ends.groups()) if ends else (0, 0)
    if not (first >= 1 and first + UNCOUNTED <= last <= len(game.levels)):
        raise InputError(
            f"In this suite, a game must be a stretch of more than {UNCOUNTED} levels, as in "
            "1-300, "
            f"and {task.path} has {len(game.levels)}."
        )
    return replace(game, levels=game.levels[first - 1 : last])
