"""`rulegym eval worldmodel`: one model over many lives, each a job whose result is saved."""

import warnings
from collections import Counter
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from pydantic import Field, model_validator

from ...agents.models import load_model
from ...envs.arc3.actions import describe
from ...envs.arc3.catalog import select_games
from ...envs.arc3.recordings import CutShortWarning
from ...envs.errors import InputError
from ...envs.storage import read_document, write_document, write_text
from ..jobs import Job, run_jobs
from ..runs import Run, is_number, jsonable
from ..settings import Settings
from .lives import LIFE_ACTIONS, events
from .metrics import mean
from .scoring import REPLAY_INTERVAL, Scorer
from .sources import Life, RandomLife, recorded_lives

LIFE_FORMAT = ("life-result", 1)
SAMPLES_KEPT = 3


class WorldModelSettings(Settings):
    """The options of `rulegym eval worldmodel`, under the same names."""

    model: str = "symbolic"
    recordings: tuple[Path, ...] = ()
    games: tuple[str, ...] = ()
    games_dir: Path | None = None
    actions: int | None = Field(default=None, ge=1)
    level: int = Field(default=0, ge=0)
    seed: int = Field(default=0, ge=0)
    audit: bool = False
    replay_every: int = Field(default=REPLAY_INTERVAL, ge=0)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.recordings and (self.games or self.games_dir or self.level):
            raise InputError("Give recordings, or else games, a folder of games and a level.")
        if self.audit and self.replay_every not in (1, REPLAY_INTERVAL):
            raise InputError("An audit replays after every revision, and at no other interval.")
        return self


def evaluate(settings: WorldModelSettings, run: Run, workers: int | None = None) -> dict[str, Any]:
    """Score a fresh model on each life. Lives whose results the run holds are not repeated."""
    lives = _lives(settings)
    load_model(settings.model)
    replay_every = 1 if settings.audit else settings.replay_every
    stems = {name: run.folder.resolve() / "games" / quote(name, safe="#") for name in lives}
    jobs = [
        Job(name, _score, (settings.model, life, replay_every, stems[name]))
        for name, life in lives.items()
        if not _file(stems[name], ".json").exists()
    ]
    failures = {}
    for outcome in run_jobs(jobs, workers, "Learning"):
        if outcome.error is None:
            write_document(_file(stems[outcome.name], ".json"), *LIFE_FORMAT, outcome.result)
            run.log({"game": outcome.name, **_numbers(outcome.result["metrics"])})
        elif outcome.details:
            write_text(traceback := _file(stems[outcome.name], ".error.txt"), outcome.details)
            failures[outcome.name] = f"{outcome.error} (details in {traceback})"
        else:
            failures[outcome.name] = outcome.error
    saved = {
        name: read_document(_file(stem, ".json"), *LIFE_FORMAT)
        for name, stem in stems.items()
        if name not in failures
    }
    games = {name: life["metrics"] for name, life in saved.items()}
    samples = [life["sample"] | {"title": name} for name, life in saved.items() if life["sample"]]
    return {
        "summary": summarise(list(games.values())),
        "games": games,
        "misses": dict(sum((Counter(game["misses"]) for game in games.values()), Counter())),
        "samples": samples[:SAMPLES_KEPT],
        "notes": [note for life in saved.values() for note in life["notes"]],
        "failures": {name: failures[name] for name in lives if name in failures},
    }


def summarise(games: list[dict[str, Any]]) -> dict[str, float | None]:
    """Each figure's plain mean over the games that have it, and a few totals."""
    figures = [_numbers(game) for game in games]
    summary = {key: mean(game[key] for game in figures) for key in (figures[0] if games else ())}

    def total(key: str) -> float | None:
        return None if summary.get(key) is None else sum(game[key] or 0 for game in figures)

    revisions, regressions = total("revisions"), total("regressions")
    compressed = sum((game["compression"] or 0) >= 1 for game in figures)
    return summary | {
        "games": len(games),
        "games_compressed": None if summary.get("compression") is None else compressed,
        "total_revisions": revisions,
        "total_regressions": regressions,
        "regression_rate": None
        if regressions is None or not revisions
        else regressions / revisions,
        "total_cpu_seconds": total("cpu_seconds"),
    }


def _lives(settings: WorldModelSettings) -> dict[str, Life]:
    if settings.recordings:
        return recorded_lives(settings.recordings, settings.actions)
    return {
        game.id: RandomLife(game, settings.actions or LIFE_ACTIONS, settings.seed, settings.level)
        for game in select_games(settings.games, settings.games_dir)
    }


def _score(model_name: str, life: Life, replay_every: int, stem: Path) -> dict[str, Any]:
    # The whole life is read first, so that a bad file is refused before any learning.
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", CutShortWarning)
        seen = list(events(life.steps()))
    model = load_model(model_name)
    scorer = Scorer(model, replay_every)
    for event in seen:
        scorer.see(event)
    metrics = scorer.results()
    if metrics["laws"]:
        write_text(_file(stem, ".laws.txt"), "\n".join(metrics["laws"]) + "\n")
    if save := getattr(getattr(model, "theory", None), "save", None):
        stem.parent.mkdir(parents=True, exist_ok=True)
        save(_file(stem, ".theory.json"))
    notes = [str(note.message) for note in caught if note.category is CutShortWarning]
    return jsonable({"metrics": metrics, "sample": _sample(scorer), "notes": notes})


def _sample(scorer: Scorer) -> dict[str, Any] | None:
    if scorer.example is None:
        return None
    transition, guess = scorer.example
    grids = {
        f"Before {describe(transition.action)}": transition.before,
        "Predicted": guess,
        "True": transition.after,
    }
    panels = [{"label": label, "grid": grid} for label, grid in grids.items()]
    return {"palette": "arc3", "panels": panels}


def _numbers(metrics: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in metrics.items()
        if key != "misses" and (value is None or is_number(value))
    }


def _file(stem: Path, suffix: str) -> Path:
    return stem.with_name(stem.name + suffix)
