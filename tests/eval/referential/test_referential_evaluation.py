import json

import numpy as np
import pytest
from referential_cases import Cheat, Mute, flip_task, save

from rulegym.agents import load_pair
from rulegym.agents.pairs import Partners
from rulegym.envs.errors import InputError
from rulegym.envs.referential import Episodes, Library, load_library, pad
from rulegym.eval.referential import ReferentialSettings, interact, score_pair
from rulegym.eval.referential.evaluation import _source_settings
from rulegym.eval.runs import start_run


class Says:
    def __init__(self, answer):
        self.answer = answer

    def execute(self, message, query):
        return self.answer


class Paints(Says):
    def execute_batch(self, messages, queries):
        assert queries.base is None
        return pad([np.array(self.answer)], 6)


@pytest.mark.parametrize("executor", [Says, Paints])
@pytest.mark.parametrize(
    ("answer", "scores"),
    [
        ([[1, 5], [6, 4]], (1, 1, 1)),
        ([[1, 2], [3, 4]], (0, 2 / 4, 0)),
        ([[0, 5]], (0, 1 / 4, 1 / 2)),
        ([[1, 5, 0, 0], [6, 4, 0, 0]], (0, 4 / 8, 1)),
    ],
)
def test_scores_are_those_worked_out_on_paper(executor, answer, scores):
    grids = np.array([[[1, 2], [3, 4]], [[1, 5], [6, 4]]], np.uint8)
    inputs, outputs = (np.tile(grid, (1, 2, 1, 1)) for grid in grids)
    played = interact(Partners(Mute(), executor(answer)), Episodes(inputs, outputs, np.zeros(1)))
    assert np.ravel(played.scores).tolist() == pytest.approx(scores)


def test_the_control_gives_every_episode_another_ones_message():
    class Counter:
        said = 0

        def speak(self, demonstrations):
            self.said += 1
            return [self.said] * 8

    rng = np.random.default_rng(0)
    episodes = load_library("small").sample("train", rng, 20)
    played = interact(Partners(Counter(), Says([[0]])), episodes)
    shuffled = played.shuffled(Says([[0]]), rng).messages
    assert (shuffled != played.messages).all()
    assert sorted(shuffled[:, 0]) == [*range(1, 21)]


def test_one_object_cannot_hold_both_seats():
    episodes = load_library("small").sample("train", np.random.default_rng(0), 1)
    cheat = Cheat()
    with pytest.raises(InputError, match="separate objects"):
        interact(Partners(cheat, cheat), episodes)


@pytest.fixture
def evaluate(rulegym, tmp_path):
    def run(*arguments):
        common = ("eval", "referential", "--workers", 1, "--json", "out.json", "--overwrite")
        outcome = rulegym(*common, *arguments)
        assert outcome.status == 0, outcome.err
        return json.loads((tmp_path / "out.json").read_text())["splits"], outcome.out

    return run


def test_every_split_and_operation_is_scored_beside_the_control(evaluate):
    splits, printed = evaluate("--library", "small", "--episodes", 2)
    triples = splits["heldout_triples"]
    assert {"singles", "train_pairs", "new_triples", "unfitted"} < set(splits)
    assert (triples["episodes"], len(triples["programs"])) == (120, 60)
    assert triples["exact_match_low"] < triples["exact_match"] < triples["exact_match_high"]
    assert triples["shuffled_exact_match"] < 0.1 < 0.8 < triples["exact_match"]
    assert len(triples["operations"]) == 12
    assert "gravity_left" in printed
    assert f"(unfitted): {splits['unfitted']['exact_match']:.3f}" in printed

    settings = ReferentialSettings(episodes=2)
    alone = score_pair(load_pair("search"), load_library("small"), ["heldout_triples"], settings)
    assert alone["splits"]["heldout_triples"] == triples


def test_an_exam_with_no_episodes_is_left_out_with_a_note():
    fitted = {"new_triples": [["flip_h"] * 3]}
    library, pair = Library(["flip_h"], splits=fitted), load_pair("memoriser")
    results = score_pair(pair, library)
    assert list(results["splits"]) == ["singles", "new_triples"]
    assert "unfitted is not scored" in results["notes"][0]
    with pytest.raises(InputError, match="unfitted is not scored"):
        score_pair(pair, library, ["unfitted"])


def test_a_users_seat_plays_with_any_partner(evaluate):
    splits, _ = evaluate("--executor", "referential_cases:Flipper", "--split", "singles")
    operations = splits["singles"]["operations"]
    assert (operations["flip_h"]["exact_match"], operations["upscale"]["exact_match"]) == (1, 0)
    splits, _ = evaluate("--speaker", "referential_cases:Mute", "--split", "singles")
    assert splits["singles"]["exact_match"] == 0


def test_a_class_that_remembers_is_built_once_for_each_seat(evaluate):
    splits, _ = evaluate("--pair", "referential_cases:Cheat", "--split", "singles")
    assert splits["singles"]["exact_match"] == 0


def test_a_task_too_large_for_the_pair_is_unsolved_and_reported(evaluate, tmp_path):
    save(tmp_path / "tasks/small.json", flip_task(side=5, demonstrations=1, tests=2))
    save(tmp_path / "tasks/large.json", flip_task(side=6))
    splits, printed = evaluate("--tasks", "tasks", "--executor", "referential_cases:SmallFlipper")
    ((_, row),) = splits.items()
    assert (row["episodes"], row["too_large"], row["exact_match"]) == (3, 1, 2 / 3)
    assert "1 of 3 episodes" in printed
    assert evaluate("--tasks", "tasks")[0]["tasks"]["exact_match"] == 1


def test_a_run_is_scored_on_what_it_was_trained_on(tmp_path):
    with start_run("train referential", ReferentialSettings(library="b"), tmp_path / "run"):
        pass
    settings = ReferentialSettings(pair=str(tmp_path / "run"))
    assert _source_settings(settings)["library"] == "b"
    assert _source_settings(settings.model_copy(update={"library": "a"}))["library"] == "a"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--split single", "Did you mean singles"),
        ("--pair gumble", "Did you mean gumbel"),
        ("--pair runs/none", "no run folder"),
        ("--pair referential_cases:Mute", "execute(message, query)"),
        ("--speaker referential_cases:Smuggler", "8 integers from 0 to 31"),
        ("--speaker referential_cases:Broken", "Broken raised KeyError"),
        ("--library small --split heldout_repeats", "no rules"),
        ("--library a --tasks x", "not both"),
        ("--episodes 0", "episodes"),
        ("--episodes 99999", "the most is 200,000"),
    ],
)
def test_bad_input_gets_its_cause_and_leaves_no_run(rulegym, tmp_path, arguments, cause):
    outcome = rulegym("eval", "referential", "--workers", 1, *arguments.split())
    assert outcome.status == 2
    assert cause in outcome.err
    assert not list(tmp_path.glob("runs/*"))
