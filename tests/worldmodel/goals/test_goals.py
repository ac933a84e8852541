import numpy as np
from arc3_fixtures import board
from hypothesis import given
from hypothesis import strategies as st

from rulegym.worldmodel import SymbolicWorldModel
from rulegym.worldmodel.goals import Chart, Evidence, Fact, Form, Goal
from rulegym.worldmodel.goals.cursor import Cursor
from rulegym.worldmodel.goals.margins import Counters, board_mask
from rulegym.worldmodel.grids import CLICK, Action

RED, BLUE, YELLOW, GREEN = 8, 9, 11, 14
COLOURS = frozenset((0, RED, BLUE, YELLOW, GREEN))
EXIT, NO_KEY = Fact(Form.ENTER, GREEN), Fact(Form.GONE, YELLOW)
CELLS = st.tuples(st.integers(1, 6), st.integers(1, 6))


def states_of(frames):
    model = SymbolicWorldModel()
    model.reset(frames[0])
    yield model.state
    for frame in frames[1:]:
        model.follow(5, frame)
        yield model.state


def charted(*frames):
    first, *others = states_of(frames)
    chart = Chart(first, np.zeros((64, 64), bool))
    surveys = [chart.survey(first)]
    for state in others:
        surveys.append(chart.survey(state))
        chart.observe(*surveys[-2:], state)
    return chart, surveys


def cells(*things):
    return board(*((colour, 8 * x, 8 * y, 8, 8) for colour, own in things for x, y in own))


@given(st.sets(CELLS, min_size=1, max_size=3))
def test_facts_of_covering_hold_as_the_sets_of_cells_say(crates):
    marks = {(2, 2), (4, 5)}
    first = cells((YELLOW, marks), (RED, [(1, 6), (6, 1)]))
    chart, (_, here) = charted(first, cells((YELLOW, marks), (RED, crates)))
    forms = Form.FILLED, Form.HOUSED, Form.REACHED
    holding = [not chart.measure(Fact(form, YELLOW, RED))(here, 0)[0] for form in forms]
    assert holding == [marks <= crates, crates <= marks, bool(crates & marks)]


def test_the_distance_falls_as_a_thing_nears_its_frame():
    def scene(x):
        return board((RED, 40, 20, 7, 7), (0, 41, 21, 5, 5), (RED, x, 22, 3, 3))

    chart, surveys = charted(*map(scene, range(10, 43, 8)))
    distance = chart.distance(Goal((Fact(Form.SORTED),)))
    holds, left = zip(*(distance(survey, 0) for survey in surveys), strict=True)
    assert holds == (False, False, False, False, True)
    assert (np.diff(left) < 0).all()


def test_a_repainted_panel_is_compared_with_a_fixed_one_of_half_its_size():
    def panels(*painted):
        own = ((RED, 30 + 6 * x, 30 + 6 * y, 6, 6) for x, y in painted)
        return board((BLUE, 12, 12, 6, 6), (RED, 15, 12, 3, 3), (BLUE, 30, 30, 12, 12), *own)

    chart, surveys = charted(panels(), panels((0, 0)), panels((1, 0)))
    blank, wrong, right = (chart.measure(Fact(Form.MATCHED))(s, 0)[0] for s in surveys)
    assert wrong == 2 * blank > right == 0


def test_what_dwindles_is_proposed_until_a_frame_refutes_it():
    chart, _ = charted(cells((YELLOW, [(1, 1), (4, 4)])), cells((YELLOW, [(4, 4)])))
    evidence = Evidence()
    assert Goal((NO_KEY,)) in evidence.proposals(chart)
    evidence.add(frozenset([NO_KEY]), COLOURS, won=False)
    assert Goal((NO_KEY,)) not in evidence.proposals(chart)


def test_a_counterexample_adds_the_condition_that_it_lacked():
    evidence = Evidence()
    evidence.add(frozenset([NO_KEY]), COLOURS, won=False)
    evidence.add(frozenset([EXIT]), COLOURS - {YELLOW}, won=True)
    evidence.add(frozenset([EXIT, NO_KEY]), COLOURS, won=True)
    assert str(next(iter(evidence.beliefs))) == "walk into green"
    evidence.add(frozenset([EXIT]), COLOURS, won=False)
    assert str(next(iter(evidence.beliefs))) == "leave no yellow, and walk into green"


def masked(frames, keys=(1, 2)):
    states, counters = [*states_of(frames)], Counters((64, 64))
    for n in range(len(frames) - 1):
        counters.learn(states[n], Action(keys[n % len(keys)]), states[n + 1])
    return counters.mask


@given(st.integers(0, 3), st.integers(0, 6))
def test_a_short_counter_is_masked_on_any_side(turns, row):
    frames = [np.rot90(board((YELLOW, 20, row, 8 - n, 1)), turns) for n in range(7)]
    assert masked(frames)[frames[0] == YELLOW].all()
    assert not board_mask(next(states_of(frames)))[frames[0] == YELLOW].any()


def test_a_walker_a_dial_and_one_button_s_progress_are_no_counters():
    assert not masked([board((BLUE, 2 * n, 0, 2, 2)) for n in range(20)]).any()
    assert not masked([board((BLUE, 20, 0, 1 + n % 3, 1)) for n in range(20)]).any()
    assert not masked([board((BLUE, 20, 0, 8 - n, 1)) for n in range(7)], keys=(5,)).any()


@given(CELLS)
def test_a_cursor_is_erased_and_what_the_click_did_stays(cell):
    before = cells((RED, [(3, 3)]))
    after, (x, y) = cells((RED, [(3, 3)]), (BLUE, [cell])), (8 * n + 4 for n in cell)
    marked = after.copy()
    marked[y, x - 2 : x + 3] = marked[y - 2 : y + 3, x] = YELLOW
    cursor = Cursor(before, board_mask(next(states_of([before]))))
    assert (cursor.erase(before, Action(CLICK, x, y), marked) == after).all()
