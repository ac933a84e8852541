import json
from itertools import product
from pathlib import Path

import pytest
from made_runs import make_run

from rulegym.eval.runs.results import write_results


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


def test_unfitted_is_compared_beside_new_triples_and_weighs_programs_by_episodes(compare):
    for name, solved in (("a", 1), ("b", 0)):
        rows = {f"p{n}": {"exact_match": 0, "episodes": 1} for n in range(5)}
        rows["p5"] = {"exact_match": solved, "episodes": 5}
        splits = triples(0.3)["splits"] | {"unfitted": {"programs": rows}}
        make_run(Path(name), {"splits": splits}, pair=name)
    results, printed = compare("a", "b")
    assert results["differences"]["a - b"]["difference"] == pytest.approx(0.5)
    assert results["beside"]["differences"]["a - b"]["difference"] == 0
    assert printed.index("unfitted") < printed.index("new_triples")
    assert Path("c/figures/runs.pdf").read_bytes().startswith(b"%PDF")


def test_two_runs_are_compared_on_the_games_that_they_share(compare):
    make_run(Path("a"), games(3, 5, 4, 9, 2, 2), agent="x")
    make_run(Path("b"), games(1, 2, 3, None, 0, 0), agent="y")
    results, printed = compare("a", "b")
    row = results["differences"]["a - b"]
    assert row["low"] < row["difference"] == 2 < row["high"]
    assert row["low"] > 0
    assert row["p"] < 0.05
    assert f"p = {row['p']:.3f}" in printed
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
    for agent, game, seed in product("xy", "gh", range(3)):
        scores = {"games": {game: {"score": seed + (agent == "x")}}}
        make_run(Path("all", f"{agent}{game}{seed}"), scores, agent=agent, games=[game], seed=seed)
    results, _ = compare("all")
    assert list(results["conditions"]["agent=x"]["run_means"].values()) == [1, 2, 3]
    assert results["differences"]["agent=x - agent=y"]["difference"] == 1


def test_named_conditions_take_patterns_and_json_files(compare):
    for seed in range(2):
        make_run(Path(f"a{seed}"), games(1, 2 + seed, 1, 1, 1), seed=seed)
    make_run(Path("a2"), None)
    make_run(Path("b"), games(0, 0, 0, 0, 0))
    results, printed = compare("[red]$x^$=a*", "old=b/results.json", "--metric", "score")
    assert {k: row["runs"] for k, row in results["conditions"].items()} == {
        "[red]$x^$": 2,
        "old": 1,
    }
    assert results["unfinished"] == ["a2"]
    assert "[red]$x^$" in printed


def test_every_setting_that_differs_is_shown(compare):
    make_run(Path("a"), games(3, 5, 4, 9, 2), agent="x", level=1, net={"width": 8}, actions=9)
    make_run(Path("b"), games(1, 2, 3, 0, 0), agent="y", level=1, net={"width": 4}, actions=9, k=1)
    results, printed = compare("a", "b")
    assert results["differing_settings"] == {
        "agent": {"a": "x", "b": "y"},
        "net.width": {"a": "8", "b": "4"},
        "k": {"b": "1"},
    }
    assert "net.width: 8 in a; 4 in b" in printed


@pytest.mark.parametrize("budget", ["actions", "pretraining_steps"])
@pytest.mark.parametrize(
    ("arguments", "refused"),
    [
        (["all/x150", "all/y100"], True),
        (["all/x150/results.json", "all/y100/results.json"], True),
        (["all/x*", "all/y100"], True),
        (["all/x150", "all/y100", "--by", "agent"], True),
        (["all/x150", "all/y100", "--by", "agent,{}"], False),
        (["all/x150", "all/x100"], False),
        (["all"], False),
        (["all", "--by", "agent"], False),
    ],
)
def test_budgets_differ_only_as_the_factor_compared(rulegym, budget, arguments, refused):
    for agent, size in product("xy", (100, 150)):
        make_run(Path(f"all/{agent}{size}"), games(1, 2, 3, 4, size), agent=agent, **{budget: size})
    outcome = rulegym("compare", *(a.format(budget) for a in arguments), "--resamples", 100)
    assert outcome.status == 2 * refused
    assert (f"--by agent,{budget}" in outcome.err) == refused


def test_the_budget_of_a_json_file_is_read_from_the_games_that_were_not_won(rulegym):
    for name, budget in (("a", 150), ("b", 100), ("c", 100)):
        row = {"score": 1, "levels": 1, "win_levels": 2, "actions": budget}
        rows = dict.fromkeys("ghij", row) | {"won": row | {"levels": 2, "actions": ord(name) - 90}}
        write_results(Path(f"{name}.json"), {"games": rows})
    assert "actions: 150 in a.json; 100 in b.json" in rulegym("compare", "a.json", "b.json").err
    assert "do not record their settings" in rulegym("compare", "b.json", "c.json").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a", "b", "--metric", "scor"], "Did you mean score"),
        (["a", "b", "--by", "agnet"], "Did you mean agent"),
        (["a", "b", "--split", "game"], "Did you mean games"),
        (["a", "b", "--interaction"], "four conditions"),
        (["a", "b"], "Too few samples"),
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


@pytest.mark.parametrize("usual", ["exact_changes", "change_f1"])
def test_world_models_are_compared_on_exact_changes_if_every_run_has_it(compare, usual):
    for name, keys in (("a", ("change_f1", "exact_changes")), ("b", ("change_f1", usual))):
        rows = {f"g{n}": dict.fromkeys(keys, n / 10 + (name == "a") * n / 50) for n in range(6)}
        make_run(Path(name), {"games": rows}, model=name)
    assert compare("a", "b")[0]["metric"] == usual


def test_players_and_deep_agents_are_compared_by_their_mean_return(compare, rulegym):
    def run(name, seed, value, kind, **settings):
        results = {"games": {"W-v0": {"mean_return": value + seed / 10, "levels": 1}}}
        make_run(Path("all", f"{name}{seed}"), results, kind, env="W-v0", seed=seed, **settings)

    for seed in range(3):
        run("ours", seed, 3, "eval agent", agent="worldmodel", actions=100)
        for name, value in (("ppo", 2), ("dqn", 0)):
            run(name, seed, value, "train sb3", algorithm=name, actions=2000, steps=9000)
    results, printed = compare("all")
    assert results["metric"] == "mean_return"
    difference = results["differences"]["command=eval agent - command=train sb3 algorithm=ppo"]
    assert difference["difference"] == pytest.approx(1)
    assert "budgets may be unequal" in printed
    run("longer", 3, 2, "train sb3", algorithm="ppo", actions=2000, steps=90_000)
    assert "unequal budgets" in rulegym("compare", "all", "--by", "command,algorithm").err
