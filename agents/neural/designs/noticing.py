"""The general design's perception, which sees what happened apart from the colours involved."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ....envs.referential.grids import COLOURS, PAD
from ..interfaces import Dimensions, Perception
from ..layers import EdgeLinear, feed_forward, learned, mean_and_max, normalise, residuals
from ..recipe import Networks
from ..views import resize
from .comparing import FACT_SCALE, edge_shares, growth, histograms, largest_side, matches
from .survey import GROUPS, LOOKS, SIGHTS, Survey

COLOUR_WIDTH = 48
CONTESTS = 8
FORTUNES = 24
"""How many facts describe one colour in one pair."""


class NoticingPerception(Perception):
    """Perception in which one network serves every colour, so what it learns holds for all."""

    colour_width = COLOUR_WIDTH

    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__()
        self.rule_width = width = networks.width
        self.width, cell = width + COLOURS * COLOUR_WIDTH, networks.speaker_cell_width
        blank = Survey(torch.zeros(1, dimensions.canvas, dimensions.canvas, dtype=torch.long))
        self.facts = EdgeLinear(_facts(blank, blank)[0].shape[-1], width, std=0.2)
        self.scores = EdgeLinear(GROUPS - 1, CONTESTS, std=0.3)
        self.cell = nn.Linear(2 * (LOOKS + CONTESTS + SIGHTS) + 1, cell)
        self.near = nn.ModuleList(
            nn.Conv2d(cell, cell, 3, padding=1) for _ in range(networks.speaker_blocks)
        )
        self.refine = feed_forward(cell, 2 * cell)
        self.cells = nn.Linear(3 * cell, width)
        self.fortunes = EdgeLinear(FORTUNES, COLOUR_WIDTH, std=0.4)
        self.cells_by_colour = nn.Linear(2 * cell, COLOUR_WIDTH)
        self.per_colour = residuals(COLOUR_WIDTH, 1)
        self.colours_to_pair = nn.Linear(2 * COLOUR_WIDTH, width)
        self.per_pair = residuals(width, 1)
        self.across_pairs = nn.Sequential(
            nn.Linear(2 * COLOUR_WIDTH, COLOUR_WIDTH), residuals(COLOUR_WIDTH, 1)
        )
        self.per_rule = nn.Sequential(
            nn.Linear(2 * width + 2 * COLOUR_WIDTH, width), residuals(width, 2)
        )
        self.names = learned(COLOURS, COLOUR_WIDTH, std=0.02)

    def encode(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        largest = largest_side(inputs)
        before = Survey(resize(inputs, largest))
        under = Survey(torch.where(before.inside, resize(outputs, largest), PAD))
        facts, fortunes = _facts(before, Survey(outputs))
        cells, inside = self._cells(before, under), before.inside.flatten(1)[..., None]
        changed = (before.grids != under.grids).flatten(1)[..., None]
        pooled = [_mean(inside, cells)[:, 0], _mean(changed, cells)[:, 0], (cells * inside).amax(1)]
        by_colour = [_mean(each.colours.flatten(1, 2), cells) for each in (before, under)]
        colours = self.fortunes(fortunes) + self.cells_by_colour(torch.cat(by_colour, -1))
        colours = self.per_colour(colours)
        pair = self.facts(FACT_SCALE * facts) + self.cells(normalise(torch.cat(pooled, -1)))
        pair = self.per_pair(pair + self.colours_to_pair(_over_colours(colours)))
        return torch.cat([normalise(pair), normalise(colours, 2).flatten(1)], 1)

    def combine(self, encoded: Tensor, shown: Tensor) -> Tensor:
        pairs, colours = encoded[..., : self.rule_width], encoded[..., self.rule_width :]
        colours = self.across_pairs(mean_and_max(colours.unflatten(-1, (COLOURS, -1)), shown))
        rule = self.per_rule(torch.cat([mean_and_max(pairs, shown), _over_colours(colours)], -1))
        colours = normalise(colours - colours.mean(1, keepdim=True), 2) + self.names
        return torch.cat([normalise(rule), colours.flatten(1)], 1)

    def _cells(self, before: Survey, under: Survey) -> Tensor:
        """Encode each input cell with the output cell in its place, as (pairs, cells, width)."""
        parts = [(before.grids == under.grids).flatten(1)[..., None]]
        for one, other in ((before, under), (under, before)):
            colour = other.grids.flatten(1)[..., None]
            wins = one.contest(4 * self.scores(one.crowds[..., :-1]).float())
            parts += one.looks(), wins, (one.sights == colour) & (colour > 0) & (colour < PAD)
        cells = self.cell(torch.cat([part.float() for part in parts], -1))
        cells = cells.unflatten(1, (before.side, -1))
        for near in self.near:
            shown = normalise(cells).relu() * before.inside[..., None]
            cells = cells + near(shown.movedim(-1, 1)).movedim(1, -1)
        return (cells + self.refine(normalise(cells))).flatten(1, 2).relu()


def _facts(before: Survey, after: Survey) -> tuple[Tensor, Tensor]:
    """Return the facts that no recolouring changes, and those about each colour.

    They are (pairs, facts) and (pairs, COLOURS, FORTUNES).
    """
    places = [histograms(each, after.side + after.side % 2) for each in (before, after)]
    facts = [*matches(*places), *growth(before, after)]
    was, now = before.amounts[:, 1:], after.amounts[:, 1:]
    shares = [each / each.sum(1, keepdim=True).clamp(min=1) for each in (was, now)]
    fortunes = [was > 0, now > 0, (was > 0) & (now == 0), (now > 0) & (was == 0)]
    fortunes += was.log1p(), now.log1p(), (now - was).sign(), (shares[1] - shares[0]).sign()
    for old, new in ((was, now), shares):
        alike = (old[:, :, None] == new[:, None]) & (old > 0)[:, :, None]
        same = alike.diagonal(dim1=1, dim2=2)
        fortunes += same, alike.any(2) & ~same, alike.any(1) & ~same
    fortunes += shares
    for survey, found in zip((before, after), places, strict=True):
        fortunes += edge_shares(survey, found).unbind(1)
    by_colour = functional.pad(torch.stack([each.float() for each in fortunes], -1), (0, 0, 1, 0))
    return torch.cat([fact.flatten(1).float() for fact in facts], 1), by_colour


def _mean(masks: Tensor, cells: Tensor) -> Tensor:
    """Average the cells under each of the masks (pairs, cells, n), giving (pairs, n, width)."""
    masks = masks.float().mT
    return masks @ cells / masks.sum(-1, keepdim=True).clamp(min=1)


def _over_colours(colours: Tensor) -> Tensor:
    return normalise(torch.cat([colours.mean(1), colours.amax(1)], -1))
