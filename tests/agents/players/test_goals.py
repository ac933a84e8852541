import numpy as np
from arc3_fixtures import board
from hypothesis import given
from hypothesis import strategies as st
from player_driving import experience, scenery_of

from rulegym.agents.players.goals.census import contrast
from rulegym.agents.players.goals.forms import clear, collect, cover, match, meet, sort
from rulegym.agents.players.goals.hunches import hunches
from rulegym.agents.players.goals.induction import induce
from rulegym.agents.players.view import View

BLUE, RED, GREEN = 9, 8, 14


def lived(frames):
    scenery = scenery_of(frames[0])
    for step in range(len(frames) - 1):
        experience(scenery, frames[step], 4, frames[step + 1])
    return scenery, [View(frame) for frame in frames]


def road(x, marks=((RED, 10, 40), (GREEN, 30, 10))):
    return board(*((colour, u, v, 4, 4) for colour, u, v in marks), (BLUE, x, 10, 4, 4))


def believed(frames, beliefs=None):
    scenery, views = lived(frames)
    return induce(beliefs or {}, hunches(scenery), scenery, views[:-1], views[-1:])


def test_a_win_singles_out_the_goal_that_it_met():
    beliefs = believed([road(x) for x in range(2, 31, 4)])
    assert max(beliefs, key=beliefs.get) == cover(BLUE, GREEN)
    assert cover(BLUE, RED) not in beliefs


def test_an_exit_is_believed_to_wait_for_the_gems_that_were_all_taken():
    def mine(x, gem):
        return road(x, [(GREEN, 30, 10), *[(RED, 14, 10)] * gem])

    frames = [mine(x, gem=x < 14) for x in range(2, 31, 4)]
    beliefs = believed(frames)
    goal = max(beliefs, key=beliefs.get)
    assert str(goal) == "reach every red thing with blue, then bring blue onto the green"
    measure = goal.measure(lived(frames)[0])
    assert measure(View(mine(30, gem=True))) > measure(View(mine(2, gem=False))) > 0


def test_a_belief_fades_when_a_win_does_not_bear_it_out():
    beliefs = believed([road(x) for x in range(2, 31, 4)], {cover(BLUE, RED): 2.0})
    assert beliefs[cover(BLUE, RED)] < 2.0 == beliefs[cover(BLUE, GREEN)]


def test_distances_fall_on_the_way_and_a_collected_thing_outweighs_any_way():
    marks = ((GREEN, 14, 10), (GREEN, 58, 58))
    scenery, views = lived([road(x, marks) for x in (2, 6, 10, 14)])
    distances = list(map(collect(BLUE, GREEN).measure(scenery), views))
    assert (np.diff(distances) < 0).all()
    assert clear(GREEN).measure(scenery)(views[-1]) == clear(GREEN).measure(scenery)(views[0]) / 2


@given(st.integers(0, 60), st.integers(0, 60))
def test_a_mover_is_at_no_distance_only_when_it_covers_its_mark(x, y):
    scenery, _ = lived([road(2), road(6)])
    there = View(board((GREEN, 30, 10, 4, 4), (BLUE, x, y, 4, 4)))
    distance, apart = cover(BLUE, GREEN).measure(scenery)(there), np.hypot(x - 30, y - 10)
    assert apart - 3 < distance <= apart
    assert (distance == 0) == (apart == 0)


def test_two_movers_are_nearer_to_meeting_as_they_close_in():
    def pair(x):
        return board((BLUE, x, 10, 4, 4), (BLUE, 56 - x, 10, 4, 4))

    scenery, views = lived([pair(x) for x in range(0, 29, 4)])
    distances = list(map(meet(BLUE).measure(scenery), views))
    assert (np.diff(distances) < 0).all()
    assert distances[-1] == 0


def test_sorting_speaks_only_of_colours_that_have_both_movers_and_marks():
    scenery, _ = lived([road(x, ((GREEN, 30, 10), (BLUE, 50, 50))) for x in (2, 6)])
    assert sort().colours(scenery) == [BLUE]
    assert sort(frozenset([BLUE])).measure(scenery) is None


def test_a_repainted_panel_is_compared_with_a_fixed_one_of_half_its_size():
    def panels(*painted):
        cells = ((RED, 30 + 6 * x, 30 + 6 * y, 6, 6) for x, y in painted)
        return board((BLUE, 2, 2, 6, 6), (RED, 5, 2, 3, 3), (BLUE, 30, 30, 12, 12), *cells)

    scenery, _ = lived([panels(), panels((0, 0))])
    measure = match().measure(scenery)
    assert measure(View(panels((1, 0)))) == 0
    assert measure(View(panels((0, 0)))) == 2 * measure(View(panels())) > 0


def test_a_goal_in_the_law_language_carries_to_a_level_with_more_things():
    def lamps(*colours):
        return board(*((colour, 8 * n, 8, 4, 4) for n, colour in enumerate(colours)))

    goal = contrast([View(lamps(RED, RED)), View(lamps(BLUE, RED))], View(lamps(BLUE, BLUE)))
    assert str(goal) == "have no entity with colours == 8"
    measure = goal.measure(scenery_of(lamps(RED, RED, RED)))
    assert measure(View(lamps(BLUE, BLUE, BLUE))) == 0 < measure(View(lamps(BLUE, RED, BLUE)))
