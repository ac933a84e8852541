import numpy as np
import pytest
import torch
from small_training import tiny_trainer

from rulegym.agents.neural.views import paint
from rulegym.envs.errors import InputError
from rulegym.envs.referential import PAD, unpad
from rulegym.envs.referential.grids import widen

DESIGNS = [
    ("paper", "recurrent"),
    ("compact", "normalised"),
    ("pointer", "pointing"),
    ("stepwise", "words"),
]
GRID = [[1, 0], [0, 2]]


@pytest.fixture(scope="module", params=DESIGNS, ids=lambda design: design[0])
def trainer(request):
    design, head = request.param
    return tiny_trainer(library="a", networks={"design": design, "head": head})


@pytest.fixture(scope="module")
def episodes(trainer):
    return trainer.source.sample("train", np.random.default_rng(0), 4)


def test_the_agents_share_no_parameter(trainer):
    speaker, executor = (
        {weight.data_ptr() for weight in network.parameters()}
        for network in (trainer.speaker, trainer.executor)
    )
    assert speaker.isdisjoint(executor)


def test_one_episode_at_a_time_is_the_same_as_a_batch_on_any_canvas(trainer, episodes):
    pair = trainer.pair
    inputs, outputs = widen(episodes.inputs, 30), widen(episodes.outputs, 30)
    messages = pair.speaker.speak_batch(inputs[:, :-1], outputs[:, :-1])
    answers = pair.executor.execute_batch(messages, inputs[:, -1])
    for n in range(len(episodes)):
        message = pair.speaker.speak(episodes[n].demonstrations)
        assert message == messages[n].tolist()
        assert np.array_equal(pair.executor.execute(message, episodes[n].query), unpad(answers[n]))


def test_absent_demonstrations_and_their_order_change_nothing(trainer, episodes):
    perceive = trainer.pair.speaker.perceive
    inputs, outputs = episodes.inputs.copy(), episodes.outputs.copy()
    inputs[:, 2:] = outputs[:, 2:] = PAD
    reversed_two = perceive(inputs[:, 1::-1], outputs[:, 1::-1])
    np.testing.assert_allclose(perceive(inputs, outputs), reversed_two, atol=1e-4)


def test_an_executor_gives_each_cell_a_distribution(trainer, episodes):
    message = torch.eye(32)[:8].expand(len(episodes), -1, -1)
    answers = trainer.executor(message, torch.tensor(episodes.queries).long())
    totals = answers.exp().sum(-1)
    # A stepwise executor loses the chance that it gives to the old colour of a cell that had none.
    least = 0.8 if trainer.settings.networks.design == "stepwise" else 0.999
    assert least < totals.min() <= totals.max() < 1.001


def test_only_an_executor_that_reads_in_turn_has_a_state_after_each_symbol(trainer, episodes):
    executor, messages = trainer.pair.executor, np.ones((4, 8), int)
    trace = executor.trace_batch(messages, episodes.queries)
    if trainer.settings.networks.design in ("paper", "stepwise"):
        assert np.array_equal(trace[:, -1], executor.execute_batch(messages, episodes.queries))
    else:
        assert trace is None


@pytest.mark.parametrize("message", [[0] * 7, [32] * 8, [-1] * 8, [0.5] * 8, "abcdefgh"])
def test_an_illegal_message_is_refused(trainer, message):
    with pytest.raises(InputError, match="8 integers from 0 to 31"):
        trainer.pair.executor.execute(message, GRID)


def test_a_grid_that_is_too_large_is_refused_and_not_cropped(trainer):
    pair = trainer.pair
    large = np.ones((2, pair.executor.largest_input + 1), int)
    with pytest.raises(InputError, match=str(large.shape[1])):
        pair.executor.execute([0] * 8, large)
    with pytest.raises(InputError, match=str(large.shape[1])):
        pair.speaker.speak([(large, GRID)])


def test_an_answer_is_the_most_probable_rectangle():
    chances = torch.full((3, 3, 11), 1e-4)
    chances[..., 4] = torch.tensor([[0.9, 0.4, 0.1], [0.9, 0.9, 0.1], [0.1, 0.1, 0.6]])
    chances[..., PAD] = 1 - chances[..., 4]
    assert paint(chances.log()).tolist() == [[4, 4, PAD], [4, 4, PAD], [PAD] * 3]
