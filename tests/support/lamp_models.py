"""A lamp that lights by chance, `lamp_models:Lamp-v0`, and models that give probabilities."""

import math

import gymnasium
import numpy as np

from rulegym.agents.models.copy import CopyModel
from rulegym.worldmodel import Theory

CHANCE = 0.75


class Lamp(gymnasium.Env):
    """After every step, one corner of a blank grid is lit with the probability `chance`."""

    action_space = gymnasium.spaces.Discrete(2)
    observation_space = gymnasium.spaces.Box(0, 1, (4, 4), np.int64)

    def __init__(self, chance=CHANCE):
        self.chance = chance

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return lamp(False), {}

    def step(self, action):
        return lamp(self.np_random.random() < self.chance), 0.0, False, False, {}


def lamp(is_lit):
    grid = np.zeros((4, 4), np.int64)
    grid[0, 0] = is_lit
    return grid


class Believer(CopyModel):
    """Predicts a lit lamp, to which it gives the probability `belief`."""

    def __init__(self, belief=CHANCE):
        super().__init__()
        self.belief = belief

    def predict(self, action):
        return lamp(True)

    def log_likelihood(self, action, frame):
        probability = self.belief if frame[0, 0] else 1 - self.belief
        return math.log(probability) if probability else -math.inf


class Lawless(CopyModel):
    """Has a symbolic theory with no laws, and so predicts that nothing changes."""

    theory = Theory()


gymnasium.register("Lamp-v0", entry_point=Lamp)
