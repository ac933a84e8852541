"""Build the networks that settings describe."""

from collections.abc import Generator
from contextlib import contextmanager

import torch

from ...envs.referential import Source
from .designs.cellular import CellularExecutor, CellularPerception
from .designs.compact import CompactExecutor, CompactPerception
from .designs.comparing import ComparingPerception
from .designs.general import GeneralExecutor
from .designs.matching import MatchingPerception
from .designs.noticing import NoticingPerception
from .designs.paper import PaperExecutor, PaperPerception
from .designs.pointer import PointerExecutor
from .designs.stepwise import StepwiseExecutor
from .heads import (
    NoHead,
    NormalisedHead,
    PhraseHead,
    PlainHead,
    PointingHead,
    RecurrentHead,
    WordHead,
)
from .interfaces import Dimensions, ExecutorNetwork, SpeakerNetwork
from .messages import EndBias
from .own import OwnChannel, OwnExecutor, OwnPerception
from .recipe import CHANNEL_NAMES
from .settings import TrainingSettings
from .weights import Blueprint

DESIGNS = {
    "paper": (PaperPerception, PaperExecutor),
    "compact": (CompactPerception, CompactExecutor),
    "pointer": (MatchingPerception, PointerExecutor),
    "stepwise": (ComparingPerception, StepwiseExecutor),
    "general": (NoticingPerception, GeneralExecutor),
    "cellular": (CellularPerception, CellularExecutor),
}
HEADS = {
    "recurrent": RecurrentHead,
    "words": WordHead,
    "phrases": PhraseHead,
    "plain": PlainHead,
    "normalised": NormalisedHead,
    "pointing": PointingHead,
    "none": NoHead,
}


@contextmanager
def seeded(seed: int) -> Generator[None]:
    """Seed torch inside the block, and then put the CPU's generator back as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def blueprint_of(settings: TrainingSettings, source: Source) -> Blueprint:
    largest = source.largest_input if settings.uses_pointer else source.canvas
    return Blueprint(
        settings.networks,
        Dimensions(source.canvas, largest, settings.message_length, settings.symbol_width),
        settings.channel,
        settings.speaker,
        settings.executor,
        variable_length=settings.length_cost is not None,
    )


def build_speaker(blueprint: Blueprint) -> SpeakerNetwork:
    networks, dimensions = blueprint.networks, blueprint.dimensions
    if blueprint.speaker is None:
        perception = DESIGNS[networks.design][0](networks, dimensions)
    else:
        perception = OwnPerception(blueprint.speaker, dimensions)
    head = HEADS[networks.head](networks, dimensions, perception)
    ending = EndBias(dimensions.length) if blueprint.variable_length else None
    own = None if blueprint.channel in CHANNEL_NAMES else OwnChannel(blueprint.channel, dimensions)
    continuous = blueprint.channel == "continuous" if own is None else own.continuous
    return SpeakerNetwork(perception, head, dimensions.length, own, ending, continuous)


def build_executor(blueprint: Blueprint) -> ExecutorNetwork:
    if blueprint.executor is None:
        return DESIGNS[blueprint.networks.design][1](blueprint.networks, blueprint.dimensions)
    return OwnExecutor(blueprint.executor, blueprint.dimensions)
