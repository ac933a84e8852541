"""How a level or an episode ends, where play goes on to the next either way."""

from enum import StrEnum


class Outcome(StrEnum):
    """The values of `info["outcome"]`, which is None while the level goes on."""

    WON = "won"
    LOST = "lost"
    TRUNCATED = "truncated"
    """Neither: its time ran out, or the player gave it up."""
