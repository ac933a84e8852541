import shutil
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from referential_cases import flip_task, flipped_pair, save

from rulegym.envs.errors import InputError
from rulegym.envs.referential import load_source
from rulegym.envs.referential.real import checkout
from rulegym.envs.referential.real.families import is_reserved
from rulegym.envs.referential.rounds import Rounds


def rng():
    return np.random.default_rng(0)


def exam(path, split="tasks", **settings):
    return load_source(tasks=path, **settings).exam(split, rng())


def test_each_test_is_an_episode_with_all_of_its_tasks_demonstrations(tmp_path):
    large = flip_task(side=30, demonstrations=10, tests=2)
    save(tmp_path / "deep/er/large.json", large, "utf-16")
    save(tmp_path / "small.json", flip_task(side=1, demonstrations=1))
    (tmp_path / "._small.json").write_bytes(b"\0")
    episodes = exam(tmp_path)
    assert episodes.shown.tolist() == [10, 10, 1]
    assert episodes[1].target.tolist() == large["test"][1]["output"]
    assert episodes[0].demonstrations[9][0].tolist() == large["train"][9]["input"]


def test_training_on_tasks_never_sees_a_test(tmp_path):
    task = flip_task()
    source = load_source(tasks=save(tmp_path / "t.json", task))
    seen = source.sample("train", rng(), 50).inputs.reshape(-1, 4, 4).tolist()
    assert task["test"][0]["input"] not in seen
    assert all(pair["input"] in seen for pair in task["train"])


def test_tasks_of_one_name_are_both_kept(tmp_path):
    for folder in "ab":
        save(tmp_path / folder / "t.json", flip_task())
    assert load_source(tasks=tmp_path).rules == [("t (a/t.json)",), ("t (b/t.json)",)]


@pytest.mark.parametrize("name", ["k", "k/x_challenges.json", "k/x_solutions.json", "k.zip"])
def test_kaggles_challenges_find_their_solutions(tmp_path, name):
    task = flip_task(tests=2)
    outputs = [pair.pop("output") for pair in task["test"]]
    save(tmp_path / "k/x_challenges.json", {"one": task})
    save(tmp_path / "k/x_solutions.json", {"one": outputs})
    save(tmp_path / "k/sample_submission.json", {"one": [{"attempt_1": [[0]]}]})
    shutil.make_archive(tmp_path / "k", "zip", tmp_path / "k")
    assert exam(tmp_path / name).targets.tolist() == outputs


@pytest.mark.parametrize("name", ["", "all.json"])
def test_a_list_of_tasks_is_not_taken_for_a_family(tmp_path, name):
    tasks = [flip_task(side=3), flip_task(side=3, tests=2)]
    save(tmp_path / "all.json", tasks)
    assert load_source(tasks=tmp_path / name).rules == [("all/1",), ("all/2",)]
    targets = [pair["output"] for task in tasks for pair in task["test"]]
    assert exam(tmp_path / name).targets.tolist() == targets


def with_input(grid):
    return {"train": [{"input": grid, "output": [[1]]}], "test": [flipped_pair(2, 2)]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (with_input([[1, 2], [3]]), "train pair 1: the input is ragged"),
        (with_input([[1, 10]]), "colour 10"),
        (with_input([[-1]]), "colour -1"),
        (with_input([[1.5]]), "colour 1.5"),
        (with_input([["1"]]), "whole numbers"),
        (with_input([]), "rows of colours"),
        (with_input([[0] * 31]), "up to 30"),
        ({"train": [flipped_pair(2, 2)]}, "lacks the key 'test'"),
        ({"train": [{"input": [[1]]}], "test": []}, "lacks the key 'output'"),
        ({"one": flip_task() | {"test": [{"input": [[1]]}]}}, "solutions.json"),
        (flip_task(demonstrations=0), "one or more"),
        (flip_task(demonstrations=11), "up to 10"),
        ([flip_task(), {"train": [flipped_pair(2, 2)]}], "task 2 lacks the key 'test'"),
        ([], "holds no tasks"),
        (7, "must be an object"),
    ],
)
def test_a_faulty_task_is_refused_with_its_file_and_the_cause(tmp_path, content, cause):
    save(tmp_path / "a.json", flip_task())
    save(tmp_path / "bad.json", content)
    with pytest.raises(InputError, match=f"bad.json.*{cause}"):
        load_source(tasks=tmp_path)


