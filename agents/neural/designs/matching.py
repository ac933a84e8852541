"""The pointer design's perception: it matches the output against each dihedral view of the input.

Shape and colour are seen apart. One network, shared by the eight views, learns only which cells
have the same colour, never which colour. Another, shared by the ten colours, sees where and how
often its colour occurs. So what is learned for one orientation or colour holds for all.
"""

import math

import torch
from torch import Tensor, nn

from ....envs.referential.grids import COLOURS, PAD
from ..interfaces import Dimensions, Perception
from ..layers import EdgeLinear, LineBlock, learned, mean_and_max, normalise, one_hot, residuals
from ..recipe import Networks
from ..views import DIHEDRAL, Views, fold, resize

COLOUR_WIDTH = 32
TALLY_WIDTH = 5
NEARNESS = 0.5
"""The factor by which a match's initial weight falls with each cell of distance."""


def kinds(cells: Tensor) -> Tensor:
    """Return whether each cell is coloured, and whether it is padding, as (..., 2)."""
    return torch.stack([(cells > 0) & (cells != PAD), cells == PAD], -1).float()


def tally(counts: Tensor) -> Tensor:
    """Express the counts of colours, (..., colours), on five scales, as (..., colours, 5)."""
    shares = counts / (counts.sum(-1, keepdim=True) + 1e-2)
    relative = counts / (counts.amax(-1, keepdim=True) + 1e-2)
    return torch.stack([counts.clamp(max=1), counts.log1p(), shares, relative, relative**8], -1)


class Matches(nn.Module):
    """A layer in which each output cell sums where the input cells of its own colour lie."""

    offsets: Tensor

    def __init__(self, tile: int, side: int, width: int) -> None:
        super().__init__()
        self.tile = tile
        outputs = torch.cartesian_prod(torch.arange(side), torch.arange(side)).view(side, side, 2)
        inputs = outputs[:tile, :tile].flatten(0, 1)
        steps = fold(outputs[None], tile)[0, :, :, None] - inputs + tile - 1
        offsets = (steps[..., 0] * (side + tile) + steps[..., 1]).flatten(1)
        self.register_buffer("offsets", offsets, persistent=False)
        distances = torch.cartesian_prod(*[torch.arange(side + tile) - tile + 1] * 2).abs().sum(1)
        self.by_offset = learned((side + tile) ** 2, width, std=1.0)
        self.by_offset.data *= NEARNESS ** distances[:, None]
        self.by_position = learned(*offsets.shape, width, std=0.02)

    def forward(self, views: Tensor, outputs: Tensor) -> Tensor:
        """Match views (pairs, 8, cells) with folded outputs, giving (pairs, 8, cells, width)."""
        coloured = torch.where((outputs > 0) & (outputs != PAD), outputs, -1).to(torch.int8)
        same = coloured.transpose(0, 1)[:, :, None, :, None] == views.to(torch.int8)[:, :, None]
        places = nn.functional.embedding(self.offsets, self.by_offset) + self.by_position
        found = same.flatten(3).flatten(1, 2).to(places.dtype) @ places
        return found.transpose(0, 1).unflatten(0, (-1, DIHEDRAL))


