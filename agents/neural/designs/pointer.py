"""The pointer design's executor: it never draws a colour, but points at where to fetch it.

The message picks a dihedral view of the query. In each of a few passes, one shared network lets
every cell point at another. The grid is then laid out on the canvas, retouched, and recoloured.

Every choice is soft, so a grid is (episodes, rows, columns, 11): each cell's probabilities of the
colours 1 to 9 and of two inks, which the last step turns into colours. The rest is background.
"""

import torch
from torch import Tensor, nn

from ....envs.referential.grids import COLOURS, PAD
from ..interfaces import Dimensions, ExecutorNetwork
from ..layers import (
    EdgeLinear,
    Film,
    LineBlock,
    binary_digits,
    learned,
    normalise,
    one_hot,
    residuals,
)
from ..recipe import Networks
from ..views import DIHEDRAL, Views
from .matching import TALLY_WIDTH, tally

HUES = COLOURS - 1
INKS = 2
PAINTS = HUES + INKS
STROKES = 2 + INKS
"""How many choices a cell has: it keeps what it has, is erased, or takes an ink."""
PAINT_WIDTH = 48
RETOUCH_WIDTH = 16
HEAD_START = 3.0
"""The logit by which every choice begins in favour of changing nothing."""


def blend(weights: Tensor, grid: Tensor) -> Tensor:
    """Multiply in full precision, since the background is the small remainder of a sum near 1."""
    with torch.autocast(grid.device.type, enabled=False):
        return weights.float() @ grid.float()


def stroke(grid: Tensor, logits: Tensor) -> Tensor:
    """Apply each cell's choice among the `STROKES`."""
    chances = logits.float().softmax(-1)
    return grid * chances[..., :1] + nn.functional.pad(chances[..., 2:], (HUES, 0))


def choice(width: int, options: int, favourite: int) -> EdgeLinear:
    table = EdgeLinear(width, options, std=0.02)
    nn.init.constant_(table.bias[favourite], HEAD_START)
    return table


class SymbolEmbedding(nn.Module):
    """Embeds each symbol whole, and those of the first half by their binary digits too."""

    digits: Tensor

    def __init__(self, dimensions: Dimensions, width: int) -> None:
        super().__init__()
        self.spelled = dimensions.length - dimensions.length // 2
        self.register_buffer("digits", binary_digits(dimensions.symbol_width).T, persistent=False)
        self.whole = EdgeLinear(dimensions.length * dimensions.symbol_width, width, std=0.03)
        self.by_digit = EdgeLinear(self.spelled * self.digits.shape[1], width, std=0.15)

    def forward(self, message: Tensor) -> Tensor:
        digits = message[:, : self.spelled] @ self.digits
        return self.whole(message.flatten(1)) + self.by_digit(digits.flatten(1))


class Pass(nn.Module):
    """One pass of the executor, in which each cell copies a cell that it points at, or paints."""

    steps: Tensor

    def __init__(self, networks: Networks, tile: int) -> None:
        super().__init__()
        cell, width = networks.executor_cell_width, networks.width
        self.paints = EdgeLinear(PAINTS, cell, std=0.02)
        self.features = EdgeLinear(2 + TALLY_WIDTH, cell, std=0.5)
        self.positions = learned(tile, tile, cell, std=0.2)
        self.blocks = nn.ModuleList(
            LineBlock(tile, cell, 4 * cell, width) for _ in range(networks.executor_blocks)
        )
        self.film = Film(width, cell)
        self.down, self.across = (choice(cell, 2 * tile - 1, tile - 1) for _ in range(2))
        self.strokes = choice(cell, STROKES, 0)
        steps = torch.arange(tile) - torch.arange(tile)[:, None] + tile - 1
        self.register_buffer("steps", steps, persistent=False)

    def forward(self, grid: Tensor, inside: Tensor, instruction: Tensor) -> Tensor:
        flat = grid.flatten(1, 2)
        frequency = blend(flat, tally(flat.sum(1).detach())).unflatten(1, grid.shape[1:3])
        features = torch.cat([inside, grid.sum(-1, keepdim=True), frequency / 2], -1)
        cells = self.features(features) + self.paints(grid) + self.positions
        for block in self.blocks:
            cells = block(cells, instruction)
        cells = self.film(normalise(cells, 3), instruction)
        shape = (*grid.shape[:3], -1)
        rows = self.down(cells).float().softmax(-1).gather(-1, self.steps[:, None].expand(shape))
        columns = self.across(cells).float().softmax(-1).gather(-1, self.steps.expand(shape))
        pointers = (rows[..., :, None] * columns[..., None, :]).flatten(3).flatten(1, 2)
        return stroke(blend(pointers, flat).view_as(grid), self.strokes(cells)) * inside


