import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from small_training import batch_for, tiny_trainer

from rulegym.agents.neural.channels import policy_loss, sampled, straight_through, variety_loss
from rulegym.agents.neural.losses import ACCURACIES, cross_entropy, info_nce
from rulegym.agents.neural.objectives import ExecutorOutput
from rulegym.agents.neural.recipe import Reward
from rulegym.envs.referential import PAD

ALL = slice(None)


def reaches(loss, network):
    found = torch.autograd.grad(
        loss, list(network.parameters()), retain_graph=True, allow_unused=True
    )
    return any(gradient is not None and gradient.any() for gradient in found)


def play(**settings):
    trainer = tiny_trainer(**settings)
    game = trainer.phases[-1]
    return trainer, game.objectives[0](batch_for(trainer, game))


@pytest.mark.parametrize("head", ["recurrent", "words", "plain", "normalised", "pointing"])
def test_under_reward_no_gradient_reaches_the_speaker_from_the_executor(head):
    trainer, measures = play(channel="reward", networks={"head": head})
    assert reaches(measures["executor_loss"], trainer.executor)
    assert not reaches(measures["executor_loss"], trainer.speaker)
    assert reaches(measures["loss"], trainer.speaker)


@pytest.mark.parametrize("measure", [*ACCURACIES, "likelihood"])
def test_without_the_policy_gradient_the_speaker_learns_nothing_from_rewards(measure):
    off = {"measure": measure, "policy_gradient": False, "entropy_floor": 0, "information": 0}
    trainer, measures = play(channel="reward", contrast=0, reward=off)
    assert not reaches(measures["loss"], trainer.speaker)


@pytest.mark.parametrize("channel", ["gumbel", "continuous"])
def test_the_other_channels_pass_the_executors_gradient(channel):
    trainer, measures = play(channel=channel)
    assert reaches(measures["executor_loss"], trainer.speaker.perception)


@given(st.integers(0, 1000))
def test_only_whole_symbols_cross_a_discrete_channel(seed):
    generator = torch.Generator().manual_seed(seed)
    logits, noise = (torch.rand(5, 8, 32, generator=generator) for _ in range(2))
    message = straight_through(noise)(10 * logits, ALL)
    assert message.equal(sampled(noise)(10 * logits, ALL))
    assert message.sum(-1).eq(1).all()
    assert message.unique().tolist() == [0, 1]


def test_symbols_are_sampled_at_their_probabilities():
    chances = torch.tensor([0.7, 0.2, 0.1])
    noise = torch.rand(20_000, 1, 3, generator=torch.Generator().manual_seed(0))
    shares = sampled(noise)(chances.log().expand(20_000, 1, 3), ALL).mean((0, 1))
    assert shares.tolist() == pytest.approx(chances.tolist(), abs=0.01)


def test_the_policy_gradient_follows_the_standardised_advantage_within_a_group():
    logits = torch.zeros(4, 1, 2, requires_grad=True)
    message = torch.eye(2).repeat(2, 1)[:, None]
    policy_loss(Reward(), logits, message, torch.tensor([[1.0, 0.0], [5.0, 5.0]])).backward()
    pull = 0.5 / (math.sqrt(0.5) + 0.05) * 0.5 / 4
    assert logits.grad[:, 0, 0].tolist() == pytest.approx([-pull, -pull, 0, 0], abs=1e-6)


def test_a_summed_policy_gradient_is_as_many_times_stronger_as_there_are_positions():
    logits, message = torch.zeros(2, 3, 2), torch.eye(2)[:, None].expand(-1, 3, -1)
    logits[..., 0] = 1
    mean, summed = (
        policy_loss(Reward(summed=summed), logits, message, torch.tensor([[1.0, 0.0]]))
        for summed in (False, True)
    )
    assert summed == pytest.approx(3 * mean)
    assert mean != 0


def test_with_a_reward_for_each_symbol_only_the_one_that_gained_is_reinforced():
    logits, message = (
        torch.zeros(2, 2, 2, requires_grad=True),
        torch.eye(2)[:, None].expand(2, 2, 2),
    )
    policy_loss(Reward(), logits, message, torch.tensor([[[0.5, 1.0], [0.5, 0.0]]])).backward()
    assert logits.grad[0, :, 0].sign().tolist() == [0, -1]


def test_one_unsure_choice_does_not_excuse_the_others_from_the_floor():
    logits = torch.tensor([[[0.0, 0.0]], [[50.0, 0.0]]])
    assert variety_loss(logits, 0.3, 0)[0] == pytest.approx(0.15)


def test_the_floor_and_the_information_term_on_known_codes():
    varied, constant = 50 * torch.eye(4)[:, None], 50 * torch.eye(4)[[0] * 4][:, None]
    found = [variety_loss(logits, 0.3, 0.1) for logits in (varied, constant, 0 * varied)]
    losses, information = zip(*((loss, code["information"]) for loss, code in found), strict=True)
    assert information == pytest.approx([math.log(4), 0, 0], abs=1e-6)
    assert losses == pytest.approx([0.3 - 0.1 * math.log(4), 0.3, 0], abs=1e-6)


@pytest.mark.parametrize(("phase", "weight"), [(0, 0.25 + 2), (-1, 0.25)])
def test_the_first_lesson_adds_its_information_term_to_that_of_reward(phase, weight):
    reward = {"policy_gradient": False, "entropy_floor": 9, "information": 0.25}
    trainer = tiny_trainer(
        channel="reward",
        perception="end-to-end",
        contrast=0,
        lessons=[1],
        naming_information=2,
        reward=reward,
    )
    found = trainer.phases[phase].objectives[0](batch_for(trainer, trainer.phases[phase]))
    expected = found["executor_loss"] + 9 - found["entropy"] - weight * found["information"]
    assert found["information"] > 0.01
    torch.testing.assert_close(found["loss"], expected)


def test_rewards_and_the_loss_of_a_known_answer():
    query, target, answer = (
        torch.tensor([grid])
        for grid in ([[1, 2], [PAD, PAD]], [[1, 3], [PAD, PAD]], [[1, 2], [0, PAD]])
    )
    answers = torch.nn.functional.one_hot(answer, 11) - 1.0
    outcome = ExecutorOutput(query, target, answers, cross_entropy(answers, target))
    assert outcome.losses == pytest.approx(1.2 / 2.4)
    assert outcome.rewards(Reward(measure="cells"), 0) == pytest.approx(1 / 3)
    assert outcome.rewards(Reward(measure="changed-cells"), 0) == 0
    assert outcome.rewards(Reward(measure="likelihood"), 0) == pytest.approx(-0.5)
    assert outcome.rewards(Reward(measure="likelihood"), 0.5) == pytest.approx(-math.log(2))


def test_info_nce_is_at_chance_when_all_rules_look_alike():
    assert info_nce(torch.ones(6, 3), torch.ones(6, 3)) == pytest.approx(math.log(6))
    assert info_nce(torch.eye(6), torch.eye(6)) < 0.001
