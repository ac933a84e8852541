"""The phases of a run: pretraining, listening, lessons, the game, and rehearsal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from torch import nn

from ...envs.referential import Source, Stage
from .interfaces import ExecutorNetwork
from .objectives import ContrastObjective, GameObjective, Objective
from .population import Population
from .settings import TrainingSettings

SETTLED = 0.4
"""The share of its rate that an executor keeps once the first lesson has given it words."""


@dataclass(frozen=True)
class Phase:
    name: str
    steps: int
    stages: tuple[Stage, ...]
    objectives: Sequence[Objective]
    """An objective for each way to choose partners from the population. Each step draws one."""
    trained: dict[nn.Module, float]
    """The networks that learn, each with the scale of its learning rate. The rest are frozen."""
    messages: int = 1
    """How many messages are sampled in each episode."""
    words: int | None = None
    """The most words that a speaker may say."""


def plan_phases(settings: TrainingSettings, source: Source, population: Population) -> list[Phase]:
    speakers, decoders, executors = population.speakers, population.decoders, population.executors
    partners = list(product(speakers, executors))
    selves = list(zip(speakers, decoders, strict=False))
    stages, joint = _stages(settings, source), source.stages("joint")
    order = source.stages(settings.order)
    channel, frozen = settings.channel, settings.frozen_perception
    contrast = settings.contrast > 0 and not frozen
    play = partial(GameObjective, noise=settings.noise, tolerance=settings.tolerance)
    pretraining = partial(Phase, "pretraining", settings.pretraining_steps)
    phases = []
    if settings.pretrains_by_contrast:
        eyes = [speaker.perception for speaker in speakers]
        seen = joint if frozen else _only(order, 1)
        phases.append(pretraining(seen, [*map(ContrastObjective, eyes)], dict.fromkeys(eyes, 1)))
    if settings.perception == "predictive":
        bottleneck = "gumbel" if channel == "reward" else channel
        alone = [play(*own, bottleneck, contrast=contrast) for own in selves]
        heard = [play(*pair, channel) for pair in partners]
        phases += [
            pretraining(stages, alone, dict.fromkeys(speakers, 1) | _paces(decoders)),
            Phase("listening", settings.listening_steps, stages, heard, _paces(executors)),
        ]
        stages, contrast = joint, False

    reward = settings.reward if channel == "reward" else None
    terms = {
        "reward": settings.reward.model_dump(include={"entropy_floor", "information"}),
        "gumbel": settings.gumbel.model_dump(),
        "differences": settings.gumbel.model_dump(),
    }.get(channel, {})
    games = [play(*pair, channel, reward, contrast, **terms) for pair in partners]
    rate, messages = (reward.speaker_rate, reward.group) if reward else (1, 1)
    trained = {speaker.voice() if frozen else speaker: rate for speaker in speakers}
    learning = trained | _paces(executors)
    for words, steps in enumerate(settings.lessons, 1):
        name, stage = f"lesson {words}", _only(order, words)
        lesson = games if words > 1 else [_naming(game, settings) for game in games]
        phases.append(Phase(name, steps, stage, lesson, learning, messages, words))
        learning = trained | _paces(executors, SETTLED)
    phases.append(Phase("game", settings.steps, stages, games, learning, messages))
    if settings.drafts > 1:
        overheard = [
            GameObjective(*own, "most probable", tolerance=settings.tolerance) for own in selves
        ]
        phases.append(
            Phase("rehearsal", settings.rehearsal_steps, order, overheard, _paces(decoders))
        )
    return [phase for phase in phases if phase.steps]


def _naming(game: GameObjective, settings: TrainingSettings) -> GameObjective:
    """Adapt the game to the first lesson, in which words get their meanings.

    The executor then learns from every message.
    """
    reward = game.reward and game.reward.model_copy(update={"teach": "all"})
    terms = {
        "information": game.information + settings.naming_information,
        "agreement": settings.naming_agreement,
    }
    return replace(game, reward=reward, tolerance=0, rivals=0, **terms)


def _only(stages: tuple[Stage, ...], number: int) -> tuple[Stage, ...]:
    """Return the stage of this number alone, counting from 1, or else the last stage."""
    return (Stage(1.0, stages[:number][-1].mixture),)


def _paces(executors: list[ExecutorNetwork], share: float = 1) -> dict[nn.Module, float]:
    return {executor: share * executor.pace for executor in executors}


def _stages(settings: TrainingSettings, source: Source) -> tuple[Stage, ...]:
    stages, shares = source.stages(settings.order), settings.stage_shares
    if shares is None or len(shares) != len(stages):
        return stages
    shared = zip(shares, stages, strict=True)
    return tuple(Stage(share / sum(shares), stage.mixture) for share, stage in shared if share)
