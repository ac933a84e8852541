import warnings

import pytest

from rulegym.envs.options import known_options


@pytest.mark.parametrize("options", [None, {}, {"level": 0}])
def test_known_options_pass_in_silence(options):
    with warnings.catch_warnings(action="error"):
        assert known_options(options, "level", "rule") == (options or {})


def test_other_options_are_named_beside_those_that_are_taken():
    with pytest.warns(UserWarning, match="ignores the options 'levle'.*takes 'level', 'rule'"):
        assert known_options({"levle": 2, "rule": "flip"}, "level", "rule") == {"rule": "flip"}
