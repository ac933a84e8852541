"""A grid that is being painted."""

import numpy as np
from scipy import ndimage

from ....envs.referential import Grid


class GridEditor:
    """Edits a grid at `cursor`, a (column, row), with undo. No side grows past `largest`."""

    def __init__(self, grid: Grid, largest: int, colour: int = 1) -> None:
        self.largest, self.colour = largest, colour
        self.cursor = 0, 0
        self._history = [grid]

    @property
    def grid(self) -> Grid:
        return self._history[-1]

    def replace(self, grid: Grid) -> None:
        if not np.array_equal(grid, self.grid):
            self._history.append(grid)
        self.move(0, 0)

    def undo(self) -> None:
        self._history = self._history[:-1] or self._history
        self.move(0, 0)

    def move(self, dx: int, dy: int) -> None:
        (x, y), (rows, columns) = self.cursor, self.grid.shape
        self.cursor = min(max(x + dx, 0), columns - 1), min(max(y + dy, 0), rows - 1)

    def paint(self) -> None:
        grid = self.grid.copy()
        grid[self.cursor[::-1]] = self.colour
        self.replace(grid)

    def flood(self) -> None:
        """Paint the whole patch of one colour that the cursor is on."""
        here = self.cursor[::-1]
        seed = np.zeros(self.grid.shape, bool)
        seed[here] = True
        patch = ndimage.binary_propagation(seed, mask=self.grid == self.grid[here])
        self.replace(np.where(patch, self.colour, self.grid).astype(np.uint8))

    def grow(self, columns: int, rows: int) -> None:
        """Add background at the right and the bottom, or with negative numbers cut them off."""
        height, width = np.clip(np.add(self.grid.shape, (rows, columns)), 1, self.largest)
        self.replace(np.pad(self.grid, ((0, height), (0, width)))[:height, :width])
