"""The colours of ARC grids, as the ARC Prize Foundation draws them."""

from colorsys import hsv_to_rgb

import numpy as np
from numpy.typing import ArrayLike, NDArray


def _rgb(*codes: str) -> NDArray[np.uint8]:
    return np.array([list(bytes.fromhex(code)) for code in codes], dtype=np.uint8)


ARC3_PALETTE = _rgb(
    *("FFFFFF", "CCCCCC", "999999", "666666", "333333", "000000", "E53AA3", "FF7BCC"),
    *("F93C31", "1E93FF", "88D8F1", "FFDC00", "FF851B", "921231", "4FCC30", "A356D6"),
)
"""The colours of ARC-AGI-3 frames, (16, 3)."""

_GOLDEN = (5**0.5 - 1) / 2
_MORE = [hsv_to_rgb(n * _GOLDEN % 1, 0.9 - n % 2 * 0.4, 255 - n % 3 * 65) for n in range(165)]
CELL_PALETTE = np.vstack([ARC3_PALETTE, np.array(_MORE, np.uint8)])
"""The colours of any grid world's cells, (181, 3). A prime number of them makes few clashes."""


def shades(grid: ArrayLike) -> NDArray[np.int64]:
    """Return each cell's index in `CELL_PALETTE`, which depends only on the cell's values."""
    cells = np.atleast_3d(np.asarray(grid, np.int64)) % len(CELL_PALETTE)
    weights = [pow(20, channel, len(CELL_PALETTE)) for channel in range(cells.shape[2])]
    return cells @ weights % len(CELL_PALETTE)


GRID_PALETTE = _rgb(
    *("000000", "0074D9", "FF4136", "2ECC40", "FFDC00"),
    *("AAAAAA", "F012BE", "FF851B", "7FDBFF", "870C25"),
)
"""The colours of ARC-1 grids, (10, 3), which the referential game uses."""
