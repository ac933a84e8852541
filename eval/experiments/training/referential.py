"""Train a speaker and an executor in a run folder, and score the result."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ....agents.neural.settings import TrainingSettings
from ....agents.pairs import Pair
from ....envs.errors import require_extra
from ....envs.referential import Episodes, load_source
from ...referential.evaluation import ReferentialSettings, score_pair
from ...referential.interactions import interact
from ...runs import Run
from .progress import follow, watched_episodes

if TYPE_CHECKING:
    from ....agents.neural.hardware import Hardware

FAILED_CHECK = "Rehearsal lowered the score on training rules, so the pair is saved without it."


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
    exam = ReferentialSettings(distractors=settings.distractors)
    results = score_pair(trainer.pair, source, settings.splits, exam)
    if trainer.can_rehearse:
        rehearsed = score_pair(trainer.pair.rehearsing(), source, settings.splits, exam)
        results["rehearsed"] = rehearsed["splits"]
        results["summary"] |= {f"rehearsed_{k}": v for k, v in rehearsed["summary"].items()}
    elif settings.drafts > 1:
        results.setdefault("notes", []).append(FAILED_CHECK)
    last = run.metrics()[-1]
    results["summary"]["names"] = last.get("names")
    if "mean_length" in last:
        results["summary"]["mean_length"] = last["mean_length"]
    if len(trainer.pairs) > 1:
        results["population"] = _cross_play(trainer.pairs, settings, watched_episodes(source))
    return results | {"training": training}


def _cross_play(
    pairs: Sequence[Pair], settings: TrainingSettings, episodes: Episodes
) -> dict[str, dict[str, float]]:
    """The exact match of every speaker with every executor."""
    executors = [pair.executor for pair in pairs[: settings.executors or 1]]
    table = {}
    for number, pair in enumerate(pairs[: settings.speakers or 1], 1):
        played = interact(pair, episodes)
        heard = (played.answered_again(executor, played.messages).scores for executor in executors)
        table[f"speaker {number}"] = {
            f"executor {n}": float(scores.exact_match.mean()) for n, scores in enumerate(heard, 1)
        }
    return table
