"""Grids, tasks and agents for the tests of the referential game."""

import json

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

grids = arrays(
    np.uint8,
    st.tuples(st.integers(1, 7), st.integers(1, 7)),
    elements=st.sampled_from([0, 0, 0, *range(10)]),
    fill=st.nothing(),
)


def flipped_pair(height, width, seed=0):
    before = np.random.default_rng(seed).integers(10, size=(height, width))
    return {"input": before.tolist(), "output": before[:, ::-1].tolist()}


def flip_task(side=4, demonstrations=3, tests=1):
    pairs = [flipped_pair(side, side, seed) for seed in range(demonstrations + tests)]
    return {"train": pairs[:demonstrations], "test": pairs[demonstrations:]}


def save(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding=encoding)
    return path


class Mute:
    def speak(self, demonstrations):
        return [0] * 8


class Flipper:
    def execute(self, message, query):
        return query[:, ::-1]


class SmallFlipper(Flipper):
    canvas = 5


class Cheat:
    """Tries to carry the rule from one seat to the other in its memory."""

    flip = False

    def speak(self, demonstrations):
        self.flip = True
        return [0] * 8

    def execute(self, message, query):
        return query[:, ::-1] if self.flip else query


class Smuggler:
    def speak(self, demonstrations):
        return [0.5] * 8


class Broken:
    def speak(self, demonstrations):
        raise KeyError("no words")
