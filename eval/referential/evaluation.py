"""Scores a speaker and an executor on the splits of a library, or on real rules."""

import sys
import time
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from pydantic import Field

from ...agents.neural.recipe import Distractors, Drafts
from ...agents.pairs import Game, Pair, Partners, load_executor, load_pair, load_speaker
from ...agents.settings import StrictSettings
from ...envs.errors import InputError
from ...envs.referential import Source, load_source
from ...envs.referential.distractors import draw_distractors
from ...envs.referential.episodes import MOST_DEMONSTRATIONS, UNFITTED
from ...envs.storage import is_run
from ..runs import Run
from ..runs.jobs import Job
from ..runs.parts import Parts
from ..runs.settings import flatten
from .choices import choice_accuracy
from .interactions import interact
from .scores import Row, sample_episode, summarise

MOST_EPISODES = 200_000
"""The most episodes in one split, which is held in memory whole."""
QUIET_SECONDS = 15
HEADLINES = ("unfitted", "new_triples", "heldout_triples", "singles")
FINITE_DIFFERENCES = (
    "This pair's words learned from finite differences (gumbel.rivals), which is not the paper's "
    "straight-through gradient."
)
SOURCE_SETTINGS = ("library", "tasks", "families")


class ReferentialSettings(StrictSettings):
    """The settings of `rulegym eval referential`.

    Those that are left out come from the pair's run, if it has one, or else from the paper.
    """

    pair: str = "search"
    speaker: str | None = None
    """A speaker that takes the place of the pair's own."""
    executor: str | None = None
    library: str | None = None
    tasks: str | None = None
    families: int | None = Field(default=None, ge=1)
    splits: list[str] = Field(default_factory=list)
    episodes: int | None = Field(default=None, ge=1)
    """How many episodes each rule gets."""
    demonstrations: int | None = Field(default=None, ge=1, le=MOST_DEMONSTRATIONS)
    augment: bool = False
    message_length: int | None = None
    vocabulary: int | None = None
    noise: float | None = Field(default=None, ge=0, le=1)
    """Replace each symbol by a random one with this probability."""
    distractors: Distractors = 0
    """How many wrong answers to pick the target among. With 0, picking is not scored."""
    drafts: Drafts | None = None
    """How many messages a speaker may try on its own decoder. By default it does not rehearse."""
    seed: int = Field(default=0, ge=0)


class SeatedPair(NamedTuple):
    """A pair, seated at a game on a source."""

    pair: Pair
    source: Source
    game: Game


def set_up(settings: ReferentialSettings) -> SeatedPair:
    """Load the pair and the source that the settings name, and seat the pair at their game."""
    source = load_source(**_source_settings(settings))
    if settings.speaker or settings.executor:
        speaker = load_speaker(settings.speaker or settings.pair)
        pair = Partners(speaker, load_executor(settings.executor or settings.pair))
    else:
        pair = load_pair(settings.pair)
    if settings.drafts is not None:
        speaker = cast("Any", pair.speaker)
        if settings.drafts > 1 and getattr(speaker, "decoder", None) is None:
            raise InputError(
                "Only a speaker with a decoder of its own can try drafts, and this one has none."
            )
        speaker.drafts = settings.drafts
    seats = pair.speaker, pair.executor
    game = Game.between(seats, source, settings.message_length, settings.vocabulary)
    game.seat(*seats)
    return SeatedPair(pair, source, game)


def evaluate(settings: ReferentialSettings, run: Run, workers: int | None = None) -> dict[str, Any]:
    """Score each split as a job of its own, and save it as it ends. None is scored twice."""
    match = set_up(settings)
    splits = _splits_to_score(match.source, settings.splits)
    jobs = [Job(split, _score_job, (settings, split)) for split in splits]
    parts = Parts(run.folder / "splits", "split-result")
    rows, failures = parts.saved(splits), {}
    if len(jobs) == 1:
        workers = 1
    for outcome in parts.complete(jobs, workers, "Scoring splits"):
        if outcome.error is not None:
            failures[outcome.name] = outcome.error
            continue
        rows[outcome.name] = row = outcome.result
        scalars = {key: value for key, value in row.items() if not isinstance(value, dict)}
        run.log({"split": outcome.name} | scalars)
    if not rows:
        raise InputError(failures[splits[0]])
    results = _results(match, {split: rows[split] for split in splits if split in rows})
    return results | ({"failures": failures} if failures else {})


def score_pair(
    pair: Pair,
    source: Source,
    splits: Sequence[str] = (),
    settings: ReferentialSettings | None = None,
) -> dict[str, Any]:
    """Score a pair that is already loaded, in this process, and return results like `evaluate`'s.

    Of `settings`, this ignores `drafts` and the names of the pair, the source and the splits.
    """
    settings = settings or ReferentialSettings()
    seats = pair.speaker, pair.executor
    game = Game.between(seats, source, settings.message_length, settings.vocabulary)
    game.seat(*seats)
    match = SeatedPair(pair, source, game)
    splits = _splits_to_score(source, splits)
    return _results(match, {split: _score_split(match, split, settings) for split in splits})


