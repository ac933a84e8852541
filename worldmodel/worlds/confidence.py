"""How far the laws are trusted in each situation, which is what an action meets."""

from ..boards.board import LOOK
from ..grids import CLICK, Action
from ..recency import remember
from ..running.situations import Cast, Deed, situation_of
from .state import State
from .world import ModelWorld

KNOWN, UNTRIED = 0.5, 0.25
"""Below the first confidence, the theory is guessing. The second is that in a new situation."""
MOST_SITUATIONS = 20_000
"""Past so many, the one that was met longest ago is forgotten."""

type TrackRecord = dict[int, float]
"""The confidence in each situation that has been met."""


def situation(world: ModelWorld, cast: Cast, state: State, action: Action) -> int:
    """A number for what an action meets in a state."""
    (backdrop, things), catalogue = state.reading.board, world.catalogue
    moment, (key, x, y) = world.moment(state, action), map(int, action)
    patch = int(backdrop.patches[backdrop.owners[y, x], LOOK]) if key == CLICK else 0
    deed = Deed(key, int(moment.pointed), y, x, patch, int(moment.stride), int(moment.held))
    pixels = backdrop.pixels.copy()  # A read-only array would be compiled for anew.
    return situation_of(pixels, things, catalogue.rows, catalogue.pixels, cast, deed)


def note_step(record: TrackRecord, met: int, was_foreseen: bool) -> None:
    """A right prediction halves the doubt in a situation, and a wrong one quarters the trust."""
    trust = record.get(met, KNOWN)
    remember(record, met, (1 + trust) / 2 if was_foreseen else trust / 4, MOST_SITUATIONS)
