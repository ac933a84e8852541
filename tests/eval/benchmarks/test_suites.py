"""The suites' definitions, and the baselines that are shipped with them."""

import pytest

from rulegym.agents.models import SHIPPED_MODELS
from rulegym.agents.players import SHIPPED_PLAYERS
from rulegym.envs.storage import read_json
from rulegym.eval.benchmarks import baselines
from rulegym.eval.benchmarks.definitions import load_suite, suite_names
from rulegym.eval.benchmarks.figures import FIGURES, split_name
from rulegym.eval.benchmarks.protocols import PROTOCOLS
from rulegym.eval.benchmarks.selection import select_tasks
from rulegym.eval.benchmarks.tasks import BenchmarkSettings, BenchmarkTask

SIZES = {"arc3": (60, 38), "puzzlescript": (160, 36), "vgdl": (48, 21), "minatar": (4, 1)}
WORLDS = ("minigrid", "minigrid-partial", "toy-text", "minatar")


@pytest.mark.parametrize("name", suite_names())
@pytest.mark.parametrize("role", ["agent", "model"])
def test_a_suite_gives_every_game_its_rules_and_names_only_what_exists(name, role):
    suite = load_suite(name)
    exam, games = suite.exam(role), [game for split in suite.splits.values() for game in split]
    assert len(set(games)) == len(games)
    assert {"design", "report"} <= set(suite.splits)
    assert suite.protocol in PROTOCOLS
    assert set(exam.baselines) <= set(SHIPPED_PLAYERS if role == "agent" else SHIPPED_MODELS)
    assert {*exam.figures, *exam.figures_by_game} <= set(FIGURES)
    cases = {"game": games, "split": suite.splits, "short": (True, False)}
    for rules in (*suite.rules, *exam.rules):
        assert all(value in cases[key] for key, value in rules.get("when", {}).items())
    for split, names in suite.splits.items():
        for game in names:
            BenchmarkTask(name=game, **suite.rules_for(role, split=split, game=game, short=False))
    by_game = {f"{game}: {key}" for game in games for key in exam.figures_by_game}
    assert all(set(found.figures) <= {*by_game, *exam.figures} for found in exam.published)


@pytest.mark.parametrize("name", SIZES)
def test_the_splits_have_their_stated_sizes(name):
    splits = load_suite(name).splits
    assert (len(splits["design"]), len(splits["report"])) == SIZES[name]


@pytest.mark.parametrize(
    ("role", "split", "short", "actions"),
    [
        ("agent", "report", False, 500),
        ("agent", "public", False, 2000),
        ("agent", "public", True, 500),
        ("model", "public", False, 200),
    ],
)
def test_the_budget_of_arc3_depends_on_the_split(role, split, short, actions):
    rules = load_suite("arc3").rules_for(role, split=split, game="ls20", short=short)
    assert rules == {"actions": actions}


@pytest.mark.parametrize("name", WORLDS)
@pytest.mark.parametrize("split", ["design", "report"])
def test_every_world_of_a_suite_opens(name, split):
    suite = load_suite(name)
    tasks = select_tasks(suite, BenchmarkSettings(suite=name, split=split))
    assert tuple(task.name for task in tasks) == suite.splits[split]


def test_the_shipped_baselines_are_of_todays_suites():
    """A suite whose worlds or budgets change needs its baselines measured and shipped again."""
    for title, entry in read_json(baselines.FILE)["entries"].items():
        name, split, form, role = title.split()
        suite = load_suite(name)
        assert split in suite.splits
        assert set(entry["baselines"]) <= set(suite.exam(role).baselines)
        for found in entry["baselines"].values():
            assert not any(split_name(figure)[1].is_cost for figure in found["figures"])
        if name in WORLDS:
            asked = {"suite": name, "split": split, "short": form == "short", role: "any"}
            tasks = select_tasks(suite, BenchmarkSettings(**asked))
            assert entry["conditions"] == baselines.conditions_of(
                suite.protocol, split, role, tasks
            )
