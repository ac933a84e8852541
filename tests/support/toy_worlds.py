"""Tiny games in plain NumPy, each with one mechanic for the world model to learn."""

import numpy as np

from rulegym.worldmodel import SymbolicWorldModel

ARROWS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
FLOOR, WALL, BAR, SPENT = 1, 4, 11, 3
CELL = 4
HERO = np.array([[12] * 4, [12] * 4, [9] * 4, [9] * 4], np.uint8)
CRATE = np.array([[13, 13, 13, 13], [13, 7, 7, 13], [13, 7, 7, 13], [13, 13, 13, 13]], np.uint8)
ROOM = """
########
#...#..#
#.@.,,.#
#.#....#
#....#.#
########
"""


def block(frame, cell, picture):
    x, y = 8 + CELL * cell[0], 8 + CELL * cell[1]
    frame[y : y + CELL, x : x + CELL] = picture


class Maze:
    """A hero `@` among walls `#`, rugs `,`, crates `$` and coins `o`, with undo on ACTION7."""

    keys = (1, 2, 3, 4)

    def __init__(self, plan=ROOM, budget=None, sliding=False, turning=False):
        rows = enumerate(plan.split())
        self.marks = {(x, y): mark for y, row in rows for x, mark in enumerate(row)}
        (self.hero,) = self.cells("@")
        self.crates, self.coins = self.cells("$"), self.cells("o")
        self.budget, self.sliding, self.turning = budget, sliding, turning
        self.count, self.facing, self.past = 0, 1, []

    def cells(self, mark):
        return frozenset(cell for cell, own in self.marks.items() if own == mark)

    def advance(self, dx, dy):
        ahead = self.hero[0] + dx, self.hero[1] + dy
        beyond = ahead[0] + dx, ahead[1] + dy
        if self.marks[ahead] == "#":
            return False
        if ahead in self.crates:
            if self.marks[beyond] == "#" or beyond in self.crates:
                return False
            self.crates = self.crates - {ahead} | {beyond}
        self.hero, self.coins = ahead, self.coins - {ahead}
        return True

    def step(self, action):
        self.count += 1
        before = self.hero, self.crates, self.coins
        if action[0] == 7 and self.past:
            self.hero, self.crates, self.coins = self.past.pop()
        elif action[0] in ARROWS and self.advance(*ARROWS[action[0]]):
            self.past.append(before)
            self.facing = action[0]
            while self.sliding and self.advance(*ARROWS[action[0]]):
                pass
        return self.frame()

    def frame(self):
        frame = np.full((64, 64), WALL, np.uint8)
        for cell, mark in self.marks.items():
            block(frame, cell, {"#": WALL, ",": 10}.get(mark, FLOOR))
        for cell in self.coins:
            block(frame, cell, np.pad(np.full((2, 2), 14), 1, constant_values=FLOOR))
        for cell in self.crates:
            block(frame, cell, CRATE)
        turns = {1: 0, 3: 1, 2: 2, 4: 3}[self.facing] if self.turning else 0
        block(frame, self.hero, np.rot90(HERO, turns))
        if self.budget:
            frame[63] = BAR
            frame[63, round(64 * max(self.budget - self.count, 0) / self.budget) :] = SPENT
        return frame

    def random_action(self, generator):
        return int(generator.choice(self.keys)), 0, 0


class Paints:
    """Clicking a pot picks its colour, which shows nowhere. Clicking a tile paints it so."""

    POTS = (8, 9, 14)

    def __init__(self):
        self.tiles = {(2 * x, 4 + 2 * y): 0 for x in range(3) for y in range(2)}
        self.brush = None

    def step(self, action):
        cell = (action[1] - 8) // CELL, (action[2] - 8) // CELL
        if cell in self.tiles and self.brush:
            self.tiles[cell] = self.brush
        elif cell[1] == 0:
            self.brush = self.POTS[cell[0] // 2]
        return self.frame()

    def frame(self):
        frame = np.full((64, 64), 5, np.uint8)
        for index, colour in enumerate(self.POTS):
            block(frame, (2 * index, 0), np.pad(np.full((2, 2), colour), 1, constant_values=5))
        for cell, colour in self.tiles.items():
            block(frame, cell, colour)
        return frame

    def random_action(self, generator):
        cells = [*self.tiles, *((2 * i, 0) for i in range(len(self.POTS)))]
        x, y = cells[generator.integers(len(cells))]
        return 6, 10 + CELL * x, 10 + CELL * y


class Wheel:
    """A button turns a ring of tiles. Every click costs two cells of a bar, except on the logo."""

    RING = (*((x, 0) for x in range(3)), (2, 1), *((x, 2) for x in (2, 1, 0)), (0, 1))

    def __init__(self):
        self.colours, self.count = [8, 9, 10, 11, 12, 13, 14, 15], 0

    def step(self, action):
        self.count += action[1:] != (54, 10)
        if action[1:] == (54, 42):
            self.colours = self.colours[-1:] + self.colours[:-1]
        return self.frame()

    def frame(self):
        frame = np.full((64, 64), 5, np.uint8)
        for (x, y), colour in zip(self.RING, self.colours, strict=True):
            block(frame, (2 * x, 2 * y), colour)
        frame[8:13, 52:57], frame[40:46, 52:58], frame[63] = 0, 2, 1
        frame[63, : 2 * self.count] = SPENT
        return frame

    def random_action(self, generator):
        return 6, *[(54, 10), (54, 42), (54, 42), (30, 50)][generator.integers(4)]


def live(world, steps, model=None, seed=0):
    """Play at random. Gives the model, whether each guess was exact, and the life."""
    model = model or SymbolicWorldModel()
    generator, exact, life = np.random.default_rng(seed), [], [(None, world.frame())]
    model.reset(world.frame())
    for _ in range(steps):
        action = world.random_action(generator)
        guess, frame = model.predict(action), world.step(action)
        exact.append(np.array_equal(guess, frame))
        model.learn(action, frame)
        life.append((action, frame))
    return model, exact, life


def replay(model, life):
    """Whether a frozen copy of the model reproduces each transition of a life."""
    frozen, exact = model.frozen(), []
    for action, frame in life:
        if action is None:
            frozen.reset(frame)
        else:
            exact.append(np.array_equal(frozen.predict(action), frame))
            frozen.learn(action, frame)
    return exact
