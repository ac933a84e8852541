"""A random board that is seen through a window, for the world model to map."""

import numpy as np

FLOOR, WALL, MOSS, SAND, HERO = range(5)
WAYS = (-1, 0), (0, -1), (1, 0), (0, 1)


class Roaming:
    """The hero stays at `pivot`. If the window `turns`, keys 0 and 1 turn it and key 2 walks up the
    view. Otherwise keys 0 to 3 walk up, left, down and right. A `clamped` window stops at the edge.
    """

    def __init__(self, seed, shape=(7, 7), pivot=(3, 3), turns=False, pitch=1, clamped=False):
        self.rng = np.random.default_rng(seed)
        self.shape, self.pivot, self.turns, self.pitch = shape, pivot, turns, pitch
        inside = self.rng.choice(4, (13, 13), p=[0.5, 0.1, 0.2, 0.2])
        inside[5:8, 6] = inside[6, 5:8] = FLOOR
        self.clamped, margin = clamped, 1 if clamped else max(shape)
        self.board = np.pad(inside, margin, constant_values=WALL)
        self.at, self.way = np.array([6, 6]) + margin, 0

    def random_key(self):
        return int(self.rng.choice([0, 1, 2, 2] if self.turns else 4))

    def step(self, key):
        if self.turns and key < 2:
            self.way = (self.way + (1, 3)[key]) % 4
        elif self.board[*(ahead := self.at + WAYS[self.way if self.turns else key])] != WALL:
            self.at = ahead
        return self.view()

    def view(self):
        board = self.board.copy()
        board[*self.at] = HERO
        board = np.rot90(board, -self.way)
        corner = np.argwhere(board == HERO)[0] - self.pivot
        if self.clamped:
            corner = corner.clip(0, np.subtract(board.shape, self.shape))
        (top, left), (bottom, right) = corner, corner + self.shape
        return board[top:bottom, left:right].repeat(self.pitch, 0).repeat(self.pitch, 1)


def roam(model, world, steps):
    """Have a model learn from random steps, and give it back."""
    model.reset(world.view())
    for _ in range(steps):
        key = world.random_key()
        model.learn(key, world.step(key))
    return model
