"""The colours of ARC grids, as the ARC Prize Foundation draws them."""

import numpy as np
from numpy.typing import NDArray


def _rgb(*codes: str) -> NDArray[np.uint8]:
    return np.array([list(bytes.fromhex(code)) for code in codes], dtype=np.uint8)


ARC3_PALETTE = _rgb(
    *("FFFFFF", "CCCCCC", "999999", "666666", "333333", "000000", "E53AA3", "FF7BCC"),
    *("F93C31", "1E93FF", "88D8F1", "FFDC00", "FF851B", "921231", "4FCC30", "A356D6"),
)
"""(16, 3): the colours of ARC-AGI-3 frames."""

GRID_PALETTE = _rgb(
    *("000000", "0074D9", "FF4136", "2ECC40", "FFDC00"),
    *("AAAAAA", "F012BE", "FF851B", "7FDBFF", "870C25"),
)
"""(10, 3): the colours of ARC-1 grids, which the referential game uses."""
