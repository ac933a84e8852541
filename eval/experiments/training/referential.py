"""Train a speaker and an executor in a run folder, watch the code form, and score the result."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ....agents.neural.settings import TrainingSettings
from ....agents.pairs import Pair
from ....envs.errors import require_extra
from ....envs.referential import Episodes, Source, load_source
from ...analysis.language import Language
from ...analysis.naming import collapse
from ...scoring.referential.evaluation import score_pair
from ...scoring.referential.interactions import interact
from ..jobs import progress_bar
from ..runs import Run
from ..tables import say

if TYPE_CHECKING:
    from ....agents.neural.hardware import Hardware
    from ....agents.neural.trainer import Report

WATCHED_RULES = 30
WATCHED_EPISODES = 8
"""For each rule."""


class Resumable(Protocol):
    """What `follow` needs of a trainer."""

    step: int
    total: int

    @property
    def pair(self) -> Pair: ...

    def start(self, folder: Path) -> None: ...

    def train(
        self, folder: Path, on_report: Callable[["Report"], None], on_step: Callable[[int], None]
    ) -> None: ...


def train(
    settings: TrainingSettings, run: Run, hardware: "Hardware | None" = None
) -> dict[str, Any]:
    """Train to the end, from the run's checkpoint if it has one."""
    require_extra("neural", "torch", "safetensors")
    from ....agents.neural.hardware import Hardware
    from ....agents.neural.trainer import Trainer

    hardware = hardware or Hardware.choose()
    source = load_source(settings.library, settings.tasks, settings.families)
    for split in settings.splits:
        source.split(split)  # A mistyped name is refused now, and not after hours of training.
    trainer = Trainer(settings, source, hardware)
    training = follow(trainer, source, run, hardware) | {
        "speaker_parameters": sum(p.numel() for p in trainer.speaker.parameters()),
        "executor_parameters": sum(p.numel() for p in trainer.executor.parameters()),
    }
    results = score_pair(trainer.pair, source, settings.splits)
    last = run.metrics()[-1]
    results["summary"]["names"] = last.get("names")
    if "mean_length" in last:
        results["summary"]["mean_length"] = last["mean_length"]
    if len(trainer.pairs) > 1:
        results["population"] = _cross_play(trainer.pairs, settings, _watched_episodes(source))
    return results | {"training": training}


def follow(trainer: Resumable, source: Source, run: Run, hardware: "Hardware") -> dict[str, Any]:
    """Train under a progress bar, with a line on screen and in the log at each report."""
    watched = _watched_episodes(source)
    trainer.start(run.folder)
    run.rewind(trainer.step)
    first_step, where = trainer.step, f"on {hardware.describe()}, in {run.folder}"
    say(f"Training from step {first_step:,} to {trainer.total:,} {where}", "dim")

    def on_report(report: "Report") -> None:
        line = {"step": report.step, "phase": report.phase, **report.measures}
        if report.phase != "pretraining":
            line |= watch(trainer.pair, watched)
        run.log(line)
        say(_describe(line), "yellow" if line.get("collapsed") else None)

    with progress_bar() as bar:
        task = bar.add_task("Training", total=trainer.total, completed=trainer.step)
        trainer.train(run.folder, on_report, lambda step: bar.update(task, completed=step))
    return {"hardware": hardware.describe(), "resumed_at": first_step, "seconds": run.seconds}


def watch(pair: Pair, episodes: Episodes) -> dict[str, Any]:
    """Accuracy, the number of distinct messages and, for symbols, the collapse diagnostic."""
    played = interact(pair, episodes)
    seen = {
        "exact_match": float(played.scores.exact_match.mean()),
        "distinct_messages": len(np.unique(played.messages, axis=0)),
    }
    if played.messages.ndim > 2:
        return seen
    if getattr(pair.speaker, "variable_length", False):
        seen["mean_length"] = float(played.lengths(pair.speaker).mean())
    return seen | collapse(Language.of(episodes.rules.tolist(), played.messages))


def _cross_play(
    pairs: Sequence[Pair], settings: TrainingSettings, episodes: Episodes
) -> dict[str, dict[str, float]]:
    """The exact match of every speaker with every executor."""
    executors = [pair.executor for pair in pairs[: settings.executors or 1]]
    table = {}
    for number, pair in enumerate(pairs[: settings.speakers or 1], 1):
        played = interact(pair, episodes)
        heard = (played.retold(executor, played.messages).scores for executor in executors)
        table[f"speaker {number}"] = {
            f"executor {n}": float(scores.exact_match.mean()) for n, scores in enumerate(heard, 1)
        }
    return table


def _watched_episodes(source: Source) -> Episodes:
    """Training rules only, so that watching a run reveals nothing of the held-out ones."""
    rules = source.split("singles" if "singles" in source.split_names else "train")
    return source.pose(np.repeat(rules[:WATCHED_RULES], WATCHED_EPISODES), np.random.default_rng(0))


def _describe(line: dict[str, Any]) -> str:
    parts = [f"step {line['step']:>6}", f"{line['phase']:<11}", f"loss {line['loss']:6.3f}"]
    if "exact_match" in line:
        parts += [
            f"exact match {line['exact_match']:6.1%}",
            f"{line['distinct_messages']} messages",
        ]
    if "mean_length" in line:
        parts.append(f"length {line['mean_length']:.1f}")
    if "names" in line:
        parts.append(f"{line['names']} names{', collapsed' if line['collapsed'] else ''}")
    return "  ".join(parts)
