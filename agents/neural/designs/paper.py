"""The networks of Capone (2026): convolutions with axial attention, updated once per symbol."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from ....envs.referential.grids import CLASSES
from ..interfaces import Dimensions, ExecutorNetwork, Perception
from ..layers import Attention, EdgeLinear, Film, feed_forward, learned, one_hot
from ..recipe import Networks

HEADS = 4


class AxialBlock(nn.Module):
    """A residual block of convolutions, row attention, column attention and a feed-forward layer.

    Cells are (grids, side, side, width).
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.GroupNorm(8, width) for _ in range(4))
        self.films = nn.ModuleList(Film(width, width) for _ in range(4))
        self.convolutions = nn.Sequential(
            nn.Conv2d(width, width, 3, padding=1), nn.GELU(), nn.Conv2d(width, width, 3, padding=1)
        )
        self.rows = Attention(width, HEADS)
        self.columns = Attention(width, HEADS)
        self.feed_forward = feed_forward(width, 4 * width, nn.GELU)

    def forward(self, cells: Tensor, condition: Tensor) -> Tensor:
        parts = (self._convolve, self._attend_rows, self._attend_columns, self.feed_forward)
        for part, norm, film in zip(parts, self.norms, self.films, strict=True):
            cells = cells + part(film(norm(cells.movedim(-1, 1)).movedim(1, -1), condition))
        return cells

    def _convolve(self, cells: Tensor) -> Tensor:
        return self.convolutions(cells.movedim(-1, 1)).movedim(1, -1)

    def _attend_rows(self, cells: Tensor) -> Tensor:
        return self.rows(cells.flatten(0, 1)).view(cells.shape)

    def _attend_columns(self, cells: Tensor) -> Tensor:
        return self.columns(cells.transpose(1, 2).flatten(0, 1)).view(cells.shape).transpose(1, 2)


class PaperPerception(Perception):
    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__()
        self.width = width = networks.width
        self.colours = EdgeLinear(CLASSES, width, std=1.0)
        self.positions = learned(dimensions.canvas, dimensions.canvas, width, std=0.02)
        self.mix = nn.Linear(2 * width, width)
        # The blocks are the executor's in form, but there is no symbol to condition them on.
        self.condition = learned(1, width, std=0.02)
        self.blocks = nn.ModuleList(AxialBlock(width) for _ in range(networks.speaker_blocks))
        self.downsample = nn.Sequential(
            nn.Conv2d(width, width, 3, stride=2, padding=1),
            nn.GELU(),
            nn.Conv2d(width, width, 3, stride=2, padding=1),
        )
        self.query = learned(1, 1, width, std=0.02)
        self.pool = nn.MultiheadAttention(width, HEADS, batch_first=True)
        self.across_pairs = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, HEADS, 4 * width, 0.0, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(2)
        )

    def encode(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        both = [self.colours(one_hot(grid, CLASSES)) + self.positions for grid in (inputs, outputs)]
        cells = self.mix(torch.cat(both, -1))
        for block in self.blocks:
            cells = block(cells, self.condition)
        coarse = self.downsample(cells.movedim(-1, 1)).flatten(2).transpose(1, 2)
        query = self.query.expand(len(coarse), -1, -1)
        return self.pool(query, coarse, coarse, need_weights=False)[0][:, 0]

    def combine(self, encoded: Tensor, shown: Tensor) -> Tensor:
        for layer in self.across_pairs:
            encoded = layer(encoded, src_key_padding_mask=~shown)
        return (encoded * shown[..., None]).sum(1) / shown.sum(1, keepdim=True)


class PaperExecutor(ExecutorNetwork):
    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__()
        width = networks.width
        self.colours = EdgeLinear(CLASSES, width, std=1.0)
        self.positions = learned(dimensions.canvas, dimensions.canvas, width, std=0.02)
        self.symbols = EdgeLinear(dimensions.symbol_width, width, std=1.0)
        self.steps = learned(dimensions.length, width, std=1.0)
        self.blocks = nn.ModuleList(AxialBlock(width) for _ in range(networks.executor_blocks))
        self.norm = nn.LayerNorm(width)
        self.read_out = EdgeLinear(width, CLASSES, std=0.02)

    def forward(self, message: Tensor, query: Tensor) -> Tensor:
        *_, cells = self._states(message, query)
        return self._decode(cells)

    def trace(self, message: Tensor, query: Tensor) -> Tensor:
        """Return the answer after each symbol, as (episodes, length, canvas, canvas, 11)."""
        return torch.stack([self._decode(cells) for cells in self._states(message, query)], 1)

    def _states(self, message: Tensor, query: Tensor) -> Iterator[Tensor]:
        cells = self.colours(one_hot(query, CLASSES)) + self.positions
        for condition in (self.symbols(message) + self.steps).unbind(1):
            for block in self.blocks:
                cells = block(cells, condition)
            yield cells

    def _decode(self, cells: Tensor) -> Tensor:
        return self.read_out(self.norm(cells)).float().log_softmax(-1)
