import math

from arc3_fixtures import board
from hypothesis import given
from hypothesis import strategies as st
from player_driving import states_of

from rulegym.agents.players.lifespan import Lifespan


def live(lifespan, steps):
    (state,), lifespan.age = states_of([board()]), 0
    ends = [lifespan.ran_out(s, state, state, n == len(steps)) for n, s in enumerate(steps, 1)]
    return ends[-1]


@given(st.integers(14, 60))
def test_two_lives_that_end_at_one_age_give_the_budget(age):
    lifespan = Lifespan()
    assert not live(lifespan, range(age))
    assert live(lifespan, range(100, 100 + age))
    assert not live(lifespan, range(5))
    assert (lifespan.limit, lifespan.actions_left) == (age, age - 5)


def test_a_step_that_loses_twice_is_to_blame_and_not_the_age():
    lifespan = Lifespan()
    live(lifespan, range(20))
    assert not live(lifespan, range(20))
    assert lifespan.limit == math.inf


def test_an_empty_bar_is_to_blame_at_once():
    states, lifespan = states_of([board((11, 0, 63, 64 - 4 * n, 1)) for n in range(17)]), Lifespan()
    ends = [lifespan.ran_out(n, *states[n : n + 2], lost=n in (5, 15)) for n in range(16)]
    assert (ends, lifespan.limit) == ([False] * 15 + [True], 16)
