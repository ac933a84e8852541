"""Languages over 4 x 4 x 4 meanings whose measures are known."""

from itertools import product

import numpy as np

from rulegym.eval.analysis.language import Language

MEANINGS = list(product("abcd", "efgh", "ijkl"))


def compositional(repeats=10):
    return Language.of(
        MEANINGS * repeats, [[part.upper() for part in m] for m in MEANINGS] * repeats
    )


def holistic(repeats=10):
    names = np.random.default_rng(0).integers(32, size=(len(MEANINGS), 8))
    return Language.of(MEANINGS * repeats, np.tile(names, (repeats, 1)))


def constant(repeats=10):
    return Language.of(MEANINGS * repeats, [[3, 1, 4]] * len(MEANINGS) * repeats)


def random(repeats=40):
    messages = np.random.default_rng(1).integers(32, size=(len(MEANINGS) * repeats, 8))
    return Language.of(MEANINGS * repeats, messages)
