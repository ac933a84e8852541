from typing import Literal

import pytest

from rulegym.agents.settings import StrictSettings
from rulegym.envs.errors import InputError
from rulegym.eval.runs.settings import parse_settings, read_toml


class Inner(StrictSettings):
    width: int = 1


class Outer(StrictSettings):
    channel: Literal["reward", "gumbel"] = "reward"
    network: Inner = Inner()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"chanel": "reward"}, "Did you mean channel"),
        ({"channel": "gumble"}, "Did you mean gumbel"),
        ({"network": {"widht": 2}}, "Did you mean network.width"),
        ({"network": {"width": "wide"}}, "network.width cannot be 'wide'"),
    ],
)
def test_a_wrong_setting_is_named(values, message):
    with pytest.raises(InputError, match=message):
        parse_settings(Outer, values)


def test_toml_saved_by_notepad_is_read(tmp_path):
    path = tmp_path / "a.toml"
    path.write_bytes(b"\xef\xbb\xbfa = 1\r\n")
    assert read_toml(path) == {"a": 1}


@pytest.mark.parametrize(
    "text",
    [
        "a = " + "[" * 3000 + "]" * 3000,
        "a = " + "{a = " * 3000 + "1" + "}" * 3000,
        "a = " + "[" * 100 + "]" * 100,
        "a." * 100_000 + "a = 1",
    ],
    ids=["lists", "tables", "parsable", "key"],
)
def test_deep_toml_is_refused_by_name(tmp_path, text):
    (tmp_path / "deep.toml").write_text(text)
    with pytest.raises(InputError, match=r"deep\.toml is nested more than 64 deep"):
        read_toml(tmp_path / "deep.toml")
