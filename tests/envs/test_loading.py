import inspect
import pickle
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulegym.envs.errors import InputError, MissingExtraError, require_extra
from rulegym.envs.loading import build, load

AGENTS = """
class Mine: ...
def needy(size): return size
class Sized:
    def __init__(self, size, seed=0):
        self.size, self.seed = size, seed
"""
LITERALS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


@pytest.fixture(autouse=True)
def own_agents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "agents.py").write_text(AGENTS)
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
        ("agents:needy", r"size.*as in 'agents:needy\("),
        ("agents:needy(sise=1)", "unexpected keyword argument 'sise'"),
        ("agents:needy(size=big)", "text in quotes"),
        ("agents:needy(size=1, size=2)", "each once"),
        ("agents:needy(size=1)(2)", "Cannot read the arguments"),
        ("agents:needy(**{'size': 1})", "Cannot read the arguments"),
        pytest.param("agents:needy(" + "[" * 5000, "Cannot read the arguments", id="deep"),
        ("broken:Mine", "ZeroDivisionError"),
        ("my-agents:Mine", "not of the form module:Name"),
    ],
)
def test_a_name_that_cannot_be_built_is_explained(name, message):
    with pytest.raises(InputError, match=message):
        build("player", name, {"random": "random:Random"})


@given(LITERALS)
def test_any_literal_reaches_the_class_as_it_was_written(value):
    name = f"dict(size={value!r})"
    assert build("player", name, {"dict": "builtins:dict"}) == {"size": value}


def test_arguments_are_never_run():
    with pytest.raises(InputError, match="literal"):
        build("player", "agents:needy(open('ran', 'w'))", {})
    assert not Path("ran").exists()


def test_a_class_with_arguments_is_a_class_that_pickles_and_takes_the_rest():
    sized = pickle.loads(pickle.dumps(load("agents:Sized(size=[3])")))
    assert issubclass(sized, load("agents:Sized"))
    assert "seed" in inspect.signature(sized).parameters
    sized().size.append(4)
    assert vars(sized(seed=5)) == {"size": [3], "seed": 5}
    assert load("agents:needy(7)")() == 7


def test_a_missing_extra_says_what_to_install():
    with pytest.raises(MissingExtraError, match=r"pip install .*\[neural\]"):
        require_extra("neural", "numpy", "a_module_that_is_not_installed")
