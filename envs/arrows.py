"""Which of a world's actions are the four arrows, as far as their names say."""

from collections.abc import Sequence

ARROWS = ("up", "left", "down", "right")
_SYNONYMS = {"north": "up", "west": "left", "south": "down", "east": "right"}


def arrows_by_name(names: Sequence[str]) -> dict[str, int]:
    """The action for each of `ARROWS` that is named, such as by `LEFT` or `move west`."""
    found: dict[str, int] = {}
    for action, name in enumerate(names):
        word = name.lower().replace("_", " ").removeprefix("move ").removeprefix("go ")
        if (arrow := _SYNONYMS.get(word, word)) in ARROWS:
            found.setdefault(arrow, action)
    return found
