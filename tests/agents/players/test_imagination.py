import numpy as np

from rulegym.agents.players.dead_ends import dead_ends
from rulegym.agents.players.imagination import Imagination
from rulegym.agents.players.optimism import Optimism
from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.goals import Form, GoalFact, Layout
from rulegym.worldmodel.grids import Action

PLAN = "####### #.....# #.$.$.# #..@..# #.o.o.# #.....# #######"
MARKS = ".#@$o"
LAWS = """
The values from 0 up are called "floor", "wall", "hero", "crate" and "bay".
Key 0 points up, key 1 points down, key 2 points left and key 3 points right.
A hero is a sprite of one cell, and starts on floor.
A crate is a sprite of one cell, and starts on floor.
A hero moves forwards if the key points forwards, unless anything wall is ahead.
A crate moves forwards if a hero behind sets out forwards, unless anything wall is ahead.
"""


def imagined(laws):
    model = SymbolicWorldModel(Theory.parse(laws))
    model.reset(frame := np.array([[*map(MARKS.index, row)] for row in PLAN.split()]))
    first, everywhere = model.state, np.ones(frame.shape, bool)
    model.review(2, model.predict(2))
    model.reset(frame)
    layout = Layout(first, everywhere, ~everywhere, model.steering)
    imagination = Imagination(model, layout)
    imagination.refresh()
    return model, layout, imagination


def test_a_law_of_winning_by_the_clock_does_not_tell_equal_boards_apart():
    clocked = "The board wins if the count of steps modulo 8 is 4."
    model, _, imagination = imagined(LAWS + clocked)
    node = start = imagination.step(imagination.node(model.state), Action(2)).target
    for key in (3, 2):
        node = imagination.step(node, Action(key)).target
    assert node is start


def test_a_crate_is_lost_along_the_walls_and_nowhere_else():
    model, layout, imagination = imagined(LAWS)
    start, keys = imagination.node(model.state), [*map(Action, range(4))]
    lost = dead_ends(imagination, start, keys, layout.sites_of(MARKS.index("o")), 10_000)
    rim = {(x, y) for x in range(1, 6) for y in range(1, 6) if {x, y} & {1, 5}}
    assert {placement[:2] for placement in lost} == rim
    assert not dead_ends(imagination, start, keys, layout.sites_of(MARKS.index("o"))[:1], 10_000)


def test_a_search_hopes_to_pass_a_rare_thing_until_that_has_been_in_the_way():
    timid = LAWS.replace(", unless anything wall is ahead", " and anything floor is ahead")
    (model, layout, imagination), optimism = imagined(timid), Optimism()

    def reaches_a_bay():
        imagination.refresh(optimism.hopes(model.theory.laws, layout))
        node = imagination.node(model.state)
        for key in (2, 1):
            node = imagination.step(node, Action(key)).target
        return node.features.avatar[:2] == (2, 4)

    assert reaches_a_bay()
    optimism.learn((GoalFact(Form.ENTER, MARKS.index("o")),), has_moved=False)
    assert not reaches_a_bay()
