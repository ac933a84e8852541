"""Where a life comes from: a recording, or random play of a game."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ...envs.arc3.catalog import ArcGame
from ...envs.arc3.recordings import CutShortWarning, find_recordings
from ...envs.arc3.steps import Step
from ...envs.datasets import read_dataset
from ...envs.errors import InputError
from ...envs.games import AnyStep, begins_play, read_steps
from ...envs.gridworlds import World
from ...envs.wrappers.disguise import Guise
from ..worlds.settings import open_with_time_limit
from ..worlds.stalls import STEP_SECONDS
from .lives import random_life


@dataclass(frozen=True)
class RecordedLife:
    path: Path
    actions: int | None = None
    """How many of its first actions to take. By default all."""

    def steps(self) -> Iterator[AnyStep]:
        return islice(read_steps(self.path), self.actions and self.actions + 1)


@dataclass(frozen=True)
class DatasetLife:
    """All the episodes of a Minari dataset, one after another."""

    name: str
    actions: int | None = None

    def steps(self) -> Iterator[AnyStep]:
        taken = 0
        for step in read_dataset(self.name):
            yield step
            taken += not begins_play(step)
            if taken == self.actions:
                return


@dataclass(frozen=True)
class RandomLife:
    game: ArcGame | World
    actions: int
    seed: int
    level: int
    step_seconds: float = STEP_SECONDS

    def steps(self) -> Iterator[AnyStep]:
        with closing(open_with_time_limit(self.game, self.step_seconds, level=self.level)) as env:
            yield from random_life(env, self.actions, self.seed)


type Life = RecordedLife | DatasetLife | RandomLife


def shown_steps(life: Life, disguise: int | None) -> Iterator[AnyStep]:
    """Yield a life's steps as a model sees them. A disguise changes only how they look."""
    guise = None if disguise is None else Guise.draw(disguise)
    for step in life.steps():
        if guise and not isinstance(step, Step):
            raise InputError(f"Only ARC-AGI-3 games can be disguised, and not {step.game_id}.")
        yield guise.step(step) if guise and isinstance(step, Step) else step


def recorded_lives(paths: Iterable[Path], actions: int | None) -> dict[str, Life]:
    """Name each recording by its game's id. A game's second recording is `id#2`, and so on."""
    lives: dict[str, Life] = {}
    counts: Counter[str] = Counter()
    for path in find_recordings(paths):
        name = game_id = _game_id(path) or path.name.partition(".")[0]
        while name in lives:
            counts[game_id] += 1
            name = f"{game_id}#{counts[game_id] + 1}"
        lives[name] = RecordedLife(path.resolve(), actions)
    return lives


def _game_id(path: Path) -> str | None:
    """Return a recording's game, or None if it cannot be read.

    It says why when its turn comes, so that the others are still scored.
    """
    with warnings.catch_warnings(action="ignore", category=CutShortWarning):
        try:
            return next(read_steps(path)).game_id
        except InputError:
            return None
