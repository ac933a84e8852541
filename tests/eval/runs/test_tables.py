import numpy as np
import pytest

from rulegym.eval.runs.tables import format_value, print_table


@pytest.mark.parametrize(
    ("value", "shown"),
    [(None, "–"), (np.nan, "–"), (np.int64(1200), "1,200"), (0.5, "0.500"), (1e-5, "1.0e-05")],
)
def test_figures_are_formatted_one_way(value, shown):
    assert format_value(value) == shown


def test_names_stay_text_and_rows_stay_whole(capsys):
    name = "[/red]\x1b[2J" + "x" * 200
    print_table({name: {"change_f1": 0.25, "curve": [1, 2]}})
    printed = capsys.readouterr().out
    assert "[/red]\\x1b[2J" + "x" * 200 in printed
    assert "change f1" in printed
    assert "curve" not in printed
