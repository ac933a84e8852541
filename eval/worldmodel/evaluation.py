"""`rulegym eval worldmodel`: one model over many lives, each a job whose result is saved."""

import warnings
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from ...agents.models import load_model
from ...envs.arc3.actions import describe
from ...envs.arc3.catalog import ArcGame
from ...envs.arc3.recordings import CutShortWarning
from ...envs.datasets import read_dataset
from ...envs.errors import InputError
from ...envs.gridworlds.readers.choosing import UnreadEntryWarning
from ...envs.palette import shades
from ...envs.storage import write_text
from ..runs import Run
from ..runs.jobs import Job
from ..runs.parts import Parts
from ..runs.results import is_number, jsonable
from ..worlds.settings import WorldSettings
from ..worlds.stalls import STEP_SECONDS, StalledError, StepSeconds
from .lives import LIFE_ACTIONS, Transition, events
from .metrics import mean
from .scoring import REPLAY_INTERVAL, Scorer
from .sources import DatasetLife, Life, RandomLife, RecordedLife, recorded_lives, shown_steps

SAMPLES_KEPT = 3
NOT_NUMBERS = ("reliability", "misfit")
"""The entries of a game's row that may be null, and are otherwise no numbers to average."""
NOTED_WARNINGS = (CutShortWarning, UnreadEntryWarning)
"""The warnings that say what a model was not shown. They are kept with the results."""


class WorldModelSettings(WorldSettings):
    """The options of `rulegym eval worldmodel`, under the same names."""

    model: str = "symbolic"
    recordings: tuple[Path, ...] = ()
    minari: str | None = None
    actions: int | None = Field(default=None, ge=1)
    level: int = Field(default=0, ge=0)
    seed: int = Field(default=0, ge=0)
    disguise: int | None = Field(default=None, ge=0)
    step_seconds: StepSeconds = STEP_SECONDS
    audit: bool = False
    replay_every: int = Field(default=REPLAY_INTERVAL, ge=0)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.refuse_with_env("recordings", "minari", "level", "disguise")
        live = self.games or self.games_dir or self.level or self.levels
        if self.recordings and live:
            raise InputError(
                "Recordings say what was played. Leave out --games, --games-dir, --level and "
                "--levels."
            )
        if self.minari is not None and (self.recordings or live):
            raise InputError(
                "A Minari dataset says what was played. Leave out the recordings and the games."
            )
        if self.audit and self.replay_every not in (1, REPLAY_INTERVAL):
            raise InputError(
                "--audit replays after every revision. Leave out --quick and --replay-every."
            )
        return self


def evaluate(settings: WorldModelSettings, run: Run, workers: int | None = None) -> dict[str, Any]:
    """Score a fresh model on each life. Lives whose results the run holds are not repeated."""
    lives = _lives(settings)
    load_model(settings.model)
    parts = Parts(run.folder.resolve() / "games", "life-result")
    for name, result in parts.saved(list(lives)).items():
        # A recording that is added before a run goes on can take over the name of another.
        if result.get("recording") not in (None, _recording(lives[name])):
            parts.path(name).unlink()
    jobs = [Job(name, _score, (settings, life, parts, name)) for name, life in lives.items()]
    scored, failures = parts.saved(list(lives)), {}
    for outcome in parts.complete(jobs, workers, "Learning"):
        name = outcome.name
        if outcome.error is None:
            scored[name] = outcome.result
            run.log({"game": name, **_numbers(outcome.result["metrics"])})
            if "error" in outcome.result:
                failures[name] = outcome.result["error"]
        elif outcome.details:
            write_text(traceback := parts.path(name, ".error.txt"), outcome.details)
            failures[name] = f"{outcome.error} (details in the run's games/{traceback.name})"
        else:
            failures[name] = outcome.error
    saved = {name: scored[name] for name in lives if name in scored}
    games = {name: life["metrics"] for name, life in saved.items()}
    samples = [life["sample"] | {"title": name} for name, life in saved.items() if life["sample"]]
    return {
        "summary": summarise(list(games.values())),
        "games": games,
        "samples": samples[:SAMPLES_KEPT],
        "notes": [note for life in saved.values() for note in life["notes"]],
        "failures": {name: failures[name] for name in lives if name in failures},
    }


def summarise(games: list[dict[str, Any]]) -> dict[str, float | None]:
    """Return each figure's plain mean over the games that have it, and a few totals.

    A figure is left out if the release that saved some of the games did not measure it.
    """
    figures = [_numbers(game) for game in games]
    named = dict.fromkeys(key for game in figures for key in game)
    keys = [key for key in named if all(key in game for game in figures)]
    summary = {key: mean(game[key] for game in figures) for key in keys}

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
    if settings.minari is not None:
        first = next(read_dataset(settings.minari), None)
        name = first.game_id if first else settings.minari
        return {name: DatasetLife(settings.minari, settings.actions)}
    actions = settings.actions or LIFE_ACTIONS
    return {
        game.id: RandomLife(game, actions, settings.seed, settings.level, settings.step_seconds)
        for game in settings.chosen()
    }


def _recording(life: Life) -> str | None:
    return str(life.path) if isinstance(life, RecordedLife) else None


def _score(settings: WorldModelSettings, life: Life, parts: Parts, name: str) -> dict[str, Any]:
    """Score one life. One that stalls is scored as far as it got, beside an `error`."""
    seen, fault = [], {}
    # The whole life is read first, so that a bad file is refused before any learning.
    with warnings.catch_warnings(record=True) as caught:
        for kind in NOTED_WARNINGS:
            warnings.simplefilter("always", kind)
        try:
            for event in events(shown_steps(life, settings.disguise)):
                seen.append(event)
        except StalledError as error:
            if not any(isinstance(event, Transition) for event in seen):
                raise
            fault = {"error": str(error)}
    keys = (event.action for event in seen if isinstance(event, Transition))
    model = load_model(settings.model, for_arc3=isinstance(next(keys, None), tuple))
    scorer = Scorer(model, 1 if settings.audit else settings.replay_every)
    for event in seen:
        scorer.see(event)
    metrics = scorer.results() | {"misfit": scorer.misfit()}
    if isinstance(life, RandomLife) and isinstance(life.game, ArcGame) and life.game.levels:
        metrics |= {"skipped_levels": len(life.game.skipped), "skipped": life.game.skipped}
    if metrics["laws"]:
        write_text(parts.path(name, ".laws.txt"), "\n".join(metrics["laws"]) + "\n")
    if save := getattr(getattr(model, "theory", None), "save", None):
        parts.folder.mkdir(parents=True, exist_ok=True)
        save(parts.path(name, ".theory.json"))
    notes = [str(note.message) for note in caught if note.category in NOTED_WARNINGS]
    if metrics["misfit"]:
        notes.append(f"{name}: {metrics['misfit']}")
    result = {"metrics": metrics, "sample": _sample(scorer), "notes": notes}
    return jsonable(result | {"recording": _recording(life)} | fault)


def _sample(scorer: Scorer) -> dict[str, Any] | None:
    if scorer.example is None:
        return None
    transition, guess = scorer.example
    action = transition.action
    if isinstance(action, int):
        name = transition.names.actions[action] if transition.names.actions else f"key {action}"
    else:
        name = describe(action)
    grids = {
        f"Before {name}": transition.before,
        "Predicted": guess,
        "True": transition.after,
    }
    panels = [{"label": label, "grid": shades(grid)} for label, grid in grids.items()]
    return {"palette": "arc3", "panels": panels}


def _numbers(metrics: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in metrics.items()
        if key not in NOT_NUMBERS and (value is None or is_number(value))
    }
