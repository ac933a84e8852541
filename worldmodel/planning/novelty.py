"""What an imagined step would teach, going by the real steps that were like it.

A meeting is worth trying once, and is worth less in each new circumstance.
"""

from ..compiled import inner
from ..grids import CLICK
from ..language.words import NO_WAY
from ..running.tape import Frame, Tape
from ..running.views import at_point
from .kit import (
    EMPTY,
    FAR,
    MOST_KINDS,
    SurveyKit,
    Synopsis,
    kinds_along,
    kinds_seen,
    lowest_bit,
    mix,
)
from .notebook import (
    BARREN,
    BOARD,
    CELL,
    CLICK_ON,
    CONTEXT,
    ENTER,
    HISTORY,
    LEVEL,
    MOST_MEETINGS,
    PLACE,
    PRESS,
    PRESS_AT,
    PRESS_BY,
    PRESS_ON,
    PUSH,
    STAGE,
    VISIT,
    WHOLE,
    Meeting,
    Notebook,
    Outcomes,
    mark,
    marks_of,
    outcomes_of,
)
from .risks import note_risks, note_site

# What things are worth, where 1 is meeting a rare kind of thing for the first time
PUSHING, PRESSING_ON, PRESSING_BY, COMBINING = 0.7, 0.7, 0.4, 0.1
TRANSFER = 2.5
"""The first try on some kind of a key that has acted on another, with hands as full or empty."""
MOST_WORTH = 3.0
"""No experiment is worth more."""
COMMON = 0.2
"""The least for a click on anything, or a push into it."""
NEW_LEVEL, NEW_STAGE, NEW_CONTEXT, NEW_PLACE, NEW_HISTORY = 0.4, 0.6, 0.2, 0.15, 0.035
"""A known meeting in a new circumstance. Its history is the last two events."""
NEW_PIECE, NEW_CELL, NEW_BOARD = 0.08, 0.02, 0.004
"""A thing where it has never been, the avatar where it has never been, and any new board."""
NEW_VISIT = 0.3
"""Entering a rare thing for the first time in a life, since all its like may have to be visited."""
DOUBT, BUTTON, ANOMALY, AGAIN = 0.03, 0.4, 0.5, 0.3
"""A step that the laws may get wrong; a first click of that sort; a step that they expect to be
idle although its like has acted; and the repetition of one that has done something unforeseen."""
FEW_TRIES, ALWAYS_ACTING, EVENTFUL = 4, 0.1, 0.5


@inner
def _add(notebook: Notebook, sort: int, name: int, weight: float) -> None:
    encounter = notebook.encounter[0]
    if encounter.count < MOST_MEETINGS:
        meeting = notebook.meetings[encounter.count]
        meeting.name, meeting.sort, meeting.weight = mix(sort, name), sort, weight
        encounter.count += 1


@inner
def _add_each(
    notebook: Notebook,
    kit: SurveyKit,
    sort: int,
    salt: int,
    kinds: int,
    weights: tuple[float, float],
) -> int:
    """Add a meeting with each of some kinds, whose weight is its rarity, with a floor and a factor.
    Gives a fingerprint of them all."""
    names = 0
    while kinds:
        kind, kinds = kit.kinds[lowest_bit(kinds)], kinds & kinds - 1
        names += mix(sort, kind.name)
        if weights[1] and kind.rarity:
            _add(notebook, sort, mix(salt, kind.name), max(kind.rarity, weights[0]) * weights[1])
    return names


@inner
def _dependence(notebook: Notebook, key: int, is_idle: bool) -> float:
    """How much a key's effect may depend on what it meets: little if it always has one, and less
    with each try until it has had one."""
    known = outcomes_of(notebook, mix(PRESS, key))
    if is_idle:
        return ALWAYS_ACTING / (1 + known.tries / FEW_TRIES)
    if known.effects == known.tries >= FEW_TRIES:
        return ALWAYS_ACTING
    return 1.0 if known.effects else (1 + known.tries / FEW_TRIES) ** -1.5


