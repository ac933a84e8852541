import gymnasium
import minigrid  # noqa: F401
import pytest

from rulegym.agents.players import load_player
from rulegym.eval.players import play

TASK = "MiniGrid-DoorKey-6x6-v0"


def wins(player, episodes=4, limit=60):
    env = gymnasium.wrappers.TimeLimit(gymnasium.make(TASK), limit)
    return play(env, player, episodes * limit, 99, until=lambda t: len(t.episodes) == episodes).wins


@pytest.fixture(scope="module")
def player():
    play(gymnasium.make(TASK), player := load_player("worldmodel", 0), 220, 0)
    return player


def test_a_frozen_player_explores_each_new_board_and_wins(player):
    assert wins(player.frozen()) == 4


def test_a_saved_player_maps_and_wins_too(player, tmp_path):
    player.save(tmp_path)
    assert wins(load_player(str(tmp_path), 0).frozen()) == 4


@pytest.mark.parametrize("maps", [True, False])
def test_the_map_can_be_switched_off(maps):
    play(gymnasium.make(TASK), player := load_player(f"worldmodel(maps={maps})", 0), 12, 0)
    assert (player.theory.window is not None) == maps
