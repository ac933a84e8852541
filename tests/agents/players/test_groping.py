"""What the player does where its laws know no way to the goal."""

import numpy as np
import pytest

from rulegym.agents.players.arc import Reply
from rulegym.agents.players.settings import SETTINGS
from rulegym.agents.players.standing import Standing
from rulegym.agents.players.worldmodel import WorldModelPlayer
from rulegym.worldmodel import Ending, Theory
from rulegym.worldmodel.grids import Action
from rulegym.worldmodel.planning.searcher import Witnessed

KEYS = 0, 1, 2, 3
WAYS = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)])
FALSE_ALARM = """
The channels from 0 up are called "walker", "moss" and "exit".
Each cell has 3 channels, which are layers.
Key 0 points up, key 1 points left, key 2 points down and key 3 points right.
A walker moves forwards if the key points forwards.
A walker vanishes if a moss is here.
The level is won when some walker has an exit here.
"""


def actions_to_win(player, first, step, is_won, limit):
    """The actions that a win takes, or None. `step` gives the grid after a key."""
    player.begin(Reply(grid := first, KEYS))
    for taken in range(1, limit + 1):
        grid = step(grid, (action := player.choose()).key)
        if is_won(grid):
            return taken
        player.observe(action, Reply(grid, KEYS, Ending.NONE))
    return None


def walk(grid, key):
    after, place = grid.copy(), np.argwhere(grid[..., 0])[0]
    after[..., 0] = 0
    after[*(place + WAYS[key]).clip(0, np.array(grid.shape[:2]) - 1), 0] = 1
    return after


def test_a_law_that_bars_the_only_way_is_put_to_the_test():
    grid = np.zeros((9, 15, 3), np.uint8)
    grid[4, 1, 0] = grid[:, 5:8, 1] = grid[4, 13, 2] = 1
    player = WorldModelPlayer(Theory.parse(FALSE_ALARM))
    assert actions_to_win(player, grid, walk, lambda grid: grid[4, 13, 0], 30)


def test_once_all_gems_are_gone_and_nothing_is_won_it_tries_the_door_again():
    grid = np.zeros((9, 9, 3), np.uint8)
    grid[4, 4, 0] = grid[3, 3, 2] = grid[[0, 8, 8], [8, 0, 8], 1] = 1

    def collect(grid, key):
        after = walk(grid, key)
        after[..., 1] &= ~after[..., 0]
        return after

    def is_won(grid):
        aims.append(player.explain())
        return grid[3, 3, 0] and not grid[..., 1].any()

    player, aims = WorldModelPlayer(), []
    assert actions_to_win(player, grid, collect, is_won, 80)
    assert "is left and an arrow meets" in aims[-1]


@pytest.mark.parametrize("seed", range(2))
def test_a_goal_guides_the_graph_where_no_law_fits(seed):
    """A dot moves by lengths that no law can foresee, and has to come between four others."""

    def drawn(y, x):
        grid = np.zeros((64, 64), np.uint8)
        grid[48:53:4, 48:53:4] = grid[y, x] = 3
        grid[5, 30:37] = grid[20:29, 2] = 1
        return grid

    def stumble(grid, key):
        gap = abs((place[:] - 50) @ WAYS[key])
        length = 1 if gap < 4 else 1 + hash((*place.tolist(), key, seed)) % 3
        place[:] = (place + length * WAYS[key]).clip(8, 60)
        return drawn(*place)

    def takes(player):
        place[:] = 10
        player.seed(seed)
        return actions_to_win(player, drawn(*place), stumble, lambda _: (place == 50).all(), 400)

    place = np.zeros(2, int)
    assert takes(WorldModelPlayer())
    assert not takes(WorldModelPlayer(theory=False))


def test_plans_that_only_come_back_to_known_boards_lose_their_turn():
    roaming, circling = Standing(0), Standing(0)
    for step in range(SETTINGS.period + 2):
        roaming.note(Action(0), Witnessed(step, False, None, 0, False), is_sure=False)
        circling.note(Action(0), Witnessed(step % 2, False, None, 0, False), is_sure=False)
    assert (roaming.is_at_a_loss(), circling.is_at_a_loss()) == (False, True)


def test_a_losing_step_may_show_that_grids_are_to_be_read_in_another_way():
    grid = np.zeros((3, 5, 2), np.uint8)
    grid[1, 1, 0], grid[1, 2, 0] = 1, 2
    covered = grid.copy()
    covered[1, 1:3] = (0, 0), (1, 2)
    player = WorldModelPlayer()
    player.begin(Reply(grid, KEYS))
    player.observe(Action(3), Reply(grid, KEYS, Ending.LOSE, (covered,), moved_on=True))
    assert player.theory.stack is not None
    assert player.planner.searcher.kinds.catalogue is player.model.state.level.catalogue
    assert player.choose().key in KEYS


def test_a_step_that_meets_the_goal_and_loses_does_not_refute_it():
    grid = np.zeros((5, 7, 3), np.uint8)
    grid[2, 1, 0] = grid[2, 2, 2] = grid[0, 6, 1] = 1
    player = WorldModelPlayer(Theory.parse(FALSE_ALARM))
    player.begin(Reply(grid, KEYS))
    given = player.beliefs
    player.observe(Action(3), Reply(walk(grid, 3), KEYS, Ending.LOSE))
    assert player.beliefs == given == ["some walker has an exit here"]
