import json
import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lamp_models import CHANCE, Believer, Lamp

from rulegym.agents.models.copy import CopyModel
from rulegym.envs.errors import InputError
from rulegym.eval.worldmodel import timed_model
from rulegym.eval.worldmodel.chance import ScoredForecast, calibration_error, reliability
from rulegym.eval.worldmodel.lives import random_life
from rulegym.eval.worldmodel.scoring import score_life

KEYS = ("log_likelihood", "log_likelihood_q4", "ruled_out", "calibration_error", "reliability")
LAMP = ("--env", "lamp_models:Lamp-v0", "--actions", 60, "--workers", 1)


def score(model, steps=400):
    return score_life(model, random_life(Lamp(), steps, seed=0))


@pytest.mark.parametrize("belief", [0.3, CHANCE, 0.99])
def test_the_scores_follow_from_the_share_of_lit_lamps(belief):
    results = score(Believer(belief))
    lit = results["exact_frames"]
    assert lit == pytest.approx(CHANCE, abs=0.05)
    expected = lit * math.log(belief) + (1 - lit) * math.log(1 - belief)
    assert results["log_likelihood"] == pytest.approx(expected)
    assert results["calibration_error"] == pytest.approx(abs(belief - lit))
    assert (results["ruled_out"], len(results["curves"]["log_likelihood"])) == (0, 400)
    floor = int(belief * 10) / 10
    row = pytest.approx({"transitions": 400, "probability": belief, "exact": lit})
    assert results["reliability"] == {f"{floor:.1f} to {floor + 0.1:.1f}": row}


def test_ruling_out_what_happens_costs_as_much_as_guessing_every_cell():
    results = score(Believer(1))
    assert results["ruled_out"] == pytest.approx(1 - results["exact_frames"])
    assert results["log_likelihood"] == pytest.approx(-results["ruled_out"] * 16 * math.log(256))


def test_a_model_without_probabilities_has_nulls():
    results = score(CopyModel(), 5)
    assert [results[key] for key in KEYS] == [None] * len(KEYS)
    assert "log_likelihood" not in results["curves"]


def test_the_question_comes_before_the_answer_and_is_not_timed(monkeypatch):
    calls = []

    class Noting(Believer):
        def log_likelihood(self, action, frame):
            calls.append("asked")
            return super().log_likelihood(action, frame)

        def learn(self, action, frame):
            calls.append("learned")

    monkeypatch.setattr(timed_model, "cpu_time", lambda: calls.count("asked"))
    assert score(Noting(), 20)["cpu_seconds"] == 0
    assert (calls[0], calls[-1], calls.count("learned")) == ("asked", "learned", 20)


@pytest.mark.parametrize("answer", [0.5, math.nan, None, False, "-1"])
def test_an_answer_that_is_no_logarithm_of_a_probability_is_refused(answer):
    (model := Believer()).log_likelihood = lambda *_: answer
    with pytest.raises(InputError, match="natural logarithm of a probability"):
        score(model, 1)


@given(st.lists(st.builds(ScoredForecast, st.floats(0, 1), st.booleans()), min_size=1))
def test_the_calibration_error_lies_between_the_overall_gap_and_the_mean_gap(forecasts):
    table = reliability(forecasts)
    gaps = [probability - is_exact for probability, is_exact in forecasts]
    error = calibration_error(table) * len(gaps)
    assert sum(row["transitions"] for row in table.values()) == len(gaps)
    assert abs(sum(gaps)) - 1e-9 <= error <= sum(map(abs, gaps)) + 1e-9


def test_the_scores_are_printed_saved_reported_and_compared(rulegym):
    for name, belief in (("true", CHANCE), ("bold", 0.99)):
        for seed in range(3):
            options = ("--model", f"lamp_models:Believer({belief})", "--seed", seed)
            printed = rulegym("eval", "worldmodel", *LAMP, *options, "--out", f"{name}/{seed}").out
    assert "log-likelihood" in printed and "calibration error" in printed
    results = json.loads(Path("bold/0/results.json").read_text())
    assert results["summary"]["log_likelihood"] < 0 and "reliability" not in results["summary"]
    assert rulegym("report", "bold/0").status == 0
    assert "0.9 to 1.0" in Path("bold/0/report.html").read_text()
    rulegym("compare", "true", "bold", "--metric", "log_likelihood", "--json", "gap.json")
    assert json.loads(Path("gap.json").read_text())["differences"]["true - bold"]["low"] > 0


@pytest.mark.parametrize(("model", "has_them"), [("lamp_models:Believer", True), ("copy", False)])
def test_a_benchmark_prints_them_for_a_model_that_has_them(
    rulegym, jobs_in_this_process, model, has_them
):
    options = ("--games", *LAMP[1:], "--model", model, "--no-baselines", "--json", "out.json")
    printed = rulegym("benchmark", "toy-text", *options).out
    summary = json.loads(Path("out.json").read_text())["summary"]
    assert ("log-likelihood" in printed, "calibration error" in printed) == (has_them, has_them)
    assert (summary["log_likelihood"] is not None) == has_them
