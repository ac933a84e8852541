import json

import numpy as np
import pytest

from rulegym.envs.referential import Operation, load_library, operation, reference
from rulegym.envs.referential.audit import find_witnesses, new_rules
from rulegym.envs.referential.operations import Machine
from rulegym.envs.referential.probes import battery, members, named_colours

TURNS = {
    "identity": lambda g: g,
    "antitranspose": lambda g: np.rot90(g, 2).T,
    **reference.OPERATIONS,
}


def test_the_command_finds_the_studys_new_programs_and_true_witnesses(rulegym, tmp_path):
    outcome = rulegym("audit", "--witnesses", "--json", "audit.json")
    results, library = json.loads((tmp_path / "audit.json").read_text()), load_library("a")
    assert outcome.status == 0
    for split in ("new_pairs", "new_triples"):
        assert [tuple(rule) for rule in results[split]] == library.rules_of(split)
    assert len(results["witnesses"]) + sum(results["summary"].values()) == 212 + 5 + 300
    assert results["witnesses"][0]["text"] in outcome.out

    rng = np.random.default_rng(0)
    for witness in results["witnesses"]:
        assert tuple(witness["rule"]) in library.rules_of("train")
        if "majority_fill" in witness["program"] + witness["rule"]:
            continue
        renamed = [
            "_".join(str(witness["colours"].get(part, part)) for part in name.split("_"))
            for name in witness["rule"]
        ]
        turn, grid = TURNS[witness["turn"]], rng.integers(10, size=(5, 6))
        expected = turn(reference.apply(renamed, grid, 99))
        assert np.array_equal(reference.apply(witness["program"], turn(grid), 99), expected)


@pytest.mark.parametrize(
    ("rule", "known", "is_new"),
    [
        (("gravity_up",), ("gravity_left",), False),
        (("rot90",), ("flip_h",), True),
        (("recolor_1_2", "recolor_1_3"), ("recolor_5_6",), False),
        (("recolor_1_2", "recolor_3_4"), ("recolor_5_6", "recolor_6_7"), True),
        (("swap_1_2", "majority_fill"), ("majority_fill", "swap_8_9"), False),
        (("recolor_1_2", "keep_rarest"), ("recolor_3_4", "keep_rarest"), False),
    ],
)
def test_disguises_are_seen_through(rule, known, is_new):
    machine = Machine(map(operation, dict.fromkeys(rule + known)))
    assert new_rules(machine, 9, [rule], [known]) == [rule] * is_new


def test_a_users_operation_is_audited_by_what_it_does():
    mine = Operation("mine", lambda grid: np.where(grid == 4, 8, grid))
    machine = Machine([mine, operation("recolor_1_2"), operation("crop")])
    assert [members(bits) for bits in named_colours(machine, 9)] == [[4, 8], [1, 2], []]
    (witness,) = find_witnesses(machine, 9, [("mine",)], [("crop",), ("recolor_1_2",)])
    assert str(witness) == "recolor_1_2 (under 1→4 2→8)"


def test_an_operation_that_orders_the_colours_names_none():
    machine = Machine([Operation("grow", lambda grid: np.maximum(grid, grid[::-1]))])
    assert named_colours(machine, 9).tolist() == [0]


@pytest.mark.parametrize(
    ("rule", "known", "verdict"),
    [
        (("fill_rows_4", "sort_cols", "fill_rows_4"), ("fill_rows_4",), "fill_rows_4"),
        (("sort_cols", "sort_cols"), ("sort_rows",), "sort_rows (under transpose)"),
        (("sort_rows", "sort_cols"), ("sort_rows",), "None"),
        (("upscale", "upscale", "upscale"), ("upscale", "upscale"), "None"),
        (
            ("mark_densest_row_8", "flip_v", "mark_densest_row_8"),
            ("mark_densest_row_8", "flip_v"),
            "up to ties",
        ),
    ],
)
def test_programs_with_few_tie_free_grids_are_tested_too(rule, known, verdict):
    machine = Machine(map(operation, dict.fromkeys(rule + known)))
    (witness,) = find_witnesses(machine, 9, [rule], [known])
    assert str(witness).endswith(verdict)


@pytest.mark.parametrize("name", ["b", "b-duplicates"])
def test_the_shipped_new_programs_differ_from_every_training_rule(name):
    library = load_library(name)
    machine, known = library.machine, library.rules_of("train")
    new = library.rules_of("new_pairs") + library.rules_of("new_triples")
    held = library.rules_of("heldout_pairs") + library.rules_of("heldout_triples")
    assert new_rules(machine, 9, held, known) == new

    def behaviours(rules):
        outputs, _ = machine.run(machine.encode(rules), battery(9), 6)
        return {hash(output.tobytes()) for output in outputs}

    assert behaviours(new + library.rules_of("validation")).isdisjoint(behaviours(known))


def test_validation_triples_are_new_even_beside_the_held_out_ones():
    library = load_library("a")
    known = library.rules_of("train") + library.rules_of("heldout_triples")
    sample = library.rules_of("validation")[::20]
    assert new_rules(library.machine, 9, sample, known) == sample


def test_another_library_audits_itself_when_asked():
    library = load_library("flip_h,flip_v,rot180,crop,upscale")
    new = set(library.rules_of("new_triples"))
    assert new < set(library.rules_of("heldout_triples"))
    assert not any({*rule} <= {"flip_h", "flip_v", "rot180"} for rule in new)
