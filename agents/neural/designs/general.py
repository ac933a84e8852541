"""The general design's executor, each of whose steps follows a word and two colours."""

import torch
from torch import Tensor

from ....envs.referential.grids import CLASSES, COLOURS
from ..interfaces import PHRASE, Dimensions
from ..layers import EdgeLinear, learned
from ..recipe import Networks
from .step import EDGES, FAINT, Lexicon, Mover, edges
from .stepwise import StepwiseExecutor
from .survey import GROUPS, LOOKS, SIGHTS, Survey

ARGUMENTS = PHRASE - 1
MARKS = 3
CONTESTS = 4
MOVED, VOTED = 0, 2
LEAN = 2.0
"""The initial bias of a word towards painting its first argument over its second."""
SEEN = LOOKS + COLOURS + ARGUMENTS
KNOWN = SEEN + GROUPS * MARKS + CONTESTS
BRUSHES = (3, SIGHTS, ARGUMENTS + CONTESTS, COLOURS)
"""The numbers of ways in which a cell can be painted.

A cell takes the colour that was moved there, its old one, or the outcome of a vote. The votes are
for the colours that it sees, the arguments, the winners' colours and fixed colours.
"""


class GeneralStep(Mover):
    """One step of the general executor.

    The word marks cells, sums the marks over groups, holds contests, moves cells and paints.
    """

    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__(dimensions)
        symbols, width = dimensions.symbol_width, networks.executor_cell_width
        keep = torch.zeros(KNOWN + width + 2 + EDGES + 1, sum(BRUSHES))
        keep[-1, MOVED] = 1
        # With no such lean, a word as often learns to avoid its arguments as to use them.
        keep[-1, BRUSHES[0] + SIGHTS] = keep[SEEN - 1, VOTED] = LEAN
        self.marks = EdgeLinear(SEEN, MARKS, std=0.3)
        self.own_marks = Lexicon(symbols, torch.zeros(SEEN, MARKS), gain=1.0)
        self.scores = learned(GROUPS - 1, CONTESTS, std=0.5)
        self.own_scores = Lexicon(symbols, torch.zeros(GROUPS - 1, CONTESTS), gain=1.0)
        self.look = EdgeLinear(KNOWN, width, std=KNOWN**-0.5)
        self.lean = Lexicon(symbols, torch.zeros(width), gain=1.0)
        self.reach = Lexicon(symbols, torch.full((2,), FAINT))
        self.choose = Lexicon(symbols, torch.zeros(CONTESTS + ARGUMENTS, 1), gain=2.0)
        self.paint = Lexicon(symbols, keep, gain=1.0)

    def rewrite(self, grids: Tensor, old: Tensor, sizes: Tensor, phrase: Tensor) -> Tensor:
        survey, symbols = Survey(grids), phrase.unflatten(1, (PHRASE, -1))
        word, arguments = symbols[:, 0], symbols[:, 1:, :COLOURS]
        colours, filled = old.flatten(1, 2), survey.filled.flatten(1)
        named = colours @ arguments.mT
        seen = torch.cat([survey.looks(), colours, named], -1)
        marks = (self.marks(seen) + seen @ self.own_marks(word)).sigmoid()
        wins = survey.contest(survey.crowds[..., :-1] @ (self.scores + self.own_scores(word)))
        known = torch.cat([seen, survey.sums(marks).log1p(), wins], -1)
        hidden = (self.look(known) + self.lean(word)[:, None]).relu()

        reach = torch.where(filled > 0, *self.reach(word).chunk(2, 1))
        reach = reach + (torch.cat([wins, named], -1) @ self.choose(word))[..., 0]
        moved = self.move(survey, old, sizes, word, reach).flatten(1, 2)

        stays = (moved * colours).sum(-1, keepdim=True)
        parts = [known, hidden, moved[..., :1], stays, *(e.flatten(1, 2) for e in edges(sizes))]
        weights = self.paint(word)
        # A softmax over a short last axis is several times slower, so cells come last.
        strokes = torch.baddbmm(weights[:, -1:].mT, weights[:, :-1].mT, torch.cat(parts, -1).mT)
        brushes, for_sights, for_chosen, inks = strokes.float().split(BRUSHES, 1)
        winners = (wins * filled[..., None]).mT @ colours
        winners = winners / (winners.sum(-1, keepdim=True) + 1e-3)
        tally = inks.new_zeros(len(inks), CLASSES, inks.shape[-1])
        votes = tally.scatter_add(1, survey.sights.mT, for_sights)[:, :COLOURS] + inks
        votes = votes + torch.cat([arguments, winners], 1).mT @ for_chosen
        kept, restored, voted = brushes.softmax(1).split(1, 1)
        return (kept * moved.mT + restored * colours.mT + voted * votes.softmax(1)).mT.reshape_as(
            old
        )


class GeneralExecutor(StepwiseExecutor):
    phrase = PHRASE
    kind_of_step = GeneralStep