def test_missing_empty_and_damaged_paths_are_refused(tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\3\4")
    for name, cause in (("nothing", "no file"), ("", "no .json"), ("cut.zip", "not a whole zip")):
        with pytest.raises(InputError, match=cause):
            load_source(tasks=tmp_path / name)


def test_conceptarc_and_arc1_load_whole(shared_data):
    assert len(exam(shared_data / "ConceptARC")) == 480
    pytest.importorskip("arckit")
    assert len(exam("arc1-eval")) == 419


@pytest.fixture
def re_arc(tmp_path):
    trivial = [{"input": [[1, 2]], "output": [[1, 2]]}, {"input": [[3, 4]], "output": [[5, 5]]}]
    examples = [flipped_pair(3, 3, seed) for seed in range(40)]
    examples += [*trivial, flipped_pair(17, 2), examples[0]]
    for n in range(20):
        save(tmp_path / f"re_arc/tasks/{n:08x}.json", examples)
    save(tmp_path / "re_arc/metadata.json", {})
    return tmp_path / "re_arc"


def test_a_family_keeps_its_side_in_a_zip_and_when_others_are_missing(re_arc):
    def held_out(path):
        source = load_source(tasks=path)
        assert len(source.split("train")) + len(source.split("heldout")) == len(source.rules)
        return [source.rules[rule] for rule in source.split("heldout")]

    before = held_out(shutil.make_archive(re_arc, "zip", re_arc))
    (re_arc / f"tasks/{before[0][0]}.json").unlink()
    assert held_out(re_arc) == before[1:] != []


def test_scored_queries_are_not_trivial_and_not_among_the_demonstrations(re_arc):
    episodes = exam(re_arc, "train", families=4)
    assert (len(episodes), episodes.inputs.shape[-1]) == (40, 16)
    assert (episodes.input_sizes[:, -1] == 3).all()
    assert all(len(np.unique(inputs, axis=0)) == 4 for inputs in episodes.inputs)
    with pytest.raises(InputError, match="training families, not 30"):
        exam(re_arc, "train", families=30)


def inputs_of(episodes):
    return {grid.tobytes() for grid in episodes.inputs.reshape(-1, 16, 16)}


@pytest.mark.parametrize("augment", [False, True])
def test_no_scored_example_is_drawn_in_training_from_any_copy(tmp_path, augment):
    """The grids are few, so two copies overlap, and a disguise often makes one of another."""
    every = [
        {"input": [cells[:2], cells[2:]], "output": [[1, 2]]}
        for cells in product(range(4), repeat=4)
    ]
    for n in range(4):
        save(tmp_path / f"one/{n:08x}.json", every[:200])
        save(tmp_path / f"other/{n:08x}.json", every[:50:-1])
    trained, scored = set(), set()
    for seed, path in enumerate([tmp_path / "one", tmp_path / "other"]):
        source, chance = load_source(tasks=path), np.random.default_rng(seed)
        for split in source.split_names:
            scored |= inputs_of(source.exam(split, chance, 20, augment=augment))
            trained |= inputs_of(source.sample(split, chance, 200, augment=augment))
            rounds = Rounds(tasks=path, split=split, augment=augment)
            rounds.deal(chance, 200)
            trained |= inputs_of(rounds.episodes)
    assert trained.isdisjoint(scored)
    assert len(trained) > len(scored) > 10


@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 9)), st.data()
)
def test_a_disguise_keeps_an_example_on_its_side(grid, data):
    colours = np.array([0, *data.draw(st.permutations(range(1, 10)))], np.uint8)
    for image in (grid.T, grid[::-1], colours[grid]):
        assert is_reserved(image) == is_reserved(grid)


def test_a_copy_with_too_few_examples_to_score_says_so(tmp_path):
    for n in range(3):
        save(tmp_path / f"{n:08x}.json", [flipped_pair(3, 3, seed) for seed in range(2)])
    with pytest.raises(InputError, match="reserved for scoring"):
        exam(tmp_path, "train")


def test_real_episodes_can_be_augmented(re_arc):
    episodes = load_source(tasks=re_arc).sample("train", rng(), 40, augment=True)
    axes = set()
    for n in np.flatnonzero((episodes.input_sizes[:, -1] == 3).all(axis=1)):
        query, target = episodes[n].query, episodes[n].target
        axes.add(next(axis for axis in (0, 1) if np.array_equal(np.flip(query, axis), target)))
    assert axes == {0, 1}


def test_the_easy_zip_gives_thirty_families(shared_data):
    source = load_source(tasks=shared_data / "re-arc/re_arc_easy.zip", families=30)
    assert (len(source.rules), len(source.split("train"))) == (395, 30)
    # Stored runs were trained on the rest, so these must stay the reserved examples.
    assert len(inputs_of(source.exam("train", rng(), 200))) == 591


GENERATORS = """
from utils import randint

def generate_flip(low, high):
    assert high == 0.15
    a, b = randint(0, 9), 9 // randint(0, 9)
    return {"input": ((a, b),), "output": ((b, a if a else 7),)}
"""


def test_a_checkout_gives_only_verified_examples(tmp_path, monkeypatch):
    monkeypatch.setattr(checkout, "user_cache_path", lambda name: tmp_path / "cache")
    (tmp_path / "generators.py").write_text(GENERATORS)
    with pytest.raises(InputError, match=r"Cannot generate flip.*utils"):
        exam(tmp_path, "train")
    (tmp_path / "utils.py").write_text("from random import randint")
    (tmp_path / "verifiers.py").write_text("def verify_flip(grid): return (grid[0][::-1],)")
    episodes = load_source(tasks=tmp_path).sample("train", rng(), 50)
    assert np.array_equal(episodes.inputs[..., 0, 1::-1], episodes.outputs[..., 0, :2])
