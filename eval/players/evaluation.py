"""Score a player on a set of games, locally or through the online API."""

from statistics import fmean
from typing import Any

from ...envs.arc3.catalog import ArcGame
from ...envs.arc3.environment import ArcAgi3Env
from ...envs.errors import InputError
from ...envs.storage import safe_name, write_text
from ..runs import Run
from ..runs.jobs import Job, JobOutcome, run_jobs
from ..runs.parts import Parts
from .keeping import PROGRESS
from .rows import play_game, play_local
from .settings import AgentSettings

UNLOGGED = ("laws", "misfit", "skipped", "episode_")
"""The beginnings of the keys of a row that are too long for the log."""


def evaluate(settings: AgentSettings, run: Run, workers: int | None = None) -> dict[str, Any]:
    """Play each game once with a new player. Games whose rows the run holds are not repeated."""
    settings.player()
    parts = Parts(run.folder / "games", "game-result")
    if settings.online:
        return _evaluate_online(settings, run, parts)
    games = settings.chosen()
    jobs = [Job(game.id, play_local, (game, settings, run.folder)) for game in games]
    rated = {g.id for g in games if isinstance(g, ArcGame) and (g.baseline or g.has_solver)}
    names = [game.id for game in games]
    rows = parts.saved(names)
    if settings.env:
        workers = 1
    for outcome in parts.complete(jobs, workers, "Playing"):
        rows[outcome.name] = _note(outcome, run, outcome.name in rated)
    results = _results(names, rows, settings)
    if not results["failures"]:
        (run.folder / PROGRESS).unlink(missing_ok=True)
    notes = [f"{name}: {row['misfit']}" for name, row in rows.items() if "misfit" in row]
    if settings.head_start is not None:
        results["given_theory"] = True
        notes.append(
            f"The player started from what is in {settings.head_start}. "
            "This is no competition result."
        )
    return results | {"notes": notes} if notes else results


def _evaluate_online(settings: AgentSettings, run: Run, parts: Parts) -> dict[str, Any]:
    """Play the games on a scorecard.

    A stop closes the scorecard, so a run that goes on plays its other games on a new one.
    """
    from ...envs.arc3.online import Scorecard

    card, played = Scorecard(), {}
    try:
        with card:
            asked = settings.games or card.games()
            envs = {
                e.game_id: e for e in (ArcAgi3Env(n, animation=True, online=card) for n in asked)
            }
            earlier = parts.saved(list(envs))
            jobs = [
                Job(n, play_game, (env, settings, run.folder))
                for n, env in envs.items()
                if n not in earlier
            ]
            # One process, because the scorecard's cookies and its rate limit are shared.
            for outcome in run_jobs(jobs, 1, "Playing"):
                played[outcome.name] = _note(outcome, run, rated=True) | {"scorecard": card.id}
    finally:
        if played:
            _save_with_scores(played, card.close(), parts)
    cards = sorted({row["scorecard"] for row in earlier.values()})
    scorecard = {"id": card.id, "score": card.close().get("score"), "earlier": cards}
    return _results(list(envs), earlier | played, settings) | {"scorecard": scorecard}


def _save_with_scores(played: dict[str, Any], scorecard: dict[str, Any], parts: Parts) -> None:
    """Give each row the server's score, since the server keeps the human figures to itself."""
    for game in scorecard.get("environments", ()):
        if (row := played.get(game["id"])) and "refused" not in row:
            row["score"] = game["score"]
            if "error" not in row:
                parts.save(game["id"], row)


def _note(outcome: JobOutcome, run: Run, rated: bool) -> dict[str, Any]:
    """Log a game's row. A rated game that could not be played scores 0, as in the competition."""
    unplayed = {"levels": 0, "score": 0.0 if rated else None, "actions": 0, "error": outcome.error}
    row = outcome.result or unplayed
    if details := row.pop("details", outcome.details):
        name = safe_name(outcome.name.replace(":", "-"))
        write_text(run.folder / "errors" / f"{name}.txt", details)
    if "refused" not in row:
        run.log(
            {"game": outcome.name} | {key: row[key] for key in row if not key.startswith(UNLOGGED)}
        )
    return row


def _results(
    names: list[str], rows: dict[str, dict[str, Any]], settings: AgentSettings
) -> dict[str, Any]:
    games = {name: rows[name] for name in names}
    failures = {name: row.pop("error") for name, row in games.items() if "error" in row}
    if failures and all("refused" in row for row in games.values()):
        raise InputError("\n".join(f"{name}: {error}" for name, error in failures.items()))
    return {
        "summary": _summarise(list(games.values()), settings),
        "games": games,
        "failures": failures,
    }


def _summarise(rows: list[dict[str, Any]], settings: AgentSettings) -> dict[str, Any]:
    in_world = settings.env is not None
    scores = [row["score"] for row in rows if row["score"] is not None]
    if any("refused" in row for row in rows):
        scores = []  # A mean over the games that a player picks would flatter it.
    keys = ("episodes", "wins", "reward", "levels") if in_world else ("levels", "win_levels")
    keys += ("skipped_levels",) if settings.levels else ()
    totals = {key: sum(row.get(key, 0) for row in rows) for key in (*keys, "actions")}
    returns = [reward for row in rows for reward in row.get("episode_rewards", ())]
    lead = {"mean_return": fmean(returns) if returns else None} if in_world else {}
    thinking = sum(row.get("ms_per_action", 0) * row["actions"] for row in rows)
    won = {"games_won": sum(row["levels"] == row.get("win_levels") for row in rows)}
    return (
        lead
        | totals
        | {
            "score": fmean(scores) if scores else None,
            **({} if in_world else won),
            "ms_per_action": thinking / max(totals["actions"], 1),
        }
    )
