import base64
import io
import re
from pathlib import Path

import numpy as np
import pytest
from made_runs import make_run
from PIL import Image

from rulegym.envs.palette import ARC3_PALETTE, GRID_PALETTE
from rulegym.eval.experiments.report.curves import game_curves, mean_curve

MARKUP = "<script>alert(1)</script>"
RESULTS = {
    "summary": {"change_f1": 0.8125},
    "games": {
        MARKUP: {"change_f1": 0.25, "laws": [f"x < 3 {MARKUP}"], "curves": {"f1": [0, None, 1]}}
    },
    "splits": {"singles": {"exact_match": 0.5, "programs": {"flip": {"exact_match": 0.375}}}},
    "samples": [
        {
            "title": MARKUP,
            "palette": "grid",
            "panels": [{"label": "query", "grid": [[1, 2]]}, {"label": "answer", "grid": []}],
        }
    ],
    "failures": {"ls20": "it broke"},
}


def test_a_page_shows_every_part_of_a_run_and_needs_no_other_file(rulegym):
    run = make_run(Path("a"), RESULTS, note=MARKUP)
    run.log({"step": 1, "loss": 0.5})
    (run.folder / "figures").mkdir()
    (run.folder / "figures" / "lesions.svg").write_text(f"<svg>{MARKUP}</svg>")
    assert rulegym("report", "a").status == 0
    page = Path("a/report.html").read_text()
    for shown in ("0.812", "0.250", "0.375", "x &lt; 3", "it broke", "loss", "lesions"):
        assert shown in page
    assert "<script" not in page
    addresses = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(addresses) == 4
    assert all(address.startswith("data:") for address in addresses)
    grid = Image.open(io.BytesIO(base64.b64decode(addresses[-1].partition(",")[2])))
    assert np.array_equal(grid, GRID_PALETTE[[[1, 2]]])


def test_a_law_stands_beside_pictures_of_its_things(rulegym):
    laws = ["A red block makes a blue 2×1 block."]
    older = ["Anything blue moves 4 cells along the arrow. [held 3, failed 0]"]
    make_run(Path("a"), {"games": {"new": {"laws": laws}, "old": {"laws": older}}})
    assert rulegym("report", "a").status == 0
    page = Path("a/report.html").read_text("utf-8")
    assert older[0] in page
    pictures = {
        name: np.array(Image.open(io.BytesIO(base64.b64decode(content)))).tolist()
        for content, name in re.findall(r'base64,([^"]*)" alt="([^"]*)"', page)
    }
    assert pictures == {
        "a blue 2×1 block": ARC3_PALETTE[[[9, 9]]].tolist(),
        "a red block": ARC3_PALETTE[[[8]]].tolist(),
    }


def test_runs_of_one_kind_stand_side_by_side_finished_or_not(rulegym):
    make_run(Path("x/run"), {"summary": {"score": 1.5}})
    make_run(Path("y/run"), None)
    assert rulegym("report", "x", "y").status == 0
    page = Path("report.html").read_text()
    for shown in ("2 runs side by side", "x/run", "y/run", "has not finished"):
        assert shown in page
    assert "--overwrite" in rulegym("report", "x", "y").err


@pytest.mark.parametrize(
    ("path", "cause"),
    [("nowhere", "no run folder"), ("empty", "holds no run"), ("odd", "malformed")],
)
def test_what_is_not_a_run_is_refused(rulegym, path, cause):
    Path("empty").mkdir()
    make_run(Path("odd"), {"games": 3})
    outcome = rulegym("report", path)
    assert outcome.status == 2
    assert cause in outcome.err


def test_curves_skip_unscored_steps_and_average_over_games():
    games = {"a": {"curves": {"f1": [0.0, None, 1.0]}}, "b": {"curves": {"f1": [1.0]}}}
    curves = game_curves({"games": games})["f1"]
    assert curves[0] == [(1, 0.0), (3, 0.5)]
    assert mean_curve(curves) == [(1, 0.5), (3, 0.75)]
