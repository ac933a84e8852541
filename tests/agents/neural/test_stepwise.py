"""The stepwise design, the lessons that teach it, and rehearsal."""

from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from small_training import batch_for, changed, singles_of, tiny_trainer, trained, weights_of

from rulegym.agents.neural.channels import most_probable
from rulegym.agents.neural.checkpoints import PAIR, load_pair
from rulegym.agents.neural.designs.census import Census
from rulegym.agents.neural.hardware import Hardware
from rulegym.agents.neural.layers import one_hot
from rulegym.agents.neural.networks import seeded
from rulegym.agents.neural.pair import NeuralExecutor
from rulegym.agents.neural.rehearsal import drafts
from rulegym.agents.neural.settings import PRESETS, TrainingSettings
from rulegym.agents.neural.trainer import Trainer
from rulegym.agents.pairs import Partners
from rulegym.envs.errors import InputError
from rulegym.envs.referential import load_source, pad
from rulegym.eval.referential import ReferentialSettings, score_pair

SHORT = {
    "preset": "standard",
    "perception": "fine-tuned",
    "pretraining_steps": 2,
    "lessons": [2, 2],
    "steps": 2,
    "rehearsal_steps": 2,
    "drafts": 20,
}


@pytest.fixture(scope="module")
def trainer():
    trainer = tiny_trainer(**SHORT, library="a", vocabulary=4)
    with seeded(0):
        for weight in trainer.executor.parameters():
            weight.data.normal_(std=0.3)
    return trainer


def test_a_census_of_a_known_grid():
    census = Census(torch.tensor(pad([np.array([[0, 0, 0], [0, 5, 0], [0, 5, 2]])], 4)).long())
    assert census.sizes.tolist() == [[3, 3]]
    assert census.spans.tolist() == [[2, 2]]
    assert census.extremes.argmax(-1).tolist() == [[5, 2]]
    down, across = census.counts().view(2, 5, 4, 4)[..., 2, 1].tolist()
    assert (down, across) == ([2, 1, 0, 1, 0], [1, 0, 0, 0, 1])


@settings(max_examples=15)
@given(st.lists(st.lists(st.integers(0, 3), min_size=3, max_size=3), min_size=1, max_size=6))
def test_sharing_work_changes_no_answer_and_nor_does_a_pause(trainer, symbols):
    queries = torch.tensor(trainer.source.sample("train", np.random.default_rng(0), 2).queries)
    queries = queries.long().repeat_interleave(3, 0)[: len(symbols)]
    together = trainer.executor(one_hot(torch.tensor(symbols), 4), queries)
    for said, query, answer in zip(symbols, queries, together, strict=True):
        words = one_hot(torch.tensor([[word for word in said if word] + [0]]), 4)
        alone = trainer.executor(words.requires_grad_(), query[None])[0]
        torch.testing.assert_close(alone.exp(), answer.exp(), atol=1e-4, rtol=0)


def test_what_is_perceived_of_an_episode_does_not_depend_on_the_others(trainer):
    episodes = trainer.source.sample("train", np.random.default_rng(1), 24, 1)
    perceive = trainer.pair.speaker.perceive
    alone = [perceive(episodes.inputs[[n]], episodes.outputs[[n]])[0] for n in range(24)]
    np.testing.assert_allclose(perceive(episodes.inputs, episodes.outputs), alone, atol=1e-4)


def test_drafts_are_the_likeliest_messages_in_order(trainer):
    speaker, context = trainer.speaker, torch.linspace(-1, 1, 16)
    every = one_hot(torch.tensor(list(product(range(4), repeat=3))), 4)
    logits = speaker.say(context.expand(64, -1), lambda _, at: every[:, at])[0]
    order = (logits.log_softmax(-1) * every).sum((1, 2)).argsort(descending=True)
    found = drafts(speaker, context, 20)
    assert found[:, :3].equal(every[order[:20]])
    assert not found[:, 3:].argmax(-1).any()


@pytest.mark.parametrize("preset", sorted(PRESETS.keys() - {"gumbel-pretrained"}))
def test_under_reward_no_phase_passes_a_gradient_through_a_message(preset):
    small = {"rules": 2, "networks": {"width": 16}, "library": "small"}
    settings = TrainingSettings.model_validate({"preset": preset, "channel": "reward", **small})
    trainer, heard = Trainer(settings, load_source("small"), Hardware()), []
    for listener in trainer.networks.executors + trainer.networks.decoders:
        listener.register_forward_pre_hook(lambda _, given: heard.append(given[0].requires_grad))
    head = weights_of(trainer.speaker.head)
    for phase in trainer.phases:
        next(trainer.steps(phase))
        assert phase.name != "pretraining" or not changed(head, trainer.speaker.head)
    assert heard
    assert not any(heard)


