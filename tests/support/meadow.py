"""A small Gymnasium grid world, with the habits that real ones have: `meadow:Meadow-v0`."""

import gymnasium
import numpy as np
from gymnasium import spaces

GRASS, WALL, WALKER, GATE, PIT, COIN = range(6)
MOVES = ((0, -1), (0, 1), (-1, 0), (1, 0))
UP, DOWN, LEFT, RIGHT = range(4)
ROWS = ("1111111", "1205031", "1000001", "1040001", "1000001", "1111111")
WIN = (RIGHT,) * 4
LOSE = (DOWN, DOWN, RIGHT)


class Meadow(gymnasium.Env):
    """The gate wins, the pit ends and the coin pays. It reuses its buffer, and gives NumPy bools.

    With `wander`, each episode begins on a random cell of grass. With a `cost`, every step pays
    minus that and no more. It `tells` `is_success`. Its `mask` forbids walking into a wall, which
    is then an error if it is `strict`. A `fresh` one copies its observations.
    """

    def __init__(
        self,
        form="plain",
        start=0,
        wander=False,
        cost=0,
        tells=False,
        mask=None,
        strict=True,
        fresh=False,
    ):
        self.form, self.wander, self.seeds = form, wander, []
        self.cost, self.tells, self.mask, self.strict, self.fresh = cost, tells, mask, strict, fresh
        self.action_space = spaces.Discrete(4, start=start)
        self.grid = np.zeros((6, 7), np.int32)
        grids = spaces.Box(0, 5, self._drawn().shape, np.int32)
        as_dict = spaces.Dict({"board": grids, "score": spaces.Discrete(3)})
        if mask == "observation":
            as_dict["action_mask"] = spaces.MultiBinary(4)
        if mask == "method":
            self.action_masks = self._free
        self.observation_space = as_dict if form == "dict" else grids

    def _drawn(self):
        if self.form not in ("first", "last"):
            return self.grid.copy() if self.fresh else self.grid
        return np.stack([self.grid // 3, self.grid % 3], axis=0 if self.form == "first" else -1)

    def _free(self):
        ((y, x),) = np.argwhere(self.grid == WALKER)
        return np.array([self.grid[y + dy, x + dx] != WALL for dx, dy in MOVES], np.int8)

    def _masks(self, place):
        return {"action_mask": self._free()} if self.mask == place else {}

    def _observe(self):
        if self.form != "dict":
            return self._drawn()
        return {"board": self._drawn(), "score": 0} | self._masks("observation")

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seeds.append(seed)
        self.grid[:] = [[*map(int, row)] for row in ROWS]
        if self.wander:
            self.grid[1, 1] = GRASS
            self.grid[*self.np_random.choice(np.argwhere(self.grid == GRASS))] = WALKER
        return self._observe(), self._masks("info")

    def step(self, action):
        ((y, x),), (dx, dy) = (
            np.argwhere(self.grid == WALKER),
            MOVES[action - self.action_space.start],
        )
        if (met := self.grid[y + dy, x + dx]) != WALL:
            self.grid[y, x], self.grid[y + dy, x + dx] = GRASS, WALKER
        elif self.mask and self.strict:
            raise ValueError("The mask forbids this action.")
        reward = -self.cost or {GATE: 1.0, COIN: 0.5}.get(met, 0.0)
        info = self._masks("info") | ({"is_success": met == GATE} if self.tells else {})
        return self._observe(), np.float32(reward), np.isin(met, (GATE, PIT))[()], np.False_, info


class Scripted:
    """A player that repeats its actions, and keeps what it is shown."""

    def __init__(self, script=WIN):
        self.script, self.seen, self.games = script, [], 0

    def reset(self, observation, info):
        self.games += 1

    def act(self, observation, info):
        self.seen.append((observation, info))
        return self.script[(len(self.seen) - 1) % len(self.script)]


gymnasium.register("Meadow-v0", Meadow, max_episode_steps=30)
