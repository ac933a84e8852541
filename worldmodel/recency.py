"""Keeps a dictionary to its most recently used entries."""

from collections.abc import Callable


def remember[K, V](
    entries: dict[K, V], key: K, value: V, most: int, is_spare: Callable[[V], bool] | None = None
) -> V:
    """Make an entry the latest, and give its value back.

    Past `most` entries, the oldest whose value `is_spare` is forgotten, or else the oldest of all.
    """
    entries.pop(key, None)
    entries[key] = value
    if len(entries) > most:
        spare = (old for old, kept in entries.items() if is_spare is None or is_spare(kept))
        del entries[next(spare, next(iter(entries)))]
    return value
