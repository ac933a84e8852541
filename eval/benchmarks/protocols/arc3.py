"""ARC-AGI-3 games, played under the competition's rules as in `rulegym eval agent`."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ....envs.arc3.catalog import find_game, select_games
from ....envs.errors import unknown_name
from ...players import AgentSettings
from ...players.rows import play_local
from ...worldmodel.lives import Event, events
from ...worldmodel.sources import RandomLife, RecordedLife, recorded_lives
from ..tasks import BenchmarkSettings, BenchmarkTask, Row
from .base import GameProtocol


class Arc3Games(GameProtocol):
    """The protocol for ARC-AGI-3 games.

    A task's path is its game's folder, or a recording. A bundled game has none.
    """

    options = ("games_dir", "recordings")
    has_arc3_keys = True

    def games_at_hand(self, settings: BenchmarkSettings) -> list[str]:
        if settings.recordings is not None:
            return list(_recordings(settings.recordings.resolve()))
        if settings.games_dir is None:
            return []
        return [game.name for game in select_games((), settings.games_dir)]

    def locate(self, task: BenchmarkTask, settings: BenchmarkSettings) -> BenchmarkTask:
        if settings.recordings is not None:
            recordings = _recordings(settings.recordings.resolve())
            if task.name not in recordings:
                raise unknown_name("recording", task.name, recordings)
            return task.found(recordings[task.name], recordings[task.name].read_bytes())
        source = find_game(task.name, settings.games_dir).source
        return task.found(source.parent, source.read_bytes()) if isinstance(source, Path) else task

    def play(self, task: BenchmarkTask, agent: str, seed: int) -> Row:
        rules = AgentSettings(agent=agent, actions=task.actions, seed=seed)
        row = play_local(find_game(task.name, task.path), rules)
        return row | {"games_won": int(row["levels"] == row.get("win_levels"))}

    def life(self, task: BenchmarkTask, seed: int) -> Iterable[Event]:
        if task.path is not None and task.path.is_file():
            return events(RecordedLife(task.path, task.actions).steps())
        return events(RandomLife(find_game(task.name, task.path), task.actions, seed, 0).steps())


@cache
def _recordings(path: Path) -> dict[str, Path]:
    lives = recorded_lives([path], None).items()
    return {name: life.path for name, life in lives if isinstance(life, RecordedLife)}
