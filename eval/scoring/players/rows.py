"""One game's row of results: a new player plays it under the settings' rules."""

import traceback
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from typing import Any

import gymnasium

from ....agents.players import load_player
from ....agents.players.warming import warm_up
from ....envs.arc3.catalog import Game
from ....envs.arc3.games import solve
from ....envs.arc3.recorder import Record
from ....envs.errors import InputError
from ....envs.games import AnyGame
from ....envs.gridworlds import GridWorld, World
from ....envs.outcomes import Outcome
from ....envs.storage import safe_name
from ....envs.wrappers.disguise import Disguise
from ....envs.wrappers.lives import LimitLives
from ....worldmodel import Theory
from ..worlds import open_with_time_limit
from .playing import RefusedError, Tally, play
from .score import game_score
from .settings import LIVES, AgentSettings

CURVE_POINTS = 100


def play_local(
    game: Game | World, settings: AgentSettings, folder: Path | None = None
) -> dict[str, Any]:
    """A row of results. A bundled game is scored against its shortest solutions."""
    solutions = solve(game.id, settings.seed) if isinstance(game, Game) and game.has_solver else []
    with closing(open_with_time_limit(game, settings.step_seconds, animation=True)) as env:
        return play_game(env, settings, folder, tuple(map(len, solutions)))


def play_game(
    env: AnyGame,
    settings: AgentSettings,
    folder: Path | None = None,
    shortest: tuple[int, ...] = (),
) -> dict[str, Any]:
    """A row of results. If the run breaks off, what was won stands, beside an `error`.

    The player's final theory, and any recording, are kept in the run's `folder`.
    """
    warm_up(settings.agent)
    player = load_player(settings.agent, settings.seed, settings.given_theory())
    name, tally, fault = safe_name(env.game_id.replace(":", "-")), Tally(), {}
    recording = folder / "recordings" / f"{name}.jsonl.gz" if folder and settings.record else None
    with _wrapped(env, settings, recording) as played:
        try:
            play(played, player, settings.actions, settings.seed, tally)
        except RefusedError as error:
            return {"levels": 0, "score": None, "actions": 0, "refused": True, "error": str(error)}
        except InputError as error:
            if not tally.actions:
                raise
            fault = {"error": str(error)}
        except Exception as error:
            fault = {"error": f"{type(error).__name__}: {error}", "details": traceback.format_exc()}
    row = _counts(tally) | fault
    if isinstance(env, GridWorld) or settings.levels is not None:
        row |= _episodes(tally)
    if not isinstance(env, GridWorld):
        row |= _score(tally, env.last_step.win_levels, shortest or env.human_actions)
    if folder and isinstance(theory := getattr(player, "theory", None), Theory) and len(theory):
        theory.save(folder / "theories" / f"{name}.txt")
        row["laws"] = str(theory).splitlines()
    return row


def _wrapped(
    env: gymnasium.Env[Any, Any], settings: AgentSettings, recording: Path | None
) -> gymnasium.Env[Any, Any]:
    if recording:
        recording.unlink(missing_ok=True)  # That of a game which a stop cut short.
        env = Record(env, recording)
    if settings.levels is not None:
        env = LimitLives(env, settings.lives or LIVES, settings.level_seconds)
    return env if settings.disguise is None else Disguise(env, settings.disguise)


def _counts(tally: Tally) -> dict[str, Any]:
    ends = accumulate(episode.actions for episode in tally.episodes)
    wins = [end for end, e in zip(ends, tally.episodes, strict=True) if e.outcome is Outcome.WON]
    marks = (tally.actions * (point + 1) / CURVE_POINTS for point in range(CURVE_POINTS))
    return {
        "levels": len(wins),
        "score": None,
        "actions": tally.actions,
        "ms_per_action": 1000 * tally.thinking / max(tally.actions, 1),
        "level_actions": tally.level_actions,
        "curves": {"levels": [sum(win <= mark for win in wins) for mark in marks]},
    }


def _score(tally: Tally, win_levels: int, baseline: tuple[int, ...] | None) -> dict[str, Any]:
    score = game_score(tally.level_actions, baseline) if baseline else None
    return {"win_levels": win_levels, "score": score, "baseline_actions": baseline}


def _episodes(tally: Tally) -> dict[str, Any]:
    return {
        "episodes": len(tally.episodes),
        "wins": tally.wins,
        "reward": tally.reward,
        "episode_actions": [episode.actions for episode in tally.episodes],
        "episode_outcomes": [episode.outcome.value for episode in tally.episodes],
        "episode_rewards": [episode.reward for episode in tally.episodes],
    }
