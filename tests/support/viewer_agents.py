"""A game, models and agents whose behaviour the viewer's tests know exactly."""

import threading

import numpy as np

from rulegym.envs.arc3.games.lamps import Lamps


class EveryKey(Lamps):
    controls = (1, 2, 3, 4, 5, 6, 7)


class Diarist:
    """Predicts no change, and writes a law for each action that it has seen."""

    theory = ""

    def reset(self, frame):
        self.frame = frame

    def predict(self, action):
        return self.frame

    def learn(self, action, frame):
        self.theory += f"[bold]saw {action[0]}\n"
        self.frame = frame

    def laws_at(self, x, y):
        return [f"colour {self.frame[y, x]} lies here"] if self.frame[y, x] == 9 else []


class Ponderer(Diarist):
    may_go_on = threading.Event()

    def learn(self, action, frame):
        assert self.may_go_on.wait(30)
        super().learn(action, frame)


class Crasher(Diarist):
    def learn(self, action, frame):
        raise KeyError("oops")


class Climber:
    """Always goes up."""

    def __init__(self):
        self.resets = 0

    def reset(self, observation, info):
        self.resets += 1

    def act(self, observation, info):
        return 1

    def explain(self):
        return "Goal: the top\nPlan: up"


class Follower(Climber):
    followed = ()

    def follow(self, observation, info, action):
        self.followed += (action,)


class Wild(Climber):
    def act(self, observation, info):
        return 9999


class Painter:
    """An executor alone. It paints the query in the colour of the first symbol."""

    def execute(self, message, query):
        return np.full_like(query, message[0])


class Counter:
    """A speaker alone."""

    def speak(self, demonstrations):
        return list(range(11, 19))
