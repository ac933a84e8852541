import json
from pathlib import Path

import known_languages as known
import pytest
from small_larc import TASKS, write_larc
from small_training import own_trainer

from rulegym.agents.neural.checkpoints import CHECKPOINT, PAIR
from rulegym.eval.analysis.figures import mark
from rulegym.eval.analysis.language import Language
from rulegym.eval.analysis.reading import write_language
from rulegym.eval.analysis.transmission import Listener
from rulegym.eval.runs import start_run

SCRIPTED = ("--library", "scripted_pairs:LIBRARY", "--episodes", 6, "--listener-steps", 0)


def results(folder="run"):
    return json.loads(Path(folder, "results.json").read_text())


def figures(folder="run"):
    return {path.stem for path in Path(folder, "figures").iterdir()}


def test_a_pair_is_analysed_and_its_figures_reach_the_report(rulegym):
    outcome = rulegym("analyze", "scripted_pairs:compositional", *SCRIPTED, "--out", "run")
    assert outcome.status == 0, outcome.err
    assert "after symbol 2" in outcome.out
    assert figures() == {"dictionary", "decoding", "lesions", "serial_execution"}
    assert Path("run/figures/lesions.pdf").read_bytes().startswith(b"%PDF")
    lesion = results()["lesions"]["position 1"]
    assert lesion["cell_accuracy_low"] < lesion["cell_accuracy"] < lesion["cell_accuracy_high"]
    assert rulegym("report", "run").status == 0
    assert "serial_execution" in next(Path().rglob("*.html")).read_text()
    assert Path("run/language.csv").read_text().splitlines()[1] == "border_1,0 4 4"


def test_every_symbol_of_a_large_vocabulary_has_a_mark_of_its_own():
    assert len({tuple(mark(number).values()) for number in range(208)}) == 208


def test_several_pairs_are_correlated_and_a_broken_one_loses_no_other(rulegym):
    pairs = [f"scripted_pairs:{name}" for name in ("compositional", "noisy", "constant", "absent")]
    outcome = rulegym("analyze", *pairs, *SCRIPTED, "--workers", 1, "--out", "run")
    assert outcome.status == 1
    assert list(results()["failures"]) == pairs[-1:]
    assert results()["correlations"]["custom, 4 rules: nearest neighbour"]["rho"] == 1
    assert figures() == {"runs"}


def test_a_table_is_compared_with_larc_and_its_text_stays_text(rulegym, tmp_path):
    symbols = ["$\\frac{$", "<b>", "語"]
    language = Language.of(TASKS * 2, [[symbols[n % 3], "x"] for n in range(12)] * 2)
    write_language(tmp_path / "code.csv", language)
    outcome = rulegym(
        "analyze", "code.csv", "--larc", write_larc(tmp_path / "larc"), "--out", "run"
    )
    assert outcome.status == 0, outcome.err
    assert results()["larc"]["descriptions, same message"]["r"] == pytest.approx(1)
    assert "<b>" not in Path("run/figures/dictionary.svg").read_text()


def test_simulated_chains_and_their_saved_table_give_the_same_results(rulegym):
    assert rulegym("chains", "--chains", 3, "--generations", 2, "--out", "run").status == 0
    assert rulegym("chains", "run/chains.csv", "--out", "again").status == 0
    assert results("again") == results()
    assert figures() == {"generations"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["serch"], "Did you mean search"),
        (["absent.csv"], "Cannot read absent.csv"),
        (["code.csv", "search"], "on its own"),
        (["code.csv", "--episodes", 3], "--episodes does not apply to a table"),
        (["code.csv", "--message-distance", "haming"], "Did you mean hamming"),
        (["code.csv", "--larc", "absent"], "absent is not a folder"),
    ],
)
def test_bad_input_is_named_and_leaves_no_run(rulegym, tmp_path, arguments, cause):
    write_language(tmp_path / "code.csv", known.constant(1))
    outcome = rulegym("analyze", *arguments, "--out", "run")
    assert (outcome.status, Path("run").exists()) == (2, False)
    assert cause in outcome.err


@pytest.mark.parametrize("name", ["", PAIR, CHECKPOINT])
def test_a_fresh_executor_learns_as_the_pairs_own_did_however_the_pair_is_named(
    name, rulegym, monkeypatch
):
    def note(listener, study, recipe, device):
        recipes.append((recipe.augment, recipe.tolerance, recipe.optimiser.learning_rate))
        build(listener, study, recipe, device)

    trainer, recipes, build = own_trainer(steps=2, tolerance=0.5), [], Listener.__init__
    with start_run("train referential", trainer.settings, Path("trained")) as run:
        trainer.train(run.folder)
    monkeypatch.setattr(Listener, "__init__", note)
    few = ("--library", "own_networks:PAINTS", "--episodes", 4, "--listener-steps", 1)
    outcome = rulegym("analyze", Path("trained", name), *few)
    assert outcome.status == 0, outcome.err
    assert recipes == [(True, 0.5, 0.03)] * 2
