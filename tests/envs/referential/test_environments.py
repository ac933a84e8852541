import pickle
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from referential_cases import Flipper, Mute, SmallFlipper, flip_task, save

from rulegym.agents import load_pair
from rulegym.envs.errors import InputError
from rulegym.envs.palette import GRID_PALETTE
from rulegym.envs.referential import PAD, Library, load_library, pad, unpad
from rulegym.envs.referential.environments import ExecutorEnv, ReferentialEnv, SpeakerEnv
from rulegym.envs.referential.grids import unpad_pairs

IDS = [f"rulegym.envs:RuleGym/{name}-v0" for name in ("Referential", "Speaker", "Executor")]
FLIP = Library(["flip_h"])


class Doctored(Library):
    """The same queries as `FLIP`, with another rule, other demonstrations and other targets."""

    def draw(self, rules, rng, pairs=4, augment=False):
        honest = FLIP.draw(rules, rng, pairs, augment)
        other = super().draw(rules, np.random.default_rng(99), pairs, augment)
        other.inputs[:, -1] = honest.queries
        return replace(other, rules=rules)


def executors_seat(kind, library):
    """All that `reset` and `step` have handed over by the time that the executor must act."""
    if kind is ExecutorEnv:
        return ExecutorEnv(library=library, partner=Mute()).reset(seed=3)
    env = ReferentialEnv(library=library)
    env.reset(seed=3)
    return env.step(np.ones(env.action_space.shape, int))


@pytest.mark.parametrize("kind", [ReferentialEnv, ExecutorEnv])
def test_nothing_but_the_message_reaches_the_executors_seat(kind):
    honest, doctored = (executors_seat(kind, lib) for lib in (FLIP, Doctored(["border_1"])))
    assert data_equivalence(honest, doctored, exact=True)
    assert honest[-1] == {}
    assert (honest[0]["query"] != PAD).any()
    assert honest[0]["query"].base.size == honest[0]["query"].size


def test_two_turns_can_be_won_from_the_observations_alone():
    env, pair = ReferentialEnv(split="singles", reward="exact_match"), load_pair("search")
    seen, _ = env.reset(seed=0)
    assert (seen["turn"], (seen["query"] == PAD).all()) == (0, True)
    action = env.action_space.sample()
    action[:8] = pair.speaker.speak(
        unpad_pairs(seen["demonstrations"][::2], seen["demonstrations"][1::2])
    )
    seen, reward, over, _, _ = env.step(action)
    assert (seen["turn"], reward, over) == (1, 0, False)
    action = env.action_space.sample()
    action[8:] = pad([pair.executor.execute(seen["message"], unpad(seen["query"]))], 12).ravel()
    _, reward, over, _, info = env.step(action)
    assert (reward, over, set(info.values())) == (1, True, {1})
    with pytest.raises(gym.error.ResetNeeded):
        env.step(action)


def test_the_default_partner_takes_up_the_library_and_the_channel():
    settings = {"library": "b", "split": "singles", "message_length": 3, "vocabulary": 20}
    env = SpeakerEnv(**settings)
    env.reset(seed=0)
    name = 1 + list(load_library("b").machine.index).index(env.rule[0])
    assert env.step([name, 0, 0])[1] == 1
    assert ExecutorEnv(**settings).reset(seed=0)[0]["message"].tolist() == [name, 0, 0]


@pytest.mark.parametrize("partner", [Flipper(), Flipper, "referential_cases:Flipper"])
def test_a_partner_is_an_object_a_class_or_a_name(partner):
    env = SpeakerEnv(library=FLIP, partner=partner)
    env.reset(seed=0)
    assert env.step(env.action_space.sample())[1] == 1


