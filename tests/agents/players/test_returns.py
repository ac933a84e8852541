"""The player plays for return where a world has chance, or pays on the way."""

import copy

import gymnasium as gym
import numpy as np
import pytest
from meadow import Meadow

from rulegym.agents.players import load_player
from rulegym.agents.players.returns import Earnings, ReturnSeeker
from rulegym.envs.gridworlds import World
from rulegym.eval.players import play
from rulegym.worldmodel import Ending, SymbolicWorldModel, Theory

LEDGE = """
The channels from 0 up are called "walker", "pit" and "goal".
Each cell has 3 channels, which are layers.
Key 0 points up, key 1 points left, key 2 points down and key 3 points right.
With chance {}, a walker moves forwards if the key points forwards.
With chance {}, a walker moves forwards if the key points sideways.
A walker loses if a pit is here.
A walker wins if a goal is here.
A walker earns 1 if a goal is here.
"""


@pytest.mark.parametrize(("slip", "keeps_to_the_ledge"), [(0.000001, True), (0.1, False)])
def test_a_short_way_is_given_up_once_its_risk_outweighs_the_delay(slip, keeps_to_the_ledge):
    grid = np.zeros((4, 6, 3), np.uint8)
    grid[2, 1, 0] = grid[3, 1:5, 1] = grid[2, 5, 2] = 1
    model = SymbolicWorldModel(Theory.parse(LEDGE.format(f"{1 - 2 * slip:f}", f"{slip:f}")))
    model.reset(grid)
    key = ReturnSeeker(np.random.default_rng(0)).choose(model, (0, 1, 2, 3), may_experiment=False)
    assert key == (3 if keeps_to_the_ledge else 0)


def test_ending_is_worth_seeking_only_where_steps_cost():
    costly, paying = Earnings(), Earnings()
    for step in range(20):
        costly.add(-1.0, Ending.NONE, is_last=False)
        paying.add(float(step % 4 == 0), Ending.NONE, is_last=False)
    assert costly.stakes().win > costly.stakes().loss > 0
    assert paying.stakes().loss < -1


@pytest.mark.parametrize("seed", range(2))
def test_the_slippery_lake_is_mostly_won_and_its_chance_is_printed(seed):
    player, env = load_player("worldmodel", seed), World("FrozenLake-v1").open()
    play(env, player, 800, seed)
    assert "With chance 0.3" in str(player.theory)
    test = play(env, player.frozen(), 10_000, 100 + seed, until=lambda so: len(so.episodes) >= 60)
    assert test.mean_return > 0.5


def test_the_cliff_is_walked_by_the_best_way_and_a_saved_player_still_does(tmp_path):
    player, env = load_player("worldmodel", 0), gym.make("CliffWalking-v1", render_mode="ansi")
    play(env, player, 600)
    player.save(tmp_path / "player")
    for tested in (player, load_player(tmp_path / "player", 1)):
        test = play(env, tested.frozen(), 100, until=lambda so_far: len(so_far.episodes) >= 1)
        assert test.mean_return == -13


class Orchard(gym.Env):
    """Standing still at the start pays a little, and the world calls the far end a success."""

    action_space = gym.spaces.Discrete(2)
    observation_space = gym.spaces.Box(0, 2, (1, 6), np.int64)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at = 0
        return self.grid(), {}

    def grid(self):
        grid = np.array([[0, 0, 0, 0, 0, 2]])
        grid[0, self.at] = 1
        return grid

    def step(self, action):
        was, self.at = self.at, max(self.at + 2 * int(action) - 1, 0)
        is_won = self.at == 5
        return self.grid(), is_won + 0.5 * (was == self.at), is_won, False, {"is_success": is_won}


def test_a_success_that_the_world_names_is_still_the_aim_after_saving_and_freezing(tmp_path):
    player, env = load_player("worldmodel", 0), gym.wrappers.TimeLimit(Orchard(), 20)
    play(env, player, 150)
    player.save(tmp_path / "player")
    assert play(env, load_player(tmp_path / "player", 1).frozen(), 60).wins >= 5


def test_rewards_are_gathered_on_the_way_to_a_success_that_has_become_routine():
    env = gym.wrappers.TimeLimit(Meadow(wander=True, tells=True), 30)
    episodes = play(env, load_player("worldmodel", 0), 300).episodes
    assert [episode.reward for episode in episodes[-12:]] == [1.5] * 12


def test_a_reward_that_lies_beyond_a_known_loss_is_left(monkeypatch):
    rows = ("1111111", "1205031", "1000001", "1400001", "1540001", "1111111")
    monkeypatch.setattr("meadow.ROWS", rows)
    env, player = gym.wrappers.TimeLimit(Meadow(tells=True), 30), load_player("worldmodel", 0)
    play(env, player, 300)
    monkeypatch.setattr("meadow.ROWS", (*rows[:3], "1000041", "1000451", rows[-1]))
    assert [episode.reward for episode in play(env, player.frozen(), 20).episodes] == [1.5] * 5


def test_a_copy_goes_on_playing_for_return_just_as_the_original_does():
    player, lake = load_player("worldmodel", 0), World("FrozenLake-v1").open()
    play(lake, player, 120)
    assert any(law.chance for law in player.theory.laws)
    runs = [play(lake, each, 60, seed=1).episodes for each in (copy.deepcopy(player), player)]
    assert runs[0] == runs[1] != []
