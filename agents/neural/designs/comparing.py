"""The stepwise design's perception: it compares the census of each output with its input's."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ....envs.referential.grids import COLOURS, PAD
from ..interfaces import Dimensions, Perception
from ..layers import EdgeLinear, mean_and_max, normalise, residuals
from ..recipe import Networks
from ..views import resize, sizes
from .census import COORDINATES, Census

SHARPNESS = 16
"""The power to which an overlap is raised, so that it is near 0 unless almost exact."""
FACT_SCALE = 1 / 8


class ComparingPerception(Perception):
    """Reads fixed facts about a pair through one layer, and its cells through a small MLP."""

    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__()
        self.width = width = networks.width
        cell = networks.speaker_cell_width
        blank = torch.zeros(1, dimensions.canvas, dimensions.canvas, dtype=torch.long)
        facts, cells, _ = compare(blank, blank)
        self.facts = EdgeLinear(facts.shape[-1], width, std=0.2)
        self.cell = nn.Sequential(
            nn.Linear(cells.shape[-1], cell), nn.ReLU(), nn.Linear(cell, cell)
        )
        self.cells = nn.Linear(2 * cell, width)
        self.per_pair = residuals(width, networks.speaker_blocks)
        self.per_rule = nn.Sequential(nn.Linear(2 * width, width), residuals(width, 2))

    def encode(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        facts, cells, inside = compare(inputs, outputs)
        pooled = normalise(mean_and_max(self.cell(cells), inside))
        return normalise(self.per_pair(self.facts(FACT_SCALE * facts) + self.cells(pooled)))

    def combine(self, encoded: Tensor, shown: Tensor) -> Tensor:
        return normalise(self.per_rule(mean_and_max(encoded, shown)))


def compare(inputs: Tensor, outputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the facts about each pair, the features of its input's cells, and a mask of those."""
    largest = largest_side(inputs)
    before, after = Census(resize(inputs, largest)), Census(outputs)
    was, now = (histograms(census, after.side + after.side % 2) for census in (before, after))
    facts = [
        *matches(was, now),
        *_palette(before, was),
        *_palette(after, now),
        *_recolouring(before, after),
        *growth(before, after),
    ]
    under = Census(torch.where(before.inside, resize(outputs, largest), PAD))
    same = (before.grids == under.grids)[..., None]
    cells = torch.cat([before.traits(), under.traits(), before.colours, under.colours, same], -1)
    flat = torch.cat([fact.flatten(1).float() for fact in facts], 1)
    # An absent pair is all padding. It is given one cell, so that its features are finite.
    inside = functional.pad(before.inside.flatten(1)[:, 1:], (1, 0), value=True)
    return flat, cells.flatten(1, 2), inside


def largest_side(grids: Tensor) -> int:
    """Return a side that holds all the grids. On a GPU it is the canvas, which needs no waiting."""
    return grids.shape[-1] if grids.is_cuda else int(torch.stack(sizes(grids)).max().clamp(min=1))


def histograms(census: Census, bins: int) -> Tensor:
    """Return histograms of each colour's cells by position, as (grids, places, 9, bins).

    There is one for each count of the census, and for the distance from each far edge.
    """
    counts = census.counts()
    places = torch.cat([counts, census.sizes[..., None] - 1 - counts[:, COORDINATES]], 1)
    filled = census.filled.flatten(1)[:, None].expand_as(places)
    slots = filled * ((census.grids.flatten(1)[:, None] - 1) * bins + places)
    found = places.new_zeros((*places.shape[:2], (COLOURS - 1) * bins))
    return found.scatter_add(2, slots, filled).unflatten(2, (-1, bins)).float()


def matches(was: Tensor, now: Tensor) -> list[Tensor]:
    """Measure how well each input histogram matches each output one: as is, shifted or halved."""
    edges = _from_edges(now)
    halved = edges.unflatten(-1, (-1, 2)).sum(-1)
    variants = [now, functional.pad(edges, (-1, 1)), functional.pad(halved, (0, halved.shape[-1]))]
    wide = torch.cat(variants, 1)
    pairs = (was, wide), (was.sum(2), wide.sum(2)), (edges, now)
    overlaps = torch.cat([_overlaps(*pair) for pair in pairs], 1)
    return [2 * overlaps - 1, overlaps**SHARPNESS]


def _from_edges(places: Tensor) -> Tensor:
    """The histograms by distance from the top, left, bottom and right."""
    return torch.cat([places[:, COORDINATES], places[:, -2:]], 1)


def edge_shares(census: Census, places: Tensor) -> Tensor:
    """Return each colour's share of each edge, as (grids, 4, 9)."""
    lengths = census.sizes.flip(1).repeat(1, 2).clamp(min=1)
    return _from_edges(places)[..., 0] / lengths[..., None]


def _overlaps(first: Tensor, second: Tensor) -> Tensor:
    """The Bhattacharyya coefficient of each histogram of one with each of the other."""
    first, second = (functional.normalize(h.flatten(2).sqrt(), dim=-1) for h in (first, second))
    return (first @ second.mT).flatten(1)


def _palette(census: Census, places: Tensor) -> list[Tensor]:
    """Return features of each colour: whether it is there, how much, and its share of each edge."""
    amounts, edges = census.amounts[:, 1:], edge_shares(census, places)
    return [amounts > 0, amounts.log1p() / 2, edges, census.extremes[..., 1:]]


def _recolouring(before: Census, after: Census) -> list[Tensor]:
    """Return features of which colours went and came, and which took another's share of cells."""
    was, now = before.amounts[:, 1:], after.amounts[:, 1:]
    lost, gained = (was > 0) & (now == 0), (now > 0) & (was == 0)
    scaled_was, scaled_now = was * now.sum(1, keepdim=True), now * was.sum(1, keepdim=True)
    alike = (scaled_was[:, :, None] == scaled_now[:, None]) & (was > 0)[:, :, None]
    return [lost, gained, lost[:, :, None] & gained[:, None], alike, (now - was).sign()]


def growth(before: Census, after: Census) -> list[Tensor]:
    """The ratios of sizes, spans and numbers of coloured cells, and which are 1, 2 or 4."""
    was, now = (
        torch.cat([c.sizes, c.spans, c.lines[:, 0].sum(-1, keepdim=True)], 1).clamp(min=1)
        for c in (before, after)
    )
    ratios = (now[:, :, None] / was[:, None]).flatten(1)
    return [ratios.log2() / 2, torch.stack([ratios == n for n in (1, 2, 4)], -1)]