@inner
def meet(tape: Tape, frame: Frame, kit: SurveyKit, notebook: Notebook, synopsis: Synopsis) -> None:
    """List what the action of a step's first frame meets. The last meeting is the whole."""
    encounter, key, me = notebook.encounter[0], frame.key, frame.things + synopsis.avatar
    encounter.count = encounter.kinds = 0
    encounter.place, whole = mix(synopsis.pose, key), key
    is_idle = 0 <= key < MOST_KINDS and kit.terms[0].idle_keys >> key & 1 != 0
    if key == CLICK:
        count = at_point(tape, frame, frame.click_y, frame.click_x, 0)
        top = tape.seen[count - 1] if count else 0
        encounter.kinds = kinds_seen(tape, kit, count, -1) or 1 << EMPTY
        if not kit.is_board[frame.click_y * frame.width + frame.click_x]:
            encounter.kinds = 1
        encounter.place, is_thing = mix(frame.click_y, frame.click_x), int(top >= frame.things)
        whole += _add_each(notebook, kit, CLICK_ON, is_thing, encounter.kinds, (COMMON, 1.0))
    elif synopsis.avatar < 0:
        _add(notebook, PRESS, key, 1.0)
    elif synopsis.facing != NO_WAY:
        encounter.kinds = kinds_along(tape, frame, kit, me, synopsis.facing, 1)
        hands = key + FAR * (synopsis.held != 0)
        _add(notebook, PRESS, hands, 1.0)
        weights = 0.0, _dependence(notebook, hands, is_idle)
        if kit.terms[0].guessed_ways >> synopsis.facing & 1:
            hands += 2 * FAR * (1 + synopsis.facing)
            encounter.kinds |= kinds_along(tape, frame, kit, me, synopsis.facing ^ 2, 1)
        whole += _add_each(notebook, kit, PRESS_AT, hands, encounter.kinds, weights)
        whole = mix(whole, synopsis.held)
    else:
        here = kinds_along(tape, frame, kit, me, 0, 0)
        whole = _add_each(notebook, kit, PRESS, 0, kit.bits[tape.things[me].look], (0.0, 0.0))
        if frame.pointed == NO_WAY:
            for way in range(4):
                encounter.kinds |= kinds_along(tape, frame, kit, me, way, 1)
            _add(notebook, PRESS, key, 1.0)
            share = _dependence(notebook, key, is_idle)
            whole += key + _add_each(notebook, kit, PRESS_ON, key, here, (0.0, share * PRESSING_ON))
            whole += _add_each(
                notebook, kit, PRESS_BY, key, encounter.kinds, (0.0, share * PRESSING_BY)
            )
            encounter.kinds |= here
        else:
            ahead = encounter.kinds = kinds_along(tape, frame, kit, me, frame.pointed, 1)
            whole += _add_each(notebook, kit, PRESS_ON, 0, here, (0.0, 0.0))
            whole += _add_each(notebook, kit, ENTER, 0, ahead, (0.0, 1.0))
            if ahead & kit.terms[0].moving:
                beyond = kinds_along(tape, frame, kit, me, frame.pointed, 2)
                load = _add_each(notebook, kit, PUSH, 0, ahead & kit.terms[0].moving, (0.0, 0.0))
                whole += _add_each(notebook, kit, PUSH, load, beyond, (COMMON, PUSHING))
    encounter.count = min(encounter.count, MOST_MEETINGS - 1)
    _add(notebook, WHOLE, whole, COMBINING)


@inner
def _circumstance(notebook: Notebook, synopsis: Synopsis, sort: int) -> int:
    if sort == STAGE:
        return synopsis.stage if synopsis.facing == NO_WAY else synopsis.held
    if sort == CONTEXT:
        return synopsis.context
    place = notebook.encounter[0].place
    return place if sort == PLACE else mix(notebook.recent[0].history, place)


