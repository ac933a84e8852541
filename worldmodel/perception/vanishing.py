"""A correction to the tracker's moves, by what is known of the player."""

import numpy as np

from .. import table as t
from ..grids import Frame, Vector
from ..table import Table

_IMAGES = "canvas", "backdrop"


def follow_vanished(table: Table, guess: Vector, truth: Frame) -> None:
    """A player that has gone from its place, and shows nowhere, has moved as the theory says:
    under an exit, or into the jaws of whatever it met."""
    things = table["things"][: table["count"]]
    avatar = things[table["avatar"]]
    x, y, width, height, dx, dy = avatar[["x", "y", "width", "height", "dx", "dy"]].tolist()
    box = np.s_[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
    if table["avatar"] and any(guess) and not (dx or dy):
        canvas, backdrop = (table[n][: len(truth), : truth.shape[1]][box] for n in _IMAGES)
        bared = ((truth[box] == backdrop) & (canvas != backdrop)).any()
        if bared and avatar["colour"] in canvas and avatar["colour"] not in truth[box]:
            own = things["layer"] == avatar["layer"]
            things["dx"][own], things["dy"][own] = guess
            things["riding"][own] = things["kind"][own] == t.PART
