"""The evidence is bounded, and what it keeps is the counterexamples."""

import pickle

import numpy as np
import toy_worlds as toys
from hypothesis import given
from hypothesis import strategies as st
from toy_worlds import accuracy, live

from rulegym.worldmodel import SymbolicWorldModel
from rulegym.worldmodel.learning.history import History
from rulegym.worldmodel.learning.settings import SETTINGS
from rulegym.worldmodel.table import TABLE


@given(st.lists(st.booleans(), min_size=1, max_size=60), st.integers(4, 12))
def test_a_history_is_bounded_and_keeps_the_latest_step_and_counterexamples(surprises, capacity):
    history, table = History(capacity), np.zeros(1, TABLE)
    for step, surprising in enumerate(surprises):
        table["key"] = step
        slot = history.add(table)
        if surprising:
            history.keep(slot)
    kept = history.tables["key"][history.order].tolist()
    counterexamples = np.flatnonzero(surprises).tolist()
    assert len(set(kept)) == len(kept) == min(capacity, len(surprises))
    assert kept == sorted(kept, reverse=True)
    assert kept[0] == len(surprises) - 1
    assert set(counterexamples[-(capacity // 2 - 1) :]) <= set(kept)


def test_a_rare_exception_outlasts_a_history_full_of_ordinary_steps():
    model, _ = live(toys.Perils(), 80)
    live(toys.Perils(scattered_tiles="##"), max(SETTINGS.capacities) + 100, model)
    _, trials = live(toys.Perils(), 60, model)
    assert accuracy(trial for trial in trials if trial.ending) == 1, str(model.theory)


def test_a_lawless_world_does_not_pile_up_laws():
    model, generator, counts = SymbolicWorldModel(), np.random.default_rng(0), []
    model.reset(frame := np.zeros((6, 6), int))
    for _ in range(400):
        frame[tuple(generator.integers(6, size=2))] = generator.integers(4)
        model.learn(int(generator.integers(4)), frame)
        counts.append(len(model.theory))
    assert max(counts[300:]) <= 1.25 * max(counts[:200])


def test_a_model_stops_growing_once_its_history_is_full():
    model, _ = live(world := toys.Walking(), max(SETTINGS.capacities) + 20)
    full = len(pickle.dumps(model))
    live(world, 300, model)
    assert len(pickle.dumps(model)) < 1.05 * full
