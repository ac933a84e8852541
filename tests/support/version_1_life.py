"""The life from which tests/worldmodel/theory_version_1.json was learned. It must not change."""

import numpy as np

ARROWS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
HERO = np.array([[12] * 4, [12] * 4, [9] * 4, [9] * 4])
CRATE = np.pad(np.full((2, 2), 7), 1, constant_values=13)
POTS = (8, 9, 14)


def drawn(ground, pictures):
    frame = np.full((64, 64), ground, np.uint8)
    for (x, y), picture in pictures:
        frame[8 + 4 * y : 12 + 4 * y, 8 + 4 * x : 12 + 4 * x] = picture
    return frame


def dot(colour, ground):
    return np.pad(np.full((2, 2), colour), 1, constant_values=ground)


def maze():
    """A hero who turns, among crates and coins, above a bar. Gives (action, frame) pairs."""
    generator, floor = np.random.default_rng(0), {(x, y) for x in range(1, 6) for y in (1, 2, 3)}
    hero, crates, coins = (3, 2), {(2, 2), (4, 2)}, {(1, 1), (5, 1), (3, 3)}
    action, facing = None, 1
    for count in range(61):
        pictures = [(cell, dot(14, 1) if cell in coins else 1) for cell in floor]
        pictures += [(cell, CRATE) for cell in crates]
        frame = drawn(4, [*pictures, (hero, np.rot90(HERO, (1, 3, 2, 4).index(facing)))])
        frame[63], frame[63, round(64 * (75 - count) / 75) :] = 11, 3
        yield action, frame
        action = int(generator.choice([*ARROWS])), 0, 0
        dx, dy = ARROWS[action[0]]
        ahead, beyond = ((hero[0] + n * dx, hero[1] + n * dy) for n in (1, 2))
        if ahead in crates and beyond in floor - crates:
            crates = crates - {ahead} | {beyond}
        if ahead in floor - crates:
            hero, coins, facing = ahead, coins - {ahead}, action[0]


def paints():
    """A click on a pot picks its colour, and one on a tile paints it so."""
    generator, action, brush = np.random.default_rng(0), None, 0
    tiles = {(2 * x, 4 + 2 * y): 0 for x in range(3) for y in range(2)}
    pots = {(2 * index, 0): colour for index, colour in enumerate(POTS)}
    for _ in range(31):
        yield action, drawn(5, [*((at, dot(c, 5)) for at, c in pots.items()), *tiles.items()])
        cell = [*tiles, *pots][generator.integers(len(tiles) + len(pots))]
        action, brush = (6, 10 + 4 * cell[0], 10 + 4 * cell[1]), pots.get(cell, brush)
        tiles |= {cell: brush} if cell in tiles else {}
