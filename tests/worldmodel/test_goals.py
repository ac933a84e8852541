"""Goals are written and read as English, and a search finds the ways to them."""

from collections import deque

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layered_worlds import ARROWS, COIN, CRATE, GROUND, PLAYER, SOLID, board, push

from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.grids import Action
from rulegym.worldmodel.planning.queries import Query
from rulegym.worldmodel.planning.searcher import Searcher

SOKOBAN = """
The channels from 0 up are called "ground" and "solid".
In channel 0, 4 is "coin".
In channel 1, 1 is "wall", 2 is "player" and 3 is "crate".
Each cell has 2 channels, which are layers.
Key 0 points right, key 1 points up, key 2 points down and key 3 points left.
A player moves forwards if the key points forwards.
A crate moves forwards if a player behind sets out forwards.
"""
KEYS = dict.fromkeys(map(Action, range(4)), 1.0)
THINGS = {"coin": (GROUND, COIN), "crate": (SOLID, CRATE), "player": (SOLID, PLAYER)}
QUANTIFIERS = {"no": lambda has: not has.any(), "some": np.any, "every": np.all}
NOUNS = st.sampled_from([*THINGS])
PARTS = st.one_of(
    st.builds("{} {} is left".format, st.sampled_from(["no", "some"]), NOUNS),
    st.builds(
        "{} {} has a {} {}".format,
        st.sampled_from([*QUANTIFIERS]),
        NOUNS,
        NOUNS,
        st.sampled_from(["here", "next to it", "in the line ahead"]),
    ),
    st.builds("{} meets a {}".format, st.sampled_from(["an arrow", "key 4", "a click"]), NOUNS),
    st.sampled_from(["the action is key 4", "every cell is like its mirror image"]),
)


def theory_with(goal):
    return Theory.parse(f"{SOKOBAN}The level is won when {goal}.")


def search(grid, goal, **options):
    model = SymbolicWorldModel(theory := theory_with(goal))
    model.reset(grid)
    searcher = Searcher(model)
    searcher.begin_level(model.state, np.ones(grid.shape[:2], bool))
    query = Query(KEYS, goals=theory.goals, **options)
    return searcher.search(query), theory.goals[0]


def pushed(grid, key):
    push(grid := grid.copy(), np.argwhere(grid[..., SOLID] == PLAYER)[0], ARROWS[key])
    return grid


def where(grid, noun):
    return grid[..., THINGS[noun][0]] == THINGS[noun][1]


@given(st.lists(PARTS, min_size=1, max_size=4))
def test_a_goal_is_written_as_it_was_read(parts):
    theory = theory_with(goal := " and ".join(parts))
    assert theory.to_dict()["goals"] == [f"The level is won when {goal}."]
    assert Theory.parse(str(theory)) == Theory.from_dict(theory.to_dict()) == theory
    assert theory.bits > Theory.parse(SOKOBAN).bits


@pytest.mark.parametrize(
    "goal",
    [
        "nothing blue is left",
        "everything red has anything blue here",
        "something marked red has anything green next to it",
        "no red 2×3 block is left",
        "every cell is like its counterpart in the other panel",
        "every yellow place has something red on it",
        "every yellow place has something in line with it",
        "every place has something of its own colour on it",
    ],
)
def test_a_goal_may_speak_of_a_picture(goal):
    theory = Theory.parse(f"The level is won when {goal}.")
    assert theory.to_dict()["goals"] == [f"The level is won when {goal}."]


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ("every crate is left", "'every' needs a place"),
        ("every crate has a coin somewhere", "cannot ask what a thing has 'somewhere'"),
        ("every crate has anything in row 2 here", "only by how they look"),
        (" and ".join(["no coin is left"] * 13), "at most 12 parts"),
    ],
)
def test_a_goal_that_means_nothing_is_refused(goal, cause):
    with pytest.raises(ValueError, match=cause):
        theory_with(goal)


@settings(max_examples=30, deadline=None)
@given(
    st.integers(0, 999), st.sampled_from([*QUANTIFIERS]), st.sampled_from(["here", "next to it"])
)
def test_a_clause_counts_the_things_that_are_wrong(seed, quantifier, place):
    grid = board(np.random.default_rng(seed))
    grid[1, 1::2, GROUND] = COIN
    crates = where(grid, "crate")
    if place != "here":
        crates = np.any([np.roll(crates, way, (0, 1)) for way in ARROWS], axis=0)
    has = crates[where(grid, "coin")]
    found, (clause,) = search(grid, f"{quantifier} coin has a crate {place}", work=1)
    wrong = {"no": has.sum(), "some": int(not has.any()), "every": (~has).sum()}
    assert found.unmet[clause][0] == wrong[quantifier]


@pytest.mark.parametrize("seed", range(12))
def test_a_search_finds_a_shortest_way_or_shows_that_there_is_none(seed):
    def is_won(grid):
        return (where(grid, "coin") & where(grid, "crate")).any()

    first = board(np.random.default_rng(seed), side=6)
    queue, seen, shortest = deque([(first, 0)]), {first.tobytes()}, None
    while queue and shortest is None:
        grid, depth = queue.popleft()
        for later in (pushed(grid, key) for key in range(4)):
            if is_won(later):
                shortest = depth + 1
            elif later.tobytes() not in seen:
                seen.add(later.tobytes())
                queue.append((later, depth + 1))

    found, goal = search(first, "some coin has a crate here", work=1e8, patience=0.0, greed=1e-9)
    if shortest is None:
        assert found.is_exhausted
        assert goal not in found.trails
    else:
        grid = first
        for action in found.trails[goal].actions:
            grid = pushed(grid, action.key)
        assert (len(found.trails[goal].actions), is_won(grid)) == (shortest, True)
