"""What an imagined step would teach and what it risks, from the real steps that were like it.

A *meeting* is an action together with something that it meets, such as an arrow and a door. It is
worth trying once, and is worth less in each new circumstance.
"""

from typing import NamedTuple

from ..boards.records import Rows, dtype_of
from ..compiled import inner
from ..grids import CLICK
from ..language.words import NO_WAY
from ..running.tape import Frame, Small, Tape
from ..running.views import at_point
from .survey import CONTACTS, EMPTY, Scope, Sight, kinds_along, kinds_seen, lowest_bit, mix

PRESS, ENTER, PUSH, PRESS_ON, PRESS_BY, PRESS_AT, CLICK_ON, WHOLE, CONTACT = range(9)
"""The sorts of meeting. `WHOLE` is all that an action meets, taken together."""
LEVEL, STAGE, CONTEXT, PLACE, HISTORY, BOARD, CELL, PIECE, OUTLOOK, PAID = range(10)
"""The sorts of mark that real steps leave on a level."""
MOST_MEETINGS = 48

# What things are worth, where 1 is meeting a rare kind of thing for the first time
PUSHING, PRESSING_ON, PRESSING_BY, COMBINING = 0.7, 0.7, 0.4, 0.1
COMMON = 0.2
"""The least for a click on anything, or a push into it."""
NEW_LEVEL, NEW_STAGE, NEW_CONTEXT, NEW_PLACE, NEW_HISTORY = 0.4, 0.6, 0.2, 0.15, 0.035
"""A known meeting in a new circumstance. Its history is the last two events."""
NEW_PIECE, NEW_CELL, NEW_BOARD = 0.08, 0.02, 0.004
"""A thing where it has never been, the avatar where it has never been, and any new board."""
DOUBT, BUTTON, ANOMALY, AGAIN = 0.03, 0.4, 0.5, 0.3
"""A step that the laws may get wrong; a first click of that sort; a step that they expect to be
idle although its like has acted; and the repetition of one that has done something unforeseen."""
FEW_TRIES, ALWAYS_ACTING, EVENTFUL = 4, 0.1, 0.5

# What risks cost, in actions
LAST_RESORT, LIKELY_LOSS, CONTACT_LOSS = 300.0, 20.0, 60.0


class Outcomes:
    """How the real steps of one meeting have turned out."""

    tries: int
    effects: int
    lessons: int
    """The tries that have brought about something new or unforeseen."""
    errors: int
    losses: int
    wins: int


class Meeting:
    name: int
    sort: int
    weight: float


class Encounter:
    """All that one action meets. Its meetings are the first rows of `Memory.meetings`."""

    count: int
    kinds: int
    place: int
    promise: float
    """How often the action's like has led anywhere."""


class Recent:
    """What the latest real steps have left behind."""

    history: int
    event: int
    again: int
    """The step that is worth repeating."""
    life: int
    chart: int
    """Numbers that change with each life, and whenever a map grows."""
    clickable: int
    """The kinds on which a click has done something."""


OUTCOMES = dtype_of(Outcomes)
MEETING, ENCOUNTER, RECENT = (dtype_of(row, int) for row in (Meeting, Encounter, Recent))


class Memory(NamedTuple):
    """Tables that are indexed by fingerprints. Their lengths are powers of 2."""

    outcomes: Rows[Outcomes]
    """For the whole game."""
    marks: Small
    """For one level."""
    recent: Rows[Recent]
    encounter: Rows[Encounter]
    meetings: Rows[Meeting]


@inner
def outcomes_of(memory: Memory, name: int) -> Outcomes:
    return memory.outcomes[name & len(memory.outcomes) - 1]


@inner
def marks_of(memory: Memory, sort: int, name: int) -> int:
    return memory.marks[mix(sort, name) & len(memory.marks) - 1] + 0


@inner
def mark(memory: Memory, sort: int, name: int) -> bool:
    """Leave a mark, and say whether it is the first of its name."""
    place = mix(sort, name) & len(memory.marks) - 1
    memory.marks[place] += 1
    return memory.marks[place] == 1


