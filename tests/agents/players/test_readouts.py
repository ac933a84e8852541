import math

import numpy as np
from arc3_fixtures import board
from hypothesis import given
from hypothesis import strategies as st
from player_driving import watch

from rulegym.agents.players.lifespan import Lifespan

SEGMENTS = {
    "a": (0, 0, 3, 1),
    "b": (2, 0, 1, 3),
    "c": (2, 2, 1, 3),
    "d": (0, 4, 3, 1),
    "e": (0, 2, 1, 3),
    "f": (0, 0, 1, 3),
    "g": (0, 2, 3, 1),
}
DIGITS = "abcdef bc abged abgcd fgbc afgcd afgedc abc abcdefg abcdfg".split()  # noqa: SIM905


def number(value, left, top):
    strokes = [
        (n, *SEGMENTS[name]) for n, digit in enumerate(str(value)) for name in DIGITS[int(digit)]
    ]
    return board(*((11, left + 4 * n + x, top + y, w, h) for n, x, y, w, h in strokes))


@given(st.integers(40, 99), st.integers(0, 56), st.sampled_from([1, 58]))
def test_a_number_that_counts_down_is_masked(start, left, top):
    frames = [number(start - n, left, top) for n in range(25)]
    counters = watch(frames)
    assert len({counters.view(frame).key for frame in frames}) == 1
    assert counters.mask.sum() <= 7 * 5


def test_water_that_rises_near_the_edge_is_not_taken_for_digits():
    frames = [board((9, 20, 63 - n, 12, n + 1)) for n in range(9)]
    assert not watch(frames).mask.any()


def test_a_dial_that_comes_round_is_not_masked():
    assert not watch([number(n % 3, 9, 1) for n in range(20)]).mask.any()


def live(lifespan, steps):
    lifespan.restart()
    return [lifespan.ran_out(step, lost=n == len(steps)) for n, step in enumerate(steps, 1)][-1]


@given(st.integers(8, 60))
def test_two_lives_that_end_at_one_age_give_the_budget(age):
    lifespan = Lifespan()
    assert live(lifespan, np.arange(age))
    assert lifespan.limit == math.inf
    assert live(lifespan, np.arange(age) + 100)
    assert not live(lifespan, np.arange(5))
    assert (lifespan.limit, lifespan.actions_left) == (age, age - 5)


def test_a_step_that_loses_twice_is_to_blame_and_not_the_age():
    lifespan = Lifespan()
    live(lifespan, range(20))
    assert not live(lifespan, range(20))
    assert lifespan.limit == math.inf
