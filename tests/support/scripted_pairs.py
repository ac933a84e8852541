"""Pairs whose codes and workings are known, on a library of a few operations."""

import numpy as np

from rulegym.agents.pairs import Partners
from rulegym.envs.referential import Library, pad, unpad

OPERATIONS = ["border_1", "upscale", "flip_h", "mirror_v"]
PAIRS = [("border_1", "upscale"), ("upscale", "border_1"), ("flip_h", "mirror_v")]
PAIRS += [("mirror_v", "border_1")]
LIBRARY = Library(OPERATIONS, splits={"heldout_pairs": PAIRS}, sides=(3, 3))
RULES = [(name,) for name in OPERATIONS] + PAIRS
NOTHING = len(OPERATIONS)


class Speller:
    """Says the first operation, the second, and a symbol that means nothing."""

    length, vocabulary = 3, NOTHING + 1

    def speak(self, demonstrations):
        for rule in RULES:
            if all(np.array_equal(LIBRARY.apply(rule, a), b) for a, b in demonstrations):
                return [*map(OPERATIONS.index, rule), NOTHING, NOTHING][:3]
        raise AssertionError


class Stepper:
    """Applies one operation for each of the first two symbols."""

    def execute(self, message, query):
        rule = [OPERATIONS[symbol] for symbol in message[:2] if symbol != NOTHING]
        return LIBRARY.apply(rule, query) if rule else query

    def trace_batch(self, messages, queries):
        return np.array(
            [
                pad([self.execute(message[:read], unpad(query)) for read in (1, 2, 3)], 12)
                for message, query in zip(messages, queries, strict=True)
            ]
        )


class Mumbler(Speller):
    def speak(self, demonstrations):
        return [2, NOTHING, NOTHING]


class Babbler(Speller):
    def __init__(self):
        self.rng = np.random.default_rng(0)

    def speak(self, demonstrations):
        return self.rng.integers(self.vocabulary, size=self.length).tolist()


class Lisper(Babbler):
    """Is right about half of the time."""

    def speak(self, demonstrations):
        return (Speller if self.rng.random() < 0.5 else Babbler).speak(self, demonstrations)


def compositional():
    return Partners(Speller(), Stepper())


def constant():
    return Partners(Mumbler(), Stepper())


def random():
    return Partners(Babbler(), Stepper())


def noisy():
    return Partners(Lisper(), Stepper())
