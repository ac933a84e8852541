import copy
import os
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from arcengine import ActionInput, GameAction, GameState
from hypothesis import given, settings
from hypothesis import strategies as st

from rulegym.envs.arc3.games import BUNDLED, DEFAULT_GAME, solve
from rulegym.envs.arc3.games.board import TileGrid
from rulegym.envs.arc3.games.bridges import Crossing, Lagoon, Plank
from rulegym.envs.arc3.games.crates import Load, Warehouse
from rulegym.envs.arc3.games.gems import Cave, Walk
from rulegym.envs.arc3.games.jars import JarShelf, Stacks
from rulegym.envs.arc3.games.pucks import Position, Rink
from rulegym.envs.arc3.games.puzzle import Puzzle
from rulegym.envs.errors import InputError

RESET, UP, DOWN, LEFT, RIGHT, UNDO = ((number, 0, 0) for number in (0, 1, 2, 3, 4, 7))
every_game = pytest.mark.parametrize("name", BUNDLED)


def act(game, action):
    number, x, y = action
    chosen = ActionInput(id=GameAction.from_id(number), data={"x": x, "y": y})
    return game.perform_action(chosen, raw=True)


def corridor(length):
    board = TileGrid(length, 1, tile=7)
    return board, frozenset(board.cells())


def test_there_are_two_games_for_each_kind_of_control():
    kinds = [(1 in game.controls, 6 in game.controls) for game in BUNDLED.values()]
    assert sorted(kinds) == [(False, True)] * 2 + [(True, False)] * 2 + [(True, True)] * 2
    assert all(len(game.tiers) >= 4 for game in BUNDLED.values())
    assert 6 not in BUNDLED[DEFAULT_GAME].controls


@every_game
@settings(max_examples=3)
@given(seed=st.integers(-(2**70), 2**70))
def test_the_solver_wins_every_level_with_budget_to_spare(name, seed):
    game, solutions = BUNDLED[name](seed=seed), solve(name, seed)
    for level, solution in enumerate(solutions):
        replies = [act(game, action) for action in solution]
        assert [reply.levels_completed for reply in replies[:-1]] == [level] * (len(solution) - 1)
        assert replies[-1].levels_completed == level + 1
        assert 2 <= len(solution) <= game.tiers[level].budget * 2 / 3
    assert replies[-1].state is GameState.WIN
    assert len(solutions[0]) < len(solutions[-1])


@every_game
def test_seeds_give_different_levels(name):
    frames = {act(BUNDLED[name](seed=seed), RESET).frame[0].tobytes() for seed in range(20)}
    assert len(frames) >= 10


def test_levels_do_not_depend_on_the_process():
    program = (
        "from rulegym.envs.arc3.games import BUNDLED\n"
        "print([game(seed=5).solution(2) for game in BUNDLED.values()])"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "123"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.strip() == str([game(seed=5).solution(2) for game in BUNDLED.values()])


@every_game
def test_a_spent_budget_loses_and_a_reset_restores_the_level(name):
    game = BUNDLED[name](seed=0)
    first = act(game, RESET).frame[-1]
    puzzle = game.puzzle(0)
    futile = (6, 0, 0) if 6 in game.controls else UP
    replies = [act(game, futile) for _ in range(game.tiers[0].budget)]
    assert [reply.state for reply in replies[-2:]] == [GameState.NOT_FINISHED, GameState.GAME_OVER]
    assert (replies[-1].frame[-1] != replies[-2].frame[-1]).any(), "the bar shrinks"
    assert np.array_equal(act(game, RESET).frame[-1], first)
    assert game.puzzle(0) is puzzle


@every_game
def test_a_copy_plays_on_alike_under_any_actions(name):
    rng, game = Random(0), BUNDLED[name](seed=1)
    game.set_level(2)
    twin = copy.deepcopy(game)
    for _ in range(120):
        action = rng.randrange(8), rng.randrange(-5, 70), rng.randrange(-5, 70)
        frames = np.array(act(game, action).frame)
        assert np.array_equal(frames, act(twin, action).frame)
        assert ((frames >= 0) & (frames < 16)).all()


def test_a_key_opens_the_gate_and_lava_kills():
    board, floor = corridor(6)
    start = Walk((2, 0), frozenset({(4, 0)}), locked=True)
    cave = Cave(board, floor, frozenset({(0, 0)}), start, key=(1, 0), gate=(3, 0))
    assert cave.after(start, RIGHT) == start
    assert cave.solve(9) == [LEFT, RIGHT, RIGHT, RIGHT]
    assert cave.lost(cave.after(cave.after(start, LEFT), LEFT))


def test_one_crate_can_be_pushed_but_not_two():
    board, floor = corridor(4)
    start = Load((0, 0), frozenset({(1, 0), (3, 0)}))
    warehouse = Warehouse(board, floor, frozenset(), start)
    pushed = warehouse.after(start, RIGHT)
    assert pushed == Load((1, 0), frozenset({(2, 0), (3, 0)}))
    assert warehouse.after(pushed, RIGHT) == pushed


def test_undo_takes_back_moves_but_not_the_budget():
    game = BUNDLED["crates"](seed=0)
    first = act(game, RESET).frame[-1]
    for action in [*game.solution(0)[:-1], *[UNDO] * 12]:
        frame = act(game, action).frame[-1]
    assert np.array_equal(frame[1:], first[1:])
    assert not np.array_equal(frame[0], first[0])


@given(seed=st.integers(0, 999))
def test_the_lamp_solver_agrees_with_breadth_first_search(seed):
    circuit = BUNDLED["lamps"](seed=seed).puzzle(2)
    assert len(circuit.solve(9)) == len(Puzzle.solve(circuit, 9)) == 3


def test_a_full_jar_refuses_a_bead():
    board = TileGrid(3, 1, tile=12)
    shelf = JarShelf(board, (8, 9, 1), 1, Stacks(((9,), (8,), ())))
    held = shelf.after(shelf.start, board.click((0, 0)))
    assert held.lifted == 0
    assert shelf.after(held, board.click((1, 0))) == held
    assert shelf.after(held, board.click((0, 0))) == shelf.start
    assert shelf.after(held, board.click((2, 0))) == Stacks(((), (8,), (9,)))


def test_a_puck_slides_frame_by_frame_until_it_meets_another():
    board, ice = corridor(5)
    rink = Rink(board, ice, (), Position(((0, 0), (4, 0))))
    assert [state.pucks[0] for state in rink.passage(rink.start, RIGHT)] == [(1, 0), (2, 0)]
    assert rink.after(rink.start, RIGHT).pucks == ((3, 0), (4, 0))
    chosen = rink.after(rink.start, board.click((4, 0)))
    assert rink.after(chosen, LEFT).pucks == ((0, 0), (1, 0))


def test_a_walker_needs_the_plank_raised_and_sinks_with_it():
    board, buttons = TileGrid(3, 1, tile=6), TileGrid(1, 1, tile=12, lift=-26)
    land, press = frozenset({(0, 0), (2, 0)}), buttons.click((0, 0))
    lagoon = Lagoon(board, buttons, land, {(1, 0): Plank(0, False)}, (2, 0), Crossing((0, 0)))
    assert lagoon.solve(9) == [press, RIGHT, RIGHT]
    assert lagoon.lost(lagoon.after(Crossing((1, 0), frozenset({0})), press))


def test_a_mistyped_game_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean crates"):
        solve("crate", 0)
