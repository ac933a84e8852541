"""Choose a benchmark's games, and find every one of them before any work begins."""

import os
from collections.abc import Sequence

from ...envs.errors import InputError, unknown_name
from .definitions import Suite
from .protocols import PROTOCOLS
from .tasks import BenchmarkSettings, BenchmarkTask

EVERY_GAME = "all"
PLACES = ("games_dir", "levels", "recordings")
"""The options that say where games are. Each protocol takes some of them."""
MOST_NAMED = 5


def select_tasks(suite: Suite, settings: BenchmarkSettings) -> list[BenchmarkTask]:
    """Make a task for each game. All the games that are missing are named in one error."""
    protocol = PROTOCOLS[suite.protocol]
    for option in PLACES:
        place, flag = getattr(settings, option), f"--{option.replace('_', '-')}"
        if place is not None and option not in protocol.options:
            raise InputError(f"The suite {settings.suite} takes no {flag}.")
        if place is not None and not place.expanduser().exists():
            raise InputError(f"{flag} {place} does not exist.\n{suite.origin}")
    protocol.check(settings)
    tasks, missing = [], {}
    for task in [_task(suite, settings, name) for name in _names(suite, settings)]:
        try:
            tasks.append(protocol.locate(task, settings))
        except InputError as error:
            missing[task.name] = error
    if missing:
        first, *_ = missing.values()
        raise InputError(f"Cannot open {_listed([*missing])}. {first}\n{suite.origin}")
    return tasks


def _names(suite: Suite, settings: BenchmarkSettings) -> Sequence[str]:
    if settings.split not in suite.splits:
        raise unknown_name(f"split of {settings.suite}", settings.split, suite.splits)
    if settings.games not in ((), (EVERY_GAME,)):
        return _named(suite, settings.games)
    names = suite.splits[settings.split]
    if settings.games or settings.recordings is not None:
        names = PROTOCOLS[suite.protocol].games_at_hand(settings)
    if not names:
        raise InputError(f"--games {EVERY_GAME} needs a --games-dir with games of this suite.")
    kept = suite.exam(settings.role).short_games
    if not settings.short or kept is None or kept >= len(names):
        return names
    return [names[number * len(names) // kept] for number in range(kept)]


def _named(suite: Suite, given: Sequence[str]) -> list[str]:
    """Split the names of games at commas, except within the name of a listed game or of a file."""
    listed = {name for names in suite.splits.values() for name in names}
    names = []
    for text in given:
        whole = text in listed or os.path.isfile(text)  # noqa: PTH113 (takes any length)
        names += [text] if whole else [name.strip() for name in text.split(",") if name.strip()]
    if not names:
        raise InputError("--games names no game.")
    return list(dict.fromkeys(names))


def _task(suite: Suite, settings: BenchmarkSettings, name: str) -> BenchmarkTask:
    rules = suite.rules_for(settings.role, split=settings.split, game=name, short=settings.short)
    if settings.episodes is not None and "episodes" not in rules:
        raise InputError(f"The suite {settings.suite} has no test episodes. Leave out --episodes.")
    chosen = settings.model_dump(include={"actions", "episodes"}, exclude_none=True)
    return BenchmarkTask(name=name, **rules | chosen)


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