def test_each_lesson_allows_one_more_word_and_only_the_decoder_learns_in_rehearsal():
    trainer, longest, learned = tiny_trainer(**SHORT, channel="reward"), {}, {}

    def note(_, given):
        longest[phase.name] = int(given[0].argmax(-1).any(0).sum())

    trainer.executor.register_forward_pre_hook(note)
    for phase in trainer.phases:
        before = weights_of(trainer.networks)
        list(trainer.steps(phase))
        learned[phase.name] = {name.split(".")[0] for name in changed(before, trainer.networks)}
    assert longest == {"lesson 1": 1, "lesson 2": 2, "game": 3}
    assert learned["game"] == {"speaker", "executor"}
    assert learned["rehearsal"] == {"decoder"}


def test_rivals_give_the_speaker_a_gradient_without_backpropagation_through_the_executor():
    trainer = tiny_trainer(**SHORT, gumbel={"entropy_floor": 0})
    [game] = [phase for phase in trainer.phases if phase.name == "game"]
    measures = game.objectives[0](batch_for(trainer, game))
    read_out = trainer.speaker.head.read_out.weight
    assert torch.autograd.grad(measures["loss"], read_out, retain_graph=True)[0].any()
    assert torch.autograd.grad(measures["executor_loss"], read_out, allow_unused=True) == (None,)


@pytest.mark.parametrize("preset", PRESETS)
def test_under_gumbel_every_preset_passes_the_executors_gradient_to_the_speaker(preset):
    trainer = tiny_trainer(preset=preset, channel="gumbel", drafts=1, networks={"width": 32})
    for weight in trainer.executor.parameters():
        weight.data += torch.linspace(-0.1, 0.1, weight.numel()).view_as(weight)
    game, head = trainer.phases[-1], trainer.speaker.head
    loss = game.objectives[0](batch_for(trainer, game))["executor_loss"]
    words = list(getattr(head, "words", head).parameters())
    gradients = torch.autograd.grad(loss, words, allow_unused=True)
    assert game.objectives[0].rivals == 0
    assert any(gradient is not None and gradient.any() for gradient in gradients)


@pytest.mark.parametrize("channel", ["differences", "reward"])
@pytest.mark.parametrize("seed", range(2))
def test_a_pair_solves_triples_that_it_never_met(seed, channel, tmp_path):
    trainer = tiny_trainer(
        preset="standard",
        library="flip_h,shift_down,recolor_9_1,transpose",
        channel=channel,
        seed=seed,
        perception="fine-tuned",
        pretraining_steps=20,
        lessons=[80],
        steps=70,
        stage_shares=(0, 1, 0),
        drafts=1,
        vocabulary=6,
        rules=16,
        checkpoint_every=1000,
        networks={"width": 32},
        optimiser={"learning_rate": 0.015},
    )
    trainer.train(tmp_path)
    few = ReferentialSettings(episodes=4)
    results = score_pair(load_pair(tmp_path), trainer.source, ["heldout_triples"], few)
    triples = results["splits"]["heldout_triples"]
    assert triples["exact_match"] > 0.3 > 1.5 * triples["shuffled_exact_match"]


@pytest.mark.parametrize("seed", range(3))
def test_in_rehearsal_a_speakers_own_decoder_learns_its_code(seed):
    trainer = trained(drafts=8, rehearsal_steps=100, seed=seed)
    trainer.check_decoders()
    speaker = trainer.pair.speaker
    decoder = NeuralExecutor(speaker.decoder, trainer.blueprint)
    assert singles_of(trainer, Partners(speaker, decoder))["exact_match"] > 0.9


def test_a_decoder_that_misleads_its_speaker_is_dropped():
    trainer = trained(drafts=6, rehearsal_steps=1, message_length=1, steps=200)
    trainer.networks.decoders[0] = trained(seed=1, message_length=1, steps=200).executor
    trainer.check_decoders()
    assert trainer.pair.speaker.decoder is None
    assert singles_of(trainer, trainer.pair.rehearsing())["exact_match"] > 0.7


def test_an_unfinished_run_does_not_rehearse_and_says_its_likeliest_words(tmp_path):
    trainer = tiny_trainer(**SHORT)
    trainer.train(tmp_path)
    assert load_pair(tmp_path).rehearsing().speaker.drafts == 20
    (tmp_path / PAIR).unlink()
    speaker, shown = load_pair(tmp_path).rehearsing().speaker, pad([np.eye(3, dtype=int)], 12)[None]
    said = speaker.network.say(torch.tensor(speaker.perceive(shown, shown)), most_probable)[1]
    assert speaker.speak_batch(shown, shown).tolist() == said.argmax(-1).tolist()


def test_compiling_is_refused():
    settings = TrainingSettings.model_validate({"preset": "standard"})
    with pytest.raises(InputError, match="Leave out --compile"):
        Trainer(settings, load_source("a"), Hardware(compiled=True))
