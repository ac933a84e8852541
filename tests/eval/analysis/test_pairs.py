from types import SimpleNamespace

import numpy as np
import pytest
import scripted_pairs as scripted
from pytest import approx
from referential_cases import save

from rulegym.agents.pairs import Game, Partners, load_pair
from rulegym.envs.referential import Library, load_source
from rulegym.eval.analysis.across import correlate
from rulegym.eval.analysis.mechanism import encoder_identity
from rulegym.eval.analysis.pairs import analyze_pair
from rulegym.eval.analysis.study import Study
from rulegym.eval.analysis.transmission import _batches, transmission
from rulegym.eval.referential import SeatedPair


def study_of(pair, episodes=10):
    return Study(SeatedPair(pair, scripted.LIBRARY, Game(scripted.LIBRARY, 3, 5)), episodes)


@pytest.fixture(scope="module")
def compositional():
    return analyze_pair(study_of(scripted.compositional()), listener_steps=0)


def test_a_pair_that_spells_its_rules_is_read_exactly(compositional):
    assert compositional["dictionary"]["upscale"]["message"] == "1 4 4"
    for name in ("heldout_pairs_exact_match", "purity", "exact_lookup", "heldout_pairs_identified"):
        assert compositional["summary"][name] == 1
    assert compositional["splits"]["heldout_pairs"]["programs"]["flip_h, mirror_v"]["purity"] == 1


def test_lesions_find_the_positions_that_carry_the_rule(compositional):
    exact = {name: row["exact_match"] for name, row in compositional["lesions"].items()}
    assert exact["intact"] == exact["position 3"] == 1
    assert max(exact["position 1"], exact["position 2"], exact["random symbols"]) < 0.35
    assert exact["another episode"] == approx(1 / 4, abs=0.15)


def test_the_probe_sees_a_serial_executor_pass_through_the_intermediate_grid(compositional):
    first, second, _ = compositional["serial_execution"].values()
    assert first["intermediate"] == second["output"] == 1
    assert max(first["input"], first["output"], second["intermediate"]) < 0.7


def test_a_constant_speaker_has_collapsed_and_another_s_message_costs_nothing():
    results = analyze_pair(study_of(scripted.constant()), listener_steps=0)
    assert results["summary"]["collapsed"]
    assert results["summary"]["topographic_similarity"] is None
    assert results["lesions"]["another episode"]["cell_accuracy_drop"] == 0


def test_a_random_speaker_decodes_at_chance():
    results = analyze_pair(study_of(scripted.random(), 100), listener_steps=0)
    assert results["summary"]["nearest_neighbour"] == approx(1 / 4, abs=0.07)


def test_a_continuous_channel_gets_only_the_analyses_that_need_no_symbols():
    speaker = SimpleNamespace(continuous=True, speak=lambda shown: [[0.5]] * 3)
    executor = SimpleNamespace(execute=lambda message, query: query)
    results = analyze_pair(study_of(Partners(speaker, executor)), listener_steps=5)
    assert list(results["lesions"]) == ["intact", "another episode"]
    assert "continuous" in results["notes"][0]


def test_an_encoder_that_sees_the_rule_scores_1_and_a_blind_one_chance():
    played = study_of(scripted.constant()).played("singles")
    sighted = SimpleNamespace(perceive=lambda *grids: np.eye(4)[played.episodes.rules])
    blind = SimpleNamespace(perceive=lambda inputs, outputs: np.ones((len(inputs), 4)))
    assert encoder_identity(played, sighted)["encoder_identity"] == 1
    assert list(encoder_identity(played, blind).values()) == approx([9 / 39, 9 / 39])


@pytest.mark.parametrize("seed", range(3))
def test_a_fresh_executor_learns_a_public_code_and_its_blind_twin_does_not(seed):
    library = Library(["border_1", "border_2"], splits={}, sides=(2, 2), colours=3, canvas=2)
    speaker = SimpleNamespace(speak=lambda shown: [int(shown[0][1][0, 0])])
    executor = SimpleNamespace(execute=lambda message, query: np.full_like(query, message[0]))
    study = Study(SeatedPair(Partners(speaker, executor), library, Game(library, 1, 8)), seed=seed)
    results = transmission(study, steps=60)
    singles = {name: row["singles"] for name, row in results["co_adaptation"].items()}
    assert singles["original executor"] == 1
    assert singles["fresh executor"] >= 0.9
    assert singles["blind control"] <= 0.7


def test_a_fresh_executor_is_not_taught_the_tests_of_arc_tasks(tmp_path):
    shown, test = ({"input": [[colour]], "output": [[colour]]} for colour in (1, 2))
    task = {"train": [shown, shown], "test": [test]}
    source = load_source(tasks=save(tmp_path / "task.json", task))
    study = Study(SeatedPair(load_pair("copy"), source, Game()))
    episodes, _ = next(_batches(study, {"train": 1}, False, np.random.default_rng(0)))
    assert (episodes.targets == 1).all()


def test_runs_are_correlated_only_with_those_on_the_same_rules():
    def row(source, identified, exact):
        scores = {"nearest_neighbour": identified, "exact_lookup": 0.1, "exact_match": exact}
        return {"source": source, "meanings": 100, **scores}

    runs = {f"run{n}": row("a", n / 10, n**2 / 100) for n in range(8)} | {"b": row("b", 0, 1)}
    table = correlate(runs)
    assert table["a, 100 rules: nearest neighbour"] == approx(
        {"rho": 1, "low": 1, "high": 1, "runs": 8}
    )
    assert table["a, 100 rules: exact lookup"]["rho"] is None
    assert len(table) == 2
