"""Agreement with the published lives of the 25 public games, where they are at hand."""

import csv
import pickle
from collections import Counter
from functools import cache

import numpy as np
import pytest

from rulegym.agents.models import load_model
from rulegym.envs.arc3.actions import encode
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.perception import AXES, changes
from rulegym.envs.arc3.recordings import find_recordings, read_recording
from rulegym.eval.worldmodel.lives import Transition, events
from rulegym.eval.worldmodel.scoring import score_life


@cache
def lives(shared_data):
    paths = find_recordings([shared_data / "arc3" / "recordings"])
    recorded = (list(read_recording(path)) for path in paths)
    return {steps[0].game_id: steps for steps in recorded}


def reference(shared_data):
    with (shared_data / "arc3" / "reference.csv").open() as file:
        return {row["game_id"]: row for row in csv.DictReader(file)}


def test_the_fixed_perception_gives_the_published_counts(shared_data):
    for game_id, row in reference(shared_data).items():
        scored = (e for e in events(lives(shared_data)[game_id]) if isinstance(e, Transition))
        found = [changes(transition.before, transition.after) for transition in scored]
        counts = Counter(change.axis for each in found for change in each)
        counts.update(transitions=len(found), transitions_with_changes=sum(map(bool, found)))
        keys = ("transitions", "transitions_with_changes", *AXES)
        assert [counts[key] for key in keys] == [int(row[key]) for key in keys], game_id


@pytest.mark.parametrize("game_id", ["ls20-9607627b", "s5i5-18d95033"])
def test_patch_memory_gives_the_published_scores(shared_data, game_id):
    results = score_life(load_model("patch"), lives(shared_data)[game_id])
    for key in ("change_f1", "change_f1_q4", "exact_frames"):
        published = float(reference(shared_data)[game_id][f"patch_{key}"])
        assert results[key] == pytest.approx(published, abs=0.001)


def test_the_recorded_actions_give_the_recorded_frames_across_a_pickle(shared_data, public_games):
    assert len(lives(shared_data)) == 25
    for game_id, (first, *rest) in lives(shared_data).items():
        env = ArcAgi3Env(game_id, public_games, animation=True)
        assert np.array_equal(env.reset()[0], first.frame), game_id
        for number, step in enumerate(rest):
            if number == 100:
                env = pickle.loads(pickle.dumps(env))
            info = env.step(encode(step.action))[4]
            assert np.array_equal(info["frames"], step.frames), (game_id, number)
            assert (info["state"], info["levels_completed"]) == (step.state, step.levels_completed)
