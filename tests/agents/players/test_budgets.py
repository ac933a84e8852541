"""What the player makes of a budget bar, and of a loss."""

import numpy as np
from player_driving import play_levels

from rulegym.agents.players.worldmodel import WorldModelPlayer
from rulegym.worldmodel import Theory

BUDGET, EXIT = 21, (1, 13)
WAYS = {1: (-1, 0), 2: (1, 0), 3: (0, -1), 4: (0, 1)}
PLAN = [
    "###############",
    "#@..#.......#X#",
    "###.#.#####.#.#",
    "###...#o....#.#",
    "###o###.#####.#",
    "#######.......#",
    "###############",
]
COLOURS = {"#": 4, ".": 5, "@": 5, "o": 11, "X": 14}


class Maze:
    """The way out is longer than the budget, which each flask `o` fills up again."""

    def __init__(self):
        self.cells, self.at, self.left = np.array([[*row] for row in PLAN]), (1, 1), BUDGET

    def step(self, action):
        to, self.left = tuple(np.add(self.at, WAYS[action[0]]).tolist()), self.left - 1
        self.at = self.at if self.cells[to] == "#" else to
        if self.cells[self.at] == "o":
            self.cells[self.at], self.left = ".", BUDGET
        return self.frame()

    def frame(self):
        cells = np.vectorize(COLOURS.get)(self.cells)
        cells[self.at] = 9
        frame = np.pad(cells.repeat(4, 0).repeat(4, 1), ((16, 20), (0, 4)), constant_values=5)
        frame[63, :63] = np.where(np.arange(63) < 3 * self.left, 12, 0)
        return frame.astype(np.uint8)


def test_a_way_that_outlasts_the_budget_is_planned_through_what_refills_it():
    player = WorldModelPlayer(Theory.parse("The level is won when an arrow meets anything green."))
    won, lost = (lambda maze: maze.at == EXIT), (lambda maze: not maze.left)
    aims = []

    def has_won(maze):
        aims.append(player.explain())
        return won(maze)

    assert play_levels(player, [Maze], has_won, 300, lost)
    assert all("an arrow meets anything green" in aim for aim in aims[-BUDGET - 2 :])
