import numpy as np
import pytest
from pytest import approx
from small_larc import TASKS, write_larc

from rulegym.envs.errors import InputError
from rulegym.eval.analysis.descriptions import compare_with_larc, tf_idf_similarity
from rulegym.eval.analysis.language import Language
from rulegym.eval.analysis.larc import read_larc
from rulegym.eval.analysis.mantel import mantel


@pytest.fixture
def larc(tmp_path):
    return read_larc(write_larc(tmp_path))


def test_the_tab_separated_tags_and_the_repeated_column_are_read(larc):
    assert larc.descriptions[TASKS[0]] == [["a", "grid", "same", "flip", "it"]]
    assert larc.build_success[TASKS[0]] == 0.5
    assert larc.tags[TASKS[1]].tolist() == [0, 1, 0]
    assert TASKS[-1] not in larc.tags


def test_a_code_that_follows_the_descriptions_correlates_with_them(larc):
    language = Language.of(TASKS * 2, [[n % 3, 7] for n in range(len(TASKS))] * 2)
    rows = compare_with_larc(language, larc, permutations=200)
    assert len(rows) == 8
    for row in rows.values():
        assert row["r"] == approx(1)
        assert row["p"] < 0.02


def test_a_constant_code_has_no_correlation(larc):
    rows = compare_with_larc(Language.of(TASKS, ["x"] * len(TASKS)), larc, permutations=10)
    assert {row["r"] for row in rows.values()} == {None}


def test_meanings_that_are_not_arc_tasks_are_refused(larc):
    with pytest.raises(InputError, match="id of an ARC-1 training task"):
        compare_with_larc(Language.of("abcdef", "uvwxyz"), larc)


def test_a_missing_table_is_named(tmp_path):
    (write_larc(tmp_path) / "summary" / "join.csv").unlink()
    with pytest.raises(InputError, match=r"0 files named join\.csv"):
        read_larc(tmp_path)


def test_words_that_every_task_has_count_for_nothing():
    similarity = tf_idf_similarity([["the", "flip"], ["the", "flip", "flip"], ["the", "fill"]])
    assert similarity[0] == approx([1, 1, 0])


def test_residualising_removes_what_a_covariate_explains():
    rng = np.random.default_rng(0)
    length = rng.normal(size=(40, 1))
    noises = rng.normal(size=(2, 40, 40))
    first, second = (3 * abs(length - length.T) + noise + noise.T for noise in noises)
    upper = np.triu_indices(40, 1)
    plain = mantel(first, second, rng, permutations=200)
    assert plain["r"] == approx(np.corrcoef(first[upper], second[upper])[0, 1])
    assert plain["r"] > 0.6
    assert abs(mantel(first, second, rng, length, permutations=200)["r"]) < 0.1


def test_unrelated_matrices_give_uniform_p_values():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(200, 2, 12, 1))
    ps = [mantel(abs(a - a.T), abs(b - b.T), rng, permutations=39)["p"] for a, b in points]
    assert np.mean(np.array(ps) <= 0.1) == approx(0.1, abs=0.05)


def test_the_real_corpus_is_read_whole(shared_data):
    larc = read_larc(shared_data / "LARC")
    assert (len(larc.descriptions), len(larc.tags)) == (400, 94)
    assert sum(map(len, larc.descriptions.values())) == 1659
