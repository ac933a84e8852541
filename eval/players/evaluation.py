"""A player on a set of games, locally or through the online API."""

from pathlib import Path
from statistics import fmean
from typing import Any, Self

from pydantic import Field, model_validator

from ...agents.players import load_player
from ...envs.arc3.catalog import select_games
from ...envs.arc3.environment import ArcAgi3Env
from ...envs.errors import InputError
from ...envs.storage import safe_name, write_text
from ...worldmodel import Theory
from ..jobs import Job, Outcome, run_jobs
from ..parts import Parts
from ..runs import Run
from ..settings import STEP_SECONDS, Settings, StepSeconds
from .playing import play_game, play_local


class AgentSettings(Settings):
    """The settings of `rulegym eval agent`."""

    agent: str = "worldmodel"
    games: tuple[str, ...] = ()
    games_dir: Path | None = None
    actions: int = Field(2000, ge=1)
    seed: int = Field(0, ge=0)
    disguise: int | None = Field(None, ge=0)
    step_seconds: StepSeconds = STEP_SECONDS
    record: bool = False
    online: bool = False
    theory: Path | None = None

    @model_validator(mode="after")
    def _one_source_of_games(self) -> Self:
        if self.online and self.games_dir is not None:
            raise ValueError("Online play takes its games from the server. Leave out --games-dir.")
        if self.online and self.theory is not None:
            raise ValueError("A scorecard is a competition result, so --online takes no --theory.")
        return self

    def given_theory(self) -> Theory | None:
        """The theory that each game starts from, read from its file."""
        try:
            return None if self.theory is None else Theory.load(self.theory)
        except OSError as error:
            raise InputError(f"Cannot read {self.theory}: {error.strerror}.") from error
        except ValueError as error:
            raise InputError(str(error)) from error


def evaluate(settings: AgentSettings, run: Run, workers: int | None = None) -> dict[str, Any]:
    """Play each game once with a new player. Games whose rows the run holds are not repeated."""
    given = settings.given_theory()
    load_player(settings.agent, theory=given)
    recordings = run.folder / "recordings" if settings.record else None
    rules = (settings.agent, settings.actions, settings.seed, recordings, settings.disguise)
    rules += (run.folder / "theories", given)
    parts = Parts(run.folder / "games", "game-result")
    if settings.online:
        return _evaluate_online(settings, run, parts, rules)
    games = select_games(settings.games, settings.games_dir)
    jobs = [Job(game.id, play_local, (game, *rules, settings.step_seconds)) for game in games]
    rated = {game.id for game in games if game.baseline or game.origin == "bundled"}
    names = [game.id for game in games]
    rows = parts.saved(names)
    for outcome in parts.complete(jobs, workers, "Playing"):
        rows[outcome.name] = _note(outcome, run, outcome.name in rated)
    if given is None:
        return _results(names, rows)
    note = (
        f"The player started from the theory in {settings.theory}. This is no competition result."
    )
    return _results(names, rows) | {"given_theory": True, "notes": [note]}


def _evaluate_online(
    settings: AgentSettings, run: Run, parts: Parts, rules: tuple[Any, ...]
) -> dict[str, Any]:
    """A stop closes the scorecard, so a run that goes on plays its other games on a new one."""
    from ...envs.arc3.online import Scorecard

    card, played = Scorecard(), {}
    try:
        with card:
            asked = settings.games or card.games()
            envs = {
                e.game_id: e for e in (ArcAgi3Env(n, animation=True, online=card) for n in asked)
            }
            earlier = parts.saved(list(envs))
            jobs = [Job(n, play_game, (env, *rules)) for n, env in envs.items() if n not in earlier]
            # One process, because the scorecard's cookies and its rate limit are shared.
            for outcome in run_jobs(jobs, 1, "Playing"):
                played[outcome.name] = _note(outcome, run, rated=True) | {"scorecard": card.id}
    finally:
        # The server keeps the human figures to itself, and is the judge.
        for game in card.close().get("environments", ()) if played else ():
            if (row := played.get(game["id"])) and "refused" not in row:
                row["score"] = game["score"]
                if "error" not in row:
                    parts.save(game["id"], row)
    cards = sorted({row["scorecard"] for row in earlier.values()})
    scorecard = {"id": card.id, "score": card.close().get("score"), "earlier": cards}
    return _results(list(envs), earlier | played) | {"scorecard": scorecard}


def _note(outcome: Outcome, run: Run, rated: bool) -> dict[str, Any]:
    """Log a game's row. A rated game that could not be played scores 0, as in the competition."""
    unplayed = {"levels": 0, "score": 0.0 if rated else None, "actions": 0, "error": outcome.error}
    row = outcome.result or unplayed
    if details := row.pop("details", outcome.details):
        name = safe_name(outcome.name.replace(":", "-"))
        write_text(run.folder / "errors" / f"{name}.txt", details)
    if "refused" not in row:
        run.log({"game": outcome.name} | {key: row[key] for key in row if key != "laws"})
    return row


def _results(names: list[str], rows: dict[str, dict[str, Any]]) -> dict[str, Any]:
    games = {name: rows[name] for name in names}
    failures = {name: row.pop("error") for name, row in games.items() if "error" in row}
    if failures and all("refused" in row for row in games.values()):
        raise InputError("\n".join(f"{name}: {error}" for name, error in failures.items()))
    return {"summary": _summarise(list(games.values())), "games": games, "failures": failures}


def _summarise(rows: list[dict[str, Any]]) -> dict[str, Any]:
    scores = [row["score"] for row in rows if row["score"] is not None]
    if any("refused" in row for row in rows):
        scores = []  # A mean over the games that a player picks would flatter it.
    totals = {
        key: sum(row.get(key, 0) for row in rows) for key in ("levels", "win_levels", "actions")
    }
    thinking = sum(row.get("ms_per_action", 0) * row["actions"] for row in rows)
    return totals | {
        "score": fmean(scores) if scores else None,
        "games_won": sum(row["levels"] == row.get("win_levels") for row in rows),
        "ms_per_action": thinking / max(totals["actions"], 1),
    }
