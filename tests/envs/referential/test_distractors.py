import numpy as np
import pytest

from rulegym.agents import load_pair
from rulegym.envs.referential import PAD, Library, load_library, unpad
from rulegym.envs.referential.distractors import draw_distractors
from rulegym.eval.referential import ReferentialSettings, score_pair


@pytest.mark.parametrize("names", [["flip_h", "flip_v", "crop", "border_1"], ["flip_h"]])
def test_distractors_are_other_rules_answers_and_all_differ(names):
    library, rng = Library(names, splits={}), np.random.default_rng(0)
    episodes = library.sample("singles", rng, 50)
    drawn = draw_distractors(library, "singles", episodes.queries, episodes.targets, 2, rng)
    assert (drawn[..., 0, 0] != PAD).mean() == pytest.approx(float(len(names) > 1), abs=0.1)
    for n, canvases in enumerate(drawn):
        episode = episodes[n]
        wrong = [unpad(canvas).tolist() for canvas in canvases if canvas[0, 0] != PAD]
        answers = [library.apply([name], episode.query).tolist() for name in names]
        grids = [*wrong, episode.query.tolist(), episode.target.tolist()]
        assert all(grid in answers and grids.count(grid) == 1 for grid in wrong)


def test_a_painter_picks_the_candidate_nearest_to_its_answer():
    exam = ReferentialSettings(distractors=4, episodes=5)
    search, copy = (
        score_pair(load_pair(name), load_library("small"), ["singles"], exam)["splits"]["singles"]
        for name in ("search", "copy")
    )
    assert search["choice_accuracy"] > 0.95
    assert max(search["shuffled_choice_accuracy"], copy["choice_accuracy"]) < 0.35
