"""A search expects a mispredicted change again wherever all that it touched recurs."""

import numpy as np

from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.grids import CLICK, Action
from rulegym.worldmodel.planning import tree
from rulegym.worldmodel.planning.queries import Query
from rulegym.worldmodel.planning.searcher import Searcher, SeenTransition

WALKING = """
Key 3 points left and key 4 points right.
A step is 4 pixels long.
A blue 4×4 block is a sprite, and starts on black.
Anything blue moves forwards if the key points forwards, unless anything red is ahead.
The level is won when an arrow meets anything green.
"""
FLOOR, RED, BLUE, YELLOW, GREEN = 5, 8, 9, 11, 14
LEFT, RIGHT, BUTTON = Action(3), Action(4), Action(CLICK, 31, 51)


def hall(cell, is_shut=True, lamp=0):
    """A walker in a row of cells, a gate in the seventh, an exit in the ninth, and a lamp."""
    frame = np.full((64, 64), FLOOR, np.uint8)
    frame[20:24, 30:34] = RED if is_shut else FLOOR
    frame[20:24, 38:42], frame[49:54, 29:34], frame[40:43, 9 + 5 * lamp] = GREEN, YELLOW, 1
    frame[20:24, 6 + 4 * cell : 10 + 4 * cell] = BLUE
    return frame


class Watcher:
    """A searcher whose laws know only walking, and learn nothing more."""

    def __init__(self, first):
        self.model = SymbolicWorldModel(Theory.parse(WALKING), exceptions=False).frozen()
        self.model.reset(first)
        self.searcher = Searcher(self.model)
        self.searcher.begin_level(self.model.state, np.ones((64, 64), bool))

    def foresees(self, action, frame):
        before = self.model.state
        self.model.review((6, action.x, action.y) if action.key == CLICK else action.key, frame)
        step = SeenTransition(before, action, self.model.state)
        return not self.searcher.witness(step).is_wrong

    def expected(self, *actions):
        """The fingerprint of the board that a search expects after some actions."""
        query = Query(actions, 1e6, self.model.theory.goals, thrift=0.0)
        return self.searcher.search(query).trails[tree.NEAREST].digests

    def way(self):
        (goal,) = goals = self.model.theory.goals
        query = Query(dict.fromkeys([LEFT, RIGHT, BUTTON], 1.0), 1e6, goals, greed=1.0)
        trail = self.searcher.search(query).trails.get(goal)
        return trail and trail.actions


def test_a_button_that_was_pressed_in_one_place_is_used_from_another():
    watcher = Watcher(hall(0))
    watcher.foresees(RIGHT, hall(1))
    assert watcher.way() is None
    assert not watcher.foresees(BUTTON, hall(1, is_shut=False))
    assert not watcher.foresees(BUTTON, hall(1))
    for cell in 2, 3, 4:
        watcher.foresees(RIGHT, hall(cell))
    assert sorted(watcher.way()) == sorted([BUTTON, *[RIGHT] * 4])
    assert watcher.foresees(BUTTON, hall(4, is_shut=False))


def test_an_echo_that_a_step_has_contradicted_is_given_up():
    watcher = Watcher(hall(0))
    watcher.foresees(BUTTON, hall(0, is_shut=False))
    watcher.foresees(BUTTON, hall(0))
    watcher.foresees(RIGHT, hall(1))
    assert not watcher.foresees(BUTTON, hall(1))
    watcher.foresees(RIGHT, hall(2))
    assert watcher.foresees(BUTTON, hall(2))
    assert watcher.way()[:3] == (LEFT, LEFT, BUTTON)


def test_what_goes_its_round_with_every_walk_is_expected_to_wherever_the_walker_is():
    watcher = Watcher(hall(0))
    for step, cell in enumerate([1, 0, 1, 0, 1, 2, 3], 1):
        watcher.foresees(RIGHT if step % 2 or step > 4 else LEFT, hall(cell, lamp=step % 3))
    before = watcher.model.state
    watcher.model.review(4, hall(4, lamp=2))
    step = SeenTransition(before, RIGHT, after := watcher.model.state)
    watcher.model.reset(before.grid)
    assert watcher.expected(RIGHT) == (watcher.searcher.witness(step._replace(after=after)).digest,)
