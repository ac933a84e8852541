"""Heads, which turn what the speaker perceives into a message."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...envs.errors import InputError
from ...envs.referential.episodes import END
from ...envs.referential.grids import COLOURS
from .interfaces import PHRASE, Choose, Dimensions, Head, Perception
from .layers import EdgeLinear, binary_digits, learned, normalise, one_hot, residuals
from .recipe import Networks

EVERY_POSITION = slice(None)
DIGIT_WEIGHT = 0.6
REPEAT = 6.0
"""A penalty on the logit of the word just said, which an untrained speaker would repeat."""
SILENCE = 30.0
"""A penalty on a logit that rules its symbol out, such as `END` as a first word."""


class RecurrentHead(Head):
    """The paper's head: a GRU that reads its own last symbol."""

    def __init__(self, networks: Networks, dimensions: Dimensions, perception: Perception) -> None:
        super().__init__()
        width = networks.width
        self.length = dimensions.length
        self.first_state = nn.Linear(perception.width, width)
        self.start = learned(1, width, std=1.0)
        self.embed = EdgeLinear(dimensions.symbol_width, width, std=1.0)
        self.cell = nn.GRUCell(width, width)
        self.read_out = EdgeLinear(width, dimensions.symbol_width, std=width**-0.5)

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


class _Utterance:
    """A message that is chosen one symbol at a time."""

    def __init__(self, choose: Choose) -> None:
        self._choose = choose
        self.logits: list[Tensor] = []
        self.symbols: list[Tensor] = []

    def say(self, odds: Tensor) -> Tensor:
        position = len(self.symbols)
        self.logits.append(odds)
        self.symbols.append(self._choose(odds, slice(position, position + 1)))
        return self.symbols[-1]

    def whole(self) -> tuple[Tensor, Tensor]:
        return torch.cat(self.logits, 1), torch.cat(self.symbols, 1)


