import pytest
import torch
from small_training import changed, tiny_trainer, weights_of

from rulegym.agents.neural.checkpoints import CHECKPOINT, PAIR, load_pair
from rulegym.agents.neural.hardware import Hardware
from rulegym.agents.neural.settings import TrainingSettings
from rulegym.agents.neural.trainer import Trainer
from rulegym.agents.neural.training import DivergedError
from rulegym.agents.neural.weights import read_weights
from rulegym.envs.errors import InputError
from rulegym.envs.referential import load_source
from rulegym.eval.referential.evaluation import score_pair

PREDICTIVE = {"perception": "predictive", "pretraining_steps": 3, "listening_steps": 2}


def finish(trainer, folder, **callbacks):
    trainer.start(folder)
    trainer.train(folder, **callbacks)
    return trainer


@pytest.mark.parametrize("channel", ["gumbel", "reward"])
@pytest.mark.parametrize("seed", range(2))
def test_a_pair_learns_to_communicate(seed, channel, tmp_path):
    """Under reward it starts from nothing but scores: no pretraining and no contrastive loss."""
    trainer = tiny_trainer(
        library="flip_h,flip_v,rot180,transpose",
        channel=channel,
        seed=seed,
        steps=90,
        rules=8,
        contrast=0,
        stage_shares=(1, 0, 0),
        checkpoint_every=100,
        reward={"speaker_rate": 0.3},
        optimiser={"learning_rate": 0.02},
        networks={"width": 32},
    )
    singles = score_pair(finish(trainer, tmp_path).pair, trainer.source, ["singles"])["splits"][
        "singles"
    ]
    assert singles["exact_match"] > 0.7
    assert singles["shuffled_exact_match"] < 0.45


def test_the_paper_preset_has_the_papers_sizes_and_takes_real_steps():
    short = {"pretraining_steps": 1, "steps": 1, "rules": 2, "reward": {"information": 0.1}}
    settings = TrainingSettings.model_validate({"preset": "paper", "channel": "reward", **short})
    trainer = Trainer(settings, load_source("a"), Hardware())
    speaker, executor = trainer.speaker, trainer.executor
    millions = [
        sum(map(torch.numel, n.parameters())) / 1e6 for n in (speaker.perception, speaker, executor)
    ]
    assert millions == pytest.approx([2.22, 2.34, 1.41], rel=0.02)
    parts = speaker.perception, speaker.head, executor
    for phase, learning in zip(
        trainer.phases, [[True, False, False], [False, True, True]], strict=True
    ):
        before = list(map(weights_of, parts))
        [measures] = trainer.steps(phase)
        assert measures["loss"].isfinite()
        assert [bool(changed(*both)) for both in zip(before, parts, strict=True)] == learning


def test_the_executor_takes_no_part_in_pretraining_nor_the_speaker_in_listening():
    trainer = tiny_trainer(channel="reward", **PREDICTIVE)
    learned = {}
    for phase in trainer.phases:
        before = weights_of(trainer.networks)
        list(trainer.steps(phase))
        learned[phase.name] = {name.split(".")[0] for name in changed(before, trainer.networks)}
    assert learned == {
        "pretraining": {"speaker", "decoder"},
        "listening": {"executor"},
        "game": {"speaker", "executor"},
    }


def test_copied_perception_stays_as_it_was_in_the_other_run(tmp_path):
    teacher = finish(tiny_trainer(channel="continuous", seed=1), tmp_path / "teacher")
    copying = {"perception": "copied", "perception_from": str(tmp_path / "teacher")}
    pupil = finish(tiny_trainer(**copying), tmp_path / "pupil")
    assert not changed(weights_of(teacher.speaker.perception), pupil.speaker.perception)
    with pytest.raises(InputError, match="Cannot copy perception"):
        tiny_trainer(**copying, networks={"width": 24}).start(tmp_path / "other")


@pytest.mark.parametrize("killed_at", [1, 3, 4, 7, 9])
def test_a_killed_run_resumes_to_the_same_weights(killed_at, tmp_path):
    def kill(step):
        if step == killed_at:
            raise KeyboardInterrupt

    settings = {"channel": "reward", **PREDICTIVE}
    whole = finish(tiny_trainer(**settings), tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        finish(tiny_trainer(**settings), tmp_path / "cut", on_step=kill)
    steps = []
    resumed = finish(tiny_trainer(**settings), tmp_path / "cut", on_step=steps.append)
    assert killed_at - 1 <= steps[0] <= killed_at
    torch.testing.assert_close(
        resumed.networks.state_dict(), whole.networks.state_dict(), atol=0, rtol=0
    )


def test_a_non_finite_loss_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path):
    trainer = tiny_trainer(steps=8)

    def spoil(step):
        if step == 3:
            next(trainer.executor.parameters()).data.fill_(torch.nan)

    with pytest.raises(DivergedError, match="by step 4"):
        finish(trainer, tmp_path, on_step=spoil)
    _, facts, tensors = read_weights(tmp_path / CHECKPOINT)
    assert facts["step"] == 2
    assert all(tensor.isfinite().all() for tensor in tensors.values())
    assert not (tmp_path / PAIR).exists()
    assert len(load_pair(tmp_path).speaker.speak([([[1]], [[2]])])) == 8


def test_the_seed_decides_the_weights():
    first, again, other = (tiny_trainer(seed=seed).networks for seed in (0, 0, 1))
    assert not changed(weights_of(first), again)
    assert changed(weights_of(first), other)


def test_predictive_pretraining_is_step_for_step_a_gumbel_game():
    gumbel, reward = tiny_trainer(steps=3), tiny_trainer(channel="reward", **PREDICTIVE)
    for trainer in (gumbel, reward):
        list(trainer.steps(trainer.phases[0]))
    assert not changed(weights_of(gumbel.speaker), reward.speaker)
    assert not changed(weights_of(gumbel.executor), reward.networks["decoder"])