def test_a_task_that_the_partner_cannot_hold_earns_nothing(tmp_path):
    env = SpeakerEnv(tasks=save(tmp_path / "t.json", flip_task(side=9)), partner=SmallFlipper())
    env.reset(seed=0)
    assert env.step(env.action_space.sample())[1] == 0


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"split": "new_triple"}, "new_triples"),
        ({"library": "smal"}, "small"),
        ({"partner": "serch"}, "search"),
        ({"partner": Mute()}, r"execute\(message, query\)"),
        ({"reward": "exact"}, "exact_match"),
        ({"vocabulary": 1}, "2 to"),
        ({"demonstrations": 0}, "1 to 10"),
        ({"families": 3}, "RE-ARC"),
        ({"message_lenght": 3}, "message_length"),
    ],
)
def test_a_wrong_setting_gets_advice(settings, advice):
    with pytest.raises(InputError, match=advice):
        SpeakerEnv(**settings)


@pytest.mark.parametrize("name", IDS)
@pytest.mark.parametrize("spoil", [lambda a: a[1:], lambda a: a + 32, lambda a: a + 0.5])
def test_a_malformed_action_is_refused(name, spoil):
    env = gym.make(name, library="small").unwrapped
    env.reset(seed=0)
    with pytest.raises(InputError):
        env.step(spoil(env.action_space.sample()))


@pytest.mark.parametrize("name", IDS)
def test_the_native_vector_behaves_as_gymnasiums_own(name):
    native = gym.make_vec(name, 1, "vector_entry_point", library="small")
    same_step = {"autoreset_mode": AutoresetMode.SAME_STEP}
    looped = gym.make_vec(name, 1, "sync", same_step, library="small")
    assert native.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    assert data_equivalence(native.reset(seed=5), looped.reset(seed=5))
    for _ in range(6):
        action = native.action_space.sample()
        assert data_equivalence(native.step(action), looped.step(action))


def test_a_vector_scores_each_episode_with_its_own_action():
    env = gym.make_vec(IDS[2], 6, library=FLIP, partner=Mute(), reward="exact_match")
    seen, _ = env.reset(seed=0)
    env = pickle.loads(pickle.dumps(env))
    answers = [unpad(query)[:, :: -1 if n % 2 else 1] for n, query in enumerate(seen["query"])]
    after, rewards, over, _, _ = env.step(pad(answers, 12).reshape(6, -1))
    assert (rewards.tolist(), over.all()) == ([0, 1] * 3, True)
    assert after in env.observation_space
    assert not np.array_equal(after["query"], seen["query"])


@pytest.mark.filterwarnings("ignore:Agents have different", "ignore:Action space for each")
def test_pettingzoo_accepts_the_game_and_both_agents_share_the_reward():
    suite = pytest.importorskip("pettingzoo.test")
    from rulegym.envs.referential import aec

    suite.api_test(aec.env(), num_cycles=20)
    suite.seed_test(aec.env, num_cycles=5)
    env = aec.env(library=FLIP)
    env.reset(seed=0)
    assert (env.observe("executor_0")["query"] == PAD).all()
    env.step(np.arange(8))
    seen, *_, info = env.last()
    assert (set(seen), seen["message"].tolist(), info) == ({"message", "query"}, [*range(8)], {})
    env.step(pad([unpad(seen["query"])[:, ::-1]], 12).ravel())
    assert env.rewards == {"speaker_0": 1, "executor_0": 1}


def test_the_picture_and_the_text_show_the_answer_once_it_is_given():
    pictures, texts = (
        ExecutorEnv(mode, library="small", partner=Mute()) for mode in ("rgb_array", "ansi")
    )
    for env in (pictures, texts):
        env.reset(seed=0)
    assert not (pictures.render() == GRID_PALETTE[8]).all(axis=2).any()
    assert "Message: 0 0 0 0 0 0 0 0" in texts.render()
    for env in (pictures, texts):
        env.step(np.full(16, 8))
    assert (pictures.render() == GRID_PALETTE[8]).all(axis=2).any()
    assert texts.render().count("127;219;255") == 16
    assert texts.render().endswith("Not solved")
