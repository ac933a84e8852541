"""Follow a pair's training on screen and in the run's log, and watch its code form."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ....agents.pairs import Pair
from ....envs.referential import Episodes, Source
from ...analysis.language import Language
from ...analysis.naming import collapse
from ...referential.interactions import interact
from ...runs import Run
from ...runs.jobs import progress_bar
from ...runs.tables import say

if TYPE_CHECKING:
    from ....agents.neural.hardware import Hardware
    from ....agents.neural.training import BaseTrainer, Report

WATCHED_RULES = 30
WATCHED_EPISODES = 8
"""How many episodes of each rule are watched."""


def follow(
    trainer: "BaseTrainer", source: Source, run: Run, hardware: "Hardware"
) -> dict[str, Any]:
    """Train under a progress bar, with a line on screen and in the log at each report."""
    watched = watched_episodes(source)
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
    """Measure a pair in training: its accuracy, its distinct messages, and any collapse."""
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


def watched_episodes(source: Source) -> Episodes:
    """Draw the episodes to watch. They are of training rules, so the held-out ones stay unseen."""
    rules = source.split("singles" if "singles" in source.split_names else "train")
    return source.pose(np.repeat(rules[:WATCHED_RULES], WATCHED_EPISODES), np.random.default_rng(0))


def _describe(line: dict[str, Any]) -> str:
    parts = [f"step {line['step']:>6}", f"{line['phase']:<11}", f"loss {line['loss']:6.3f}"]
    if "training_choice_accuracy" in line:
        parts.append(f"picks {line['training_choice_accuracy']:6.1%}")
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
