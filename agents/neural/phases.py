"""The phases of a run: the speaker's pretraining, the executor's listening, and the game."""

from dataclasses import dataclass

from torch import nn

from ...envs.referential import Source, Stage
from .interfaces import ExecutorNetwork, SpeakerNetwork
from .objectives import Contrast, Game, Objective
from .settings import TrainingSettings


@dataclass(frozen=True)
class Phase:
    name: str
    steps: int
    stages: tuple[Stage, ...]
    objective: Objective
    trained: dict[nn.Module, float]
    """The networks that learn, each with the scale of its learning rate. The rest are frozen."""
    messages: int = 1
    """How many are sampled in each episode."""


def plan_phases(
    settings: TrainingSettings,
    source: Source,
    speaker: SpeakerNetwork,
    executor: ExecutorNetwork,
    decoder: ExecutorNetwork | None,
) -> list[Phase]:
    """`decoder` is the speaker's own, for predictive pretraining. The executor never meets it."""
    stages, joint = _stages(settings, source), source.stages("joint")
    frozen = settings.perception in ("copied", "contrastive")
    contrast = settings.contrast > 0 and not frozen
    phases = []
    if settings.perception == "contrastive":
        eyes = speaker.perception
        phases.append(
            Phase("pretraining", settings.pretraining_steps, joint, Contrast(eyes), {eyes: 1})
        )
    if decoder is not None:
        bottleneck = "continuous" if settings.channel == "continuous" else "gumbel"
        alone = Game(speaker, decoder, bottleneck, contrast=contrast)
        heard = Game(speaker, executor, settings.channel)
        phases += [
            Phase(
                "pretraining", settings.pretraining_steps, stages, alone, {speaker: 1, decoder: 1}
            ),
            Phase("listening", settings.listening_steps, stages, heard, {executor: 1}),
        ]
        stages, contrast = joint, False

    reward = settings.reward if settings.channel == "reward" else None
    game = Game(speaker, executor, settings.channel, reward, contrast)
    learning = speaker.head if frozen else speaker
    rate, messages = (reward.speaker_rate, reward.group) if reward else (1, 1)
    phases.append(
        Phase("game", settings.steps, stages, game, {learning: rate, executor: 1}, messages)
    )
    return [phase for phase in phases if phase.steps]


def _stages(settings: TrainingSettings, source: Source) -> tuple[Stage, ...]:
    stages, shares = source.stages(settings.order), settings.stage_shares
    if shares is None or len(shares) != len(stages):
        return stages
    shared = zip(shares, stages, strict=True)
    return tuple(Stage(share / sum(shares), stage.mixture) for share, stage in shared if share)
