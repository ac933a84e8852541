"""Small worlds of two layers, whose rules are written out in plain Python."""

import numpy as np

WALL, PLAYER, CRATE, COIN = 1, 2, 3, 4
GROUND, SOLID = 0, 1
ARROWS = np.array([(0, 1), (-1, 0), (1, 0), (0, -1)])
"""An unusual order, which has to be learned. Key 4 does nothing."""


def board(rng, side=8):
    grid = np.zeros((side, side, 2), np.int32)
    grid[..., SOLID] = WALL
    grid[1:-1, 1:-1, SOLID] = rng.choice([0, WALL, CRATE], (side - 2,) * 2, p=[0.7, 0.08, 0.22])
    grid[..., GROUND] = COIN * (rng.random((side, side)) < 0.3) * (grid[..., SOLID] == 0)
    grid[side // 2, side // 2] = 0, PLAYER
    return grid


def shift(solid, place, way):
    solid[*(place + way)], solid[*place] = solid[*place], 0


def push(grid, at, way):
    solid = grid[..., SOLID]
    if solid[*(at + way)] == CRATE and not solid[*(at + 2 * way)]:
        shift(solid, at + way, way)
    if not solid[*(at + way)]:
        shift(solid, at, way)


def pull(grid, at, way):
    solid = grid[..., SOLID]
    if not solid[*(at + way)]:
        shift(solid, at, way)
        if solid[*(at - way)] == CRATE:
            shift(solid, at - way, way)


def slide(grid, at, way):
    while not grid[*(at + way), SOLID]:
        shift(grid[..., SOLID], at, way)
        at = at + way


def swap(grid, at, way):
    solid = grid[..., SOLID]
    if solid[*(at + way)] != WALL:
        solid[*at], solid[*(at + way)] = solid[*(at + way)], PLAYER


def eat(grid, at, way):
    if grid[*(at + way), SOLID] != WALL:
        shift(grid[..., SOLID], at, way)


def mow(grid, at, way):
    """A key takes the coin on the player's left, and never the one on its right."""
    grid[at[0] - way[1], at[1] + way[0], GROUND] = 0
    push(grid, at, way)


def collect(grid, at, way):
    push(grid, at, way)
    grid[grid[..., SOLID] == PLAYER, GROUND] = 0


def live(model, rule, rng, boards, view=lambda grid: grid):
    """The share of changed boards that a model predicts exactly, in 30 steps on each board."""
    right = []
    for _ in range(boards):
        model.reset(view(grid := board(rng)))
        for key in rng.integers(5, size=30).tolist():
            before, grid = grid, grid.copy()
            if key < 4:
                rule(grid, np.argwhere(grid[..., SOLID] == PLAYER)[0], ARROWS[key])
            if (before != grid).any():
                right.append(np.array_equal(model.predict(key), view(grid)))
            model.learn(key, view(grid))
    return np.mean(right)
