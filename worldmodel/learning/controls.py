"""Learn what each key is for: which way it points, or that it undoes."""

from collections import Counter, defaultdict

import numpy as np

from .. import table as t
from ..grids import CLICK, EDGE, WAYS, Vector
from ..language.controls import Controls
from .settings import SETTINGS

NO_WAY = 0, 0


def _portal_side(table: t.Table, thing: t.Thing) -> Vector | None:
    """The side on which a thing that has jumped had the like of what it has landed on."""
    x, y, dx, dy, side = thing[["x", "y", "dx", "dy", "width"]].tolist()
    if not table["cellular"] or abs(dx) + abs(dy) <= side:
        return None
    places = [(x + dx, y + dy), *((x + wx * side, y + wy * side) for wx, wy in WAYS)]
    landing, *beside = (
        table["backdrop"][v, u] if 0 <= u < table["width"] and 0 <= v < table["height"] else EDGE
        for u, v in places
    )
    rare = np.count_nonzero(table["backdrop"][: table["height"], : table["width"]] == landing)
    return WAYS[beside.index(landing)] if landing in beside and rare == 2 * side * side else None


def _ways(table: t.Table, heading: Vector) -> dict[int, Vector]:
    """The direction in which things of each set of colours have moved, the arrow's if any has."""
    things, found = table["things"][: table["count"]], dict[int, Vector]()
    moved = things[(things["dx"] | things["dy"] != 0) & (things["riding"] == 0)]
    for thing in moved:
        colours, dx, dy = thing[["colours", "dx", "dy"]].tolist()
        way = _portal_side(table, thing) or (NO_WAY if dx and dy else (t.sign(dx), t.sign(dy)))
        if colours and found.get(colours) != heading:
            found[colours] = way
    return found


class ControlsLearner:
    """Learns each key's role by the votes of moving things. A prior weighs less than one step."""

    def __init__(self) -> None:
        self._votes: defaultdict[int, dict[int, Counter[Vector]]] = defaultdict(dict)
        self._changes: Counter[int] = Counter()
        self._asked: Counter[int] = Counter()
        self._undoings: Counter[int] = Counter()
        self._undone: defaultdict[int, set[int]] = defaultdict(set)
        """For each key, the actions whose changes it has taken back."""

    def is_unsure(self, key: int) -> bool:
        """Whether a key may yet turn out to point another way."""
        return key != CLICK and self._changes[key] < SETTINGS.settled

    def may_undo(self, key: int) -> bool:
        """Whether it is still worth asking if a key's change is an undoing."""
        return key != CLICK and self._undoings[key] + 1 >= SETTINGS.undo_share * (
            self._asked[key] - 2
        )

    def _controllability(self, colours: int) -> float:
        """How well the keys tell which way things of some colours go: a patrol ignores them."""
        tallies = [votes[colours] for votes in self._votes.values() if colours in votes]
        usual = [tally.most_common(1)[0] for tally in tallies]
        steady = sum(count for _, count in usual) / sum(tally.total() for tally in tallies)
        return (steady * len({way for way, _ in usual}) / len(usual)) ** 4

    def _tally(self, key: int) -> dict[Vector, float]:
        """The votes for each direction of a key, each weighted by its voter's controllability."""
        tally: defaultdict[Vector, float] = defaultdict(float)
        for colours, votes in self._votes[key].items():
            controllability = self._controllability(colours)
            for way, count in votes.items():
                tally[way] += controllability * count
        return tally

    def observe(self, controls: Controls, table: t.Table, undone: bool | None) -> Controls:
        """The controls after a step that changed the board, and whose rows have their true moves.
        `undone` says whether it brought the last board back, if that was asked."""
        if (key := int(table["key"])) == CLICK:
            return controls
        self._changes[key] += 1
        if undone is not None:
            self._asked[key] += 1
            self._undoings[key] += undone
            self._undone[key] |= {int(table["hidden"][t.LAST_CHANGE])} - {key} if undone else set()
        heading, arrows, votes = controls.heading(key), dict(controls.arrows), self._votes[key]
        ways = _ways(table, heading)
        for colours, way in ways.items():
            if colours in votes or len(votes) < SETTINGS.most_voters:
                votes.setdefault(colours, Counter())[way] += 1
        undo, least = (
            set(controls.undo) - {key},
            1 if key in controls.undo else 2 if len(votes) and not any(heading) else 4,
        )
        if any(heading) and not undone and set(ways.values()) <= {heading}:
            return controls
        tally = self._tally(key)
        way = max(tally, key=lambda way: (tally[way], way == heading), default=heading)
        arrows.pop(key, None)
        rival = next((other for other in arrows if arrows[other] == way), None)
        # A key that has gone only its own way is an arrow that happened to reverse the last one.
        steady = len(tally) == 1 and rival is None and key not in controls.undo
        clear = way != NO_WAY and tally[way] >= max(
            SETTINGS.majority * sum(tally.values()), SETTINGS.least_votes
        )
        # One that takes back only one other key is its opposite, as dropping is of picking up.
        varied = key in controls.undo or len(self._undone[key]) > 1 or CLICK in self._undone[key]
        if (
            self._undoings[key] >= max(least, SETTINGS.undo_share * self._asked[key])
            and varied
            and not steady
        ):
            undo.add(key)
        elif clear and (rival is None or self._tally(rival)[way] < tally[way]):
            arrows = {other: own for other, own in arrows.items() if own != way} | {key: way}
        takers = tuple(key for key in controls.takers if key not in {*arrows, *undo})
        return Controls(tuple(sorted(arrows.items())), tuple(sorted(undo)), takers)
