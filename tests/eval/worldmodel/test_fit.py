import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from lamp_models import Lawless
from meadow import Meadow

from rulegym.agents.models import load_model
from rulegym.agents.models.copy import CopyModel
from rulegym.agents.models.patch import PatchMemory
from rulegym.eval.benchmarks.benchmark import _notes
from rulegym.eval.worldmodel import fit
from rulegym.eval.worldmodel.lives import NewBoard, Transition, events, random_life
from rulegym.eval.worldmodel.scoring import Scorer

WORSE = "The theory predicts worse than the patch baseline"
MEADOW = ("--env", "meadow:Meadow-v0", "--actions", 150, "--workers", 1)


def life_of(grids):
    return [NewBoard(grids[0]), *(Transition(a, 0, b) for a, b in pairwise(grids))]


def dot(value, place=0):
    grid = np.zeros(36, int)
    grid[place] = value
    return grid.reshape(6, 6)


def verdict(model, life):
    scorer = Scorer(model, replay_every=0)
    for event in life:
        scorer.see(event)
    return scorer.misfit()


def with_theory(model):
    model.theory = Lawless.theory
    return model


STRIPES = np.tile(np.arange(6), (6, 1))
LIVES = {
    "100% of the grid changes at once": [np.roll(STRIPES, n, 1) for n in range(150)],
    "take 70 distinct values": [dot(n % 70) for n in range(150)],
    "chance or hidden state": [dot(n) for n in (1, 2, 3, 4, 1, 2, 3, 5) * 20],
    "too few steps to learn": [dot(1, n % 3) for n in range(20)],
    "a mechanic that the laws do not express": [dot(1, n % 3) for n in range(150)],
}


@pytest.mark.parametrize("cause", LIVES)
def test_a_theory_that_is_worse_than_patch_is_told_the_cause(cause):
    life = life_of(LIVES[cause])
    sentence = verdict(Lawless(), life)
    assert sentence.startswith(f"{WORSE} (0% of boards") and cause in sentence
    assert verdict(with_theory(PatchMemory()), life) is None
    assert verdict(CopyModel(), life) is None


def test_what_comes_into_a_partial_view_is_not_blamed_on_the_laws(rulegym):
    world = "minigrid:MiniGrid-Empty-Random-6x6-v0"
    outcome = rulegym("eval", "agent", "--env", world, "--actions", 200, "--workers", 1)
    assert WORSE in outcome.err and "because the view is partial" in outcome.err


def test_a_few_different_outcomes_are_blamed_only_if_they_explain_some_of_the_errors():
    def cause(copies):
        rare = [dot(value) for value in (1, 2, 1, 3) * 2]
        return verdict(Lawless(), life_of(rare + [dot(1, 1 + n % 3) for n in range(copies)]))

    assert "in 4 of 21 repeats" in cause(20)
    assert "chance or hidden state" not in cause(60)


def test_change_f1_decides_where_neither_gets_a_board_right():
    counter = [dot(n + 1, 35) + dot(1, n % 2) for n in range(40)]
    assert "a change F1 of 0.00 against" in verdict(Lawless(), life_of(counter))


def test_only_the_start_of_a_long_life_is_compared(monkeypatch):
    monkeypatch.setattr(fit, "MOST_TRANSITIONS", 30)
    assert "over 30 steps" in verdict(Lawless(), life_of([dot(1, n % 3) for n in range(60)]))


def test_a_theory_that_fits_gets_no_sentence_and_patch_is_stopped_early(monkeypatch):
    asked, predict = [], PatchMemory.predict
    monkeypatch.setattr(PatchMemory, "predict", lambda *a: asked.append(1) or predict(*a))
    life = events(random_life(Meadow(wander=True), 200, seed=0))
    assert verdict(load_model("symbolic", for_arc3=False), life) is None
    assert 0 < len(asked) < 100


def test_the_sentence_is_in_the_terminal_the_json_and_the_report(rulegym):
    outcome = rulegym("eval", "worldmodel", *MEADOW, "--model", "lamp_models:Lawless", "--out", "r")
    results = json.loads(Path("r/results.json").read_text())
    (note,) = results["notes"]
    assert note == f"meadow:Meadow-v0: {results['games']['meadow:Meadow-v0']['misfit']}"
    assert WORSE in note and note in outcome.err and outcome.status == 0
    rulegym("report", "r")
    assert Path("r/report.html").read_text().count(note) == 1


@pytest.mark.parametrize("shift", [0, 1])
def test_a_players_theory_is_checked_on_its_own_play(rulegym, shift):
    model = load_model("symbolic", for_arc3=False)
    scorer = Scorer(model, replay_every=0)
    for event in events(random_life(Meadow(wander=True), 150, seed=0)):
        is_board = isinstance(event, NewBoard)
        scorer.see(event if is_board else replace(event, action=(event.action + shift) % 4))
    model.theory.save(Path("theory.txt"))
    outcome = rulegym("eval", "agent", *MEADOW, "--theory", "theory.txt", "--frozen")
    assert (outcome.status, WORSE in outcome.err) == (0, bool(shift))


def test_a_benchmark_names_such_games_unless_they_are_held_out():
    rows = {"maze": [{"misfit": None}, {"misfit": f"{WORSE}."}], "lake": [{}, {}]}
    assert _notes("symbolic", rows, "design") == [f"maze: {WORSE}."]
    (note,) = _notes("symbolic", rows, "report")
    assert "1 of 2 games" in note and "maze" not in note
