from dataclasses import replace
from itertools import pairwise

import numpy as np
from arc3_fixtures import board
from hypothesis import given
from hypothesis import strategies as st
from player_driving import experience, scenery_of
from toy_worlds import Maze

from rulegym.agents.players.foresight import Foresight
from rulegym.agents.players.foresight.badge import Badge
from rulegym.agents.players.foresight.drift import Drift
from rulegym.agents.players.foresight.echo import Echo
from rulegym.agents.players.foresight.guess import ARROWS
from rulegym.agents.players.foresight.rewrite import Rewrite
from rulegym.agents.players.foresight.shuffle import Shuffle
from rulegym.agents.players.foresight.slide import Slide
from rulegym.agents.players.foresight.stencil import Stencil
from rulegym.agents.players.foresight.summon import Summon
from rulegym.agents.players.view import View
from rulegym.envs.arc3.actions import encode

STORE = "######## #......# #.@$...# #......# #...$..# #......# ########"


def teach(source, scenery, *steps):
    source.begin_level()
    for step in steps:
        source.learn(experience(scenery, *step))


def foresees(source, before, action, after):
    guess = source.guess(View(before), action)
    return guess is not None and np.array_equal(guess.view.pixels, after)


def walk(world, keys):
    return [(world.frame(), key, world.step((key, 0, 0))) for key in keys]


@given(st.lists(st.integers(1, 4), max_size=12))
def test_one_step_one_push_and_one_bump_teach_all_four_directions(keys):
    world = Maze(STORE)
    scenery = scenery_of(world.frame())
    drift = Drift(scenery)
    teach(drift, scenery, *walk(world, [1, 1, 2, 4, 3]))
    assert all(foresees(drift, *step) for step in walk(world, keys))


@given(st.lists(st.integers(1, 4), max_size=12))
def test_habits_and_loads_carry_to_a_level_that_is_drawn_larger(keys):
    def doubled(frame):
        return frame[8:40, 8:40].repeat(2, axis=0).repeat(2, axis=1)

    world = Maze(STORE)
    scenery = scenery_of(world.frame())
    drift = Drift(scenery)
    teach(drift, scenery, *walk(world, [1, 1, 2, 4, 3]))
    world = Maze(STORE)
    scenery.begin(View(doubled(world.frame())))
    drift.begin_level()
    experience(scenery, doubled(world.frame()), 1, doubled(world.step((1, 0, 0))))
    for before, key, after in walk(world, [2, 4, *keys]):
        assert foresees(drift, doubled(before), key, doubled(after))


def test_floor_that_shows_through_a_hole_is_no_part_of_a_sprite():
    def ring(x):
        return board((14, 30, 12, 2, 2), *((9, x + u, 10 + v, w, h) for u, v, w, h in sides))

    sides = (0, 0, 6, 2), (0, 4, 6, 2), (0, 0, 2, 6), (4, 0, 2, 6)
    scenery = scenery_of(ring(4))
    drift = Drift(scenery)
    teach(drift, scenery, (ring(4), 4, ring(10)))
    assert foresees(drift, ring(22), 4, ring(28))


def test_an_arrow_that_first_meets_a_shut_door_is_not_taken_for_idle():
    def hall(x, y, key=True):
        return board(*[(8, 12, 8, 4, 4)] * key, (8, 12, 12, 4, 4), (9, x, y, 4, 4))

    scenery = scenery_of(hall(20, 8))
    drift = Drift(scenery)
    taking = (hall(20, 8), 3, hall(16, 8)), (hall(16, 8), 3, hall(12, 8, key=False))
    teach(drift, scenery, *taking, (hall(12, 8, key=False), 2, hall(12, 8, key=False)))
    assert foresees(drift, hall(30, 30, key=False), 2, hall(30, 34, key=False))


def test_a_trap_that_sends_twins_home_is_feared_and_the_wall_beside_it_is_not():
    def twins(y, other):
        return board((8, 8, 20, 4, 4), (3, 40, 16, 4, 4), (9, 8, y, 4, 4), (12, 40, other, 4, 4))

    scenery = scenery_of(twins(4, 4))
    drift = Drift(scenery)
    places = (4, 4), (8, 8), (12, 12), (16, 12), (4, 4)
    teach(drift, scenery, *((twins(*old), 2, twins(*new)) for old, new in pairwise(places)))
    assert drift.risk(View(twins(16, 30)), 2) == 1
    assert drift.risk(View(twins(30, 12)), 2) == 0


