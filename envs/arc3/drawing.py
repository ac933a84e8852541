"""Show a frame as pixels or as coloured text."""

import numpy as np
from numpy.typing import NDArray

from ..palette import ARC3_PALETTE
from .steps import Frame

SCALE = 8
_CODES = [";".join(map(str, colour)) for colour in ARC3_PALETTE.tolist()]


def to_rgb(frame: Frame, scale: int = SCALE) -> NDArray[np.uint8]:
    """Draw a frame as RGB pixels, (64 * scale, 64 * scale, 3)."""
    return ARC3_PALETTE[frame].repeat(scale, axis=1).repeat(scale, axis=0)


def to_ansi(frame: Frame) -> str:
    """Draw a frame as 32 lines of 64 characters in 24-bit colour, two pixels to a character."""
    return "\n".join(
        "".join(
            f"\x1b[38;2;{_CODES[upper]};48;2;{_CODES[lower]}m▀"
            for upper, lower in zip(uppers, lowers, strict=True)
        )
        + "\x1b[0m"
        for uppers, lowers in zip(frame[::2].tolist(), frame[1::2].tolist(), strict=True)
    )
