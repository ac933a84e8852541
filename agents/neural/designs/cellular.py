"""A design for real rules: a deep network over cells, which knows a colour by how common it is."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ....envs.referential.grids import CLASSES, COLOURS, PAD
from ..interfaces import Dimensions, ExecutorNetwork, Perception
from ..layers import EdgeLinear, Film, feed_forward, mean_and_max, normalise, one_hot, residuals
from ..recipe import Networks
from ..views import DIHEDRAL, Views
from .census import COUNTS
from .compact import CompactBlock
from .comparing import growth
from .survey import GROUPS, LOOKS, SIGHTS, Survey

MARKS = 8
DIRECTIONS = 4
SOURCES = DIHEDRAL + SIGHTS
"""How many colours a cell can copy without pointing: those of its views, and those that it sees."""
POINTER_GAIN = 4.0
"""A scale that lets a colour that is pointed at outvote the others early in training."""


def colour_ranks(*grids: Tensor) -> Tensor:
    """Rank the colours by their cells in the first grids, and break ties by the later ones.

    The result is (grids, CLASSES). The commonest colour has rank 0, and `PAD` stays `PAD`.
    """
    amounts = torch.zeros((), device=grids[0].device)
    for each in grids:
        amounts = amounts * (each[0].numel() + 1) + one_hot(each, COLOURS).sum((1, 2))
    ranks = amounts.argsort(dim=1, descending=True, stable=True).argsort(1)
    return functional.pad(ranks, (0, 1), value=PAD)


def _ranked(grids: Tensor, ranks: Tensor) -> Survey:
    """Survey grids with ranks for colours, so that the commonest colour is the background."""
    return Survey(ranks.gather(1, grids.flatten(1)).view_as(grids))


class CellEmbedding(nn.Module):
    """Embeds each cell's colour, the rank of that colour, the cell's looks and its place."""

    def __init__(self, canvas: int, width: int) -> None:
        super().__init__()
        self.colours = EdgeLinear(CLASSES, width, std=0.2)
        self.ranks = EdgeLinear(CLASSES, width, std=0.5)
        self.looks = EdgeLinear(LOOKS, width, std=0.15)
        self.counts = EdgeLinear(COUNTS * canvas, width, std=0.1)
        self.size = EdgeLinear(2 * canvas, width, std=0.1)

    def forward(self, grids: Tensor, survey: Survey) -> Tensor:
        return (
            self.colours(one_hot(grids.flatten(1), CLASSES))
            + self.ranks(one_hot(survey.grids.flatten(1), CLASSES))
            + self.looks(survey.looks())
            + self.counts(one_hot(survey.counts().mT, survey.side).flatten(2))
            + self.size(one_hot(survey.sizes - 1, survey.side).flatten(1))[:, None]
        ).float()


class Exchange(nn.Module):
    """Tells each cell of its neighbours, and of the marked cells in its groups and directions."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.near = nn.Conv2d(width, width, 3, padding=1)
        self.marks = nn.Linear(width, MARKS)
        self.far = nn.Linear((GROUPS + DIRECTIONS + 1) * MARKS, width)
        self.merge = nn.Linear(width, width)

    def forward(self, cells: Tensor, survey: Survey) -> Tensor:
        """Return what to add to cells (grids, cells, width)."""
        near = self.near(cells.unflatten(1, (survey.side, -1)).movedim(-1, 1)).movedim(1, -1)
        scores = self.marks(cells).float()
        marks = (2 * scores - 2).sigmoid() * survey.inside.flatten(1)[..., None]
        square, counted = marks.unflatten(1, (survey.side, -1)), [survey.sums(marks)]
        for axis in (1, 2):
            counted += square.cumsum(axis), square.flip(axis).cumsum(axis).flip(axis)
        counts = torch.cat([each.reshape(*cells.shape[:2], -1) for each in counted], -1)
        # On a CPU, `log1p` takes several times as long.
        far = self.far(torch.cat([(1 + counts).log(), survey.contest(scores)], -1))
        return self.merge(functional.gelu(near.flatten(1, 2) + far))


class CellularBlock(nn.Module):
    """Two exchanges and a transformer block, all of which the plan steers."""

    def __init__(self, cell: int, plan: int) -> None:
        super().__init__()
        self.exchanges = nn.ModuleList(Exchange(cell) for _ in range(2))
        self.films = nn.ModuleList(Film(plan, cell) for _ in self.exchanges)
        self.attend = CompactBlock(cell, plan)

    def forward(self, cells: Tensor, survey: Survey, plan: Tensor) -> Tensor:
        for film, exchange in zip(self.films, self.exchanges, strict=True):
            cells = cells + exchange(film(normalise(cells), plan), survey)
        return self.attend(cells, plan)


