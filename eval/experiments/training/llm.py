"""Train a language-model pair in a run folder, and score the result."""

from typing import TYPE_CHECKING, Any

from ....agents.llm.settings import LanguageSettings
from ....envs.errors import require_extra
from ....envs.referential import load_source
from ...referential import ReferentialSettings, score_pair
from ...runs import Run
from .progress import follow

if TYPE_CHECKING:
    from ....agents.neural.hardware import Hardware


def train(
    settings: LanguageSettings, run: Run, hardware: "Hardware | None" = None
) -> dict[str, Any]:
    """Train to the end, from the run's checkpoint if it has one."""
    require_extra("llm", "torch", "transformers", "peft")
    from ....agents.llm.trainer import LanguageTrainer
    from ....agents.neural.hardware import Hardware

    hardware = hardware or Hardware.choose()
    source = load_source(settings.library, settings.tasks, settings.families)
    trainer = LanguageTrainer(settings, source, hardware)
    training = follow(trainer, source, run, hardware)
    shown = ReferentialSettings.model_validate({"demonstrations": settings.demonstrations})
    return score_pair(trainer.pair, source, settings=shown) | {"training": training}
