import numpy as np
from arc3_fixtures import board
from hypothesis import given
from hypothesis import strategies as st
from player_driving import states_of

from rulegym.agents.players.displays import board_mask
from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.goals import Form, Goal, GoalEvidence, GoalFact, Layout
from rulegym.worldmodel.goals.facts import traits_of
from rulegym.worldmodel.goals.measures import distance_to, holding, measure, wrong_pixels
from rulegym.worldmodel.goals.sites import COLOUR

RED, BLUE, YELLOW, GREEN = 8, 9, 11, 14
COLOURS = frozenset((0, RED, BLUE, YELLOW, GREEN))
EXIT, NO_KEY = GoalFact(Form.ENTER, GREEN), GoalFact(Form.GONE, YELLOW)
CELLS = st.tuples(st.integers(1, 6), st.integers(1, 6))


def laid_out(*frames):
    first, *others = states_of(frames, model := SymbolicWorldModel())
    layout = Layout(first, board_mask(first), np.zeros(first.board.shape, bool), model.steering)
    states = [layout.features(first)]
    for state in others:
        states.append(layout.observe(states[-1], state, model.steering))
    return layout, states


def cells(*things):
    return board(*((colour, 8 * x, 8 * y, 8, 8) for colour, own in things for x, y in own))


@given(st.sets(CELLS, min_size=1, max_size=3))
def test_facts_of_covering_hold_as_the_sets_of_cells_say(crates):
    marks = {(2, 2), (4, 5)}
    first = cells((YELLOW, marks), (RED, [(1, 6), (6, 1)]))
    layout, (_, here) = laid_out(first, cells((YELLOW, marks), (RED, crates)))
    forms = Form.FILLED, Form.HOUSED, Form.REACHED
    holding = [not measure(layout, GoalFact(form, YELLOW, RED))(here, 0)[0] for form in forms]
    assert holding == [marks <= crates, crates <= marks, bool(crates & marks)]


def test_the_distance_falls_as_a_thing_nears_its_frame():
    def scene(x):
        return board((RED, 40, 20, 7, 7), (0, 41, 21, 5, 5), (RED, x, 22, 3, 3))

    layout, states = laid_out(*map(scene, range(10, 43, 8)))
    distance = distance_to(layout, Goal((GoalFact(Form.SORTED),)))
    holds, left = zip(*(distance(features, 0) for features in states), strict=True)
    assert holds == (False, False, False, False, True)
    assert (np.diff(left) < 0).all()


def test_a_repainted_panel_is_compared_with_a_fixed_one_of_half_its_size():
    def panels(*painted):
        own = ((RED, 30 + 6 * x, 30 + 6 * y, 6, 6) for x, y in painted)
        return board((BLUE, 12, 12, 6, 6), (RED, 15, 12, 3, 3), (BLUE, 30, 30, 12, 12), *own)

    layout, states = laid_out(panels(), panels((0, 0)), panels((1, 0)))
    blank, wrong, right = (measure(layout, GoalFact(Form.MATCHED))(s, 0)[0] for s in states)
    assert wrong == 2 * blank > right == 0


def test_what_dwindles_is_proposed_until_a_frame_refutes_it():
    layout, _ = laid_out(cells((YELLOW, [(1, 1), (4, 4)])), cells((YELLOW, [(4, 4)])))
    evidence = GoalEvidence()
    assert Goal((NO_KEY,)) in evidence.proposals(layout)
    evidence.add(frozenset([NO_KEY]), COLOURS, won=False)
    assert Goal((NO_KEY,)) not in evidence.proposals(layout)


def test_a_counterexample_adds_the_condition_that_it_lacked():
    evidence = GoalEvidence()
    evidence.add(frozenset([NO_KEY]), COLOURS, won=False)
    evidence.add(frozenset([EXIT]), COLOURS - {YELLOW}, won=True)
    evidence.add(frozenset([EXIT, NO_KEY]), COLOURS, won=True)
    assert str(next(iter(evidence.beliefs))) == "walk into green"
    evidence.add(frozenset([EXIT]), COLOURS, won=False)
    assert str(next(iter(evidence.beliefs))) == "leave no yellow, and walk into green"


def test_what_was_done_before_every_win_is_kept_in_order():
    red, yellow, blue = (GoalFact(Form.GONE, colour) for colour in (RED, YELLOW, BLUE))
    evidence = GoalEvidence()
    for order in ([yellow, blue, red], [red, yellow]):
        evidence.begin_life(frozenset())
        for done in range(len(order)):
            evidence.add(frozenset(order[: done + 1]), COLOURS, won=False)
        evidence.add(frozenset([*order, EXIT]), COLOURS, won=True)
    assert evidence.landmarks == [red, yellow]


def test_wins_with_things_of_two_colours_bear_out_their_common_channel():
    model, evidence = SymbolicWorldModel(Theory(channels=2)), GoalEvidence()
    for colour in (3, 4):
        grid = np.zeros((5, 5, 2), int)
        grid[2, 2] = 6, colour
        model.reset(grid)
        layout = Layout(model.state, np.ones((5, 5), bool), np.zeros((5, 5), bool), model.steering)
        model.follow(0, 0 * grid)
        facts = holding(layout, layout.features(model.state), 0)
        evidence.add(
            facts, layout.kinds(layout.colours) | {1, 2, *traits_of((6, 7 - colour))}, True
        )
    goal = next(iter(evidence.beliefs)).text(layout.palette(model.theory))
    assert goal == "leave no thing whose channel 0 is 6"


@given(st.sets(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=5))
def test_frames_that_touch_are_a_site_each(places):
    corners = sorted((12 + 7 * x, 12 + 7 * y) for x, y in places)
    frames = [(RED, x, y, 7, 7) for x, y in corners] + [(0, x + 1, y + 1, 5, 5) for x, y in corners]
    layout, _ = laid_out(board(*frames))
    assert layout.sites_of(RED)[:, :COLOUR].tolist() == [[x, y, 7, 7] for x, y in corners]


def test_four_dots_are_one_frame_for_a_thing_of_their_colour():
    dots = [(RED, x, y, 1, 1) for x in (40, 44) for y in (21, 25)]
    layout, states = laid_out(*(board(*dots, (RED, x, 22, 3, 3)) for x in (10, 41)))
    assert layout.frames[RED][:, :COLOUR].tolist() == [[40, 21, 5, 5]]
    assert [GoalFact(Form.SORTED) in holding(layout, here, 0) for here in states] == [False, True]


def test_two_bars_of_one_colour_are_lined_up():
    frames = (board((RED, 30, 20, 2, 5), (RED, x, 41, 2, 7)) for x in (12, 21, 30))
    layout, states = laid_out(*frames)
    left = [measure(layout, GoalFact(Form.ALIGNED))(here, 0)[:2] for here in states]
    assert left == [(1, 18), (1, 9), (0, 0)]


@given(st.permutations(range(9)))
def test_tiles_are_amiss_where_they_differ_from_their_miniature(order):
    frame = np.pad(np.reshape(order, (3, 3)).repeat(20, 0).repeat(20, 1), 2, constant_values=9)
    frame[:3, :3] = np.arange(9).reshape(3, 3)
    layout, (here,) = laid_out(frame.astype(np.uint8))
    wrong = wrong_pixels(layout, Goal((GoalFact(Form.MATCHED),)), here)
    assert wrong[12::20, 12::20].ravel().tolist() == [tile != n for n, tile in enumerate(order)]
