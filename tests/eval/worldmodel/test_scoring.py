import itertools
from dataclasses import dataclass

import numpy as np
import pytest
from arc3_fixtures import board, sliding_life, step
from hypothesis import given
from hypothesis import strategies as st

from rulegym.agents.models.copy import CopyModel
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.perception import entities
from rulegym.envs.arc3.steps import GameState
from rulegym.envs.errors import InputError
from rulegym.eval.worldmodel import timed_model
from rulegym.eval.worldmodel.lives import random_life
from rulegym.eval.worldmodel.scoring import score_life


@dataclass(frozen=True)
class Shift:
    pixels: int
    bits = 10

    def __len__(self):
        return abs(self.pixels)

    def __str__(self):
        return f"everything moves by {self.pixels}"


class Fickle(CopyModel):
    """Holds each of the given theories in turn, whatever it sees."""

    def __init__(self, *shifts):
        self.theory, self.coming, self.freezes = Shift(shifts[0]), list(shifts[1:]), 0

    def predict(self, action):
        return np.roll(super().predict(action), self.theory.pixels, axis=1)

    def learn(self, action, frame):
        super().learn(action, frame)
        if self.coming:
            self.theory = Shift(self.coming.pop(0))

    def frozen(self):
        self.freezes += 1
        return Fickle(self.theory.pixels)


class Spy(CopyModel):
    def __init__(self):
        self.calls = []

    def reset(self, frame):
        self.calls.append(("reset", frame[0, 0]))

    def predict(self, action):
        self.calls.append(("predict", action[0]))
        return board()

    def learn(self, action, frame):
        self.calls.append(("learn", frame[0, 0]))


def test_only_transitions_are_scored_and_each_is_predicted_before_it_is_learned():
    frames = [board((colour, 0, 0, 2, 2)) for colour in range(7)]
    life = [
        step(0, frames[0]),
        step(1, frames[1]),
        step(2, frames[2], levels=1),
        step(3, frames[3], GameState.GAME_OVER, levels=1),
        step(0, frames[4], levels=1),
        step(4, frames[5], levels=1),
        step(4, frames[6], GameState.WIN, levels=2),
    ]
    spy = Spy()
    assert score_life(spy, life)["transitions"] == 2
    assert spy.calls == [
        *[("reset", 0), ("predict", 1), ("learn", 1), ("reset", 2)],
        *[("reset", 4), ("predict", 4), ("learn", 5)],
    ]


def test_a_theory_is_measured_in_full():
    results = score_life(Fickle(0, 5, 3), sliding_life(8))
    assert results["curves"]["change_f1"] == [0, 0, 1, 1, 1, 1, 1, 1]
    assert results["curves"]["laws"] == [5, 3, 3, 3, 3, 3, 3, 3]
    assert (results["change_f1"], results["change_f1_q1"], results["change_f1_q4"]) == (0.75, 0, 1)
    assert (results["revisions"], results["revisions_with_fewer_laws"]) == (2, 1)
    assert (results["coverage"], results["compression"]) == (1, 8 * (12 + 6) / 10)
    assert results["laws"] == ["everything moves by 3"]


def test_neither_f1_sees_a_false_alarm_on_a_still_frame():
    life = sliding_life(1)
    results = score_life(Fickle(3), [*life, step(1, life[-1].frame)])
    assert (results["change_f1"], results["pixel_f1"], results["exact_frames"]) == (1, 1, 0.5)


@given(st.lists(st.sampled_from([3, 3, 0, 1]), min_size=11, max_size=11), st.integers(2, 5))
def test_an_audit_finds_every_regression_and_an_interval_no_more(shifts, interval):
    true = sum(old == 3 and new != 3 for old, new in itertools.pairwise(shifts[1:]))
    audited, sampled, skipped = (
        score_life(Fickle(*shifts), sliding_life(10), every) for every in (1, interval, 0)
    )
    assert audited["regressions"] == true >= sampled["regressions"]
    assert skipped["regressions"] is None
    assert audited["coverage"] == sampled["coverage"] == skipped["coverage"] == (shifts[-1] == 3)


def test_forgetting_what_was_reproduced_between_two_replays_is_a_regression():
    still = [step(0, board((8, 0, 30, 2, 2))), step(1, board((8, 0, 30, 2, 2)))]
    life = still + sliding_life(3)[1:]
    assert score_life(Fickle(3, 3, 3, 3, 0), life, 1)["regressions"] == 1


def test_the_past_is_not_replayed_while_the_theory_stands():
    model = Fickle(0, 3)
    assert score_life(model, sliding_life(15), 1)["coverage"] == 1
    assert model.freezes == 1


def test_a_theory_that_is_edited_in_place_still_has_its_revisions_counted():
    class Hoarder(CopyModel):
        def __init__(self):
            self.theory = []

        def learn(self, action, frame):
            self.theory.append(action)

    results = score_life(Hoarder(), sliding_life(4))
    assert (results["revisions"], results["law_count"], results["coverage"]) == (4, 4, None)


