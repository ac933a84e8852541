"""Small layers that several designs use."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class EdgeLinear(nn.Linear):
    """A linear map at a network's edge, an embedding or a read-out, which Muon leaves to Adam."""

    def __init__(self, inputs: int, outputs: int, std: float) -> None:
        super().__init__(inputs, outputs)
        nn.init.normal_(self.weight, std=std)
        nn.init.zeros_(self.bias)


def learned(*shape: int, std: float) -> nn.Parameter:
    return nn.Parameter(torch.randn(shape) * std)


def one_hot(indices: Tensor, classes: int) -> Tensor:
    """Encode indices one-hot, in floating point, without torch's check that waits for the GPU."""
    return (indices[..., None] == torch.arange(classes, device=indices.device)).float()


def binary_digits(count: int) -> Tensor:
    """Write the integers below `count` in binary, with -1 for 0, as (digits, count)."""
    places = torch.arange((count - 1).bit_length())[:, None]
    return (torch.arange(count) >> places & 1) * 2.0 - 1


def normalise(features: Tensor, axes: int = 1) -> Tensor:
    """Layer normalisation of the last `axes` axes, with no parameters."""
    return functional.layer_norm(features, features.shape[-axes:])


def feed_forward(width: int, hidden: int, activation: type[nn.Module] = nn.ReLU) -> nn.Sequential:
    return nn.Sequential(nn.Linear(width, hidden), activation(), nn.Linear(hidden, width))


def mean_and_max(features: Tensor, shown: Tensor) -> Tensor:
    """Pool (episodes, n, ..., width) over the n that `shown` marks: (episodes, ..., 2 * width)."""
    shown = shown.view(*shown.shape, *[1] * (features.ndim - 2))
    mean = (features * shown).sum(1) / shown.sum(1)
    return torch.cat([mean, features.masked_fill(~shown, -torch.inf).amax(1)], -1)


class Residual(nn.Module):
    """A residual MLP."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = feed_forward(width, 2 * width)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layers(normalise(features))


def residuals(width: int, count: int) -> nn.Sequential:
    return nn.Sequential(*(Residual(width) for _ in range(count)))


class Film(nn.Module):
    """Scales and shifts the last axis by a condition (episodes, width). It starts as no change."""

    def __init__(self, condition: int, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(condition, 2 * width)
        nn.init.zeros_(self.linear.weight)
        nn.init.zeros_(self.linear.bias)

    def forward(self, features: Tensor, condition: Tensor) -> Tensor:
        both = self.linear(condition).view(len(condition), *[1] * (features.ndim - 2), -1)
        scale, shift = both.chunk(2, -1)
        return torch.addcmul(shift, features, 1 + scale)


class Attention(nn.Module):
    """Self-attention within each sequence of (sequences, tokens, width)."""

    def __init__(self, width: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        parts = self.project(tokens).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(*parts.unbind())
        return self.merge(attended.transpose(1, 2).flatten(2))


class LineBlock(nn.Module):
    """A block with one MLP over each row, one over each column, and then one over each cell.

    Cells are (grids, side, side, width). A condition, if there is one, steers all three.
    """

    def __init__(self, side: int, width: int, hidden: int, condition: int = 0) -> None:
        super().__init__()
        self.read = nn.ModuleList(nn.Linear(side * width, hidden) for _ in range(2))
        self.write = nn.ModuleList(nn.Linear(hidden, side * width) for _ in range(2))
        self.cell = feed_forward(width, 2 * width)
        if condition:
            self.steer = nn.Linear(condition, 2 * hidden)
            self.film = Film(condition, width)

    def forward(self, cells: Tensor, condition: Tensor | None = None) -> Tensor:
        normal = normalise(cells, 3)
        rows = self.read[0](normal.flatten(2))
        columns = self.read[1](normal.transpose(1, 2).flatten(2))
        if condition is not None:
            for_rows, for_columns = self.steer(condition)[:, None].chunk(2, -1)
            rows, columns = rows + for_rows, columns + for_columns
        rows = self.write[0](rows.relu()).view_as(cells)
        columns = self.write[1](columns.relu()).view_as(cells).transpose(1, 2)
        cells = cells + rows + columns
        normal = normalise(cells, 3)
        return cells + self.cell(normal if condition is None else self.film(normal, condition))
