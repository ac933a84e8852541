"""Canvases as tensors: their sizes, their folding onto a tile, and the fixed views of a grid."""

import itertools

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...envs.referential.grids import PAD

DIHEDRAL = 8
NEIGHBOURS = ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1))
VIEWS = DIHEDRAL + len(NEIGHBOURS)


def sizes(grids: Tensor) -> tuple[Tensor, Tensor]:
    """The heights and the widths of (..., side, side)."""
    return (grids[..., :, 0] != PAD).sum(-1), (grids[..., 0, :] != PAD).sum(-1)


def fold(cells: Tensor, tile: int) -> Tensor:
    """Fold (n, side, side, ...) into (n, tile * tile, folds, ...).

    Cells `tile` apart share a token.
    """
    tiles = cells.unflatten(2, (-1, tile)).unflatten(1, (-1, tile))
    return tiles.movedim((2, 4), (1, 2)).flatten(3, 4).flatten(1, 2)


def unfold(tokens: Tensor, tile: int) -> Tensor:
    """The inverse of `fold`."""
    across = round(tokens.shape[2] ** 0.5)
    tiles = tokens.unflatten(2, (across, across)).unflatten(1, (tile, tile))
    return tiles.movedim((1, 2), (2, 4)).flatten(3, 4).flatten(1, 2)


def resize(grids: Tensor, side: int) -> Tensor:
    """Add padding to canvases, or take it away, so that they are (..., side, side)."""
    extra = side - grids.shape[-1]
    return functional.pad(grids, (0, extra, 0, extra), value=PAD)


def paint(answers: Tensor) -> Tensor:
    """Turn log-probabilities (..., side, side, 11) into the most probable grids, padded."""
    side = answers.shape[-2]
    odds = answers[..., :PAD].logsumexp(-1) - answers[..., PAD]
    corner = odds.cumsum(-1).cumsum(-2).flatten(-2).argmax(-1)[..., None, None]
    along = torch.arange(side, device=answers.device)
    inside = (along[:, None] <= corner // side) & (along <= corner % side)
    return torch.where(inside, answers[..., :PAD].argmax(-1), PAD)


class Views(nn.Module):
    """Computes fixed views of a grid: itself, its seven other dihedral images, and neighbours."""

    sources: Tensor

    def __init__(self, side: int, count: int = VIEWS) -> None:
        super().__init__()
        self.side = side
        sources = torch.from_numpy(_sources(side)[:, :, :count].copy())
        self.register_buffer("sources", sources.flatten(2), persistent=False)

    def forward(self, grids: Tensor) -> Tensor:
        """Return the views, (grids, count, side, side), of canvases whose grids fit `side`."""
        grids = resize(grids, self.side)
        cells = functional.pad(grids.flatten(1), (0, 1), value=PAD)
        return cells.gather(1, self.sources[sizes(grids)]).unflatten(1, (-1, self.side, self.side))


def _sources(side: int) -> np.ndarray:
    """Return the cell that each view shows at each place, or one past the last cell for none.

    The axes are height, width, view, row and column.
    """
    nowhere = side * side
    sources = np.full((side + 1, side + 1, VIEWS, side, side), nowhere)
    for height, width in itertools.product(range(1, side + 1), repeat=2):
        grid = np.arange(nowhere).reshape(side, side)[:height, :width]
        framed = np.pad(grid, 1, constant_values=nowhere)
        images = [np.rot90(face, turns) for face in (grid, grid.T) for turns in range(4)]
        images += [framed[1 + y : 1 + y + height, 1 + x : 1 + x + width] for y, x in NEIGHBOURS]
        for view, image in zip(sources[height, width], images, strict=True):
            view[: image.shape[0], : image.shape[1]] = image
    return sources