@inner
def _novelty(
    notebook: Notebook, meeting: Meeting, known: Outcomes, synopsis: Synopsis, curiosity: float
) -> float:
    """How new a meeting is, here and now. A door is worth trying at each stage, however little
    `curiosity` there is."""
    if not known.tries:
        return TRANSFER if meeting.sort == PRESS_AT and meeting.weight >= 1 else 1.0
    if not marks_of(notebook, LEVEL, meeting.name):
        is_press = meeting.sort == PRESS_ON or meeting.sort == PRESS_BY
        return 0.0 if meeting.sort == WHOLE else NEW_LEVEL * (curiosity if is_press else 1.0)
    if meeting.sort == WHOLE or (meeting.sort == PRESS and synopsis.avatar >= 0):
        return 0.0
    novelty = 0.0
    for sort in range(STAGE, HISTORY + 1):
        if marks_of(notebook, sort, mix(meeting.name, _circumstance(notebook, synopsis, sort))):
            continue
        others = max(marks_of(notebook, sort, meeting.name), 1)
        if sort == STAGE:
            novelty += (1.0 if meeting.sort == ENTER else curiosity) * NEW_STAGE / others
        elif sort == CONTEXT:
            novelty += curiosity * NEW_CONTEXT / others
        elif sort == PLACE:
            novelty += curiosity * NEW_PLACE / others**0.5
        elif meeting.sort != ENTER or known.effects:
            novelty += curiosity * NEW_HISTORY / others**0.25
    return novelty


@inner
def doubt_of(notebook: Notebook) -> float:
    """How likely the laws are to be wrong about the action that has just been met."""
    known = outcomes_of(notebook, notebook.meetings[notebook.encounter[0].count - 1].name)
    return (known.errors + 0.75) / (known.tries + 1) if known.errors or not known.tries else 0.0


@inner
def zest_of(notebook: Notebook) -> float:
    """What is left of the wish to settle that doubt, after the tries on this level that have put
    nothing in a new place."""
    whole = notebook.meetings[notebook.encounter[0].count - 1].name
    return notebook.encounter[0].promise / (1 + marks_of(notebook, BARREN, whole) / FEW_TRIES)


@inner
def _worth_of_board(notebook: Notebook, board: Synopsis, trust: float) -> float:
    """What it is worth to reach a board that has never been seen."""
    worth = NEW_BOARD * (2 - min(marks_of(notebook, CELL, mix(board.pose, board.context)), 1))
    for sort in range(STAGE, CONTEXT + 1):
        if not marks_of(notebook, sort, board.stage if sort == STAGE else board.context):
            news = NEW_STAGE if sort == STAGE else NEW_CONTEXT
            worth += news * trust**2 / max(marks_of(notebook, sort, 0), 1)
    is_new_cell = not marks_of(notebook, CELL, board.pose)
    return worth + NEW_CELL * is_new_cell + NEW_PIECE * trust * board.is_fresh


@inner
def visit_of(notebook: Notebook, synopsis: Synopsis) -> int:
    """A fingerprint of the avatar's being in some place in this life, and at this stage."""
    return mix(mix(notebook.recent[0].life, synopsis.pose), synopsis.stage)


@inner
def worth_of(
    notebook: Notebook,
    before: Synopsis,
    after: Synopsis,
    step: int,
    curiosity: float,
) -> float:
    """What a step that has never been taken would teach. `step` is its fingerprint."""
    encounter, worth, usual = notebook.encounter[0], 0.0, 0.0
    for place in range(encounter.count):
        meeting = notebook.meetings[place]
        known, weight = outcomes_of(notebook, meeting.name), meeting.weight
        if known.wins and meeting.sort != WHOLE:
            weight = max(weight, known.wins / known.tries)
        elif meeting.sort == CLICK_ON or meeting.sort == PRESS:
            weight = (weight + known.effects * max(weight, 0.3)) / (1 + known.tries)
        elif meeting.sort != ENTER:
            weight *= (1 + known.lessons) / (1 + known.tries)
        weight *= 1 - known.losses / (1 + known.tries)
        if weight * TRANSFER > worth:
            worth = max(worth, weight * _novelty(notebook, meeting, known, before, curiosity))
        is_visit = meeting.sort == ENTER and weight >= EVENTFUL and after.pose != before.pose
        if is_visit and not marks_of(notebook, VISIT, visit_of(notebook, after)):
            visits = marks_of(notebook, CELL, after.pose) / FEW_TRIES
            worth = max(worth, NEW_VISIT * weight / (1 + visits))
        if meeting.sort == ENTER or (meeting.sort == PRESS_AT and meeting.weight > ALWAYS_ACTING):
            usual = max(usual, meeting.weight * known.effects / (known.tries + 0.5))
    doubt, whole = doubt_of(notebook), notebook.meetings[encounter.count - 1].name
    if notebook.meetings[0].sort == CLICK_ON:
        is_first = not marks_of(notebook, PLACE, encounter.place)
        firsts = outcomes_of(notebook, mix(PLACE, whole))  # Each button may have its own law.
        chance = max(doubt, (firsts.errors + 0.5) / (firsts.tries + 1))
        worth = max(worth * encounter.promise**0.5, BUTTON * chance * encounter.promise * is_first)
    worth += DOUBT * doubt * zest_of(notebook) + AGAIN * (step == notebook.recent[0].again)
    if after.calm == before.calm:
        known = outcomes_of(notebook, whole)
        if known.effects == known.tries and marks_of(notebook, LEVEL, whole) < FEW_TRIES:
            worth += ANOMALY * max(usual, known.tries > 0)
    elif not marks_of(notebook, BOARD, after.calm):
        worth += curiosity * _worth_of_board(notebook, after, 1 - doubt)
    return worth


