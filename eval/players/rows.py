"""Make one game's row of results, by having a new player play it under the settings' rules."""

import traceback
from contextlib import closing
from pathlib import Path
from typing import Any

import gymnasium

from ...agents.players import Player
from ...agents.players.warming import warm_up
from ...envs.arc3.catalog import ArcGame
from ...envs.arc3.games import solve
from ...envs.arc3.recorder import Record
from ...envs.errors import InputError
from ...envs.games import AnyGame
from ...envs.gridworlds import GridWorld, World
from ...envs.gridworlds.spaces import UnplayableError
from ...envs.outcomes import EpisodeOutcome
from ...envs.storage import safe_name
from ...envs.wrappers.disguise import Disguise
from ...envs.wrappers.lives import LimitLives
from ..clocks import cpu_time
from ..runs.tables import say
from ..worlds.settings import open_with_time_limit
from .keeping import Keeper, theory_of
from .playing import RefusedError, Tally, play
from .score import scorecard_entries
from .settings import LIVES, AgentSettings
from .watching import PlayWatch

CURVE_POINTS = 100
RESUMED_SEEDS = 1_000_003
"""The step between the seeds of a resumed run. It is a large prime, so users give none of them."""


def play_local(
    game: ArcGame | World, settings: AgentSettings, folder: Path | None = None
) -> dict[str, Any]:
    """Play a local game, and return its row.

    A bundled one is scored against its shortest solutions.
    """
    solutions = (
        solve(game.id, settings.seed) if isinstance(game, ArcGame) and game.has_solver else []
    )
    with closing(open_with_time_limit(game, settings.step_seconds, animation=True)) as env:
        row = play_game(env, settings, folder, tuple(map(len, solutions)))
    if isinstance(game, ArcGame) and settings.levels is not None:
        row |= {"skipped_levels": len(game.skipped), "skipped": list(game.skipped)}
    return row


def play_game(
    env: AnyGame,
    settings: AgentSettings,
    folder: Path | None = None,
    shortest: tuple[int, ...] = (),
) -> dict[str, Any]:
    """Play a game, and return its row. If play breaks off, what was won stands beside an `error`.

    What the player learns, and any recording, are kept in the run's `folder` as the game goes on.
    """
    warm_up(settings.agent)
    player, name = settings.player(settings.seed), safe_name(env.game_id.replace(":", "-"))
    keeper = Keeper(folder, name, isinstance(env, GridWorld)) if folder else None
    tally = _tally_so_far(keeper, player, settings)
    watch, recording = PlayWatch(env), None
    if folder and settings.record:
        leg = f".from-{tally.actions}" if tally.actions else ""
        recording = folder / "recordings" / f"{name}{leg}.jsonl.gz"
    with closing(_wrapped(env, settings, recording)) as played:
        fault = _play_and_keep(played, player, settings, tally, keeper, watch)
    if "refused" in fault:
        return {"levels": 0, "score": None, "actions": 0} | fault
    row = _counts(tally) | fault
    if isinstance(env, GridWorld) or settings.levels is not None:
        row = _episodes(tally) | row
    if not isinstance(env, GridWorld):
        baseline = shortest or env.human_actions
        row |= {"win_levels": env.last_step.win_levels, "baseline_actions": baseline}
        if settings.levels is None:  # `LimitLives` starts the game afresh between levels.
            row |= scorecard_entries(env.progress, baseline)
    if folder and (theory := theory_of(player)):
        row["laws"] = str(theory).splitlines()
        if sentence := watch.misfit(theory):
            row["misfit"] = sentence
    return row


def _tally_so_far(keeper: Keeper | None, player: Player, settings: AgentSettings) -> Tally:
    """Take up a stopped run. A player that learns, and has kept nothing, has to start again."""
    if keeper is None or (earlier := keeper.earlier_tally()) is None:
        return Tally()
    if settings.frozen or keeper.restore(player):
        return earlier
    say("The player has no methods save and restore, so it starts again.", "yellow", stderr=True)
    return Tally()


def _play_and_keep(
    env: gymnasium.Env[Any, Any],
    player: Player,
    settings: AgentSettings,
    tally: Tally,
    keeper: Keeper | None,
    watch: PlayWatch,
) -> dict[str, Any]:
    """Play while saving progress, and return the entries that say what went wrong, if anything."""

    def after_action(tally: Tally) -> bool:
        watch.see_step()
        if keeper:
            keeper.keep_if_due(player, tally)
        return False

    # A run that goes on must not meet its first episodes again.
    seed = settings.seed + RESUMED_SEEDS * tally.actions
    try:
        play(env, player, settings.actions, seed, tally, after_action)
    except (RefusedError, UnplayableError) as error:
        if tally.episodes and isinstance(error, UnplayableError):
            return {"error": str(error)}
        keeper = None
        return {"refused": True, "error": str(error)}
    except InputError as error:
        if not tally.actions:
            raise
        return {"error": str(error)}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}", "details": traceback.format_exc()}
    finally:
        if keeper:
            keeper.keep(player, tally)
    return {}


def _wrapped(
    env: gymnasium.Env[Any, Any], settings: AgentSettings, recording: Path | None
) -> gymnasium.Env[Any, Any]:
    if recording:
        recording.unlink(missing_ok=True)  # That of a game which a stop cut short.
        env = Record(env, recording)
    if settings.levels is not None:
        env = LimitLives(env, settings.lives or LIVES, settings.level_seconds, cpu_time)
    return env if settings.disguise is None else Disguise(env, settings.disguise)


def _counts(tally: Tally) -> dict[str, Any]:
    ends = (actions for actions, _ in tally.moments)
    wins = [
        end for end, e in zip(ends, tally.episodes, strict=True) if e.outcome is EpisodeOutcome.WON
    ]
    marks = (tally.actions * (point + 1) / CURVE_POINTS for point in range(CURVE_POINTS))
    return {
        "levels": len(wins),
        "score": None,
        "actions": tally.actions,
        "ms_per_action": 1000 * tally.thinking / max(tally.actions, 1),
        "level_actions": tally.level_actions,
        "curves": {"levels": [sum(win <= mark for win in wins) for mark in marks]},
    }


def _episodes(tally: Tally) -> dict[str, Any]:
    return {
        "mean_return": tally.mean_return,
        "episodes": len(tally.episodes),
        "wins": tally.wins,
        "reward": tally.reward,
        "episode_actions": [episode.actions for episode in tally.episodes],
        "episode_outcomes": [episode.outcome.value for episode in tally.episodes],
        "episode_rewards": [episode.reward for episode in tally.episodes],
        "episode_ends": [actions for actions, _ in tally.moments],
        "episode_seconds": [round(seconds, 4) for _, seconds in tally.moments],
    }
