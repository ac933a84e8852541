"""Tells a certain world from one of chance, by what comes of doing the same thing again."""

import zlib

from ..boards.board import HEADING, Board
from ..recency import remember
from ..running.reel import Moment

MOST_REMEMBERED = 4000
FEWEST_REPEATS, MOST_DIFFERING = 4, 0.02
"""A world has shown itself certain after so many repeats, if at most this share has differed."""
PLAIN_SHARE, LONG_ENOUGH = 0.3, 250
"""Unless this share of the repeats has differed, a law that is yet to be found is likelier than
chance for the first so many steps."""


def _digest(board: Board) -> int:
    return zlib.crc32(
        board.things[:, :HEADING].tobytes(), zlib.crc32(board.backdrop.pixels.tobytes())
    )


class Repeats:
    """Counts the steps that repeat an action on a board, where either try has changed something."""

    def __init__(self) -> None:
        self._outcomes: dict[tuple[int, ...], int] = {}
        self._steps = self._repeats = self._differing = 0

    def note(self, before: Board, moment: Moment, after: Board) -> None:
        """Take in a step."""
        start, end = _digest(before), _digest(after)
        name = start, moment.key, moment.click_y, moment.click_x
        if (earlier := self._outcomes.get(name)) is not None and {earlier, end} != {start}:
            self._repeats += 1
            self._differing += earlier != end
        self._steps += 1
        remember(self._outcomes, name, end, MOST_REMEMBERED)

    @property
    def show_certainty(self) -> bool:
        """Whether the same action on the same board has nearly always done the same."""
        return self._repeats >= FEWEST_REPEATS and self._differing <= MOST_DIFFERING * self._repeats

    @property
    def allow_chance(self) -> bool:
        """Whether there is cause to put a law's failures down to chance."""
        is_plain = self._differing >= max(FEWEST_REPEATS, PLAIN_SHARE * self._repeats)
        return is_plain or (self._steps >= LONG_ENOUGH and not self.show_certainty)
