"""Learn which way each of the player's values faces, where keys turn it and one takes it ahead."""

from collections import Counter, defaultdict

import numpy as np

from .. import table as t
from ..grids import CLICK, VALUES, WAYS, Frame, Vector
from .settings import SETTINGS


def _rotated(way: Vector, quarters: int) -> Vector:
    for _ in range(quarters % 4):
        way = way[1], -way[0]
    return way


def _turns(before: Frame, after: Frame) -> dict[int, int]:
    """The values that have given way, in place and everywhere, to values that are new."""
    changed = before != after
    old, new = (np.bincount(image.ravel(), minlength=VALUES) for image in (before, after))
    pairs = Counter(zip(before[changed].tolist(), after[changed].tolist(), strict=True))
    return {a: b for (a, b), n in pairs.items() if n == old[a] == new[b] and not old[b] + new[a]}


class FacingLearner:
    """Counts, for each key, which way things of each value have gone and what each has become."""

    def __init__(self) -> None:
        self._moves: defaultdict[int, dict[int, Counter[Vector]]] = defaultdict(dict)
        self._turns: defaultdict[int, dict[int, int]] = defaultdict(dict)

    def _turning(self) -> list[dict[int, int]]:
        """What each key turns values into, of the values that it has never moved."""
        return [
            turns
            for key, turns in self._turns.items()
            if turns and self._moves[key].keys().isdisjoint({*turns, *turns.values()})
        ]

    def _seen(self, known: dict[int, Vector]) -> dict[int, Vector]:
        """The ways that turning values have gone under the key that takes them different ways."""
        turned = {*known, *(n for turns in self._turning() for pair in turns.items() for n in pair)}
        for moves in sorted(
            self._moves.values(), key=lambda m: -sum(map(Counter.total, m.values()))
        ):
            usual = {value: moves[value].most_common(1)[0] for value in turned & moves.keys()}
            ways = {
                v: way
                for v, (way, n) in usual.items()
                if n >= SETTINGS.facing_share * moves[v].total()
            }
            agreed = all(known.get(value, way) == way for value, way in ways.items())
            if ways and agreed and len({*ways.values(), *known.values()}) > 1:
                return known | ways
            if len({*ways.values()}) > 1:
                return ways
        return known

    def observe(self, known: dict[int, Vector], table: t.Table, after: Frame) -> dict[int, Vector]:
        """The facings after a step that changed the board, and whose rows have their true moves."""
        if (key := int(table["key"])) == CLICK or not table["cellular"]:
            return known
        things = table["things"][1 : table["count"]]
        moved = things[(things["dx"] | things["dy"] != 0) & (things["riding"] == 0)]
        for colour, colours, dx, dy in moved[["colour", "colours", "dx", "dy"]].tolist():
            if colours == t.folded(colour) and (way := (t.sign(dx), t.sign(dy))) in WAYS:
                self._moves[key].setdefault(colour, Counter())[way] += 1
        self._turns[key] |= _turns(table["canvas"][: len(after), : after.shape[1]], after)
        facings = dict(self._seen(known))
        if (
            sum(not moves.keys().isdisjoint(facings) for moves in self._moves.values())
            > SETTINGS.most_facing_keys
        ):
            return {}
        # A key turns every value by the same angle, so one turn tells the facings of the rest.
        for turns in self._turning() * len(WAYS) if facings else ():
            pairs = [(facings[a], facings[b]) for a, b in turns.items() if {a, b} <= facings.keys()]
            angles = {n for n in range(4) for old, new in pairs if _rotated(old, n) == new}
            # In a corridor only two ways show, and either hand will do until a third does.
            halves = ((a, turns.get(b)) for a, b in turns.items() if b not in facings)
            if not angles and any(
                {*pair} <= facings.keys() for pair in halves if pair[0] != pair[1]
            ):
                angles = {1}
            for a, b in turns.items() if len(angles) == 1 else ():
                if a in facings:
                    facings.setdefault(b, _rotated(facings[a], min(angles)))
                elif b in facings:
                    facings[a] = _rotated(facings[b], -min(angles))
        return facings
