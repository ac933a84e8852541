"""Build the networks that settings describe."""

from ...envs.referential import Source
from .designs.compact import CompactExecutor, CompactPerception
from .designs.matching import MatchingPerception
from .designs.paper import PaperExecutor, PaperPerception
from .designs.pointer import PointerExecutor
from .heads import NormalisedHead, PlainHead, PointingHead, RecurrentHead
from .interfaces import Dimensions, ExecutorNetwork, SpeakerNetwork
from .settings import Networks, TrainingSettings

DESIGNS = {
    "paper": (PaperPerception, PaperExecutor),
    "compact": (CompactPerception, CompactExecutor),
    "pointer": (MatchingPerception, PointerExecutor),
}
HEADS = {
    "recurrent": RecurrentHead,
    "plain": PlainHead,
    "normalised": NormalisedHead,
    "pointing": PointingHead,
}


def dimensions_of(settings: TrainingSettings, source: Source) -> Dimensions:
    largest = source.largest_input if settings.networks.design == "pointer" else source.canvas
    return Dimensions(source.canvas, largest, settings.message_length, settings.symbol_width)


def build_speaker(networks: Networks, dimensions: Dimensions) -> SpeakerNetwork:
    perception = DESIGNS[networks.design][0](networks, dimensions)
    return SpeakerNetwork(perception, HEADS[networks.head](networks, dimensions, perception))


def build_executor(networks: Networks, dimensions: Dimensions) -> ExecutorNetwork:
    return DESIGNS[networks.design][1](networks, dimensions)
