import numpy as np
from arc3_fixtures import board
from hypothesis import given
from hypothesis import strategies as st
from player_driving import states_of

from rulegym.agents.players.cursor import Cursor
from rulegym.agents.players.displays import Counters, board_mask, uncovered
from rulegym.worldmodel.boards.lattice import Lattice, find_lattice
from rulegym.worldmodel.grids import CLICK, Action

RED, BLUE, YELLOW = 8, 9, 11
CELLS = st.tuples(st.integers(1, 6), st.integers(1, 6))
EVERYWHERE = np.ones((64, 64), bool)


def cells(*things):
    return board(*((colour, 8 * x, 8 * y, 8, 8) for colour, (x, y) in things))


def crossed(frame, x, y):
    frame = frame.copy()
    frame[y, x - 2 : x + 3] = frame[y - 2 : y + 3, x] = YELLOW
    return frame


def masked(frames, keys=(1, 2)):
    states, counters = states_of(frames), Counters((64, 64))
    for n in range(len(frames) - 1):
        counters.learn(states[n], Action(keys[n % len(keys)]), states[n + 1])
    return counters.mask


@given(st.integers(0, 3), st.integers(0, 6))
def test_a_short_counter_is_masked_on_any_side(turns, row):
    frames = [np.rot90(board((YELLOW, 20, row, 8 - n, 1)), turns) for n in range(7)]
    assert masked(frames)[frames[0] == YELLOW].all()
    assert not board_mask(states_of(frames)[0])[frames[0] == YELLOW].any()


def test_a_walker_a_dial_and_one_button_s_progress_are_no_counters():
    assert not masked([board((BLUE, 2 * n, 0, 2, 2)) for n in range(20)]).any()
    assert not masked([board((BLUE, 20, 0, 1 + n % 3, 1)) for n in range(20)]).any()
    assert not masked([board((BLUE, 20, 0, 8 - n, 1)) for n in range(7)], keys=(5,)).any()


@given(CELLS)
def test_a_cursor_is_erased_on_this_level_and_the_next_and_what_the_click_did_stays(cell):
    cursor, (x, y) = Cursor(), (8 * n + 4 for n in cell)
    before, after = cursor.begin(cells((RED, (3, 3)))), cells((RED, (3, 3)), (BLUE, cell))
    erased = cursor.erase(before, Action(CLICK, x, y), crossed(after, x, y), EVERYWHERE)
    assert (erased == after).all()
    assert (cursor.begin(crossed(before, x, y)) == before).all()


def test_a_thin_thing_that_comes_to_a_click_on_a_detailed_board_stays():
    cursor, first = Cursor(), cells((RED, (3, 3)))
    first[10:50:2, 10:20:2] = BLUE
    after = crossed(cursor.begin(first), 44, 44)
    assert (cursor.erase(first, Action(CLICK, 44, 44), after, EVERYWHERE) == after).all()


def test_a_click_that_shows_finer_cells_refines_them():
    cursor, first = Cursor(), board((RED, 16, 16, 16, 16))
    cursor.begin(first)
    assert cursor.lattice.pitch == 16
    after = board((RED, 16, 16, 16, 16), (BLUE, 16, 16, 8, 8))
    cursor.erase(first, Action(CLICK, 20, 20), after, EVERYWHERE)
    assert cursor.lattice == Lattice(8, 0, 0)


def test_a_mover_is_seen_whole_under_a_display_which_stays_elsewhere():
    frame = cells((BLUE, (2, 0)), (RED, (4, 4)))
    frame[:4, 12:30] = YELLOW
    whole = uncovered(frame, Lattice(8, 0, 0), {BLUE})
    assert (whole[:8, 16:24] == BLUE).all()
    whole[:8, 16:24] = frame[:8, 16:24]
    assert (whole == frame).all()


def test_readouts_and_specks_do_not_hide_the_cells_of_a_sparse_board():
    frame = cells((BLUE, (2, 3)))
    frame[5:7, 5:23:3], frame[44, 44] = YELLOW, RED
    assert find_lattice(frame) == Lattice(8, 0, 0)
