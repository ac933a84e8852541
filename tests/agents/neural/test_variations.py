"""Each variation of the game has the effect that it is known for."""

from copy import deepcopy
from itertools import product
from statistics import mean

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from small_training import (
    batch_for,
    changed,
    own_trainer,
    singles_of,
    tiny_trainer,
    trained,
    weights_of,
)

from rulegym.agents.neural.channels import most_probable
from rulegym.agents.neural.layers import one_hot
from rulegym.agents.neural.messages import ended, garbled, lengths
from rulegym.agents.neural.networks import seeded
from rulegym.agents.pairs import Partners
from rulegym.eval.referential import ReferentialSettings, score_pair


@given(st.lists(st.integers(0, 3), min_size=1, max_size=6))
def test_a_message_ends_at_its_first_zero(symbols):
    message, length = one_hot(torch.tensor([symbols]), 4), [*symbols, 0].index(0)
    assert lengths(message).item() == length
    kept = symbols[:length] + [0] * (len(symbols) - length)
    assert ended(message).equal(one_hot(torch.tensor([kept]), 4))


def test_noise_redraws_symbols_at_its_rate():
    with seeded(0):
        shares = garbled(one_hot(torch.zeros(5000, 4), 4), 0.4).mean((0, 1))
    assert shares.tolist() == pytest.approx([0.7, 0.1, 0.1, 0.1], abs=0.01)


@pytest.mark.parametrize(
    ("channel", "head", "price"), [("gumbel", "normalised", 0.3), ("reward", "none", 0.1)]
)
def test_a_cost_shortens_messages(channel, head, price):
    def length(cost):
        """The mean of several runs, as a free code can be short by luck. Chance solves 0.25."""
        game = {"channel": channel, "networks": {"head": head}, "length_cost": cost, "steps": 150}
        runs = [singles_of(trained(seed=seed, **game)) for seed in range(4)]
        assert mean(run["exact_match"] for run in runs) > 0.7
        return mean(run["mean_length"] for run in runs)

    assert length(price) < length(0) - 0.5


@pytest.mark.parametrize("head", ["recurrent", "words", "plain", "normalised", "pointing"])
def test_every_head_chooses_by_the_logits_that_it_reports(head):
    speaker = tiny_trainer(length_cost=0, networks={"head": head}).speaker
    speaker.ending.bias.data[3] = 100
    logits, message = speaker.say(torch.eye(2, speaker.perception.width), most_probable)
    assert message.argmax(-1).equal(logits.argmax(-1))
    assert lengths(message).max() <= 3


def test_an_executor_reads_nothing_after_the_end():
    executor = own_trainer(length_cost=0).pair.executor
    heard = []
    executor.network.register_forward_pre_hook(lambda _, given: heard.append(given[0].argmax(-1)))
    executor.execute([3, 0, 2, 5], [[1]])
    assert heard[0].tolist() == [[3, 0, 0, 0]]


def test_noise_in_training_makes_a_code_that_survives_noise():
    def survival(noise):
        """The mean of several runs, as a code can be redundant by luck."""
        runs = [trained(noise=noise, vocabulary=4, steps=150, seed=seed) for seed in range(3)]
        assert all(singles_of(run)["exact_match"] == 1 for run in runs)
        return mean(singles_of(run, noise=0.3)["exact_match"] for run in runs)

    assert survival(0) + 0.03 < survival(0.3) < 1


@pytest.mark.parametrize("seed", range(3))
def test_a_population_shares_one_language_and_pairs_trained_apart_do_not(seed):
    trainer = trained(speakers=2, executors=2, steps=200, seed=seed)
    for first, second in product(trainer.pairs, repeat=2):
        assert singles_of(trainer, Partners(first.speaker, second.executor))["exact_match"] > 0.9
    stranger = trained(seed=seed + 100).pair.executor
    assert singles_of(trainer, Partners(trainer.pair.speaker, stranger))["exact_match"] < 0.6