@inner
def _add(memory: Memory, sort: int, name: int, weight: float) -> None:
    encounter = memory.encounter[0]
    if encounter.count < MOST_MEETINGS:
        meeting = memory.meetings[encounter.count]
        meeting.name, meeting.sort, meeting.weight = mix(sort, name), sort, weight
        encounter.count += 1


@inner
def _add_each(
    memory: Memory, scope: Scope, sort: int, salt: int, kinds: int, weights: tuple[float, float]
) -> int:
    """Add a meeting with each of some kinds, whose weight is its rarity, with a floor and a factor.
    Gives a fingerprint of them all."""
    names = 0
    while kinds:
        kind, kinds = scope.kinds[lowest_bit(kinds)], kinds & kinds - 1
        names += mix(sort, kind.name)
        if weights[1] and kind.rarity:
            _add(memory, sort, mix(salt, kind.name), max(kind.rarity, weights[0]) * weights[1])
    return names


@inner
def _dependence(memory: Memory, key: int) -> float:
    """How much a key's effect may depend on what it meets: little if it always has one, and less
    with each try until it has had one."""
    known = outcomes_of(memory, mix(PRESS, key))
    if known.effects == known.tries >= FEW_TRIES:
        return ALWAYS_ACTING
    return 1.0 if known.effects else 1 / (1 + known.tries / FEW_TRIES)


@inner
def meet(tape: Tape, frame: Frame, scope: Scope, memory: Memory, sight: Sight) -> None:
    """List what the action of a step's first frame meets. The last meeting is the whole."""
    encounter, key, me = memory.encounter[0], frame.key, frame.things + sight.avatar
    encounter.count = encounter.kinds = 0
    encounter.place, whole = mix(sight.pose, key), key
    if key == CLICK:
        count = at_point(tape, frame, frame.click_y, frame.click_x, 0)
        top = tape.seen[count - 1] if count else 0
        encounter.kinds = kinds_seen(tape, scope, count, -1) or 1 << EMPTY
        if not scope.is_board[frame.click_y * frame.width + frame.click_x]:
            encounter.kinds = 1
        encounter.place, is_thing = mix(frame.click_y, frame.click_x), int(top >= frame.things)
        whole += _add_each(memory, scope, CLICK_ON, is_thing, encounter.kinds, (COMMON, 1.0))
    elif sight.avatar < 0:
        _add(memory, PRESS, key, 1.0)
    elif sight.facing != NO_WAY:
        encounter.kinds = kinds_along(tape, frame, scope, me, sight.facing, 1)
        _add(memory, PRESS, key, 1.0)
        weights, hands = (0.0, _dependence(memory, key)), 2 * key + (sight.held != 0)
        whole += _add_each(memory, scope, PRESS_AT, hands, encounter.kinds, weights)
        whole = mix(whole, sight.held)
    else:
        here = kinds_along(tape, frame, scope, me, 0, 0)
        whole = _add_each(memory, scope, PRESS, 0, scope.bits[tape.things[me].look], (0.0, 0.0))
        if frame.pointed == NO_WAY:
            for way in range(4):
                encounter.kinds |= kinds_along(tape, frame, scope, me, way, 1)
            _add(memory, PRESS, key, 1.0)
            share = _dependence(memory, key)
            whole += key + _add_each(memory, scope, PRESS_ON, key, here, (0.0, share * PRESSING_ON))
            whole += _add_each(
                memory, scope, PRESS_BY, key, encounter.kinds, (0.0, share * PRESSING_BY)
            )
            encounter.kinds |= here
        else:
            ahead = encounter.kinds = kinds_along(tape, frame, scope, me, frame.pointed, 1)
            whole += _add_each(memory, scope, PRESS_ON, 0, here, (0.0, 0.0))
            whole += _add_each(memory, scope, ENTER, 0, ahead, (0.0, 1.0))
            if ahead & scope.terms[0].moving:
                beyond = kinds_along(tape, frame, scope, me, frame.pointed, 2)
                load = _add_each(memory, scope, PUSH, 0, ahead & scope.terms[0].moving, (0.0, 0.0))
                whole += _add_each(memory, scope, PUSH, load, beyond, (COMMON, PUSHING))
    encounter.count = min(encounter.count, MOST_MEETINGS - 1)
    _add(memory, WHOLE, whole, COMBINING)