class AnswerShaper(nn.Module):
    """Chooses the answer's size, and the source of each of its rows and columns."""

    def __init__(self, width: int, tile: int, canvas: int) -> None:
        super().__init__()
        self.instructions = nn.Linear(width, 2 * width)
        self.profile = EdgeLinear(3 * tile, width, std=0.3)
        self.think = residuals(width, 3)
        self.length = EdgeLinear(width, canvas, std=0.02)
        self.sources = EdgeLinear(width, canvas * (tile + 1), std=0.02)
        nn.init.eye_(self.sources.bias.view(canvas, -1)).data.mul_(HEAD_START)

    def forward(self, grid: Tensor, maps: Tensor, plan: Tensor) -> tuple[Tensor, Tensor]:
        """Lay the grid out on the canvas, and return each cell's chance of lying inside the answer.

        `maps` (episodes, tile, tile, 3) are the cells inside the query, coloured in it, and now.
        """
        profiles = torch.stack([maps.amax(2), maps.amax(1)], 1).flatten(2)
        axes = self.instructions(plan).unflatten(-1, (2, -1)) + self.profile(profiles)
        axes = normalise(self.think(axes))
        reach = self.length(axes).float().softmax(-1).flip(-1).cumsum(-1).flip(-1)
        sources = self.sources(axes).float().view(*reach.shape, -1).softmax(-1)[..., :-1]
        columns = blend(sources[:, 1], grid.transpose(1, 2).flatten(2)).unflatten(2, (-1, PAINTS))
        grid = blend(sources[:, 0], columns.transpose(1, 2).flatten(2)).unflatten(2, (-1, PAINTS))
        return grid, (reach[:, 0, :, None] * reach[:, 1, None, :])[..., None]


class Retouch(nn.Module):
    """Chooses a stroke for each cell of the answer, from its 3 by 3 neighbourhood."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.look = nn.Conv2d(2, RETOUCH_WIDTH, 3, padding=1)
        self.film = Film(width, RETOUCH_WIDTH)
        self.strokes = choice(RETOUCH_WIDTH, STROKES, 0)

    def forward(self, grid: Tensor, inside: Tensor, plan: Tensor) -> Tensor:
        maps = torch.cat([grid.sum(-1, keepdim=True) * inside, inside], -1)
        cells = self.look(2 * maps.movedim(-1, 1)).movedim(1, -1)
        return stroke(grid, self.strokes(self.film(cells, plan).relu()))


class Recolour(nn.Module):
    """Chooses the final colour that each colour and ink becomes."""

    def __init__(self, width: int, symbols: int) -> None:
        super().__init__()
        self.mentions = EdgeLinear(symbols, PAINTS * PAINT_WIDTH, std=0.02)
        self.plan = nn.Linear(width, PAINT_WIDTH)
        self.counts = EdgeLinear(2 * TALLY_WIDTH, PAINT_WIDTH, std=0.3)
        self.inks = learned(INKS, PAINT_WIDTH, std=1.0)
        self.think = residuals(PAINT_WIDTH, 2)
        self.match = nn.Linear(PAINT_WIDTH, 2 * PAINT_WIDTH)
        self.stay = choice(PAINT_WIDTH, 1, 0)

    def forward(self, counts: Tensor, message: Tensor, plan: Tensor) -> Tensor:
        """Return the chance that each paint becomes each hue, as (episodes, PAINTS, HUES).

        `counts`, (episodes, 2, PAINTS), are those of the paints in the query and in the answer.
        """
        paints = (
            self.mentions(message.flatten(1)).unflatten(-1, (PAINTS, -1))
            + self.counts(tally(counts).transpose(1, 2).flatten(2))
            + self.plan(plan)[:, None]
            + nn.functional.pad(self.inks, (0, 0, HUES, 0))
        )
        paints = normalise(self.think(paints))
        asks, offers = self.match(paints).chunk(2, -1)
        logits = asks @ offers[:, :HUES].transpose(1, 2) / PAINT_WIDTH**0.5
        itself = torch.eye(PAINTS, HUES, device=plan.device)
        return (logits + self.stay(paints) * itself).softmax(-1)


class PointerExecutor(ExecutorNetwork):
    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__()
        tile, width = dimensions.largest_input, networks.width
        symbols = dimensions.length * dimensions.symbol_width
        self.views = Views(tile, DIHEDRAL)
        self.plan = nn.Sequential(SymbolEmbedding(dimensions, width), residuals(width, 3))
        self.view = EdgeLinear(width, DIHEDRAL, std=0.02)
        self.instructions = nn.ModuleList(nn.Linear(width, width) for _ in range(networks.passes))
        self.move = Pass(networks, tile)
        self.layout = AnswerShaper(width, tile, dimensions.canvas)
        self.retouch = Retouch(width)
        self.recolour = Recolour(width, symbols)

    def forward(self, message: Tensor, query: Tensor) -> Tensor:
        plan = normalise(self.plan(message))
        start, inside = self._choose_view(query, plan)
        grid = start
        for instruction in self.instructions:
            grid = self.move(grid, inside, instruction(plan))
        maps = torch.stack([inside[..., 0], start.sum(-1), grid.sum(-1)], -1)
        grid, inside = self.layout(grid, maps, plan)
        grid = self.retouch(grid, inside.detach(), plan)
        counts = torch.stack([start.sum((1, 2)), (grid * inside).sum((1, 2))], 1).detach()
        hues = blend(grid.flatten(1, 2), self.recolour(counts, message, plan))
        hues = hues.unflatten(1, grid.shape[1:3])
        colours = torch.cat([1 - hues.sum(-1, keepdim=True), hues], -1)
        return (torch.cat([colours * inside, 1 - inside], -1).clamp(min=0) + 1e-5).log()

    def _choose_view(self, query: Tensor, plan: Tensor) -> tuple[Tensor, Tensor]:
        """Return the chosen view as a soft grid, and each cell's chance of being inside it."""
        views = self.views(query)
        chances = self.view(plan).float().softmax(-1)[:, None]
        cells = blend(chances, one_hot(views, PAD + 1).flatten(2)).view(
            -1, *views.shape[2:], PAD + 1
        )
        return nn.functional.pad(cells[..., 1:PAD], (0, INKS)), 1 - cells[..., PAD:]
