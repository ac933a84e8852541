"""Worlds of one-step episodes that put deep agents' plumbing to the test."""

from itertools import count

import gymnasium
import numpy as np
from gymnasium import spaces

DIGESTS = 2**31 - 3, 2**31 - 2, 2**31 - 1
"""A 32-bit float cannot tell these apart."""


class Signs(gymnasium.Env):
    """A row that shows one of three signs. Action 5 answers the outer two, and 6 the middle one.

    Action 7 would always pay, but the mask forbids it, and it raises. With `grows_after`, later
    boards are longer. With `ends` false there is one endless episode.
    """

    action_space = spaces.Discrete(3, start=5)

    def __init__(self, length=5, grows_after=None, ends=True):
        self.length, self.grows_after, self.ends, self.boards = length, grows_after, ends, count()
        self.observation_space = spaces.Box(0, DIGESTS[-1], (1, length), np.int32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        grown = self.grows_after is not None and next(self.boards) >= self.grows_after
        self.sign = self.np_random.integers(3)
        self.board = np.zeros((1, self.length + 3 * grown), np.int32)
        self.board[0, 2] = DIGESTS[self.sign]
        return self.board, {"action_mask": np.array([1, 1, 0], np.int8)}

    def step(self, action):
        if action not in (5, 6):
            raise RuntimeError(f"Action {action} is forbidden.")
        info = {"action_mask": np.array([1, 1, 0], np.int8)}
        return self.board, float(action == 5 + self.sign % 2), self.ends, False, info


gymnasium.register("Signs-v0", Signs)
