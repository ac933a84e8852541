"""Random small worlds, each with one mechanic, drawn with shuffled keys and colours."""

from collections import deque

import numpy as np

WAYS = ((0, -1), (0, 1), (-1, 0), (1, 0))
MECHANICS = {
    "plain": "",
    "doors": "k",
    "belts": ">>>",
    "portals": "PP",
    "barrels": "$$__",
    "patrols": "ee",
    "lava": "~~~~~",
}
"""The marks that each scatters: a key, belts, portals, barrels and their places, patrols, lava."""
MARKS = ".#@XkD>P$_e~"
CELL, SIDE = 6, 9


class SmallWorld:
    """The hero has to reach the exit `X`, or to push a barrel onto each of their places."""

    def __init__(self, mechanic, guise, level):
        rng = np.random.default_rng(guise)
        self.colours = dict(zip(MARKS, rng.permutation(16).tolist(), strict=False))
        self.ways = dict(zip((rng.permutation(4) + 1).tolist(), WAYS, strict=True))
        rng, self.shortest = np.random.default_rng([guise, level]), None
        while not (self.shortest and self.shortest >= 6):
            self._scatter(mechanic, rng)
            self.shortest = self._solve()

    def _scatter(self, mechanic, rng):
        inside = [(x, y) for x in range(1, SIDE - 1) for y in range(1, SIDE - 1)]
        inside = [inside[i] for i in rng.permutation(len(inside))]
        divided = mechanic in ("doors", "portals")
        self.marks = {cell: "#" if divided and cell[0] == 4 else "." for cell in inside}
        free = [cell for cell in inside if self.marks[cell] == "."]
        wanted = "@#####" + "X" * (mechanic != "barrels") + MECHANICS[mechanic]
        self.marks |= dict(zip(free, wanted, strict=False))
        if mechanic == "doors":
            self.marks[4, int(rng.integers(1, SIDE - 1))] = "D"
        patrols = tuple((cell, 1) for cell in self._cells("e"))
        self.state = self._cells("@")[0], frozenset(self._cells("$")), patrols, False
        self.won = self.lost = False

    def _cells(self, mark):
        return sorted(cell for cell, own in self.marks.items() if own == mark)

    def _open(self, cell, key):
        return self.marks.get(cell, "#") not in ("#" if key else "#D")

    def _next(self, state, way):
        """The next state, and whether the step wins and loses."""
        hero, barrels, patrols, key = state
        ahead, beyond = ((hero[0] + n * way[0], hero[1] + n * way[1]) for n in (1, 2))
        if ahead in barrels and self._open(beyond, key) and beyond not in barrels:
            barrels = barrels - {ahead} | {beyond}
        if self._open(ahead, key) and ahead not in barrels:
            hero, key = ahead, key or self.marks[ahead] == "k"
            if self.marks[hero] == "P":
                (hero,) = set(self._cells("P")) - {hero}
            while self.marks[hero] == ">" and self._open((hero[0] + 1, hero[1]), key):
                hero = hero[0] + 1, hero[1]
        turned = [(at, dx if self._open((at[0] + dx, at[1]), key) else -dx) for at, dx in patrols]
        patrols = tuple(((x + dx * self._open((x + dx, y), key), y), dx) for (x, y), dx in turned)
        lost = self.marks[hero] == "~" or hero in dict(patrols)
        won = barrels == set(self._cells("_")) if barrels else self.marks[hero] == "X"
        return (hero, barrels, patrols, key), won and not lost, lost

    def _solve(self):
        queue, seen = deque([(self.state, 1)]), {self.state}
        while queue and len(seen) < 3000:
            state, length = queue.popleft()
            for after, won, lost in (self._next(state, way) for way in WAYS):
                if won:
                    return length
                if not lost and after not in seen:
                    seen.add(after)
                    queue.append((after, length + 1))
        return None

    def step(self, action):
        self.state, self.won, self.lost = self._next(self.state, self.ways[action[0]])
        return self.frame()

    def frame(self):
        hero, barrels, patrols, key = self.state
        grid = np.full((SIDE, SIDE), self.colours["#"], np.uint8)
        shown = {
            cell: "." if mark in "@$e" + "k" * key else mark for cell, mark in self.marks.items()
        }
        shown |= dict.fromkeys(barrels, "$") | {cell: "e" for cell, _ in patrols} | {hero: "@"}
        for (x, y), mark in shown.items():
            grid[y, x] = self.colours[mark]
        return np.pad(grid.repeat(CELL, 0).repeat(CELL, 1), (64 - CELL * SIDE) // 2, "edge")
