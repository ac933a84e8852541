import pytest
import torch
from small_training import tiny_trainer

from rulegym.agents.neural import optimisers
from rulegym.agents.neural.batches import TrainingBatch
from rulegym.agents.neural.hardware import Hardware
from rulegym.agents.neural.stepping import stepper
from rulegym.envs.errors import InputError


@pytest.fixture
def card(monkeypatch):
    """PyTorch's answers on a machine with a CUDA card. Nothing runs on it."""

    def fit(bf16):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: bf16)

    return fit


def test_the_default_on_a_capable_card_is_eager_fp32(card):
    card(bf16=True)
    assert Hardware.choose() == Hardware("cuda", bf16=False, compiled=False, graphs=False)
    assert Hardware.choose(bf16=True, graphs=True) == Hardware("cuda", bf16=True, graphs=True)


def test_options_are_refused_where_they_cannot_work(card, monkeypatch):
    def without_triton(function):
        raise RuntimeError("Cannot find a working triton installation.\nMore.")

    card(bf16=False)
    monkeypatch.setattr(torch, "compile", without_triton)
    with pytest.raises(InputError, match="cuda device has no bfloat16"):
        Hardware.choose(bf16=True)
    with pytest.raises(InputError, match=r"leave out --compile.*triton installation\.$"):
        Hardware.choose(compiled=True)
    with pytest.raises(InputError, match="both --compile and --bf16"):
        Hardware.choose(bf16=True, compiled=True)
    with pytest.raises(InputError, match="--cuda-graphs needs a CUDA device"):
        Hardware.choose("cpu", graphs=True)


def test_a_step_that_cannot_be_compiled_says_what_to_do():
    def failing(graph, inputs):
        raise RuntimeError("PassManager::run failed")

    objective = torch.compile(lambda batch: {"loss": batch.noise.sum()}, backend=failing)
    batch = TrainingBatch(*torch.zeros(len(TrainingBatch._fields)))
    with pytest.raises(InputError, match="leave out --compile"):
        stepper(objective, [], Hardware())(batch)


@pytest.mark.parametrize("bf16", [False, True])
def test_the_networks_and_muon_use_bf16_only_when_asked(bf16, monkeypatch):
    trainer, used = tiny_trainer(steps=1), {"networks": set(), "muon": set()}
    trainer.hardware = Hardware.choose("cpu", bf16=bf16)
    multiply = torch.baddbmm

    def watched(matrices, *others, **weights):
        used["muon"].add(matrices.dtype)
        return multiply(matrices, *others, **weights)

    monkeypatch.setattr(optimisers.torch, "baddbmm", watched)
    for layer in trainer.networks.modules():
        if type(layer) is torch.nn.Linear:
            layer.register_forward_hook(lambda _, __, output: used["networks"].add(output.dtype))
    [measures] = trainer.steps(trainer.phases[0])
    assert measures["loss"].isfinite()
    wanted = {torch.bfloat16 if bf16 else torch.float32}
    assert used == {"networks": wanted, "muon": wanted}
