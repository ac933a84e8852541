import sys

import pytest

from rulegym.envs.errors import InputError, MissingExtraError, require_extra
from rulegym.envs.loading import build


@pytest.fixture(autouse=True)
def own_agents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "agents.py").write_text("class Mine: ...\ndef needy(size): ...\n")
    (tmp_path / "broken.py").write_text("1 / 0\n")
    sys.modules.pop("agents", None)
    yield
    sys.modules.pop("agents", None)


def test_a_users_agents_module_is_found_in_the_current_folder():
    assert type(build("player", "agents:Mine", {})).__name__ == "Mine"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("randm", "Did you mean random"),
        ("agents:mine", "Did you mean Mine"),
        ("agents:needy", "with no arguments.*size"),
        ("broken:Mine", "ZeroDivisionError"),
        ("my-agents:Mine", "not of the form module:Name"),
    ],
)
def test_a_name_that_cannot_be_built_is_explained(name, message):
    with pytest.raises(InputError, match=message):
        build("player", name, {"random": "random:Random"})


def test_a_missing_extra_says_what_to_install():
    with pytest.raises(MissingExtraError, match=r"pip install .*\[neural\]"):
        require_extra("neural", "numpy", "a_module_that_is_not_installed")
