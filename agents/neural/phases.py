"""The phases of a run: the speaker's pretraining, the executor's listening, and the game."""

from dataclasses import dataclass
from functools import partial
from itertools import product

from torch import nn

from ...envs.referential import Source, Stage
from .objectives import Contrast, Game, Objective
from .population import Population
from .settings import TrainingSettings


@dataclass(frozen=True)
class Phase:
    name: str
    steps: int
    stages: tuple[Stage, ...]
    objectives: list[Objective]
    """One for each way to choose partners from the population. Each step draws one."""
    trained: dict[nn.Module, float]
    """The networks that learn, each with the scale of its learning rate. The rest are frozen."""
    messages: int = 1
    """How many are sampled in each episode."""


def plan_phases(settings: TrainingSettings, source: Source, population: Population) -> list[Phase]:
    speakers, decoders, executors = population.speakers, population.decoders, population.executors
    partners = list(product(speakers, executors))
    stages, joint = _stages(settings, source), source.stages("joint")
    channel, frozen = settings.channel, settings.frozen_perception
    contrast = settings.contrast > 0 and not frozen
    play = partial(Game, noise=settings.noise)
    pretraining = partial(Phase, "pretraining", settings.pretraining_steps)
    phases = []
    if settings.perception == "contrastive":
        eyes = [speaker.perception for speaker in speakers]
        phases.append(pretraining(joint, [*map(Contrast, eyes)], dict.fromkeys(eyes, 1)))
    if decoders:
        bottleneck = "gumbel" if channel == "reward" else channel
        alone: list[Objective] = [
            play(*own, bottleneck, contrast=contrast)
            for own in zip(speakers, decoders, strict=True)
        ]
        heard: list[Objective] = [play(*pair, channel) for pair in partners]
        phases += [
            pretraining(stages, alone, dict.fromkeys(speakers + decoders, 1)),
            Phase(
                "listening", settings.listening_steps, stages, heard, dict.fromkeys(executors, 1)
            ),
        ]
        stages, contrast = joint, False

    reward = settings.reward if channel == "reward" else None
    games: list[Objective] = [play(*pair, channel, reward, contrast) for pair in partners]
    rate, messages = (reward.speaker_rate, reward.group) if reward else (1, 1)
    trained = {speaker.voice() if frozen else speaker: rate for speaker in speakers}
    trained |= dict.fromkeys(executors, 1)
    phases.append(Phase("game", settings.steps, stages, games, trained, messages))
    return [phase for phase in phases if phase.steps]


def _stages(settings: TrainingSettings, source: Source) -> tuple[Stage, ...]:
    stages, shares = source.stages(settings.order), settings.stage_shares
    if shares is None or len(shares) != len(stages):
        return stages
    shared = zip(shares, stages, strict=True)
    return tuple(Stage(share / sum(shares), stage.mixture) for share, stage in shared if share)
