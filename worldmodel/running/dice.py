"""The draws of chance that a step makes, each of which picks one of a few options.

A draw takes its likeliest option, or a random one if there is a seed, unless another is wished for.
Every draw is written down. So one mechanism predicts, samples, lists a step's outcomes, and finds
the probability of what has really happened.
"""

import numpy as np

from ..boards.records import Rows, dtype_of
from ..compiled import inner
from ..grids import LONGEST_SIDE

CERTAIN = 10**9
"""The weight of an option that is sure to be picked."""
MOST_DRAWS, MOST_OPTIONS = 1024, LONGEST_SIDE**2
"""A step's later draws are made, and not written down. A draw's further options are left out."""
LIKELIEST = 0
"""In place of a seed."""


class Dice:
    """The state of chance in one step."""

    seed: int
    drawn: int
    """How many draws the step has made."""
    wishes: Rows[int]
    """For each draw, 1 more than the option that it has to pick, or 0."""
    picks: Rows[int]
    options: Rows[int]
    odds: Rows[int]
    """For each draw: the option that it has picked, how many it had, and the weight of its pick."""
    names: Rows[int]
    """What each draw was about, so that nothing is drawn for twice."""
    weights: Rows[int]
    outcomes: Rows[int]
    """For each option of the next draw: its weight, and a number for what it brings about."""


_LENGTHS = dict.fromkeys(["wishes", "picks", "options", "odds", "names"], MOST_DRAWS)
DICE = dtype_of(Dice, int, **_LENGTHS, weights=MOST_OPTIONS + 1, outcomes=MOST_OPTIONS + 1)
NOTHING_HAPPENS = -1


def seed_from(rng: np.random.Generator | None) -> int:
    """The seed for one step, which is `LIKELIEST` if there is no generator."""
    return LIKELIEST if rng is None else int(rng.integers(1, 2**63))


@inner
def next_seed(seed: int) -> int:
    """The seed that follows another. It is never `LIKELIEST`, and its high bits are random."""
    return (seed * 6364136223846793005 + 1442695040888963407) or 1


@inner
def below(seed: int, limit: int) -> int:
    """A number from 0 up to a limit of at most 2**32, which a seed stands for."""
    mixed = (seed ^ seed >> 32) * 0x2545F4914F6CDD1D
    return (mixed >> 33 & 0x7FFFFFFF) * limit >> 31


@inner
def was_drawn(dice: Dice, name: int) -> bool:
    """Whether the step has made a draw about something."""
    found = False
    for draw in range(min(dice.drawn, MOST_DRAWS)):
        found |= dice.names[draw] == name
    return found


@inner
def roll(dice: Dice, count: int, name: int) -> int:
    """The outcome of one of the first options. Whatever weight they leave is `NOTHING_HAPPENS`."""
    total, pick, weights = 0, 0, dice.weights
    for option in range(count):
        total += weights[option]
    if total + count < CERTAIN:
        weights[count], dice.outcomes[count] = CERTAIN - total, NOTHING_HAPPENS
        count, total = count + 1, CERTAIN
    if dice.seed == LIKELIEST:
        for option in range(count):
            pick = option if weights[option] > weights[pick] else pick
    else:
        dice.seed = next_seed(dice.seed)
        left = below(dice.seed, CERTAIN) * (total / CERTAIN)
        while pick < count - 1 and left >= weights[pick]:
            left, pick = left - weights[pick], pick + 1
    draw, dice.drawn = dice.drawn, dice.drawn + 1
    if draw < MOST_DRAWS:
        pick = dice.wishes[draw] - 1 if 0 < dice.wishes[draw] <= count else pick
        dice.picks[draw], dice.options[draw], dice.names[draw] = pick, count, name
        dice.odds[draw] = weights[pick] * CERTAIN // total
    return dice.outcomes[pick]
