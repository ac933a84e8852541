"""What it means for a law to hold only with some chance.

Where several such laws of one effect hold for a thing, the first decides.
"""

from ..compiled import inner
from .dice import MOST_OPTIONS, NOTHING_HAPPENS, roll, was_drawn
from .program import LawRow
from .tape import Frame, Small, Tape, note_stirring

MOVES = -1
"""The name of a draw about a move."""


@inner
def offer_moves(frame: Frame, law: LawRow, fired: Small, count: int, is_first: bool) -> None:
    """Note the chance of some cases in the second half of `fired`, which has a place for each."""
    odds = len(fired) // 2 - 4 * frame.things
    if is_first:
        for case in range(4 * frame.things, 4 * frame.things_end):
            fired[odds + case] = 0
    for place in range(count):
        fired[odds + fired[place]] = fired[odds + fired[place]] or law.chance


@inner
def gamble_on_moves(tape: Tape, frame: Frame, fired: Small) -> bool:
    """Each thing that has not set out takes at most one of the ways that it has been offered. Says
    whether any does."""
    dice, odds, has_set_out = tape.dice[0], len(fired) // 2 - 4 * frame.things, False
    for row in range(frame.things, frame.things_end):
        thing, count = tape.things[row], 0
        for way in range(4):
            dice.weights[count], dice.outcomes[count] = fired[odds + 4 * row + way], way
            count += dice.weights[count] > 0
        if not count or thing.going >= 0:
            continue
        taken = roll(dice, count, MOVES)
        if taken != NOTHING_HAPPENS:
            thing.going, has_set_out = taken, True
            note_stirring(frame, row)
    return has_set_out


@inner
def gamble_on_cases(tape: Tape, law: LawRow, fired: Small, count: int) -> int:
    """Keep those of a law's cases that happen, and count them. That is at most one for each
    subject or, if the law is single, one in all."""
    dice, kept, options = tape.dice[0], 0, 0
    for place in range(count):
        subject = fired[place] >> 2
        if law.is_aimed or not options or dice.outcomes[options - 1] >> 2 != subject:
            dice.outcomes[options], options = fired[place], min(options + 1, MOST_OPTIONS)
        if place + 1 < count and (law.is_single or fired[place + 1] >> 2 == subject):
            continue
        name = law.group << 32 | (0 if law.is_single else subject)
        if not (law.is_second and was_drawn(dice, name)):
            for option in range(options):
                dice.weights[option] = law.chance // (options if law.is_single else 1)
            case = roll(dice, options, name)
            if case != NOTHING_HAPPENS:
                fired[kept], kept = case, kept + 1
        options = 0
    return kept


@inner
def gamble_on_ending(tape: Tape, law: LawRow) -> bool:
    """Whether a law of ending or reward, whose conditions hold, takes effect."""
    dice = tape.dice[0]
    if law.is_second and was_drawn(dice, law.group << 32):
        return False
    dice.weights[0], dice.outcomes[0] = law.chance, 0
    return roll(dice, 1, law.group << 32) != NOTHING_HAPPENS
