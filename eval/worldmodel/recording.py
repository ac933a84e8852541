"""`rulegym record`: write a random life of each game as a recording."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from ...envs.arc3.environment import ArcAgi3Env
from ...envs.arc3.recorder import RecordingWriter
from ...envs.errors import InputError
from ...envs.games import AnyStep
from ...envs.gridworlds import World
from ...envs.jsonl import SUFFIXES
from ...envs.storage import (
    atomic_path,
    clear_scratch,
    read_document,
    refuse_existing,
    safe_name,
    write_document,
)
from ..runs.jobs import Job, JobOutcome, run_jobs
from ..worlds.settings import WorldSettings
from ..worlds.stalls import STEP_SECONDS, StalledError, StepSeconds
from .lives import random_life
from .sources import RandomLife

PROGRESS_FORMAT = ("recording-progress", 1)


class RecordingPlan(WorldSettings):
    """The options of `rulegym record`."""

    out: Path
    """A folder, or the file of a single game."""
    actions: int = Field(ge=1)
    level: int = Field(default=0, ge=0)
    seed: int = Field(ge=0)
    overwrite: bool
    step_seconds: StepSeconds = STEP_SECONDS

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.refuse_with_env("level")
        return self

    def paths(self, game_ids: Sequence[str]) -> list[Path]:
        """Return the file that each game is recorded in."""
        if self.out.name.lower().endswith(SUFFIXES):
            if len(game_ids) > 1:
                raise InputError(
                    f"{self.out} can hold one game. Name a single game, or give --out a folder."
                )
            return [self.out]
        if self.out.is_file() or self.out.suffix.lower() in (".json", ".gz", ".xz"):
            raise InputError(
                f"--out must be a folder, or a file that ends in {' or '.join(SUFFIXES)}."
            )
        stems = (safe_name(n) if "(" in n else re.sub(r"[^\w.-]", "_", n) for n in game_ids)
        return [self.out / f"{stem}.level{self.level}.seed{self.seed}.jsonl.xz" for stem in stems]


def record_local(plan: RecordingPlan, workers: int | None) -> Generator[JobOutcome]:
    """Yield each game's outcome, whose result is its file."""
    games = plan.chosen()
    lives = (
        RandomLife(game, plan.actions, plan.seed, plan.level, plan.step_seconds) for game in games
    )
    jobs = {
        path: Job(life.game.id, _record_local, (life, path))
        for life, path in zip(lives, plan.paths([game.id for game in games]), strict=True)
    }
    yield from _record(plan, jobs, workers)


def record_online(plan: RecordingPlan) -> Generator[JobOutcome]:
    """Record through the API, in one process, as the scorecard and the rate limit are shared."""
    from ...envs.arc3.online import Scorecard

    if plan.games_dir or plan.level or plan.levels or plan.env:
        raise InputError(
            "Online games come from the server, and start on their first level. Leave out "
            "--games-dir, --level, --levels and --env."
        )
    with Scorecard() as card:
        envs = [ArcAgi3Env(name, online=card) for name in plan.games or card.games()]
        jobs = {
            path: Job(env.game_id, _write, (random_life(env, plan.actions, plan.seed), path))
            for env, path in zip(envs, plan.paths([env.game_id for env in envs]), strict=True)
        }
        yield from _record(plan, jobs, 1)


def _record(
    plan: RecordingPlan, jobs: dict[Path, Job], workers: int | None
) -> Generator[JobOutcome]:
    """Run the jobs that an earlier start of the same plan has not done.

    Until all are through, a file in the folder lists those that are done. The recordings
    themselves cannot tell that, since they may be older ones that are to be overwritten.
    """
    progress = plan.out / f"unfinished.level{plan.level}.seed{plan.seed}.json"
    task = {"actions": plan.actions, "files": [path.name for path in jobs]}
    earlier = read_document(progress, *PROGRESS_FORMAT) if progress.is_file() else {}
    going_on = earlier.get("task") == task
    done = [p.name for p in jobs if going_on and p.name in earlier.get("done", ()) and p.exists()]
    for path in jobs:
        refuse_existing(path, plan.overwrite or going_on)

    def save_progress() -> None:
        if len(jobs) > 1:
            write_document(progress, *PROGRESS_FORMAT, {"task": task, "done": done})

    missing = [job for path, job in jobs.items() if path.name not in done]
    try:
        save_progress()
        with closing(run_jobs(missing, workers, "Recording")) as outcomes:
            for outcome in outcomes:
                if outcome.error is None:
                    done.append(outcome.result.name)
                    save_progress()
                yield outcome
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"Kept in {plan.out}: {len(done)} of {len(jobs)} recordings.")
        raise
    finally:
        for path in (*jobs, progress):
            clear_scratch(path.parent, path.name)
    if len(jobs) > 1:
        progress.unlink()


def _record_local(life: RandomLife, path: Path) -> Path:
    return _write(life.steps(), path, life.game if isinstance(life.game, World) else None)


def _write(steps: Iterator[AnyStep], path: Path, world: World | None = None) -> Path:
    """Write a life's recording.

    One that stalls is kept as far as it got, unless it would replace a recording that exists.
    """
    stall = None
    with atomic_path(path) as scratch, closing(RecordingWriter(scratch, world)) as writer:
        try:
            for step in steps:
                writer.write(step)
        except StalledError as error:
            if path.exists() or not scratch.exists():
                raise
            stall = error
    if stall:
        raise StalledError(f"{stall} The steps until then are in {path}.")
    return path
