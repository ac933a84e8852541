import json
from itertools import product
from pathlib import Path

import pytest
from made_runs import make_run


def games(*scores):
    return {"games": {f"g{n}": {"score": s, "levels": 1} for n, s in enumerate(scores)}}


def triples(base):
    programs = {f"p{n}": {"exact_match": base + n / 100} for n in range(10)}
    return {"splits": {"new_triples": {"exact_match": base, "programs": programs}}}


@pytest.fixture
def compare(rulegym):
    def run(*arguments):
        outcome = rulegym(
            "compare", *arguments, "--resamples", 200, "--json", "c.json", "--out", "c"
        )
        assert outcome.status == 0, outcome.err
        return json.loads(Path("c.json").read_text()), outcome.out

    return run


def test_two_runs_are_compared_on_the_games_that_they_share(compare):
    make_run(Path("a"), games(3, 5, 4, 9), agent="x")
    make_run(Path("b"), games(1, 2, 3, None), agent="y")
    results, printed = compare("a", "b")
    row = results["differences"]["a - b"]
    assert row["low"] < row["difference"] == 2 < row["high"]
    assert row["welch_p"] is None
    assert results["left_out"] == ["g3"]
    assert "g3" in printed
    assert Path("c/figures/runs.png").exists()


def test_a_folder_is_split_by_its_settings_and_the_interaction_found(compare):
    for channel, order, seed in product(("gumbel", "reward"), ("a-staged", "joint"), range(3)):
        base = 0.1 if (channel, order) == ("reward", "joint") else 0.5
        folder = Path("all", f"{channel}-{order}-{seed}")
        make_run(
            folder, triples(base + seed / 50), channel=channel, task={"order": order}, seed=seed
        )
    results, printed = compare("all")
    assert [row["runs"] for row in results["conditions"].values()] == [3, 3, 3, 3]
    [interaction] = results["interactions"].values()
    assert interaction["interaction"] == pytest.approx(-0.4)
    assert interaction["high"] < 0
    assert {row["smallest_permutation_p"] for row in results["differences"].values()} == {0.1}
    assert printed.count("●") == 12


def test_one_seed_on_several_games_is_one_run(compare):
    for agent, game, seed in product("xy", "gh", range(2)):
        scores = {"games": {game: {"score": seed + (agent == "x")}}}
        make_run(Path("all", f"{agent}{game}{seed}"), scores, agent=agent, games=[game], seed=seed)
    results, _ = compare("all")
    assert list(results["conditions"]["agent=x"]["run_means"].values()) == [1, 2]
    assert results["differences"]["agent=x - agent=y"]["difference"] == 1


def test_named_conditions_take_patterns_and_json_files(compare):
    for seed in range(2):
        make_run(Path(f"a{seed}"), games(1, 2 + seed), seed=seed)
    make_run(Path("a2"), None)
    make_run(Path("b"), games(0, 0))
    results, printed = compare("[red]$x^$=a*", "old=b/results.json", "--metric", "score")
    assert {k: row["runs"] for k, row in results["conditions"].items()} == {
        "[red]$x^$": 2,
        "old": 1,
    }
    assert results["unfinished"] == ["a2"]
    assert "[red]$x^$" in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a", "b", "--metric", "scor"], "Did you mean score"),
        (["a", "b", "--by", "agnet"], "Did you mean agent"),
        (["a", "b", "--split", "game"], "Did you mean games"),
        (["a", "b", "--interaction"], "four conditions"),
        (["a", "a"], "given twice"),
        (["a"], "one condition"),
        (["a", "nowhere"], "no run at 'nowhere'"),
        (["a", "pair"], "share no table"),
    ],
)
def test_bad_requests_are_refused_and_leave_no_run(rulegym, arguments, cause):
    make_run(Path("a"), games(1, 2), agent="x")
    make_run(Path("b"), games(2, 2), agent="y")
    make_run(Path("pair"), triples(0.1))
    outcome = rulegym("compare", *arguments, "--out", "c")
    assert outcome.status == 2
    assert cause in outcome.err
    assert not Path("c").exists()
