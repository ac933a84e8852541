import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from rulegym.agents.sb3.blueprints import PlayerBlueprint
from rulegym.agents.sb3.extractors import EpisodeExtractor, FrameExtractor
from rulegym.agents.sb3.player import PolicyPlayer, load_player
from rulegym.agents.sb3.saved import load_agent, save_policy
from rulegym.envs.arc3.actions import FIRST_CLICK
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.errors import InputError
from rulegym.envs.wrappers import ActionMenu
from rulegym.eval.conformance import check_player

BRIEF = {"n_steps": 8, "batch_size": 8, "n_epochs": 1, "device": "cpu"}


def test_masked_training_takes_all_4103_actions():
    kwargs = {"features_extractor_class": FrameExtractor}
    model = MaskablePPO("MlpPolicy", ArcAgi3Env("gems"), policy_kwargs=kwargs, **BRIEF).learn(16)
    assert model.rollout_buffer.actions.max() < FIRST_CLICK
    check_player(lambda: PolicyPlayer(model.policy))


def test_a_frames_features_are_those_of_its_averaged_colour_embeddings():
    frames = torch.randint(16, (2, 64, 64), generator=torch.Generator().manual_seed(0))
    extractor = FrameExtractor(ArcAgi3Env().observation_space)
    planes = torch.nn.functional.one_hot(frames, 16).permute(0, 3, 1, 2).float()
    shares = extractor._colour_shares(frames.float())
    assert torch.allclose(shares, torch.nn.functional.avg_pool2d(planes, 4))


@pytest.mark.parametrize("name", ["Referential", "Speaker", "Executor"])
def test_the_episode_extractor_takes_every_referential_environment(name):
    kwargs = {"features_extractor_class": EpisodeExtractor}
    env = gymnasium.make(f"RuleGym/{name}-v0", library="small")
    model = PPO("MultiInputPolicy", env, policy_kwargs=kwargs, **BRIEF).learn(8)
    assert all(weights.grad.isfinite().all() for weights in model.policy.parameters())


@pytest.mark.parametrize("algorithm", ["ppo", "maskable-ppo", "dqn"])
def test_a_saved_player_acts_as_it_did(algorithm, tmp_path):
    blueprint = PlayerBlueprint(algorithm=algorithm, width=4, menu=ActionMenu((1, 2, 5), 8))
    save_policy(tmp_path, blueprint, policy := blueprint.build())
    players = PolicyPlayer(policy, blueprint.menu), load_player(tmp_path)
    start = ArcAgi3Env("pucks").reset(seed=0)
    assert np.array_equal(*([player.act(*start) for _ in range(20)] for player in players))
    assert all(map(torch.equal, policy.parameters(), players[1].policy.parameters()))


@pytest.mark.parametrize(
    ("menu", "game", "cause"),
    [
        (ActionMenu((1, 2)), "lamps", "has ACTION1, ACTION2, and the game takes clicks"),
        (ActionMenu((0, 7)), "lamps", "has RESET, undo, and"),
        (ActionMenu((), 4), "gems", "has clicks, and the game takes ACTION1"),
    ],
)
def test_a_policy_with_none_of_the_games_actions_is_refused(menu, game, cause):
    player = PolicyPlayer(PlayerBlueprint(algorithm="ppo", width=4, menu=menu).build(), menu)
    with pytest.raises(InputError, match=cause):
        player.reset(*ArcAgi3Env(game).reset(seed=0))


def test_a_folder_without_a_sound_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no model"):
        load_player(tmp_path)
    blueprint = PlayerBlueprint(algorithm="ppo", width=4, menu=ActionMenu())
    save_policy(tmp_path, blueprint, blueprint.build())
    with pytest.raises(InputError, match="not a speaker"):
        load_agent(tmp_path)
    (tmp_path / "sb3.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="damaged"):
        load_player(tmp_path)
