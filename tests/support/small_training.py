"""Training runs that are small enough for a test."""

import numpy as np
from own_networks import GAME

from rulegym.agents.neural.batches import draw_batch
from rulegym.agents.neural.hardware import Hardware
from rulegym.agents.neural.settings import TrainingSettings, merge
from rulegym.agents.neural.trainer import Trainer
from rulegym.envs.referential import load_source
from rulegym.eval.referential import ReferentialSettings, score_pair

TINY = {
    "library": "small",
    "steps": 4,
    "listening_steps": 0,
    "rules": 4,
    "checkpoint_every": 2,
    "perception": "end-to-end",
    "splits": ["singles"],
    "networks": {"width": 16, "speaker_cell_width": 8, "executor_cell_width": 8, "passes": 1},
    "optimiser": {"warmup": 1},
}


def tiny_trainer(**changes):
    settings = TrainingSettings.model_validate(merge(TINY, changes))
    return Trainer(settings, load_source(settings.library), Hardware())


def own_trainer(**changes):
    return tiny_trainer(**merge(GAME, changes))


def trained(**changes):
    """`own_trainer`, at the end of its run."""
    trainer = own_trainer(**changes)
    for phase in trainer.phases:
        list(trainer.steps(phase))
    return trainer


def singles_of(trainer, pair=None, noise=None):
    settings = ReferentialSettings(episodes=100, noise=noise)
    results = score_pair(pair or trainer.pair, trainer.source, ["singles"], settings)
    return results["splits"]["singles"]


def batch_for(trainer, phase):
    rng = np.random.default_rng(0)
    return draw_batch(trainer.settings, trainer.source, {"singles": 1}, rng, phase.messages, 0.1)


def weights_of(network):
    return {name: weight.detach().clone() for name, weight in network.named_parameters()}


def changed(before, network):
    """The names of the weights that differ from `before`."""
    return {name for name, weight in network.named_parameters() if not weight.equal(before[name])}