@pytest.mark.parametrize("role", ["speaker", "executor"])
@pytest.mark.parametrize("seed", range(3))
def test_a_newcomer_knows_nothing_and_then_learns_the_language_of_the_one_it_replaced(seed, role):
    trainer = own_trainer(steps=300, seed=seed, **{f"replace_{role}_every": 150})
    accuracy = []
    for measures in trainer.steps(trainer.phases[-1]):
        accuracy.append(measures["training_exact_match"].item())
        if trainer.step == 150:
            elders = deepcopy(trainer.pair)
    assert accuracy[150] < 0.8 < accuracy[149]
    now = trainer.pair
    for pair in (Partners(now.speaker, elders.executor), Partners(elders.speaker, now.executor)):
        assert singles_of(trainer, pair)["exact_match"] > 0.9


def test_the_oldest_is_replaced_but_never_near_the_end_and_frozen_perception_stays():
    frozen = {"perception": "contrastive", "pretraining_steps": 1, "networks": {"head": "plain"}}
    still = {"optimiser": {"learning_rate": 1e-30}, "channel": "reward"}
    trainer = own_trainer(speakers=2, replace_speaker_every=2, steps=9, **frozen, **still)
    replaced, before = {}, weights_of(trainer.networks)
    for step, _ in enumerate(trainer.steps(trainer.phases[-1])):
        for name in changed(before, trainer.networks):
            if name.endswith("weight"):
                replaced.setdefault(step, set()).add(tuple(name.split(".")[:2]))
        before = weights_of(trainer.networks)
    first, second = {("speaker", "head")}, {("speaker2", "head")}
    assert replaced == {2: first, 4: second, 6: first}


@pytest.mark.parametrize("channel", ["gumbel", "reward"])
@pytest.mark.parametrize("seed", range(3))
def test_a_pair_learns_to_pick_the_target_among_distractors(seed, channel):
    trainer, exam = (
        trained(distractors=3, channel=channel, seed=seed),
        ReferentialSettings(distractors=3),
    )
    singles = score_pair(trainer.pair, trainer.source, ["singles"], exam)["splits"]["singles"]
    assert singles["choice_accuracy"] > 0.9
    assert singles["shuffled_choice_accuracy"] < 0.45


def test_the_temperature_falls_geometrically_and_changes_only_the_gradient():
    def step(progress, **gumbel):
        trainer = own_trainer(gumbel=gumbel)
        batch = batch_for(trainer, trainer.phases[-1])._replace(progress=torch.tensor([progress]))
        with seeded(0):
            loss = trainer.phases[-1].objectives[0](batch)["loss"]
        return loss, torch.autograd.grad(loss, trainer.speaker.perception.module.logits.bias)[0]

    cooling = {"temperature": 8, "final_temperature": 0.5}
    torch.testing.assert_close(step(0.5, **cooling), step(0.0, temperature=2))
    (hot_loss, hot), (cold_loss, cold) = step(0.0, **cooling), step(1.0, **cooling)
    assert hot_loss == cold_loss
    assert not hot.allclose(cold, rtol=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_exploration_keeps_a_speaker_unsure_for_longer(seed):
    def entropies(exploration):
        trainer = own_trainer(channel="reward", seed=seed, reward={"exploration": exploration})
        return [measures["entropy"].item() for measures in trainer.steps(trainer.phases[-1])]

    plain, slow = entropies(0), entropies(3)
    assert mean(slow[30:60]) > mean(plain[30:60]) + 0.1
    assert slow[-1] < slow[50]


@pytest.mark.parametrize("seed", range(3))
def test_a_pair_learns_when_each_symbol_earns_its_own_credit(seed):
    reward = {"credit": "symbol", "information": 0}
    assert (
        singles_of(trained(channel="reward", reward=reward, steps=200, seed=seed))["exact_match"]
        > 0.7
    )