@inner
def _circumstance(memory: Memory, sight: Sight, sort: int) -> int:
    if sort == STAGE:
        return sight.stage if sight.facing == NO_WAY else sight.held
    if sort == CONTEXT:
        return sight.context
    place = memory.encounter[0].place
    return place if sort == PLACE else mix(memory.recent[0].history, place)


@inner
def _novelty(memory: Memory, meeting: Meeting, known: Outcomes, sight: Sight) -> float:
    """How new a meeting is, here and now."""
    if not marks_of(memory, LEVEL, meeting.name):
        return (NEW_LEVEL if meeting.sort != WHOLE else 0.0) if known.tries else 1.0
    if meeting.sort == WHOLE or (meeting.sort == PRESS and sight.avatar >= 0):
        return 0.0
    novelty = 0.0
    for sort in range(STAGE, HISTORY + 1):
        if marks_of(memory, sort, mix(meeting.name, _circumstance(memory, sight, sort))):
            continue
        others = max(marks_of(memory, sort, meeting.name), 1)
        if sort <= CONTEXT:
            novelty += (NEW_STAGE if sort == STAGE else NEW_CONTEXT) / others
        elif sort == PLACE:
            novelty += NEW_PLACE / others**0.5
        elif meeting.sort != ENTER or known.effects:
            novelty += NEW_HISTORY / others**0.25
    return novelty


@inner
def doubt_of(memory: Memory) -> float:
    """How likely the laws are to be wrong about the action that has just been met."""
    known = outcomes_of(memory, memory.meetings[memory.encounter[0].count - 1].name)
    return (known.errors + 0.75) / (known.tries + 1) if known.errors or not known.tries else 0.0


@inner
def worth_of(memory: Memory, before: Sight, after: Sight, step: int, is_fresh: bool) -> float:
    """What a step that has never been taken would teach. `step` is its fingerprint, and it is
    fresh if it puts some thing where that has never been."""
    encounter, worth, usual = memory.encounter[0], 0.0, 0.0
    for place in range(encounter.count):
        meeting = memory.meetings[place]
        known, weight = outcomes_of(memory, meeting.name), meeting.weight
        if known.wins and meeting.sort != WHOLE:
            weight = max(weight, known.wins / known.tries)
        elif meeting.sort == CLICK_ON or meeting.sort == PRESS:
            weight = (weight + known.effects * max(weight, 0.3)) / (1 + known.tries)
        elif meeting.sort != ENTER:
            weight *= (1 + known.lessons) / (1 + known.tries)
        weight *= 1 - known.losses / (1 + known.tries)
        if weight > worth:
            worth = max(worth, weight * _novelty(memory, meeting, known, before))
        if meeting.sort == ENTER or (meeting.sort == PRESS_AT and meeting.weight > ALWAYS_ACTING):
            usual = max(usual, meeting.weight * known.effects / (known.tries + 0.5))
    doubt, whole = doubt_of(memory), memory.meetings[encounter.count - 1].name
    if memory.meetings[0].sort == CLICK_ON:
        is_first = not marks_of(memory, PLACE, encounter.place)
        worth = max(worth * encounter.promise**0.5, BUTTON * doubt * encounter.promise * is_first)
    worth += DOUBT * doubt * encounter.promise + AGAIN * (step == memory.recent[0].again)
    if after.digest == before.digest:
        known = outcomes_of(memory, whole)
        if known.effects == known.tries and marks_of(memory, LEVEL, whole) < FEW_TRIES:
            worth += ANOMALY * max(usual, known.tries > 0)
    elif not marks_of(memory, BOARD, after.digest):
        trust = 1 - doubt
        for sort in range(STAGE, CONTEXT + 1):
            if not marks_of(memory, sort, after.stage if sort == STAGE else after.context):
                news = NEW_STAGE if sort == STAGE else NEW_CONTEXT
                worth += news * trust**2 / max(marks_of(memory, sort, 0), 1)
        worth += NEW_BOARD * (2 - min(marks_of(memory, CELL, mix(after.pose, after.context)), 1))
        worth += NEW_CELL * (not marks_of(memory, CELL, after.pose)) + NEW_PIECE * trust * is_fresh
    return worth