class CellularPerception(Perception):
    """Lays the output over the input, lets the cells exchange what they see, and pools them."""

    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__()
        self.width = width = networks.width
        cell, canvas = networks.speaker_cell_width, dimensions.canvas
        self.views = Views(canvas, DIHEDRAL)
        self.before, self.after = CellEmbedding(canvas, cell), CellEmbedding(canvas, cell)
        self.agreement = EdgeLinear(SOURCES, cell, std=0.3)
        self.blocks = nn.ModuleList(Exchange(cell) for _ in range(networks.speaker_blocks))
        self.refine = feed_forward(cell, 2 * cell)
        self.cells = nn.Linear(4 * cell, width)
        blank = Survey(torch.zeros(1, canvas, canvas, dtype=torch.long))
        self.facts = EdgeLinear(_facts(blank, blank).shape[1], width, std=0.1)
        self.palettes = EdgeLinear(3 * COLOURS, width, std=0.1)
        self.per_pair = residuals(width, 1)
        self.per_rule = nn.Sequential(nn.Linear(2 * width, width), residuals(width, 1))

    def encode(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        ranks = colour_ranks(inputs, outputs)
        before, after = _ranked(inputs, ranks), _ranked(outputs, ranks)
        agrees = (_sources(self.views, before) == after.grids.flatten(1)[..., None]).float()
        cells = self.before(inputs, before) + self.after(outputs, after) + self.agreement(agrees)
        for block in self.blocks:
            cells = cells + block(normalise(cells), before)
        cells = (cells + self.refine(normalise(cells))).relu()
        masks = torch.stack([before.inside, after.inside, inputs != outputs], 1).flatten(2).float()
        shares = masks / masks.sum(-1, keepdim=True).clamp(min=1)
        pooled = [(shares @ cells).flatten(1), (cells * masks.amax(1)[..., None]).amax(1)]
        was, now = (one_hot(grids, COLOURS).amax((1, 2)) for grids in (inputs, outputs))
        pair = self.cells(normalise(torch.cat(pooled, -1)))
        pair = pair + self.facts(_facts(before, after))
        pair = pair + self.palettes(torch.cat([was, now, was * now], 1))
        return normalise(self.per_pair(pair))

    def combine(self, encoded: Tensor, shown: Tensor) -> Tensor:
        return normalise(self.per_rule(mean_and_max(encoded, shown)))


class CellularExecutor(ExecutorNetwork):
    """An executor whose every layer is steered by the whole message.

    Each cell votes for fixed colours, for ranks, for the colours of its sources, and for the colour
    of an input cell that it points at.
    """

    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__()
        width, cell = networks.width, networks.executor_cell_width
        self.symbols = EdgeLinear(dimensions.length * dimensions.symbol_width, width, std=0.3)
        self.plan = residuals(width, 2)
        self.views = Views(dimensions.canvas, DIHEDRAL)
        self.embed = CellEmbedding(dimensions.canvas, cell)
        self.blocks = nn.ModuleList(
            CellularBlock(cell, width) for _ in range(networks.executor_blocks)
        )
        self.last_film = Film(width, cell)
        self.point = nn.Linear(cell, 2 * cell)
        self.read_out = EdgeLinear(cell, 2 * CLASSES + SOURCES + 1, std=0.02)

    def forward(self, message: Tensor, query: Tensor) -> Tensor:
        plan, ranks = normalise(self.plan(self.symbols(message.flatten(1)))), colour_ranks(query)
        survey = _ranked(query, ranks)
        cells = self.embed(query, survey)
        for block in self.blocks:
            cells = block(cells, survey, plan)
        cells = self.last_film(normalise(cells), plan)
        asks, offers = self.point(cells).chunk(2, -1)
        attention = (asks * asks.shape[-1] ** -0.5 @ offers.mT).softmax(-1)
        pointed = attention @ one_hot(survey.grids.flatten(1), CLASSES)
        parts = self.read_out(cells).float().split([CLASSES, CLASSES, SOURCES, 1], -1)
        fixed, by_rank, for_sources, for_pointed = parts
        by_rank = by_rank.scatter_add(-1, _sources(self.views, survey), for_sources)
        by_rank = by_rank + POINTER_GAIN * (1 + for_pointed) * pointed
        logits = fixed + by_rank.gather(-1, ranks[:, None].expand_as(fixed))
        return logits.log_softmax(-1).unflatten(1, (survey.side, -1))


def _sources(views: Views, survey: Survey) -> Tensor:
    """Return the colours that each cell can copy, as (grids, cells, SOURCES)."""
    return torch.cat([views(survey.grids).flatten(2).mT, survey.sights], -1)


def _facts(before: Survey, after: Survey) -> Tensor:
    """Describe how each pair's size changes, and how the amount of each colour does."""
    amounts = before.amounts.log1p(), after.amounts.log1p(), (after.amounts - before.amounts).sign()
    return torch.cat([fact.flatten(1).float() for fact in (*growth(before, after), *amounts)], 1)