class ShapeEncoder(nn.Module):
    """Encodes how a pair's output relates to each view of its input, as (pairs, 8, width)."""

    def __init__(self, networks: Networks, tile: int, side: int) -> None:
        super().__init__()
        cell, width = networks.speaker_cell_width, networks.width
        self.tile = tile
        self.views = Views(tile, DIHEDRAL)
        self.matches = Matches(tile, side, cell)
        self.before = EdgeLinear(2, cell, std=0.5)
        self.after = EdgeLinear(2 * (side // tile) ** 2, cell, std=0.5)
        self.positions = learned(tile * tile, cell, std=0.1)
        self.blocks = nn.Sequential(
            *(LineBlock(tile, cell, 4 * cell) for _ in range(networks.speaker_blocks))
        )
        self.gather = nn.Linear(tile * tile * cell, width)
        self.agreement = EdgeLinear(cell, width, std=0.5)
        self.refine = residuals(width, 1)

    def forward(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        views, after = self.views(inputs).flatten(2), fold(outputs, self.tile)
        common = self.after(kinds(after).flatten(2)) + self.positions
        found = self.matches(views, after)
        coloured = kinds(after)[..., 0].sum((1, 2)).clamp(min=1)
        agreement = self.agreement(found.sum(2) / coloured[:, None, None]).flatten(0, 1)
        cells = self.before(kinds(views)) + found + common[:, None]
        cells = self.blocks(cells.reshape(-1, self.tile, self.tile, cells.shape[-1]))
        pooled = self.gather(normalise(cells, 3).flatten(1)) + agreement
        return normalise(self.refine(pooled)).unflatten(0, (-1, DIHEDRAL))


class ColourEncoder(nn.Module):
    """Encodes what became of each colour in a pair, as (pairs, 10, COLOUR_WIDTH)."""

    def __init__(self, tile: int, side: int) -> None:
        super().__init__()
        self.tile = tile
        self.places = EdgeLinear(tile**2 + side**2, COLOUR_WIDTH, std=0.05)
        self.counts = EdgeLinear(2 * TALLY_WIDTH + 3, COLOUR_WIDTH, std=0.5)
        self.background = learned(COLOUR_WIDTH, std=1.0)
        self.refine = residuals(COLOUR_WIDTH, 2)

    def forward(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        grids = resize(inputs, self.tile), outputs
        masks = [one_hot(grid.flatten(1), COLOURS)[..., 1:].transpose(1, 2) for grid in grids]
        before, after = (mask.sum(-1) for mask in masks)
        change = torch.stack([after > before, after < before, after == before], -1)
        counts = torch.cat([tally(before), tally(after), change * (before > 0)[..., None]], -1)
        colours = self.counts(counts) + self.places(torch.cat(masks, -1))
        background = self.background + colours.mean(1, keepdim=True)
        return self.refine(torch.cat([background, colours], 1))


class ViewChoice(nn.Module):
    """Picks the view that fits best, and reduces (episodes, 8, width) to (episodes, width)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = EdgeLinear(width, 1, std=0.02)
        self.prior = nn.Parameter(2 * torch.eye(DIHEDRAL, 1))
        self.names = EdgeLinear(DIHEDRAL, width, std=0.3)
        # Attention that settles early on a wrong view would stay blind without a way around it.
        self.glance = nn.Linear(width, width // DIHEDRAL)
        self.around = nn.Linear(2 * width, width)

    def forward(self, views: Tensor) -> Tensor:
        belief = (self.score(views) + self.prior).softmax(1)
        around = self.around(torch.cat([self.glance(views).flatten(1), views.amax(1)], -1))
        return (belief * views).sum(1) + self.names(belief[..., 0]) + around


class MatchingPerception(Perception):
    colour_width = COLOUR_WIDTH

    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__()
        tile, width = dimensions.largest_input, networks.width
        self.side = tile * math.ceil(dimensions.canvas / tile)
        self.width = width + COLOURS * COLOUR_WIDTH
        self.shapes = ShapeEncoder(networks, tile, self.side)
        self.colours = ColourEncoder(tile, self.side)
        self.per_view = nn.Sequential(nn.Linear(2 * width, width), residuals(width, 2))
        self.choose_view = ViewChoice(width)
        self.per_colour = nn.Sequential(
            nn.Linear(2 * COLOUR_WIDTH, COLOUR_WIDTH), residuals(COLOUR_WIDTH, 1)
        )
        # Two colours that change places look alike, and a speaker must still tell them apart.
        self.colour_names = learned(COLOURS, COLOUR_WIDTH, std=0.05)
        self.colours_to_rule = nn.Linear(2 * COLOUR_WIDTH, width)
        self.rule = residuals(width, 2)
        self.rule_to_colours = nn.Linear(width, COLOUR_WIDTH)
        self.last_per_colour = residuals(COLOUR_WIDTH, 2)

    def encode(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        outputs = resize(outputs, self.side)
        parts = self.shapes(inputs, outputs), self.colours(inputs, outputs)
        return torch.cat([part.flatten(1) for part in parts], 1)

    def combine(self, encoded: Tensor, shown: Tensor) -> Tensor:
        split = COLOURS * COLOUR_WIDTH
        views = mean_and_max(encoded[..., :-split].unflatten(-1, (DIHEDRAL, -1)), shown)
        shape = self.choose_view(normalise(self.per_view(views)))
        colours = mean_and_max(encoded[..., -split:].unflatten(-1, (COLOURS, -1)), shown)
        colours = self.per_colour(colours) + self.colour_names
        summary = self.colours_to_rule(torch.cat([colours.mean(1), colours.amax(1)], -1))
        rule = normalise(self.rule(shape + summary))
        colours = self.last_per_colour(colours + self.rule_to_colours(rule)[:, None])
        return torch.cat(
            [rule, normalise(colours - colours.mean(1, keepdim=True), 2).flatten(1)], 1
        )