class WordHead(Head):
    """Says `networks.words` symbols in turn through one read-out, which all positions share.

    The first symbol is never `END`. Until it has learned, each later one is so half the time.
    """

    leaning: Tensor
    not_end: Tensor

    def __init__(
        self, networks: Networks, dimensions: Dimensions, perception: Perception | int
    ) -> None:
        super().__init__()
        width, symbols = networks.width, dimensions.symbol_width
        seen = perception if isinstance(perception, int) else perception.width
        self.first_state = nn.Linear(seen, width)
        self.embed = EdgeLinear(symbols, width, std=0.3)
        self.think = residuals(width, 1)
        self.read_out = EdgeLinear(width, symbols, std=0.3 * width**-0.5)
        words = min(networks.words or dimensions.length, dimensions.length)
        leaning = torch.full((words, 1), math.log(symbols))
        leaning[0] = -SILENCE
        end = one_hot(torch.tensor(END), symbols)
        self.register_buffer("leaning", leaning * end, persistent=False)
        self.register_buffer("not_end", 1 - end, persistent=False)

    def forward(self, context: Tensor, choose: Choose) -> tuple[Tensor, Tensor]:
        said = _Utterance(choose)
        list(self.speak(context, said.say))
        return said.whole()

    def speak(
        self, context: Tensor, say: Callable[[Tensor], Tensor]
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield each word that `say` chooses, (episodes, 1, symbols), after the state behind it."""
        state, last = self.first_state(context), 0
        for leaning in self.leaning:
            thought = normalise(self.think(state))
            odds = self.read_out(thought).float() + leaning - REPEAT * last * self.not_end
            last = say(odds[:, None])[:, 0].detach()
            yield thought, last[:, None]
            state = state + self.embed(last)


class PhraseHead(Head):
    """Says words as `WordHead` does, and after each points at two colours. Symbol c is colour c.

    The words do not depend on the colours' own features. The arguments of `END` are `END`.
    """

    phrase = PHRASE

    def __init__(self, networks: Networks, dimensions: Dimensions, perception: Perception) -> None:
        super().__init__()
        self.length, self.symbols = dimensions.length, dimensions.symbol_width
        width = perception.colour_width
        self.rule_width = perception.width - COLOURS * width
        words = replace(dimensions, length=math.ceil(self.length / PHRASE))
        self.words = WordHead(networks, words, self.rule_width)
        self.ask = nn.Linear(networks.width, width)
        self.meanings = EdgeLinear(self.symbols, width, std=0.3)
        self.after = nn.Linear(width, width)
        self.roles = learned(2, PHRASE - 1, width, std=0.5)
        self.think = residuals(width, 1)
        self.point = EdgeLinear(width, 1, std=0.3 * width**-0.5)

    def forward(self, context: Tensor, choose: Choose) -> tuple[Tensor, Tensor]:
        colours = context[:, self.rule_width :].unflatten(1, (COLOURS, -1))
        said = _Utterance(choose)
        for thought, word in self.words.speak(context[:, : self.rule_width], said.say):
            question = self.ask(thought)[:, None] + self.meanings(word)
            for role, mark in self.roles.unbind(1)[: self.length - len(said.symbols)]:
                scores = self.point(normalise(self.think(colours + question + role))).float().mT
                odds = functional.pad(scores, (0, self.symbols - COLOURS), value=-SILENCE)
                chosen = said.say(odds + SILENCE * word * (1 - self.words.not_end)).detach()
                question = question + self.after(chosen[..., :COLOURS] @ colours)
                colours = colours + chosen[..., :COLOURS].mT * mark
        return said.whole()


class PlainHead(Head):
    """A head that says all positions at once, from an MLP. It can collapse to a single message."""

    def __init__(self, networks: Networks, dimensions: Dimensions, perception: Perception) -> None:
        super().__init__()
        width = networks.width
        self.length = dimensions.length
        self.think = nn.Sequential(nn.Linear(perception.width, width), residuals(width, 2))
        self.read_out = EdgeLinear(
            width, self.length * dimensions.symbol_width, std=0.3 * width**-0.5
        )

    def logits(self, context: Tensor) -> Tensor:
        """Return the logits of all positions, as (episodes, length * symbol_width)."""
        return self.read_out(normalise(self.think(context))).float()

    def forward(self, context: Tensor, choose: Choose) -> tuple[Tensor, Tensor]:
        logits = self.logits(context).unflatten(-1, (self.length, -1))
        return logits, choose(logits, EVERY_POSITION)


class NormalisedHead(PlainHead):
    """A head that standardises each logit over the batch, so no symbol can win in every episode."""

    def __init__(self, networks: Networks, dimensions: Dimensions, perception: Perception) -> None:
        super().__init__(networks, dimensions, perception)
        self.gain = networks.gain
        self.standardise = _standardise(self.read_out.out_features)

    def logits(self, context: Tensor) -> Tensor:
        return self.gain * self.standardise(super().logits(context))


class PointingHead(Head):
    """A normalised head that spells the first half of a message in bits, and points with the rest.

    A symbol's logit is the sum of one logit for each of its binary digits, so that alike symbols
    can mean alike things. But in the second half, symbol `10 * k + c` takes its logit from the k-th
    read-out of colour c's features. The executor has to learn which symbol stands for which colour.
    """

    digits: Tensor

    def __init__(self, networks: Networks, dimensions: Dimensions, perception: Perception) -> None:
        super().__init__()
        self.gain, self.length = networks.gain, dimensions.length
        self.pointers, readouts = dimensions.length // 2, dimensions.symbol_width // COLOURS
        self.rule_width = perception.width - COLOURS * perception.colour_width
        digits = DIGIT_WEIGHT * binary_digits(dimensions.symbol_width)
        self.register_buffer("digits", digits, persistent=False)
        self.rule, self.standardise_rule = _read_out(self.rule_width, self.length * len(digits))
        self.colour, self.standardise_colours = _read_out(
            perception.colour_width, self.pointers * readouts
        )

    def forward(self, context: Tensor, choose: Choose) -> tuple[Tensor, Tensor]:
        rule, colours = context[:, : self.rule_width], context[:, self.rule_width :]
        bits = self.standardise_rule(self.rule(rule).float()).unflatten(-1, (self.length, -1))
        spelled = (bits[..., None] * self.digits).sum(2)
        pointed = self.colour(colours.unflatten(-1, (COLOURS, -1))).float().transpose(1, 2)
        pointed = self.standardise_colours(pointed).reshape(len(context), self.pointers, -1)
        second = torch.cat([pointed, spelled[:, -self.pointers :, pointed.shape[-1] :]], -1)
        logits = self.gain * torch.cat([spelled[:, : -self.pointers], second], 1)
        return logits, choose(logits, EVERY_POSITION)


class NoHead(Head):
    """A head that adds nothing, for a user's speaker that returns the logits themselves."""

    def __init__(self, networks: Networks, dimensions: Dimensions, perception: Perception) -> None:
        super().__init__()
        self.shape = length, width = dimensions.length, dimensions.symbol_width
        if perception.width != length * width:
            raise InputError(
                f"With no head, the speaker must return {length} by {width} logits for each "
                f"episode, not {perception.width} numbers."
            )

    def forward(self, context: Tensor, choose: Choose) -> tuple[Tensor, Tensor]:
        logits = context.float().unflatten(-1, self.shape)
        return logits, choose(logits, EVERY_POSITION)


def _read_out(width: int, outputs: int) -> tuple[nn.Module, nn.Module]:
    layers = nn.Sequential(residuals(width, 1), EdgeLinear(width, outputs, std=width**-0.5))
    return layers, _standardise(outputs)


def _standardise(features: int) -> nn.Module:
    return nn.BatchNorm1d(features, affine=False, momentum=0.05)
