import json
from pathlib import Path

import pytest
import torch
from own_networks import GAME
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from small_training import changed, own_trainer, singles_of, trained, weights_of

from rulegym.agents.neural.checkpoints import load_pair
from rulegym.envs.errors import InputError
from rulegym.envs.referential import PAD
from rulegym.eval.runs import Run
from rulegym.eval.runs.settings import flatten


@pytest.mark.parametrize(
    "changes",
    [
        {"channel": "reward"},
        {"channel": "own_networks:Annealed", "optimiser": {"name": "muon"}},
        {"channel": "own_networks:Squashed", "executor": "own_networks:Executor(hidden=8)"},
        {"networks": {"head": "normalised"}, "perception": "contrastive", "pretraining_steps": 9},
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_users_networks_learn_and_are_saved_whole(seed, changes, tmp_path):
    trainer = own_trainer(seed=seed, **changes)
    before = weights_of(trainer.networks)
    trainer.train(tmp_path)
    idle = {name for name in before if "unused" in name or "frozen" in name}
    assert changed(before, trainer.networks) == set(before) - idle
    scores = singles_of(trainer)
    assert scores["exact_match"] > 0.9
    assert singles_of(trainer, load_pair(tmp_path)) == scores


def test_a_run_with_every_variation_resumes_to_the_same_weights(tmp_path):
    def kill(step):
        if step == 5:
            raise KeyboardInterrupt

    settings = {"channel": "own_networks:Annealed", "optimiser": {"name": "muon"}, "steps": 12}
    settings |= {"noise": 0.2, "length_cost": 0.1, "speakers": 2, "executors": 5}
    settings |= {"replace_speaker_every": 4, "replace_executor_every": 3, "checkpoint_every": 4}
    with pytest.raises(KeyboardInterrupt):
        own_trainer(**settings).train(tmp_path, on_step=kill)
    resumed = own_trainer(**settings)
    resumed.start(tmp_path)
    assert resumed.step == 4
    resumed.train(tmp_path)
    assert not changed(weights_of(trained(**settings).networks), resumed.networks)


def test_a_speaker_that_ignores_the_mask_cannot_see_the_querys_pair():
    trainer = trained(speaker="own_networks:Peeker", steps=1)
    inputs, outputs, shown = trainer.speaker.perception.module.seen
    assert shown.sum(1).eq(3).all()
    for grids in (inputs, outputs):
        assert (grids == PAD).all((2, 3)).equal(~shown)


def test_an_executor_with_no_weights_can_be_a_fixed_partner():
    phases = {"perception": "predictive", "pretraining_steps": 1, "listening_steps": 1, "steps": 1}
    trainer = trained(executor="own_networks:Copier", channel="reward", **phases)
    assert trainer.pair.executor.execute([0] * 4, [[1, 2]]).tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"speaker": "own_networks:Speakr"}, "Did you mean Speaker"),
        ({"speaker": "own_networks:Executor"}, "Executor raised TypeError"),
        ({"speaker": "own_networks:Peeker", "vocabulary": 5}, "4 by 5 logits"),
        ({"executor": "torch.nn:Linear"}, "Cannot build torch.nn:Linear"),
        ({"channel": "torch.nn:Flatten"}, r"of the shape \(2, 4, 6\), not the shape \(2, 24\)"),
        ({"channel": "own_networks:Detached"}, "passes no gradient"),
        ({"channel": "own_networks:Squashed", "noise": 0.1}, "channel is continuous"),
    ],
)
def test_a_faulty_network_is_refused_with_the_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        trained(**changes)


def test_a_pairs_file_cannot_call_a_function(tmp_path):
    path, mark = tmp_path / "pair.safetensors", tmp_path / "mark"
    own_trainer().pair.save(path)
    with safe_open(path, "pt") as file:
        metadata = file.metadata()
    blueprint = json.loads(metadata["blueprint"]) | {"speaker": f"os:mkdir({str(mark)!r})"}
    other = tmp_path / "other.safetensors"
    save_file(load_file(path), other, metadata | {"blueprint": json.dumps(blueprint)})
    with pytest.raises(InputError, match="not a subclass"):
        load_pair(other)
    assert not mark.exists()


@pytest.mark.usefixtures("jobs_in_this_process")
def test_a_users_networks_are_swept_and_analysed(rulegym):
    settings = flatten(
        GAME | {"length_cost": 0.03, "executors": 2, "channel": "reward", "steps": 200}
    )
    lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items()]
    Path("own.toml").write_text("\n".join(['command = "train referential"', "[settings]", *lines]))
    assert rulegym("sweep", "own.toml", "--workers", 1, "--out", "sweep").status == 0
    assert Run("sweep/jobs/job").results()["population"]["speaker 1"]["executor 2"] > 0.9

    state = torch.get_rng_state()
    outcome = rulegym("analyze", "sweep", "--listener-steps", 100, "--out", "reading")
    assert outcome.status == 0, outcome.err
    results = Run("reading").results()
    assert results["co_adaptation"]["fresh executor"]["singles"] > 0.9
    assert any(len(name["message"].split()) < 4 for name in results["dictionary"].values())
    assert torch.get_rng_state().equal(state)

    second = ("--pair", "sweep/jobs/job/pair2.safetensors", "--split", "singles")
    assert rulegym("eval", "referential", *second, "--out", "second").status == 0
    assert Run("second").results()["summary"]["singles_exact_match"] > 0.9
