import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from rulegym.agents.neural.views import DIHEDRAL, NEIGHBOURS, Views, fold, unfold
from rulegym.envs.referential import PAD, pad, unpad

VIEWS = Views(6)
grids = arrays(
    np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=6), elements=st.integers(0, 9)
)


def views_of(grid):
    return VIEWS(torch.tensor(pad([grid], 12)).long())[0].numpy()


@given(grids)
def test_the_first_views_are_the_grid_and_its_dihedral_images(grid):
    seen = [unpad(view).tolist() for view in views_of(grid)[:DIHEDRAL]]
    images = [np.rot90(face, turns).tolist() for face in (grid, grid[::-1]) for turns in range(4)]
    assert seen[0] == grid.tolist()
    assert sorted(seen) == sorted(images)


@given(grids)
def test_a_neighbour_beyond_the_edge_is_padding(grid):
    cells = dict(np.ndenumerate(grid))
    for view, (down, across) in zip(views_of(grid)[DIHEDRAL:], NEIGHBOURS, strict=True):
        assert all(view[y, x] == cells.get((y + down, x + across), PAD) for y, x in cells)


@given(st.integers(1, 6), st.integers(1, 3))
def test_a_token_holds_cells_a_tile_apart_and_unfolds_again(tile, across):
    side = tile * across
    cells = torch.arange(side * side).view(1, side, side)
    tokens = fold(cells, tile)
    assert tokens[0, -1].equal(cells[0, tile - 1 :: tile, tile - 1 :: tile].flatten())
    assert unfold(tokens, tile).equal(cells)
