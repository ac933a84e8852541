from itertools import islice

import numpy as np
import pytest
import torch
from tiny_language_model import tiny_settings
from transformers import AutoModelForCausalLM, Qwen2Config

from rulegym.agents import load_pair
from rulegym.agents.llm.adapted import add_adapters, load_tokenizer
from rulegym.agents.llm.pair import read_adapters
from rulegym.agents.llm.settings import LanguageSettings
from rulegym.agents.llm.text import Tokens
from rulegym.agents.llm.trainer import LanguageTrainer
from rulegym.agents.neural.channels import most_probable
from rulegym.agents.neural.hardware import Hardware
from rulegym.agents.neural.training import DivergedError
from rulegym.agents.pairs.loading import ADAPTERS
from rulegym.envs.errors import InputError
from rulegym.envs.referential import load_source
from rulegym.eval.referential import score_pair
from rulegym.eval.runs import Run
from rulegym.eval.runs.settings import flatten

SMALL, LARGE = np.array([[1, 2]]), np.arange(9).reshape(3, 3)


@pytest.fixture(scope="module")
def values(tmp_path_factory):
    return tiny_settings(tmp_path_factory.mktemp("language"))


@pytest.fixture
def trainer(values):
    def make(**changes):
        settings = LanguageSettings(**values | changes)
        return LanguageTrainer(settings, load_source(settings.library), Hardware())

    return make


def test_the_adapters_learn_a_code_from_reward_and_load_again(trainer, tmp_path):
    def scores(seed):
        learning = trainer(steps=60, checkpoint_every=60, seed=seed)
        untrained = score_pair(learning.pair, learning.source)["splits"]["singles"]
        learning.train(tmp_path)
        singles = score_pair(load_pair(tmp_path), learning.source)["splits"]["singles"]
        return untrained["exact_match"], singles["exact_match"], singles["shuffled_exact_match"]

    # Now and then a run gives two rules one message, so the means are compared.
    untrained, trained, shuffled = np.mean([scores(seed) for seed in range(4)], axis=0)
    assert untrained < 0.3 < 0.7 < trained
    assert shuffled < trained - 0.15


def test_the_speaker_learns_only_from_its_own_terms(trainer):
    silent = trainer(
        reward={"policy_gradient": False, "entropy_floor": 0}, optimiser={"weight_decay": 0}
    )
    before = {name: weight.clone() for name, weight in silent.pair.adapters().items()}
    next(silent.steps())
    moved = [name for name, w in silent.pair.adapters().items() if not w.equal(before[name])]
    assert {name.split(".")[0] for name in moved} == {"executor"}
    seats = (silent.pair.speaker, silent.pair.executor)
    speaker, executor = (
        {w.data_ptr() for w in s.model.parameters() if w.requires_grad} for s in seats
    )
    assert speaker.isdisjoint(executor)


def test_padding_and_the_cache_change_nothing(trainer):
    speaker = trainer().pair.speaker
    logits, messages = speaker.say([[(SMALL, SMALL)], [(LARGE, LARGE)]], most_probable, group=2)
    first = speaker.tokens.alphabet[messages[1, 0].argmax()]
    alone, _ = speaker.model.read([[*speaker.tokens.speaker_prompt([(SMALL, SMALL)]), first]])
    torch.testing.assert_close(logits[1], alone[0, -2:], atol=1e-4, rtol=0)


def test_a_stopped_run_resumes_to_the_same_adapters(trainer, tmp_path):
    def stop(step):
        if step == 3:
            raise KeyboardInterrupt

    whole, resumed = trainer(), trainer()
    whole.train(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        trainer().train(tmp_path, on_step=stop)
    resumed.start(tmp_path)
    assert resumed.step == 2
    resumed.train(tmp_path)
    torch.testing.assert_close(resumed.pair.adapters(), whole.pair.adapters(), atol=0, rtol=0)


def test_the_models_are_in_bfloat16_only_when_the_settings_ask(trainer):
    def types(**changes):
        return {weight.dtype for weight in trainer(**changes).pair.speaker.model.parameters()}

    assert types() == {torch.float32}
    assert types(precision="bfloat16") == {torch.float32, torch.bfloat16}


def test_the_guard_keeps_the_last_finite_checkpoint(trainer, tmp_path):
    diverging = trainer()

    def spoil(step):
        if step == 3:
            diverging.learners[1].peak = float("inf")

    with pytest.raises(DivergedError, match=f"step 4.*{ADAPTERS}"):
        diverging.train(tmp_path, on_step=spoil)
    _, tensors = read_adapters(tmp_path / ADAPTERS)
    assert tensors["step"] == 2
    assert all(tensor.isfinite().all() for tensor in tensors.values())


def test_bad_input_is_refused_with_its_cause(trainer, tmp_path):
    pair = trainer().pair
    with pytest.raises(InputError, match="2 integers from 0 to 31"):
        pair.executor.execute([0, 32], SMALL)
    with pytest.raises(InputError, match="reads up to 128"):
        pair.speaker.speak([(LARGE, LARGE)] * 10)
    with pytest.raises(InputError, match="it has 32"):
        trainer(vocabulary=33)
    with pytest.raises(InputError, match="Cannot load the language model"):
        trainer(model=str(tmp_path))
    (tmp_path / ADAPTERS).write_bytes(b"cut short")
    with pytest.raises(InputError, match="Cannot read the adapters"):
        load_pair(tmp_path)


def test_a_model_of_the_default_s_shape_has_the_paper_s_8_8_million_adapted_weights():
    shape = {"hidden_size": 896, "intermediate_size": 4864, "num_hidden_layers": 24}
    config = Qwen2Config(**shape, num_attention_heads=14, num_key_value_heads=2)
    settings = LanguageSettings()
    with torch.device("meta"):
        model = add_adapters(
            AutoModelForCausalLM.from_config(config), settings.rank, settings.alpha
        )
    assert round(sum(w.numel() for w in model.parameters() if w.requires_grad) / 1e6, 1) == 8.8


def test_a_real_model_s_executor_improves_within_a_few_steps(trainer):
    try:
        tokenizer = load_tokenizer("distilbert/distilgpt2")
    except InputError:
        pytest.skip("needs distilbert/distilgpt2 from the Hugging Face Hub")
    letters = [tokenizer.decode([token]) for token in Tokens.of(tokenizer, 32).alphabet]
    assert len(set(letters)) == 32
    assert not any(letter.isascii() for letter in letters)
    real = trainer(
        model="distilbert/distilgpt2",
        batch=2,
        message_length=1,
        optimiser={"learning_rate": 1e-3, "warmup": 0},
        reward={"group": 2},
    )
    first, *_, last = (measures["executor_loss"] for measures in islice(real.steps(), 4))
    assert last < 0.7 * first


def test_the_command_trains_a_run_that_is_analysed_like_any_pair(rulegym, values):
    changes = [f"--set={key}={value}" for key, value in flatten(values).items()]
    trained = rulegym("train", "llm", *changes, "--set=steps=2", "--out", "run")
    assert trained.status == 0, trained.err
    assert Run("run").metrics()[0].keys() >= {"token_accuracy", "information", "collapsed"}
    assert rulegym("train", "llm", "--resume", "run").status == 0
    assert rulegym("analyze", "run", "--listener-steps", 0, "--out", "read").status == 0
    assert list(Run("read").results()["dictionary"]) == ["border_1", "border_2"]
    assert "Did you mean rank" in rulegym("train", "llm", "--set", "rnak=4").err
