import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from small_training import batch_for, tiny_trainer

from rulegym.agents.neural.channels import (
    entropy_and_information,
    policy_loss,
    sampled,
    shortfall,
    straight_through,
)
from rulegym.agents.neural.losses import REWARDS, cross_entropy, info_nce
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


@pytest.mark.parametrize("measure", REWARDS)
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


def test_one_unsure_choice_does_not_excuse_the_others_from_the_floor():
    logits = torch.tensor([[[0.0, 0.0]], [[50.0, 0.0]]])
    assert shortfall(logits, 0.3) == pytest.approx(0.15)


def test_the_floor_and_the_information_term_on_known_codes():
    varied, constant = 50 * torch.eye(4)[:, None], 50 * torch.eye(4)[[0] * 4][:, None]
    assert entropy_and_information(varied)[1] == pytest.approx(math.log(4))
    assert entropy_and_information(constant)[1] == pytest.approx(0, abs=1e-6)
    settings = Reward(policy_gradient=False, information=0.1)
    losses = [
        policy_loss(settings, x, x, torch.zeros(1, 4)) for x in (varied, constant, 0 * varied)
    ]
    assert losses == pytest.approx([0.3 - 0.1 * math.log(4), 0.3, 0], abs=1e-6)


def test_rewards_and_the_loss_of_a_known_answer():
    query, target, answer = (
        torch.tensor([grid])
        for grid in ([[1, 2], [PAD, PAD]], [[1, 3], [PAD, PAD]], [[1, 2], [0, PAD]])
    )
    answers = torch.nn.functional.one_hot(answer, 11) - 1.0
    assert REWARDS["cells"](answers, query, target) == pytest.approx(1 / 3)
    assert REWARDS["changed-cells"](answers, query, target) == 0
    assert cross_entropy(answers, target) == pytest.approx(1.2 / 2.4)
    assert REWARDS["likelihood"](answers, query, target) == pytest.approx(-1.2 / 2.4)


def test_info_nce_is_at_chance_when_all_rules_look_alike():
    assert info_nce(torch.ones(6, 3), torch.ones(6, 3)) == pytest.approx(math.log(6))
    assert info_nce(torch.eye(6), torch.eye(6)) < 0.001
