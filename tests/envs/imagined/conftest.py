import pytest
from meadow import Meadow

from rulegym.eval.worldmodel.lives import random_life
from rulegym.eval.worldmodel.scoring import score_life
from rulegym.worldmodel import SymbolicWorldModel


@pytest.fixture(scope="session")
def taught():
    """A function that has a model learn from so many random actions in a world."""

    def teach(env, actions, model=None):
        model = model or SymbolicWorldModel()
        score_life(model, random_life(env, actions, seed=0), replay_every=0)
        return model

    return teach


@pytest.fixture(scope="session")
def model(taught):
    return taught(Meadow(wander=True), 800)