@inner
def note_board(notebook: Notebook, synopsis: Synopsis) -> None:
    """Mark a board that has really been seen."""
    mark(notebook, BOARD, synopsis.calm)
    mark(notebook, CELL, synopsis.pose)
    mark(notebook, VISIT, visit_of(notebook, synopsis))
    mark(notebook, CELL, mix(synopsis.pose, synopsis.context))
    for sort in range(STAGE, CONTEXT + 1):
        if mark(notebook, sort, synopsis.stage if sort == STAGE else synopsis.context):
            mark(notebook, sort, 0)


@inner
def note_step(
    notebook: Notebook,
    kit: SurveyKit,
    synopses: tuple[Synopsis, Synopsis, Synopsis],
    won: bool,
    lost: bool,
) -> bool:
    """Count the real step that has just been met, given the boards before it, as it was expected to
    leave it, and after it. Says whether the laws got it wrong in a way that matters."""
    (before, guess, after), encounter, recent = synopses, notebook.encounter[0], notebook.recent[0]
    has_walked = after.pose == guess.pose != before.pose
    is_wrong = guess.calm != after.calm and not has_walked
    has_acted = after.calm != before.calm or after.context != before.context
    is_fruitful = not marks_of(notebook, CONTEXT, after.context)
    event, is_pressed = 0, notebook.meetings[0].sort == PRESS and before.avatar >= 0
    first = outcomes_of(notebook, notebook.meetings[0].name)
    key_loses = is_pressed and first.tries == first.losses
    for place in range(encounter.count):
        meeting = notebook.meetings[place]
        known, staged = (
            outcomes_of(notebook, meeting.name),
            outcomes_of(notebook, mix(meeting.name, before.present)),
        )
        known.tries, known.effects = known.tries + 1, known.effects + has_acted
        known.lessons, known.errors = (
            known.lessons + (is_fruitful or is_wrong),
            known.errors + is_wrong,
        )
        known.losses, known.wins = known.losses + lost, known.wins + won
        if known.losses:
            staged.tries, staged.losses = staged.tries + 1, staged.losses + lost
        mark(notebook, LEVEL, meeting.name)
        for sort in range(STAGE, HISTORY + 1):
            is_new = mark(notebook, sort, mix(meeting.name, _circumstance(notebook, before, sort)))
            if is_new and not (sort == CONTEXT and is_fruitful):
                mark(notebook, sort, meeting.name)
        if meeting.sort == ENTER and not is_fruitful:
            mark(notebook, STAGE, mix(meeting.name, after.stage))
        if (
            meeting.weight >= EVENTFUL
            and meeting.sort != PRESS
            and (has_acted or meeting.sort != ENTER)
        ):
            event = mix(meeting.name, encounter.place)
    if event:
        recent.history, recent.event = mix(recent.event, event), event
    if not key_loses:
        note_risks(notebook, kit, synopses, lost)
    if mark(notebook, PLACE, encounter.place):
        firsts = outcomes_of(notebook, mix(PLACE, notebook.meetings[encounter.count - 1].name))
        firsts.tries, firsts.errors = firsts.tries + 1, firsts.errors + is_wrong
    if not after.is_fresh and marks_of(notebook, CELL, after.pose):
        mark(notebook, BARREN, notebook.meetings[encounter.count - 1].name)
    note_site(notebook, before, guess, lost)
    if notebook.meetings[0].sort == CLICK_ON and (has_acted or won):
        recent.clickable |= encounter.kinds
    note_board(notebook, after)
    return is_wrong
