import json
from collections import Counter

import numpy as np
import pytest
from referential_cases import save
from scipy import stats

from rulegym.envs.errors import InputError
from rulegym.envs.referential import ORDERS, Library, load_library, reference, stage_at, unpad
from rulegym.envs.referential.generator import GridSettings, draw_grids


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.mark.parametrize("name", ["a", "b"])
def test_shipped_splits_are_the_studys(shared_data, name):
    study = json.loads((shared_data / f"referential/library_{name}.json").read_text())
    library = load_library(name)
    assert list(library.machine.index) == study.pop("operations")
    for split, rules in study.items():
        assert library.rules_of(split) == [tuple(rule) for rule in rules]


@pytest.mark.parametrize("name", ["a", "b", "b-duplicates", "c", "small"])
def test_every_pair_is_what_its_rule_gives_and_differs_from_its_input(name):
    library = load_library(name)
    episodes = library.draw(np.arange(len(library.rules)), rng(), pairs=1)
    for n, rule in enumerate(library.rules):
        query, target = unpad(episodes.queries[n]), unpad(episodes.targets[n])
        assert np.array_equal(reference.apply(rule, query, library.canvas), target)
        assert not np.array_equal(query, target)
        assert 3 <= min(query.shape) <= max(query.shape) <= library.largest_input
        assert query.max() <= library.colours


@pytest.mark.parametrize("name", ["a", "b", "b-duplicates", "c", "small"])
def test_validation_is_in_none_of_the_other_splits(name):
    library = load_library(name)
    others = {*library.rules_of("train"), *library.rules_of("heldout_triples")}
    assert len(library.split("validation")) > 100
    assert not others & set(library.rules_of("validation"))


def test_grids_are_distributed_as_the_plain_versions():
    fast = [unpad(canvas) for canvas in draw_grids(GridSettings(), rng(), 3000)]
    generator = rng(1)
    plain = [reference.draw_grid(generator) for _ in range(3000)]
    for measure in (np.size, np.count_nonzero, np.sum, lambda grid: len(np.unique(grid))):
        assert stats.ks_2samp([*map(measure, fast)], [*map(measure, plain)]).pvalue > 0.01


def test_augmentation_gives_a_whole_episode_one_turn_and_one_permutation():
    library = load_library("a")
    rules = library.find([("recolor_7_6",)] * 200 + [("gravity_down",)] * 200)
    episodes = library.draw(rules, rng(), augment=True)
    changed = episodes.inputs != episodes.outputs
    swaps = [
        set(zip(episodes.inputs[n][changed[n]], episodes.outputs[n][changed[n]], strict=True))
        for n in range(200)
    ]
    assert all(len(swap) == 1 for swap in swaps)
    assert len(set.union(*swaps)) > 55

    directions = Counter()
    for n in range(200, 400):
        pairs = episodes[n].demonstrations
        fits = [
            way
            for way in ("down", "up", "left", "right")
            if all(np.array_equal(library.apply([f"gravity_{way}"], x), y) for x, y in pairs)
        ]
        directions[fits[0]] += 1
    assert len(directions) == 4
    assert min(directions.values()) > 30


def test_episodes_follow_the_seed():
    first, again, other = (load_library("a").sample("train", rng(seed), 8) for seed in (1, 1, 2))
    assert np.array_equal(first.inputs, again.inputs)
    assert not np.array_equal(first.inputs, other.inputs)


def test_the_joint_mixture_has_the_studys_weights_and_nothing_held_out():
    library = load_library("a")
    rules = library.choose("train", rng(), 20_000)
    weights = {"singles": 0.15, "train_pairs": 0.35, "train_repeats": 0.1, "train_triples": 0.4}
    for split, weight in weights.items():
        assert np.isin(rules, library.split(split)).mean() == pytest.approx(weight, abs=0.015)
    assert np.isin(rules, library.split("train")).all()