def test_a_colour_that_was_never_entered_is_in_doubt():
    world = Maze("###### #@..,# #....# ######")
    scenery = scenery_of(world.frame())
    drift = Drift(scenery)
    teach(drift, scenery, *walk(world, [4, 4]))
    assert drift.guess(View(world.frame()), 4).doubt > 0
    assert drift.guess(View(world.frame()), 2).doubt == 0


def test_a_plate_that_has_opened_a_door_does_so_when_entered_from_another_side():
    def yard(x, y, shut=True):
        return board((14, 20, 20, 4, 4), *[(8, 50, 40, 4, 12)] * shut, (9, x, y, 4, 4))

    scenery = scenery_of(yard(8, 20))
    drift = Drift(scenery)
    approach = [(yard(x, 20), 4, yard(x + 4, 20)) for x in (8, 12)]
    teach(drift, scenery, *approach, (yard(16, 20), 4, yard(20, 20, shut=False)))
    assert foresees(drift, yard(20, 16), 2, yard(20, 20, shut=False))
    assert foresees(drift, yard(24, 12), 2, yard(24, 16))


def test_what_stood_beside_a_fatal_step_is_feared_from_any_direction():
    def cave(x, y):
        return board((8, 24, 20, 4, 4), (9, x, y, 4, 4))

    scenery = scenery_of(cave(4, 20))
    drift = Drift(scenery)
    teach(drift, scenery, *((cave(x, 20), 4, cave(x + 4, 20)) for x in (4, 8, 12)))
    drift.learn(replace(experience(scenery, cave(16, 20), 4, cave(16, 20)), lost=True))
    assert drift.risk(View(cave(24, 12)), 2) == 1
    assert drift.risk(View(cave(40, 12)), 2) == 0


@given(st.integers(2, 9), st.integers(5, 50))
def test_an_arm_that_has_grown_once_grows_from_any_length_and_place(length, row):
    def arm(length, row):
        return board((2, 50, 58, 5, 5), (9, 5, row, 4 * length, 3), (8, 5 + 4 * length, row, 1, 3))

    click, rewrite = encode((6, 52, 60)), Rewrite()
    teach(rewrite, scenery_of(arm(1, 9)), (arm(1, 9), click, arm(2, 9)))
    assert foresees(rewrite, arm(length, row), click, arm(length + 1, row))


def easel(brush, *strokes):
    return board((brush, 2, 2, 8, 4), (1, 20, 20, 10, 10), *strokes)


def test_a_brush_paints_its_region_in_whatever_colour_it_holds():
    stencil, half = Stencil(), (20, 20, 10, 5)
    teach(stencil, scenery_of(easel(8)), (easel(8), 5, easel(8, (8, *half))))
    stripe = (12, 20, 20, 3, 10)
    assert foresees(stencil, easel(14, stripe), 5, easel(14, stripe, (14, *half)))


def test_a_change_is_foreseen_in_another_dye():
    def lever(colour, up):
        return board((colour, 10, 10 if up else 20, 6, 6))

    scenery = scenery_of(lever(8, True))
    echo = Echo(scenery)
    teach(echo, scenery, (lever(8, True), 5, lever(8, False)))
    assert foresees(echo, lever(14, True), 5, lever(14, False))


def test_a_switch_is_foreseen_among_other_settings():
    def lamps(*lit):
        return board(*((8 + on, 8 * n, 8, 4, 4) for n, on in enumerate(lit)))

    click, scenery = encode((6, 1, 9)), scenery_of(lamps(0, 0, 0))
    echo = Echo(scenery)
    teach(echo, scenery, (lamps(0, 0, 0), click, lamps(1, 1, 0)))
    assert foresees(echo, lamps(1, 0, 1), click, lamps(0, 1, 1))


@given(st.permutations([8, 9, 10, 11, 12, 13]))
def test_a_ring_is_turned_both_ways_from_any_order(order):
    def ring(colours, turns=0):
        tiles = ((colour, 6 * n, 8, 4, 4) for n, colour in enumerate(np.roll(colours, turns)))
        return board(*tiles, (2, 0, 30, 5, 5), (3, 20, 30, 5, 5))

    start, on, back = range(8, 14), encode((6, 2, 32)), encode((6, 22, 32))
    shuffle = Shuffle()
    steps = (ring(start), on, ring(start, 1)), (ring(start, 3), back, ring(start, 2))
    teach(shuffle, scenery_of(ring(start)), *steps)
    assert foresees(shuffle, ring(order), on, ring(order, 1))
    assert foresees(shuffle, ring(order), back, ring(order, -1))