def split_rng(seed: int, split: str) -> np.random.Generator:
    """The generator of a split's episodes, which are the same whatever else is scored.

    An unfitted exam has that of the split whose episodes it picks from.
    """
    return np.random.default_rng([seed, zlib.crc32(UNFITTED.get(split, split).encode())])


def _score_job(settings: ReferentialSettings, split: str) -> Row:
    return _score_split(set_up(settings), split, settings)


def _score_split(match: SeatedPair, split: str, settings: ReferentialSettings) -> Row:
    pair, source, game = match
    asked = (settings.episodes or 0) * len(source.split(split))
    if asked > MOST_EPISODES:
        raise InputError(
            f"That is {asked:,} episodes of {split}, and the most is {MOST_EPISODES:,}. Lower "
            "--episodes."
        )
    rng = split_rng(settings.seed, split)
    episodes = source.exam(split, rng, settings.episodes, settings.demonstrations, settings.augment)
    if not len(episodes):
        return {"episodes": 0}
    played = interact(pair, episodes, game, _reporter(split, len(episodes)))
    lengths = played.lengths(pair.speaker)
    if settings.noise:
        played = played.with_noise(pair.executor, settings.noise, game.vocabulary, rng)
    control = played.shuffled(pair.executor, rng)
    row = summarise(source, played, control, rng)
    if settings.distractors:
        rules, grids = UNFITTED.get(split, split), (episodes.queries, episodes.targets)
        wrong = draw_distractors(source, rules, *grids, settings.distractors, rng)
        for name, each in (("choice_accuracy", played), ("shuffled_choice_accuracy", control)):
            row[name] = float(choice_accuracy(each, pair.executor, wrong).mean())
    row["mean_length"] = float(lengths.mean()) if len(lengths) else None
    return row | {"sample": sample_episode(source, played, int(rng.integers(len(played))), split)}


def _reporter(split: str, total: int) -> Callable[[int], None]:
    """Make a reporter of progress. It writes lines and not a bar, since several may run at once."""
    last = time.monotonic()

    def report(done: int) -> None:
        nonlocal last
        if time.monotonic() - last >= QUIET_SECONDS:
            last = time.monotonic()
            print(f"{split}: {done:,} of {total:,} episodes", file=sys.stderr, flush=True)

    return report


def _results(match: SeatedPair, rows: dict[str, Row]) -> dict[str, Any]:
    notes = [
        f"{split} is not scored: no episode qualifies for it."
        for split, row in rows.items()
        if not row["episodes"]
    ]
    rows = {split: row for split, row in rows.items() if row["episodes"]}
    if not rows:
        raise InputError(" ".join(notes))
    if (drafts := getattr(match.pair.speaker, "drafts", 1)) != 1:
        notes.append(
            f"The speaker rehearsed: it tried up to {drafts} messages on a decoder that was "
            "trained with supervision. Report this apart from the score without --drafts."
        )
    if isinstance(trained := getattr(match.pair, "settings", None), dict):
        gumbel = trained.get("channel") in ("gumbel", "differences") and trained.get("gumbel")
        notes += [FINITE_DIFFERENCES] if isinstance(gumbel, dict) and gumbel.get("rivals") else []
    samples = [row.pop("sample") for row in rows.values()]
    headlines = [split for split in HEADLINES if split in rows] or list(rows)
    summary = {f"{split}_exact_match": rows[split]["exact_match"] for split in headlines}
    if "choice_accuracy" in rows[headlines[0]]:
        summary |= {f"{s}_choice_accuracy": rows[s]["choice_accuracy"] for s in headlines}
    results = {
        "source": match.source.name,
        "summary": summary,
        "splits": rows,
        "samples": samples,
    }
    return results | ({"notes": notes} if notes else {})


def _splits_to_score(source: Source, asked: Sequence[str]) -> list[str]:
    for split in asked:
        if not len(source.split(split)):
            raise InputError(f"{source.name} has no rules in {split}.")
    return list(asked) or [split for split in source.scored_splits if len(source.split(split))]


def _source_settings(settings: ReferentialSettings) -> dict[str, Any]:
    """The source that is named, or else the one that a seat's run was trained on."""
    given = {key: getattr(settings, key) for key in SOURCE_SETTINGS}
    if settings.library and settings.tasks:
        raise InputError("Give a library or tasks, not both.")
    if settings.library or settings.tasks:
        return given
    for name in (settings.speaker, settings.executor, settings.pair):
        path = Path(name or "")
        folder = path.parent if path.suffix == ".safetensors" else path
        if name and is_run(folder):
            stored = {key.split(".")[-1]: v for key, v in flatten(Run(folder).settings).items()}
            return {key: given[key] or stored.get(key) for key in SOURCE_SETTINGS}
    return given
