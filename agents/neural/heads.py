"""Heads, which turn what the speaker perceives into a message."""

import math

import torch
from torch import Tensor, nn

from ...envs.referential.grids import COLOURS
from .interfaces import Choose, Dimensions, Head, Perception
from .layers import Table, learned, normalise, residuals
from .settings import Networks

EVERY_POSITION = slice(None)


class RecurrentHead(Head):
    """The paper's: a GRU that reads its own last symbol."""

    def __init__(self, networks: Networks, dimensions: Dimensions, perception: Perception) -> None:
        super().__init__()
        width = networks.width
        self.length = dimensions.length
        self.first_state = nn.Linear(perception.width, width)
        self.start = learned(1, width, std=1.0)
        self.embed = Table(dimensions.symbol_width, width, std=1.0)
        self.cell = nn.GRUCell(width, width)
        self.read_out = Table(width, dimensions.symbol_width, std=width**-0.5)

    def forward(self, context: Tensor, choose: Choose) -> tuple[Tensor, Tensor]:
        state = self.first_state(context).tanh()
        last = self.start.expand(len(context), -1)
        logits, symbols = [], []
        for position in range(self.length):
            state = self.cell(last.float(), state.float())
            logits.append(self.read_out(state).float()[:, None])
            symbols.append(choose(logits[-1], slice(position, position + 1)))
            last = self.embed(symbols[-1][:, 0])
        return torch.cat(logits, 1), torch.cat(symbols, 1)


class PlainHead(Head):
    """All positions at once, from an MLP. Nothing keeps it from always saying the same."""

    def __init__(self, networks: Networks, dimensions: Dimensions, perception: Perception) -> None:
        super().__init__()
        width = networks.width
        self.length = dimensions.length
        self.think = nn.Sequential(nn.Linear(perception.width, width), residuals(width, 2))
        self.read_out = Table(width, self.length * dimensions.symbol_width, std=0.3 * width**-0.5)

    def logits(self, context: Tensor) -> Tensor:
        """(episodes, length * symbol_width)"""
        return self.read_out(normalise(self.think(context))).float()

    def forward(self, context: Tensor, choose: Choose) -> tuple[Tensor, Tensor]:
        logits = self.logits(context).unflatten(-1, (self.length, -1))
        return logits, choose(logits, EVERY_POSITION)


class NormalisedHead(PlainHead):
    """Each logit is standardised over the batch, so that no symbol can win in every episode."""

    def __init__(self, networks: Networks, dimensions: Dimensions, perception: Perception) -> None:
        super().__init__(networks, dimensions, perception)
        self.gain = networks.gain
        self.standardise = nn.BatchNorm1d(self.read_out.out_features, affine=False, momentum=0.05)

    def logits(self, context: Tensor) -> Tensor:
        return self.gain * self.standardise(super().logits(context))


class PointingHead(Head):
    """A normalised head whose second half can point at colours.

    There, symbol `10 * k + c` takes its logit from the k-th read-out of colour c's features. Symbols
    past the last whole ten are ordinary. The executor is told nothing of this, and has to learn it.
    """

    def __init__(self, networks: Networks, dimensions: Dimensions, perception: Perception) -> None:
        super().__init__()
        self.gain, self.colour_width = networks.gain, perception.colour_width
        self.length, self.pointers = dimensions.length, dimensions.length // 2
        self.pointing = dimensions.symbol_width // COLOURS * COLOURS
        self.rule_width = width = perception.width - COLOURS * self.colour_width
        self.rule = nn.Sequential(
            residuals(width, 1),
            Table(width, self.length * dimensions.symbol_width, std=width**-0.5),
        )
        readouts = self.pointers * self.pointing // COLOURS
        self.colour = nn.Sequential(
            residuals(self.colour_width, 1),
            Table(self.colour_width, readouts, std=1 / math.sqrt(self.colour_width)),
        )
        self.standardise_rule, self.standardise_colours = (
            nn.BatchNorm1d(features, affine=False, momentum=0.05)
            for features in (self.length * dimensions.symbol_width, readouts)
        )

    def forward(self, context: Tensor, choose: Choose) -> tuple[Tensor, Tensor]:
        rule, colours = context[:, : self.rule_width], context[:, self.rule_width :]
        logits = self.standardise_rule(self.rule(rule).float()).unflatten(-1, (self.length, -1))
        pointers = self.colour(colours.unflatten(-1, (COLOURS, -1))).float().transpose(1, 2)
        pointers = self.standardise_colours(pointers).reshape(-1, self.pointers, self.pointing)
        half = torch.cat([pointers, logits[:, -self.pointers :, self.pointing :]], -1)
        logits = self.gain * torch.cat([logits[:, : -self.pointers], half], 1)
        return logits, choose(logits, EVERY_POSITION)