def test_staged_experience_starts_with_singles_and_reversed_without_them():
    assert stage_at(ORDERS["staged"], 0.125) == (ORDERS["staged"][0], 0.5)
    assert stage_at(ORDERS["staged"], 0.0)[0].mixture == {"singles": 1}
    assert "singles" not in stage_at(ORDERS["reversed"], 0.0)[0].mixture
    assert len({str(stage_at(stages, 1.0)[0].mixture) for stages in ORDERS.values()}) == 1


def test_a_subset_has_seeded_splits_with_no_idle_program():
    names = ["flip_h", "rot90", "rot270", "upscale", "border_1"]
    first, again, other = (load_library("a").subset(names, seed) for seed in (0, 0, 1))
    assert first.rules_of("heldout_pairs") == again.rules_of("heldout_pairs")
    assert first.rules_of("heldout_pairs") != other.rules_of("heldout_pairs")
    assert not {("rot90", "rot270"), ("flip_h", "flip_h"), ("upscale",) * 3} & set(first.rules)
    assert (len(first.split("train_pairs")), len(first.split("heldout_pairs"))) == (14, 4)
    assert len(load_library("a/5").operations) == 5


def test_a_users_function_makes_episodes_beside_shipped_operations():
    def roll(grid):
        return np.roll(grid, 1, axis=1)

    library = Library([roll, "flip_v"]).extended(["recolor_1_2"])
    episode = library.draw(library.find([("roll", "flip_v")]), rng())[0]
    assert np.array_equal(episode.target, np.roll(episode.query, 1, axis=1)[::-1])


def test_a_library_file_may_have_a_byte_order_mark(tmp_path):
    content = {"operations": ["crop", "flip_h"], "sides": [5, 5], "styles": ["noise"]}
    library = load_library(save(tmp_path / "Mine.JSON", content, "utf-8-sig"))
    assert (library.sample("train", rng(), 5).input_sizes == 5).all()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({}, "operations"),
        ({"operations": ["crop", "crop"]}, "named 'crop'"),
        ({"operations": ["recolor_8_9"], "colours": 4}, "colour 8"),
        ({"operations": ["border_9"], "colours": 4}, "colour 9"),
        ({"operations": ["upscale"], "sides": [7, 9]}, "outgrows"),
        ({"operations": ["crop"], "canvas": 31}, "between the greatest and 30"),
        ({"operations": ["crop"], "canvs": 8}, "canvas"),
        ({"operations": ["crop"], "version": 2}, "version"),
        ({"operations": ["crop"], "train_pairs": [["crop"]]}, "2 steps"),
        ({"operations": ["crop"], "train_pairs": [["crop", "crap"]]}, "Did you mean crop"),
        (
            {"operations": ["crop"], **{k: [["crop"] * 2] for k in ("train_pairs", "new_pairs")}},
            "training split too",
        ),
    ],
)
def test_a_faulty_library_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"mine.json.*{cause}"):
        load_library(save(tmp_path / "mine.json", content))


def test_a_rule_that_yields_no_pair_is_an_error_and_never_a_wrong_pair():
    library = Library(["flip_h"], splits={"train_repeats": [["flip_h", "flip_h"]]})
    with pytest.raises(InputError, match="flip_h, flip_h changed none"):
        library.sample("train_repeats", rng(), 1)


@pytest.mark.parametrize(("split", "steps"), [("new_quadruples", 4), ("new_quintuples", 5)])
def test_longer_rules_are_drawn_and_none_is_a_training_rule_in_disguise(split, steps):
    assert {len(rule) for rule in load_library("a").rules_of(split)} == {steps}
    assert not len(Library(["flip_h", "rot90"]).split(split))
    shifts = Library(["shift_down", "shift_up"], sides=(6, 6))
    assert ("shift_down",) * steps in shifts.rules_of(split)
    assert ("shift_down", "shift_up", "shift_down", "shift_up") not in shifts.rules_of(split)
