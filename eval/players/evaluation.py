"""A player on a set of games, locally or through the online API."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from pydantic import Field, model_validator

from ...agents.players import load_player
from ...envs.arc3.catalog import select_games
from ...envs.arc3.environment import ArcAgi3Env
from ...envs.storage import write_text
from ..jobs import Job, Outcome, run_jobs
from ..runs import Run
from ..settings import Settings
from .playing import play_game, play_local


class AgentSettings(Settings):
    """The settings of `rulegym eval agent`."""

    agent: str = "worldmodel"
    games: tuple[str, ...] = ()
    games_dir: Path | None = None
    actions: int = Field(2000, ge=1)
    seed: int = Field(0, ge=0)
    record: bool = False
    online: bool = False

    @model_validator(mode="after")
    def _one_source_of_games(self) -> Self:
        if self.online and self.games_dir is not None:
            raise ValueError("Online play takes its games from the server. Leave out --games-dir.")
        return self


def evaluate(settings: AgentSettings, run: Run, workers: int | None = None) -> dict[str, Any]:
    """Play each game once with a new player. Each row is logged to the run as its game ends."""
    load_player(settings.agent)
    recordings = run.folder / "recordings" if settings.record else None
    rules = (settings.agent, settings.actions, settings.seed, recordings)
    if settings.online:
        return _evaluate_online(settings, run, rules)
    games = select_games(settings.games, settings.games_dir)
    jobs = [Job(game.id, play_local, (game, *rules)) for game in games]
    rated = {game.id for game in games if game.baseline or game.origin == "bundled"}
    return _gather(jobs, run_jobs(jobs, workers, "Playing"), run, rated)


def _evaluate_online(settings: AgentSettings, run: Run, rules: tuple[Any, ...]) -> dict[str, Any]:
    from ...envs.arc3.online import Scorecard

    with Scorecard() as card:
        envs = [
            ArcAgi3Env(name, animation=True, online=card) for name in settings.games or card.games()
        ]
        jobs = [Job(env.game_id, play_game, (env, *rules)) for env in envs]
        # One process, because the scorecard's cookies and its rate limit are shared.
        results = _gather(jobs, run_jobs(jobs, 1, "Playing"), run, {job.name for job in jobs})
        final = card.close()
    # The server keeps the human figures to itself, and is the judge.
    for game in final.get("environments", ()):
        if game["id"] in results["games"]:
            results["games"][game["id"]]["score"] = game["score"]
    results["summary"] = _summarise(list(results["games"].values()))
    return results | {"scorecard": {"id": card.id, "score": final.get("score")}}


def _gather(
    jobs: list[Job], outcomes: Iterable[Outcome], run: Run, rated: set[str]
) -> dict[str, Any]:
    """The results. A game in `rated` that could not be played scores 0, as in the competition."""
    rows, failures = {}, {}
    for outcome in outcomes:
        unplayed = {"levels": 0, "score": 0.0 if outcome.name in rated else None, "actions": 0}
        row = rows[outcome.name] = outcome.result or unplayed
        if error := row.pop("error", outcome.error):
            failures[outcome.name] = error
        if details := row.pop("details", outcome.details):
            write_text(run.folder / "errors" / f"{outcome.name.replace(':', '-')}.txt", details)
        run.log({"game": outcome.name, **row})
    games = {job.name: rows[job.name] for job in jobs}
    return {"summary": _summarise(list(games.values())), "games": games, "failures": failures}


def _summarise(rows: list[dict[str, Any]]) -> dict[str, Any]:
    scores = [row["score"] for row in rows if row["score"] is not None]
    totals = {
        key: sum(row.get(key, 0) for row in rows) for key in ("levels", "win_levels", "actions")
    }
    thinking = sum(row.get("ms_per_action", 0) * row["actions"] for row in rows)
    return totals | {
        "score": fmean(scores) if scores else None,
        "games_won": sum(row["levels"] == row.get("win_levels") for row in rows),
        "ms_per_action": thinking / max(totals["actions"], 1),
    }
