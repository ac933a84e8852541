"""A cheap, general design: fixed views of each cell, folded onto few tokens, and one pass."""

import math

import torch
from torch import Tensor, nn

from ....envs.referential.grids import CLASSES
from ..interfaces import Dimensions, ExecutorNetwork, Perception
from ..layers import (
    Attention,
    EdgeLinear,
    Film,
    feed_forward,
    learned,
    mean_and_max,
    normalise,
    one_hot,
    residuals,
)
from ..recipe import Networks
from ..views import VIEWS, Views, fold, resize, sizes, unfold

LARGEST_UNFOLDED = 6


class Cells(nn.Module):
    """Embeds the views of each cell, its distances to the far edges, and `extra` features."""

    def __init__(self, canvas: int, width: int, extra: int = 0) -> None:
        super().__init__()
        across = 1 if canvas <= LARGEST_UNFOLDED else 2
        self.tile = math.ceil(canvas / across)
        self.side, self.folds = self.tile * across, across**2
        self.views = Views(self.side)
        self.colours = EdgeLinear(self.folds * VIEWS * CLASSES, width, std=0.02)
        # Colour operations are not learned unless a cell's own colour starts out loudest.
        nn.init.normal_(self.colours.weight.view(width, -1, VIEWS, CLASSES)[:, :, 0], std=0.8)
        self.geometry = EdgeLinear(4 * (self.side + 1), width, std=0.2)
        self.extra = EdgeLinear(self.folds * extra, width, std=0.2) if extra else nn.Identity()
        self.positions = learned(self.tile**2, width, std=0.2)

    def look(self, grids: Tensor) -> Tensor:
        """Return the colours in each cell's views, as (grids, tokens, folds, views)."""
        return fold(self.views(grids).movedim(1, -1), self.tile)

    def size(self, grids: Tensor) -> Tensor:
        """Return each grid's one-hot height and width, as (grids, 2 * (side + 1))."""
        return one_hot(torch.stack(sizes(grids), -1), self.side + 1).flatten(1)

    def forward(self, grids: Tensor, seen: Tensor) -> Tensor:
        """Embed grids as (grids, tokens, width). `seen` is their `look`, one-hot."""
        along = torch.arange(self.tile, device=grids.device)
        size = torch.stack(sizes(grids), -1)[:, None]
        to_edges = (size - torch.cartesian_prod(along, along)).clamp(min=0)
        geometry = one_hot(torch.cat([size.expand_as(to_edges), to_edges], -1), self.side + 1)
        return self.colours(seen.flatten(2)) + self.geometry(geometry.flatten(2)) + self.positions


class CompactPerception(Perception):
    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__()
        self.width = width = networks.width
        cell = networks.speaker_cell_width
        self.cells = Cells(dimensions.canvas, cell, extra=VIEWS)
        self.output_colours = EdgeLinear(self.cells.folds * CLASSES, cell, std=0.8)
        self.output_size = EdgeLinear(2 * (self.cells.side + 1), cell, std=0.2)
        self.per_cell = nn.Sequential(nn.Linear(cell, width), nn.GELU())
        self.per_pair = nn.Sequential(nn.Linear(2 * width, width), residuals(width, 1))
        self.per_rule = nn.Sequential(nn.Linear(2 * width, width), residuals(width, 2))

    def encode(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        views = self.cells.look(inputs)
        after = fold(resize(outputs, self.cells.side), self.cells.tile)
        tokens = (
            self.cells(inputs, one_hot(views, CLASSES))
            + self.cells.extra((views == after[..., None]).flatten(2).float())
            + self.output_colours(one_hot(after, CLASSES).flatten(2))
            + self.output_size(self.cells.size(outputs))[:, None]
        )
        tokens = self.per_cell(normalise(tokens))
        return normalise(self.per_pair(torch.cat([tokens.mean(1), tokens.amax(1)], -1)))

    def combine(self, encoded: Tensor, shown: Tensor) -> Tensor:
        return normalise(self.per_rule(mean_and_max(encoded, shown)))


class CompactBlock(nn.Module):
    """A transformer block whose features are scaled and shifted by a condition (FiLM)."""

    def __init__(self, width: int, condition: int) -> None:
        super().__init__()
        self.parts = nn.ModuleList([Attention(width), feed_forward(width, 4 * width)])
        self.films = nn.ModuleList(Film(condition, width) for _ in self.parts)

    def forward(self, tokens: Tensor, condition: Tensor) -> Tensor:
        for part, film in zip(self.parts, self.films, strict=True):
            tokens = tokens + part(film(normalise(tokens), condition))
        return tokens


class CompactExecutor(ExecutorNetwork):
    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__()
        width, cell = networks.width, networks.executor_cell_width
        self.canvas = dimensions.canvas
        self.cells = Cells(dimensions.canvas, cell)
        self.symbols = EdgeLinear(dimensions.length * dimensions.symbol_width, width, std=0.3)
        self.size = EdgeLinear(2 * (self.cells.side + 1), width, std=0.2)
        self.plan = residuals(width, 3)
        self.broadcast = nn.Linear(width, cell)
        self.blocks = nn.ModuleList(
            CompactBlock(cell, width) for _ in range(networks.executor_blocks)
        )
        self.read_out = EdgeLinear(cell, self.cells.folds * CLASSES, std=0.02)
        self.copy_gate = EdgeLinear(cell, self.cells.folds * VIEWS, std=0.02)

    def forward(self, message: Tensor, query: Tensor) -> Tensor:
        plan = self.symbols(message.flatten(1)) + self.size(self.cells.size(query))
        plan = normalise(self.plan(plan))
        views = self.cells.look(query)
        tokens = self.cells(query, one_hot(views, CLASSES)) + self.broadcast(plan)[:, None]
        for block in self.blocks:
            tokens = block(tokens, plan)
        tokens = normalise(tokens)
        logits = self.read_out(tokens).float().unflatten(-1, (-1, CLASSES))
        logits = logits.scatter_add(-1, views, self.copy_gate(tokens).float().view(views.shape))
        return unfold(logits, self.cells.tile)[:, : self.canvas, : self.canvas].log_softmax(-1)