def test_a_model_that_scribbles_on_frames_gains_nothing():
    class Vandal(CopyModel):
        def reset(self, frame):
            frame[:] = 0
            super().reset(frame)

    assert score_life(Vandal(), sliding_life(4))["exact_frames"] == 0


def test_cpu_time_is_the_models_own_calls_without_the_replays(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(timed_model, "cpu_time", lambda: next(ticks))
    assert score_life(Fickle(0, 1, 2, 3), sliding_life(4), 1)["cpu_seconds"] == 1 + 2 * 4


@pytest.mark.parametrize(
    ("guess", "message"),
    [
        (None, "gave None"),
        (np.zeros((1, 64, 64)), r"shape \(1, 64, 64\)"),
        (np.full((64, 64), 256), "0 to 15"),
        (np.full((64, 64), 0.5), "whole numbers"),
    ],
)
def test_a_prediction_that_is_no_frame_is_explained(guess, message):
    model = CopyModel()
    model.predict = lambda action: guess
    with pytest.raises(InputError, match=message):
        score_life(model, sliding_life(1))


def test_a_random_life_clicks_entities_restarts_after_a_loss_and_follows_its_seed():
    life = list(random_life(ArcAgi3Env("pucks"), 200, seed=0))
    pairs = list(itertools.pairwise(life))
    assert len(pairs) == 200
    assert {after.action[0] for _, after in pairs} == {0, *life[0].available_actions}
    for before, after in pairs:
        assert (after.action[0] == 0) == (before.state is GameState.GAME_OVER)
        if after.action[0] == 6:
            assert list(after.action[1:]) in entities(before.frame).centres.tolist()
    for seed in (0, 1):
        again = [step.action for step in random_life(ArcAgi3Env("pucks"), 20, seed)]
        assert (again == [step.action for step in life[:21]]) == (seed == 0)


class Seer(Spy):
    """Says that the key 1 wins, and that the key 2 loses."""

    def predict_ending(self, action):
        return action[0] if action[0] in (1, 2) else 0

    def learn_ending(self, action, ending):
        self.calls.append(("ending", action[0], ending))


def test_endings_are_scored_on_every_step_and_taught_before_the_next_board():
    frames = [board((colour, 0, 0, 2, 2)) for colour in range(7)]
    life = [
        step(0, frames[0]),
        step(1, frames[1]),
        step(1, frames[2], levels=1),
        step(2, frames[3], GameState.GAME_OVER, levels=1),
        step(0, frames[4], levels=1),
        step(3, frames[5], GameState.WIN, levels=2),
    ]
    results = score_life(seer := Seer(), life)
    assert (results["win_f1"], results["loss_f1"], results["transitions"]) == (0.5, 1, 1)
    assert seer.calls[3:] == [
        *[("ending", 1, 1), ("reset", 2), ("ending", 2, 2), ("reset", 4), ("ending", 3, 1)]
    ]
    blind = score_life(Spy(), life)
    assert blind["win_f1"] is blind["loss_f1"] is None


def test_a_false_alarm_scores_nothing_and_an_ending_that_never_came_up_has_no_score():
    life = [step(0, board()), step(1, board())]
    results = score_life(Seer(), life)
    assert (results["win_f1"], results["loss_f1"]) == (0, None)


def test_the_time_of_endings_counts(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(timed_model, "cpu_time", lambda: next(ticks))
    life = [step(0, board()), step(1, board()), step(2, board(), GameState.GAME_OVER)]
    assert score_life(Seer(), life)["cpu_seconds"] == 1 + 3 + 2


@pytest.mark.parametrize("guess", [None, True, 3, 1.0, "wins"])
def test_an_ending_that_is_none_of_the_three_is_explained(guess):
    model = CopyModel()
    model.predict_ending = lambda action: guess
    with pytest.raises(InputError, match="predict_ending must return 0"):
        score_life(model, sliding_life(1))


def test_a_theory_that_an_ending_revised_is_the_one_that_is_replayed():
    class Shaken(Fickle):
        def learn_ending(self, action, ending):
            self.theory = Shift(0)

    life = [*sliding_life(3), step(1, board(), GameState.GAME_OVER)]
    results = score_life(Shaken(3), life, 1)
    assert (results["revisions"], results["regressions"], results["coverage"]) == (1, 1, 0)
    assert (results["curves"]["laws"], results["law_count"]) == ([3, 3, 3], 0)


def test_the_rim_is_no_part_of_the_board():
    frames = [board(), board((8, 0, 0, 64, 3)), board((8, 61, 0, 3, 64)), board((8, 3, 3, 1, 1))]
    results = score_life(CopyModel(), [step(min(n, 1), frame) for n, frame in enumerate(frames)])
    assert results["curves"]["exact_stills"] == [1, 1, None]
    assert results["curves"]["exact_changes"] == [None, None, 0]
    assert (results["exact_changes_q4"], results["exact_frames"]) == (0, 0)


def test_a_false_alarm_on_the_board_is_no_exact_still():
    life = sliding_life(1)
    results = score_life(Fickle(3), [*life, step(1, life[-1].frame)])
    assert (results["exact_changes"], results["exact_stills"]) == (1, 0)
