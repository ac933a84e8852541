"""The general design, whose words take colours as arguments."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from referential_cases import save
from scipy import ndimage
from small_training import batch_for, tiny_trainer

from rulegym.agents.neural.checkpoints import load_pair
from rulegym.agents.neural.designs.survey import Survey
from rulegym.agents.neural.layers import one_hot
from rulegym.agents.neural.networks import seeded
from rulegym.envs.referential import PAD, pad
from rulegym.eval.referential import ReferentialSettings, score_pair

SHORT = {"preset": "general", "library": "a", "lessons": [1, 1]}


def survey(grid, side):
    return Survey(torch.tensor(pad([np.array(grid)], side)).long())


def snake(side):
    grid = np.ones((side, side), int)
    grid[1::4, 1:] = grid[3::4, :-1] = 0
    return grid


@given(
    arrays(int, (11, 12), elements=st.integers(0, 1), fill=st.nothing()) | st.just(snake(12)),
    st.integers(0, 3),
)
def test_objects_are_the_connected_cells_of_one_colour(grid, turns):
    grid = np.rot90(grid, turns)
    labels, _ = ndimage.label(grid)
    sizes = np.bincount(labels.ravel())[labels] * grid
    found = survey(grid, 12).crowds[0, :, 0].view(12, 12)
    assert found[: len(grid), : grid.shape[1]].tolist() == sizes.tolist()


def test_what_a_cell_sees_and_counts():
    found = survey([[0, 4, 0, 0], [2, 0, 0, 2], [0, 0, 2, 2]], 5)
    middle, corner = 5 + 1, 10 + 3
    assert found.sights[0, middle].tolist() == [4, 0, 2, 0, 0, 0, 0, 2, 2, 2, 4, 0]
    assert found.sights[0, corner, :4].tolist() == [2, PAD, 2, PAD]
    assert found.crowds[0, corner].tolist() == [3, 4, 2, 2, 5]


def test_recolouring_an_episode_changes_its_arguments_and_not_its_words():
    trainer = tiny_trainer(**SHORT)
    trainer.speaker.perception.names.data.zero_()
    episodes = trainer.source.sample("train", np.random.default_rng(0), 8, 3)
    colours = np.array([0, 4, 1, 2, 3, 9, 5, 6, 7, 8, PAD], np.uint8)
    plain, recoloured = (
        trainer.pair.speaker.perceive(table[episodes.inputs], table[episodes.outputs])
        for table in (np.arange(PAD + 1), colours)
    )
    np.testing.assert_allclose(plain[:, :16], recoloured[:, :16], atol=1e-3)
    plain, recoloured = (each[:, 16:].reshape(8, 10, -1) for each in (plain, recoloured))
    np.testing.assert_allclose(plain, recoloured[:, colours[:PAD]], atol=1e-3)


def test_sharing_work_changes_no_answer():
    trainer = tiny_trainer(**SHORT)
    with seeded(0):
        for weight in trainer.executor.parameters():
            weight.data.normal_(std=0.3)
        message = one_hot(torch.randint(2, (24, 8)), 32)
    queries = torch.tensor(trainer.source.sample("train", np.random.default_rng(0), 2).queries)
    queries = queries.long().repeat_interleave(12, 0)
    shared = trainer.executor(message, queries).exp()
    apart = trainer.executor(message.requires_grad_(), queries).exp()
    torch.testing.assert_close(shared, apart, atol=1e-4, rtol=0)


@pytest.mark.parametrize("preset", ["general", "standard"])
def test_the_fixed_shapes_for_a_gpu_give_the_loss_of_the_cpus_shortcuts(preset, monkeypatch):
    trainer = tiny_trainer(**SHORT | {"preset": preset, "drafts": 1})
    [game], batch = trainer.phases[-1].objectives, batch_for(trainer, trainer.phases[-1])
    expected = game(batch)
    monkeypatch.setattr(torch.Tensor, "is_cuda", True)
    torch.testing.assert_close(game(batch), expected)


@pytest.mark.parametrize("channel", ["differences", "reward"])
def test_one_word_and_its_arguments_serve_every_recolouring(channel, tmp_path):
    library = {"operations": ["recolor_9_1"], "sides": [3, 3], "canvas": 3}
    trainer = tiny_trainer(
        preset="general",
        library=str(save(tmp_path / "one.json", library)),
        channel=channel,
        lessons=[],
        stage_shares=[1, 0, 0],
        steps=100,
        vocabulary=10,
        rules=16,
        checkpoint_every=1000,
        networks={"width": 32},
        optimiser={"learning_rate": 0.01},
    )
    trainer.train(tmp_path)
    exam = ReferentialSettings(episodes=60, augment=True)
    singles = score_pair(load_pair(tmp_path), trainer.source, ["singles"], exam)["splits"]
    recolouring = singles["singles"]["programs"]["recolor_9_1"]
    assert recolouring["exact_match"] > 0.5 > 5 * recolouring["shuffled_exact_match"]