def test_a_thing_comes_to_a_click_from_as_far_as_it_has_been_seen_to():
    def ball(x, y):
        return board((8, x - 1, y - 1, 3, 3))

    scenery = scenery_of(ball(10, 10))
    summon = Summon(scenery)
    near, far = encode((6, 18, 10)), encode((6, 38, 10))
    teach(summon, scenery, (ball(10, 10), near, ball(18, 10)), (ball(18, 10), far, ball(18, 10)))
    assert foresees(summon, ball(30, 30), encode((6, 30, 36)), ball(30, 36))
    assert foresees(summon, ball(30, 30), encode((6, 30, 60)), ball(30, 30))


RINK = """
    ############ #@...#.....# #.......#..# #..#.......# #......#..## ##.........# #....#..#..#
    #.#........# ############
"""


@given(st.lists(st.integers(1, 4), max_size=12))
def test_a_few_slides_of_different_lengths_teach_all_others(keys):
    world, slide = Maze(RINK, sliding=True), Slide()
    teach(slide, scenery_of(world.frame()), *walk(world, [4, 2, 3]))
    assert all(foresees(slide, *step) for step in walk(world, keys))


def test_a_slide_into_the_colour_that_has_killed_is_feared():
    world, slide = Maze("####### #@...## #.....# #.,...# #######", sliding=True), Slide()
    scenery = scenery_of(world.frame())
    teach(slide, scenery, *walk(world, [4, 2]))
    before = world.frame()
    assert slide.risk(View(before), 3) == 0
    slide.learn(replace(experience(scenery, before, 3, before), lost=True))
    assert (slide.risk(View(before), 3), slide.risk(View(before), 1)) == (1, 0)


def test_a_mark_goes_to_whichever_like_thing_is_clicked():
    def discs(marked):
        return board(*((8 + n, 10 * n, 9, 5, 5) for n in range(4)), (5, 10 * marked + 2, 11, 1, 1))

    badge, clicks = Badge(), [encode((6, 10 * n + 2, 11)) for n in range(4)]
    teach(badge, scenery_of(discs(0)), (discs(0), clicks[1], discs(1)))
    assert badge.clicks(View(discs(2))) == [clicks[0], clicks[1], clicks[3]]
    assert foresees(badge, discs(2), clicks[3], discs(3))


def test_the_theory_takes_over_where_the_analogies_fail():
    world = Maze(RINK, sliding=True, turning=True)
    scenery, right, taken = scenery_of(world.frame()), [], set()
    foresight = Foresight(scenery)
    foresight.begin_level()
    foresight.laws.restart(world.frame(), View(world.frame()))
    for before, key, after in walk(world, np.random.default_rng(0).integers(1, 5, 300).tolist()):
        if news := (before.tobytes(), key) not in taken:
            taken.add((before.tobytes(), key))
            right.append(foresees(foresight, before, key, after))
            foresight.learn(experience(scenery, before, key, after))
        foresight.laws.follow(key, View(after), news)
    assert len(right) > 30
    assert all(right[-15:])
    assert foresight.trust.ranking(1)[0] is foresight.laws


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(0, 40)), max_size=10))
def test_no_source_fails_on_a_thing_that_leaps_to_and_over_the_edge(leaps):
    def field(x, y):
        frame = np.pad(board(), 8)
        frame[y + 8 : y + 14, x + 8 : x + 14], frame[y + 10, x + 10] = 9, 5
        return frame[8:-8, 8:-8].copy()

    place = np.array([30, 30])
    scenery = scenery_of(field(*place))
    foresight = Foresight(scenery)
    foresight.begin_level()
    foresight.laws.restart(field(*place), View(field(*place)))
    for key, length in leaps:
        before, place = field(*place), (place + length * np.array(ARROWS[key])).clip(-2, 61)
        foresight.learn(experience(scenery, before, key, field(*place)))
        guesses = (foresight.guess(View(field(*place)), arrow) for arrow in ARROWS)
        assert all(guess.view.pixels.max() < 16 for guess in guesses if guess)