@inner
def danger_of(memory: Memory, scope: Scope, before: Sight, after: Sight) -> float:
    """How many actions a step is worth going round by, since its like has lost."""
    danger = 0.0
    for place in range(memory.encounter[0].count):
        name = memory.meetings[place].name
        known = outcomes_of(memory, name)
        if known.losses and known.losses == known.tries:
            danger = max(danger, LAST_RESORT)
        elif known.losses:
            known = outcomes_of(memory, mix(name, before.present))
            danger = max(danger, LIKELY_LOSS * (known.losses / (known.tries + 1)) ** 2)
    for steps in range(CONTACTS):
        kinds = after.contacts[steps]
        while kinds:
            kind, kinds = scope.kinds[lowest_bit(kinds)], kinds & kinds - 1
            known = outcomes_of(memory, mix(CONTACT, mix(kind.name, steps)))
            danger = max(danger, CONTACT_LOSS * known.losses / (known.tries + 1))
    return danger


@inner
def note_board(memory: Memory, sight: Sight) -> None:
    """Mark a board that has really been seen."""
    mark(memory, BOARD, sight.digest)
    mark(memory, CELL, sight.pose)
    mark(memory, CELL, mix(sight.pose, sight.context))
    for sort in range(STAGE, CONTEXT + 1):
        if mark(memory, sort, sight.stage if sort == STAGE else sight.context):
            mark(memory, sort, 0)


@inner
def note_step(
    memory: Memory, scope: Scope, sights: tuple[Sight, Sight, Sight], won: bool, lost: bool
) -> bool:
    """Count the real step that has just been met, given the boards before it, as it was expected to
    leave it, and after it. Says whether the laws got it wrong in a way that matters."""
    (before, guess, after), encounter, recent = sights, memory.encounter[0], memory.recent[0]
    has_walked = after.pose == guess.pose != before.pose
    is_wrong = guess.digest != after.digest and not has_walked
    has_acted = after.digest != before.digest or after.context != before.context
    is_fruitful = not marks_of(memory, CONTEXT, after.context)
    event, is_pressed = 0, memory.meetings[0].sort == PRESS and before.avatar >= 0
    key_loses = is_pressed and outcomes_of(memory, memory.meetings[0].name).tries == (
        outcomes_of(memory, memory.meetings[0].name).losses
    )
    for place in range(encounter.count):
        meeting = memory.meetings[place]
        known, staged = (
            outcomes_of(memory, meeting.name),
            outcomes_of(memory, mix(meeting.name, before.present)),
        )
        known.tries, known.effects = known.tries + 1, known.effects + has_acted
        known.lessons, known.errors = (
            known.lessons + (is_fruitful or is_wrong),
            known.errors + is_wrong,
        )
        known.losses, known.wins = known.losses + lost, known.wins + won
        if known.losses:
            staged.tries, staged.losses = staged.tries + 1, staged.losses + lost
        mark(memory, LEVEL, meeting.name)
        for sort in range(STAGE, HISTORY + 1):
            is_new = mark(memory, sort, mix(meeting.name, _circumstance(memory, before, sort)))
            if is_new and not (sort == CONTEXT and is_fruitful):
                mark(memory, sort, meeting.name)
        if meeting.sort == ENTER and not is_fruitful:
            mark(memory, STAGE, mix(meeting.name, after.stage))
        if (
            meeting.weight >= EVENTFUL
            and meeting.sort != PRESS
            and (has_acted or meeting.sort != ENTER)
        ):
            event = mix(meeting.name, encounter.place)
    if event:
        recent.history, recent.event = mix(recent.event, event), event
    for steps in range(0 if key_loses else CONTACTS):
        kinds = guess.contacts[steps]
        while kinds:
            kind, kinds = scope.kinds[lowest_bit(kinds)], kinds & kinds - 1
            known = outcomes_of(memory, mix(CONTACT, mix(kind.name, steps)))
            known.tries, known.losses = known.tries + 1, known.losses + lost
        if guess.contacts[steps] and lost:
            break  # The nearest things take the blame.
    mark(memory, PLACE, encounter.place)
    if memory.meetings[0].sort == CLICK_ON and (has_acted or won):
        recent.clickable |= encounter.kinds
    note_board(memory, after)
    return is_wrong
