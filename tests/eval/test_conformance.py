import numpy as np
import pytest

from rulegym.agents.models.copy import CopyModel
from rulegym.agents.players.random import RandomPlayer
from rulegym.eval.conformance import (
    ConformanceError,
    check_executor,
    check_pair,
    check_player,
    check_speaker,
    check_world_model,
)


def altered(base, **methods):
    return type("Mine", (base,), methods)


class Silent:
    def speak(self, demonstrations):
        return [0] * 8

    def execute(self, message, query):
        return query


class Leaky(Silent):
    def speak(self, demonstrations):
        Leaky.seen = demonstrations[0][1]
        return [0] * 8

    def execute(self, message, query):
        return getattr(Leaky, "seen", query)


class Drifting(CopyModel):
    calls = 0

    def predict(self, action):
        self.calls += 1
        return np.full((64, 64), self.calls % 16)


class Hopeful(CopyModel):
    def predict_ending(self, action):
        return 1

    def learn_ending(self, action, ending):
        pass


class Wavering(Hopeful):
    asked = 0

    def predict_ending(self, action):
        self.asked += 1
        return self.asked % 3


class Certain(CopyModel):
    def log_likelihood(self, action, frame):
        return 0.0 if np.array_equal(frame, self.predict(action)) else -np.inf


class Tiring(CopyModel):
    asked = 0

    def log_likelihood(self, action, frame):
        self.asked += 1
        return -2.0 - self.asked


class NeverFrozen(CopyModel):
    theory = ()

    def learn(self, action, frame):
        self.theory += (action,)

    def frozen(self):
        return NeverFrozen()


class Unseeded(RandomPlayer):
    shared = np.random.default_rng(0)

    def seed(self, seed):
        self._rng = self.shared


@pytest.mark.parametrize(
    ("check", "agent"),
    [
        (check_player, "random"),
        (check_world_model, CopyModel),
        (check_world_model, Hopeful),
        (check_world_model, Certain),
        (check_pair, Silent),
    ],
)
def test_a_sound_agent_passes(check, agent):
    assert check(agent) is None


@pytest.mark.parametrize(
    ("check", "agent", "advice"),
    [
        (check_player, RandomPlayer(), "Pass the class"),
        (check_player, altered(RandomPlayer, __init__=lambda self, size: None), "no arguments"),
        (
            check_player,
            altered(RandomPlayer, act=lambda self, o: 1),
            r"act\(self, observation, info",
        ),
        (check_player, altered(RandomPlayer, act=lambda *_: (6, 1, 2)), "encode"),
        (check_player, altered(RandomPlayer, act=lambda *_: 1), "lamps does not offer"),
        (check_player, altered(RandomPlayer, act=lambda *_: 1 / 0), "act raised ZeroDivisionError"),
        (check_player, altered(RandomPlayer, explain=lambda _: None), "must return a string"),
        (check_player, Unseeded, "acted differently"),
        (check_world_model, altered(CopyModel, predict=lambda *_: None), r"\(64, 64\) array"),
        (check_world_model, Drifting, "must change nothing"),
        (check_world_model, altered(CopyModel, predict_ending=lambda *_: 0), "learn_ending"),
        (check_world_model, altered(Hopeful, predict_ending=lambda *_: True), "must return 0"),
        (check_world_model, altered(Hopeful, learn_ending=lambda *_: 1 / 0), "learn_ending raised"),
        (check_world_model, Wavering, "predict_ending gave another answer"),
        (check_world_model, altered(Certain, log_likelihood=lambda *_: 0), "add up to 1"),
        (check_world_model, altered(Certain, log_likelihood=lambda *_: 0.5), "at most 0"),
        (check_world_model, altered(Certain, log_likelihood=lambda _, a: 0), "action, frame"),
        (check_world_model, Tiring, "log_likelihood gave another answer"),
        (check_world_model, NeverFrozen, "frozen copy"),
        (check_speaker, altered(Silent, speak=lambda *_: [32] * 8), "8 integers from 0 to 31"),
        (
            check_speaker,
            altered(Silent, speak_batch=lambda _, i, o: [[1] * 8] * len(i)),
            "different",
        ),
        (check_executor, altered(Silent, execute=lambda _, m, q: q + 10), "colours are 0 to 9"),
        (check_executor, altered(Silent, execute_batch=lambda _, m, q: q * 0), "different"),
        (check_pair, Leaky, "share state"),
    ],
)
def test_a_faulty_agent_is_told_what_to_fix(check, agent, advice):
    with pytest.raises(ConformanceError, match=advice):
        check(agent)
