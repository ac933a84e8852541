"""Training on a CUDA device agrees with training on the CPU, with every option for speed."""

from itertools import islice

import pytest
import torch
from own_networks import GAME
from small_training import TINY
from tiny_language_model import tiny_settings

from rulegym.agents import load_pair
from rulegym.agents.neural.hardware import Hardware
from rulegym.agents.neural.settings import TrainingSettings, merge
from rulegym.agents.neural.stepping import STEPS_BEFORE_CAPTURE
from rulegym.agents.neural.trainer import Trainer
from rulegym.envs.referential import load_source
from rulegym.eval.referential import score_pair

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")

CPU, CUDA = Hardware(), Hardware("cuda")
GRAPHS = Hardware("cuda", graphs=True)
HEADS = {"paper": "recurrent", "compact": "normalised", "pointer": "pointing", "stepwise": "words"}
HEADS |= {"general": "phrases", "cellular": "normalised"}
CHANNELS = ["gumbel", "differences", "reward", "continuous"]
STEPS = STEPS_BEFORE_CAPTURE + 5
PHASES = {"pretraining_steps": STEPS, "lessons": [STEPS, STEPS], "rehearsal_steps": STEPS}
VARIATIONS = {
    "every phase": PHASES | {"perception": "fine-tuned", "drafts": 4, "channel": "differences"},
    "predictive": {"perception": "predictive", "listening_steps": STEPS, "channel": "reward"},
    "best message": {"channel": "reward", "reward": {"teach": "best", "measure": "changed-cells"}},
    "remedies": {"channel": "reward", "reward": {"credit": "symbol", "exploration": 2}},
    "discrimination": {"distractors": 3, "gumbel": {"final_temperature": 0.2}},
    "length cost": {"length_cost": 0.01},
    "population": {"speakers": 2, "executors": 2, "steps": 40, "replace_executor_every": 20},
}


def trainer_on(hardware, design="compact", **changes):
    gentle = {"steps": STEPS, "optimiser": {"learning_rate": 1e-3}}
    values = merge(merge(TINY, gentle), {"networks": {"design": design, "head": HEADS[design]}})
    settings = TrainingSettings.model_validate(merge(values, changes))
    return Trainer(settings, load_source(settings.library), hardware)


def losses(hardware, design="compact", **changes):
    """The executor's loss at each step of each phase, or the only loss where there is one."""
    trainer = trainer_on(hardware, design, **changes)
    steps = (measures for phase in trainer.phases for measures in trainer.steps(phase))
    return [measures.get("executor_loss", measures["loss"]).item() for measures in steps]


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize("design", HEADS)
@pytest.mark.parametrize(("bf16", "tolerance"), [(False, 0.01), (True, 0.1)])
def test_every_design_and_channel_has_the_cpus_losses(design, channel, bf16, tolerance):
    expected = pytest.approx(losses(CPU, design, channel=channel), rel=tolerance)
    assert losses(Hardware("cuda", bf16=bf16), design, channel=channel) == expected


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize("design", HEADS)
@pytest.mark.parametrize("bf16", [False, True])
def test_a_replayed_graph_has_the_losses_of_eager_steps(design, channel, bf16):
    expected = pytest.approx(losses(Hardware("cuda", bf16=bf16), design, channel=channel), rel=0.01)
    assert losses(Hardware("cuda", bf16=bf16, graphs=True), design, channel=channel) == expected


@pytest.mark.parametrize("design", ["paper", "compact", "pointer"])
def test_compiled_graphs_have_the_losses_of_eager_steps(design):
    hardware = Hardware.choose("cuda", compiled=True, graphs=True)
    expected = pytest.approx(losses(CUDA, design, message_length=2), rel=0.02)
    assert losses(hardware, design, message_length=2) == expected


@pytest.mark.parametrize("channel", ["gumbel", "reward"])
def test_the_papers_preset_compiles_at_its_full_size(channel):
    def first_losses(hardware):
        settings = TrainingSettings.model_validate({"preset": "paper", "channel": channel})
        trainer = Trainer(settings, load_source(settings.library), hardware)
        return [each["loss"].item() for each in islice(trainer.steps(trainer.phases[-1]), STEPS)]

    compiled = Hardware.choose("cuda", compiled=True, graphs=True)
    assert first_losses(compiled) == pytest.approx(first_losses(CUDA), rel=0.05)


@pytest.mark.parametrize("name", VARIATIONS)
def test_graphs_serve_every_variation_of_the_game(name):
    expected = pytest.approx(losses(CUDA, **VARIATIONS[name]), rel=0.03)
    assert losses(GRAPHS, **VARIATIONS[name]) == expected


@pytest.mark.parametrize("hardware", [CUDA, GRAPHS], ids=["eager", "graphs"])
def test_a_users_own_networks_learn_through_noise(hardware, tmp_path):
    settings = TrainingSettings.model_validate(merge(TINY, GAME) | {"noise": 0.05})
    trainer = Trainer(settings, load_source(settings.library), hardware)
    trainer.train(tmp_path)
    for pair in (trainer.pair, load_pair(tmp_path)):
        assert score_pair(pair, trainer.source)["summary"]["singles_exact_match"] > 0.9


@pytest.mark.parametrize(("first", "second"), [(CPU, GRAPHS), (GRAPHS, CPU), (GRAPHS, CUDA)])
def test_a_run_resumes_on_other_hardware(first, second, tmp_path):
    def stop(step):
        if step > STEPS:
            raise KeyboardInterrupt

    longer = {"steps": 2 * STEPS, "checkpoint_every": STEPS}
    with pytest.raises(KeyboardInterrupt):
        trainer_on(first, **longer).train(tmp_path, on_step=stop)
    resumed = trainer_on(second, **longer)
    resumed.start(tmp_path)
    rest = [each["executor_loss"].item() for each in resumed.steps(resumed.phases[-1], STEPS)]
    assert rest == pytest.approx(losses(CPU, **longer)[STEPS:], rel=0.01)


def test_a_rehearsing_pair_says_the_same_on_either_device(tmp_path):
    trainer = trainer_on(CUDA, "stepwise", **VARIATIONS["every phase"])
    trainer.train(tmp_path)
    there, here = (
        score_pair(pair.rehearsing(), trainer.source, ["singles"])["splits"]["singles"][
            "cell_accuracy"
        ]
        for pair in (trainer.pair, load_pair(tmp_path))
    )
    assert there == pytest.approx(here, abs=0.01)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_the_language_pair_learns_and_resumes_on_the_cpu(precision, tmp_path):
    from rulegym.agents.llm.settings import LanguageSettings
    from rulegym.agents.llm.trainer import LanguageTrainer

    values = tiny_settings(tmp_path) | {"precision": precision, "checkpoint_every": 100}
    source = load_source(values["library"])
    LanguageTrainer(LanguageSettings(**values | {"steps": 100}), source, CUDA).train(tmp_path)
    assert score_pair(load_pair(tmp_path), source)["summary"]["singles_exact_match"] > 0.8
    resumed = LanguageTrainer(LanguageSettings(**values | {"steps": 200}), source, CPU)
    resumed.start(tmp_path)
    [measures] = islice(resumed.steps(), 1)
    assert (resumed.step, measures["token_accuracy"] > 0.8) == (101, True)
