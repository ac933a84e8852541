import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sb3_worlds import Signs

from rulegym.agents.sb3.blueprints import PlayerBlueprint, WorldBlueprint
from rulegym.agents.sb3.boards import CanvasEnv, PolicyCanvas
from rulegym.agents.sb3.player import WorldPolicyPlayer, load_player
from rulegym.agents.sb3.saved import save_policy
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.errors import InputError
from rulegym.envs.gridworlds import GridWorld
from rulegym.envs.wrappers import ActionMenu

SIGNS = {"height": 1, "width": 5, "channels": 1, "actions": 3}


def untrained(algorithm="ppo", **sizes):
    canvas = PolicyCanvas(**SIGNS | sizes)
    torch.manual_seed(0)
    policy = WorldBlueprint(algorithm=algorithm, width=4, canvas=canvas).build()
    return WorldPolicyPlayer(policy, canvas)


@given(st.integers(-(2**31), 2**31 - 1000), st.integers(1, 999))
def test_neighbouring_values_stay_apart_as_floats(value, gap):
    canvas = PolicyCanvas(height=1, width=2, channels=2, actions=1)
    seen = canvas.observe(np.array([[[value] * 2, [value + gap] * 2]], np.int32), [0])
    assert len(set(seen[:4].astype(np.float32))) == 4


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 128, 1), (3, 2, 70), (65, 127, 2)])
def test_the_network_is_small_for_any_board_and_sees_its_last_cell(shape):
    player = untrained(**dict(zip(("height", "width", "channels"), shape, strict=True)))
    grids = np.zeros((2, *shape), int)
    grids[1, -1, -1, -1] = 1
    seen = torch.tensor(np.array([player.canvas.observe(grid, [0]) for grid in grids])).float()
    assert not torch.equal(*player.policy.features_extractor(seen))
    assert sum(weights.numel() for weights in player.policy.parameters()) < 40_000


def test_a_board_past_the_limit_is_refused_before_any_network_is_built():
    with pytest.raises(InputError, match="up to 524,288 values"):
        untrained(height=10**6, width=10**6)


def test_sb3_meets_every_episode_that_the_world_begins():
    watched, world = [], GridWorld(Signs())
    env = CanvasEnv(world, PolicyCanvas(**SIGNS), watched.append)
    first, _ = env.reset(seed=0)
    for _ in range(10):
        last, _, terminated, _, _ = env.step(0)
        assert terminated
        assert np.array_equal(last, first)
        first, _ = env.reset()
    assert [step.key for step in watched] == [None] + [0] * 10
    assert env.action_masks().tolist() == [True, True, False]


def test_dqn_gives_a_forbidden_action_no_value_in_its_targets_either():
    player = untrained("dqn")
    seen = torch.tensor(player.canvas.observe(np.zeros((1, 5), int), [1]))[None]
    for network in (player.policy.q_net, player.policy.q_net_target):
        assert (network(seen) > -1000).tolist() == [[False, True, False]]


def test_a_frozen_copy_takes_the_best_action_until_it_goes_round_in_circles():
    player = untrained()
    for ends, expected in ((True, 1), (False, 2)):
        world, frozen, answers = GridWorld(Signs(ends=ends)), player.frozen(), set()
        observation, info = world.reset(seed=0)
        board = observation.copy()
        frozen.reset(observation, info)
        for _ in range(40):
            action = frozen.act(observation, info)
            if np.array_equal(observation, board):
                answers.add(action)
            observation, *_, info = world.step(action)
        assert len(answers) == expected


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [
        ({"actions": 4}, "has 4 actions, and this world has 3"),
        ({"channels": 2}, "cells of 2 channels, and this world's have 1"),
        ({"width": 4}, "up to 1×4 cells, and this world has one of 1×5"),
    ],
)
def test_a_world_that_does_not_fit_is_refused(sizes, cause):
    with pytest.raises(InputError, match=cause):
        untrained(**sizes).reset(*GridWorld(Signs()).reset(seed=0))


def test_policies_of_games_and_of_worlds_refuse_each_others(tmp_path):
    with pytest.raises(InputError, match="trained in a grid world"):
        untrained().reset(*ArcAgi3Env("gems").reset(seed=0))
    blueprint = PlayerBlueprint(algorithm="ppo", width=4, menu=ActionMenu((1, 2)))
    save_policy(tmp_path, blueprint, blueprint.build())
    description = tmp_path / "sb3.json"
    older = description.read_text().replace('"version": 3', '"version": 2')
    assert older != description.read_text()
    description.write_text(older)
    with pytest.raises(InputError, match="train sb3 --env"):
        load_player(tmp_path).reset(*GridWorld(Signs()).reset(seed=0))
