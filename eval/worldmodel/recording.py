"""`rulegym record`: write a random life of each game as a recording."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ...envs.arc3.catalog import select_games
from ...envs.arc3.environment import ArcAgi3Env
from ...envs.arc3.recorder import RecordingWriter
from ...envs.arc3.recordings import SUFFIXES
from ...envs.arc3.steps import Step
from ...envs.errors import InputError
from ...envs.storage import atomic_path, refuse_existing
from ..jobs import Job, Outcome, run_jobs
from .lives import random_life
from .sources import RandomLife


@dataclass(frozen=True)
class RecordingPlan:
    out: Path
    """A folder, or the file of a single game."""
    actions: int
    level: int
    seed: int
    overwrite: bool

    def paths(self, game_ids: Sequence[str]) -> list[Path]:
        """Each game's file, all of them checked before any game is played."""
        if self.out.name.lower().endswith(SUFFIXES):
            if len(game_ids) > 1:
                raise InputError(f"{self.out} can hold one game. Name a game, or a folder.")
            paths = [self.out]
        elif self.out.is_file() or self.out.suffix.lower() in (".json", ".gz", ".xz"):
            raise InputError(f"--out is a folder, or a file that ends in {' or '.join(SUFFIXES)}.")
        else:
            ending = f".level{self.level}.seed{self.seed}.jsonl.xz"
            paths = [self.out / (re.sub(r"[^\w.-]", "_", name) + ending) for name in game_ids]
        for path in paths:
            refuse_existing(path, self.overwrite)
        return paths


def record_local(
    plan: RecordingPlan, names: Sequence[str], games_dir: Path | None, workers: int | None
) -> Iterator[Outcome]:
    """Yield each game's outcome, whose result is its file."""
    games = select_games(names, games_dir)
    jobs = [
        Job(game.id, _record_local, (RandomLife(game, plan.actions, plan.seed, plan.level), path))
        for game, path in zip(games, plan.paths([game.id for game in games]), strict=True)
    ]
    yield from run_jobs(jobs, workers, "Recording")


def record_online(
    plan: RecordingPlan, names: Sequence[str], games_dir: Path | None
) -> Iterator[Outcome]:
    """Likewise through the API, in one process, as the scorecard and the rate limit are shared."""
    from ...envs.arc3.online import Scorecard

    if games_dir is not None or plan.level:
        raise InputError("Online games come from the server, and start on their first level.")
    with Scorecard() as card:
        envs = [ArcAgi3Env(name, online=card) for name in names or card.games()]
        jobs = [
            Job(env.game_id, _write, (random_life(env, plan.actions, plan.seed), path))
            for env, path in zip(envs, plan.paths([env.game_id for env in envs]), strict=True)
        ]
        yield from run_jobs(jobs, 1, "Recording")


def _record_local(life: RandomLife, path: Path) -> Path:
    return _write(life.steps(), path)


def _write(steps: Iterator[Step], path: Path) -> Path:
    with atomic_path(path) as scratch, closing(RecordingWriter(scratch)) as writer:
        for step in steps:
            writer.write(step)
    return path
