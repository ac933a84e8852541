import pickle
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import FlattenObservation, vector
from referential_cases import Flipper, Mute, SmallFlipper, flip_task, save

from rulegym.agents import load_pair
from rulegym.envs.errors import InputError
from rulegym.envs.palette import GRID_PALETTE
from rulegym.envs.referential import PAD, Library, load_library, pad, unpad
from rulegym.envs.referential.environments import ExecutorEnv, ReferentialEnv, SpeakerEnv
from rulegym.envs.referential.grids import unpad_pairs
from rulegym.envs.referential.vector import (
    ExecutorVectorEnv,
    ReferentialVectorEnv,
    SpeakerVectorEnv,
)

IDS = [f"rulegym.envs:RuleGym/{name}-v0" for name in ("Referential", "Speaker", "Executor")]
NATIVE = [ReferentialVectorEnv, SpeakerVectorEnv, ExecutorVectorEnv]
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
        ({"split": ["singles"]}, r"one name.*or weights.*not the list \['singles'\]"),
        ({"split": {"singles": 1, "train_pairs": -1}}, "weight of the split 'train_pairs' is -1"),
        ({"split": {"singles": float("nan")}}, "finite number"),
        ({"split": {"singles": "3"}}, "finite number"),
        ({"split": {"singles": 0}}, "above 0"),
        ({"split": {"singles": 1, "train_pair": 0}}, "train_pairs"),
        ({"library": ["flip_h"]}, "not the list"),
        ({"tasks": ["a.json"]}, "not a list"),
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
@pytest.mark.parametrize("rule", ["rot90", "upscale, flip_v", ["mirror_h", "shift_up", "border_1"]])
def test_reset_deals_the_rule_that_is_asked_for_once(name, rule):
    env, library = gym.make(name, split="singles", render_mode="ansi"), load_library("a")
    steps = tuple(rule.split(", ") if isinstance(rule, str) else rule)
    assert (steps in library.rules) == (len(steps) < 3)
    env.reset(seed=0, options={"rule": rule})
    episode = env.unwrapped.episode
    assert env.unwrapped.rule == steps
    assert steps[-1] in env.render()
    for before, after in [*episode.demonstrations, (episode.query, episode.target)]:
        assert np.array_equal(library.apply(steps, before), after)
    assert data_equivalence(env.reset(seed=1), gym.make(name, split="singles").reset(seed=1))


def test_every_interface_honours_the_options_and_warns_of_others():
    aec = pytest.importorskip("rulegym.envs.referential.aec")
    for env in (ReferentialEnv(), ReferentialVectorEnv(3), aec.ReferentialAecEnv()):
        env.reset(seed=0, options={"rule": "crop"})
        assert env.rounds.rule(-1) == ("crop",)
        with pytest.warns(UserWarning, match="ignores the options 'level'"):
            env.reset(seed=0, options={"split": "new_pairs", "level": 2})
        assert env.rounds.rule(-1) in load_library("a").rules_of("new_pairs")
        env.reset(seed=0, options={"augment": True})
        disguised = env.rounds.episodes.inputs
        env.reset(seed=0)
        assert not np.array_equal(disguised, env.rounds.episodes.inputs)


def test_a_task_is_asked_for_by_its_name(tmp_path):
    for side in (2, 3, 4):
        save(tmp_path / f"side,{side}.json", flip_task(side=side))
    env = ReferentialEnv(tasks=tmp_path)
    for side in (2, 3, 4):
        env.reset(seed=0, options={"rule": f"side,{side}"})
        assert env.episode.query.shape == (side, side)
    with pytest.raises(InputError, match="Unknown rule 'side,5'"):
        env.reset(options={"rule": "side,5"})


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"rule": "flip_hh"}, "Did you mean flip_h"),
        ({"rule": ["crop"] * 6}, "1 to 5 operations"),
        ({"rule": 3}, "a list of operations' names"),
        ({"rule": "crop", "split": "singles"}, "not both"),
    ],
)
def test_a_wrong_option_gets_advice(options, advice):
    with pytest.raises(InputError, match=advice):
        ReferentialEnv().reset(options=options)


@pytest.mark.parametrize("name", IDS)
def test_make_vec_takes_by_default_all_that_sync_takes(name):
    settings = {"library": "small", "max_episode_steps": 1}
    inside = gym.make_vec(name, 2, wrappers=[FlattenObservation], **settings)
    outside = vector.FlattenObservation(gym.make_vec(name, 2, **settings))
    seen, _ = inside.reset(seed=[4, 4])
    assert np.array_equal(seen, outside.reset(seed=[4, 4])[0])
    assert np.array_equal(*seen)
    assert inside.step(inside.action_space.sample())[3].all()


@pytest.mark.parametrize(("name", "kind"), list(zip(IDS, NATIVE, strict=True)))
def test_the_native_vector_behaves_as_gymnasiums_own(name, kind):
    native = kind(1, library="small")
    same_step = {"autoreset_mode": AutoresetMode.SAME_STEP}
    looped = gym.make_vec(name, 1, "sync", same_step, library="small")
    assert native.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    assert data_equivalence(native.reset(seed=5), looped.reset(seed=5))
    for _ in range(6):
        action = native.action_space.sample()
        assert data_equivalence(native.step(action), looped.step(action))


def test_a_vector_scores_each_episode_with_its_own_action():
    env = ExecutorVectorEnv(6, library=FLIP, partner=Mute(), reward="exact_match")
    seen, _ = env.reset(seed=0)
    env = pickle.loads(pickle.dumps(env))
    answers = [unpad(query)[:, :: -1 if n % 2 else 1] for n, query in enumerate(seen["query"])]
    after, rewards, over, _, _ = env.step(pad(answers, 12).reshape(6, -1))
    assert (rewards.tolist(), over.all()) == ([0, 1] * 3, True)
    assert after in env.observation_space
    assert not np.array_equal(after["query"], seen["query"])


@pytest.mark.filterwarnings("ignore:reset.. ignores the options")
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
