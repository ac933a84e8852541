"""One player in one game: a single run, in which every action counts."""

import time
import traceback
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import gymnasium

from ...agents.players import Player, load_player
from ...agents.players.warming import warm_up
from ...envs.arc3.catalog import Game
from ...envs.arc3.environment import ArcAgi3Env
from ...envs.arc3.games import solve
from ...envs.arc3.recorder import Record
from ...envs.errors import InputError
from ...envs.storage import safe_name
from ...envs.wrappers.disguise import Disguise
from ...worldmodel import Theory
from ..isolation import IsolatedEnv
from ..settings import STEP_SECONDS
from .score import game_score

CURVE_POINTS = 100


class RefusedError(InputError):
    """A player will not begin a game, which is not the same as losing it."""


@dataclass
class Tally:
    """What a run has come to so far."""

    actions: int = 0
    level_actions: list[int] = field(default_factory=list)
    thinking: float = 0.0
    """The CPU seconds spent in the player."""


def play(
    env: gymnasium.Env[Any, Any], player: Player, actions: int, seed: int, tally: Tally
) -> None:
    """Play until the game is won or `actions` are spent. `tally` survives an exception."""
    observation, info = env.reset(seed=seed)
    started = time.process_time()
    try:
        player.reset(observation, info)
    except InputError as error:
        raise RefusedError(str(error)) from error
    while tally.actions < actions:
        action = player.act(observation, info)
        tally.thinking += time.process_time() - started
        observation, reward, won, _, info = env.step(action)
        tally.actions += 1
        for _ in range(int(float(reward))):
            tally.level_actions.append(tally.actions - sum(tally.level_actions))
        if won:
            return
        started = time.process_time()


def play_local(
    game: Game,
    agent: str,
    actions: int,
    seed: int,
    recordings: Path | None,
    disguise: int | None = None,
    theories: Path | None = None,
    given: Theory | None = None,
    step_seconds: float = STEP_SECONDS,
) -> dict[str, Any]:
    """A row of results. A bundled game is scored against its shortest solutions."""
    solutions = solve(game.id, seed) if game.origin == "bundled" else []
    with closing(IsolatedEnv(game, step_seconds, animation=True)) as env:
        rules = agent, actions, seed, recordings, disguise, theories, given
        return play_game(env, *rules, tuple(map(len, solutions)))


def play_game(
    env: ArcAgi3Env,
    agent: str,
    actions: int,
    seed: int,
    recordings: Path | None,
    disguise: int | None = None,
    theories: Path | None = None,
    given: Theory | None = None,
    shortest: tuple[int, ...] = (),
) -> dict[str, Any]:
    """A row of results. If the run breaks off, what was won stands, beside an `error`.

    The player starts from the `given` theory, and its final one is kept in the folder `theories`.
    """
    warm_up(agent)
    player, tally, fault = load_player(agent, seed, given), Tally(), {}
    name = safe_name(env.game_id.replace(":", "-"))
    played: gymnasium.Env[Any, Any] = env
    if recordings:
        path = recordings / f"{name}.jsonl.gz"
        path.unlink(missing_ok=True)  # That of a game which a stop cut short.
        played = Record(played, path)
    with played if disguise is None else Disguise(played, disguise) as played:
        try:
            play(played, player, actions, seed, tally)
        except RefusedError as error:
            return {"levels": 0, "score": None, "actions": 0, "refused": True, "error": str(error)}
        except InputError as error:
            if not tally.actions:
                raise
            fault = {"error": str(error)}
        except Exception as error:
            fault = {"error": f"{type(error).__name__}: {error}", "details": traceback.format_exc()}
    baseline = shortest or env.human_actions
    row = _row(tally, env.last_step.win_levels, baseline) | fault
    if theories and isinstance(theory := getattr(player, "theory", None), Theory) and len(theory):
        theory.save(theories / f"{name}.txt")
        row["laws"] = str(theory).splitlines()
    return row


def _row(tally: Tally, win_levels: int, baseline: tuple[int, ...] | None) -> dict[str, Any]:
    wins = [sum(tally.level_actions[: level + 1]) for level in range(len(tally.level_actions))]
    marks = (tally.actions * (point + 1) / CURVE_POINTS for point in range(CURVE_POINTS))
    return {
        "levels": len(wins),
        "win_levels": win_levels,
        "score": game_score(tally.level_actions, baseline) if baseline else None,
        "actions": tally.actions,
        "ms_per_action": 1000 * tally.thinking / max(tally.actions, 1),
        "level_actions": tally.level_actions,
        "baseline_actions": baseline,
        "curves": {"levels": [sum(win <= mark for win in wins) for mark in marks]},
    }
