from pathlib import Path

import pytest

from rulegym.envs.errors import InputError
from rulegym.eval.experiments.sweep.commands import COMMANDS, settings_for, settings_model
from rulegym.eval.experiments.sweep.plan import read_plan

SHIPPED = sorted((Path(__file__).parents[4] / "sweeps").glob("*.toml"))


@pytest.fixture
def plan(tmp_path):
    def read(text, command="eval agent"):
        (tmp_path / "s.toml").write_text(f'command = "{command}"\n{text}')
        return read_plan(tmp_path / "s.toml")

    return read


def test_every_arm_meets_every_point_of_the_grid(plan):
    points = plan("""
        settings = {actions = 5, agent = "random"}
        grid = {games = ["gems", ["lamps", "jars"]], seed = [0, 1]}
        arms = {short = {}, long = {actions = 50}}
    """).points
    assert len({point.name for point in points}) == 8
    assert points[0].name == "short_games=gems_seed=0"
    last = points[-1].settings
    assert (last.agent, last.actions, last.games, last.seed) == ("random", 50, ("lamps", "jars"), 1)


def test_any_values_give_safe_and_different_folders(plan):
    names = [point.name for point in plan('grid.agent = ["../a:B", "../a/B", "a-B"]').points]
    assert len(set(names)) == 3
    assert not set("/:") & set("".join(names))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("grid.sede = [0]", "Did you mean seed"),
        ("gird.seed = [0]", "Did you mean grid"),
        ("grid.seed = 3", "must list one or more values"),
        ("grid.seed = [1, 1]", "same settings"),
        ("grid.seed = [-1]", "seed cannot be -1"),
        ("grid.seed = [0]\narms.a.seed = 1", "both in"),
        (f"grid.seed = {list(range(101))}\ngrid.actions = {list(range(1, 101))}", "past the limit"),
        ("grid.seed = [0", "not valid TOML"),
    ],
    ids=lambda value: value[:24],
)
def test_a_faulty_file_is_refused_by_name_before_any_job(plan, text, cause):
    with pytest.raises(InputError, match=rf"s\.toml.*{cause}"):
        plan(text)


def test_a_mistyped_command_gets_the_nearest(plan):
    with pytest.raises(InputError, match="Did you mean eval agent"):
        plan("", command="eval agnet")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_a_seed(command):
    assert "seed" in settings_model(command).model_fields


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.name)
def test_the_shipped_sweeps_are_valid(file):
    assert read_plan(file).points


def test_an_arm_may_name_its_own_command(plan):
    points = plan('arms = {player = {}, model = {command = "eval worldmodel"}}').points
    assert [point.command for point in points] == ["eval agent", "eval worldmodel"]
    assert points[1].settings == settings_for("eval worldmodel", {})


def test_a_shared_setting_goes_to_the_commands_that_have_it(plan):
    arms = 'arms = {ours = {}, ppo = {command = "train sb3"}}\n'
    ours, ppo = plan(arms + 'settings = {env = "W", agent = "random", steps = 9}').points
    assert (ours.values, ppo.values) == ({"env": "W", "agent": "random"}, {"env": "W", "steps": 9})
    with pytest.raises(InputError, match="Unknown setting 'stepz'"):
        plan(arms + "settings.stepz = 9")
