"""What the aspects, the attributes and the facts of the language mean."""

from ..boards.drawing import covers
from ..compiled import inner
from ..language.words import MOST_LEFT, NONE, Aspect, Attribute, Fact, Verb
from .tape import Frame, Small, Tape
from .views import at_point


@inner
def fact_of(frame: Frame, way: int, fact: int) -> int:
    """A fact of the moment, other than a count."""
    if fact == Fact.COUNT.value:
        return NONE
    if fact >= Fact.PHASE.value:
        return frame.clock % (fact - Fact.PHASE.value + 2)
    if fact == Fact.LEVEL.value:
        return frame.level
    if fact == Fact.LAST_KEY.value:
        return frame.last_key
    if fact == Fact.ACTIONS_LEFT.value:
        return frame.actions_left if frame.actions_left < MOST_LEFT else NONE
    if fact >= Fact.WAY.value:
        return way if fact == Fact.WAY.value else way & 1
    if fact == Fact.TICK.value:
        return frame.tick if frame.stage == Verb.MOVE.value else NONE
    if frame.tick or (fact != Fact.KEY.value and frame.pointed < 0):
        return NONE
    if fact == Fact.POINTING.value:
        turn = (frame.pointed - way) & 3
        return 1 if turn & 1 else turn
    return frame.key if fact == Fact.KEY.value else 1


@inner
def attribute_of(tape: Tape, facings: Small, row: int, way: int, attribute: int) -> int:
    """An attribute of a row. `facings` has the way that each kind is known to face, or -1."""
    thing = tape.things[row]
    look = tape.looks[thing.look]
    if attribute >= Attribute.KIND.value or attribute <= Attribute.FAMILY.value:
        return look.attributes[attribute]
    if look.layer < 0:
        return NONE
    if attribute == Attribute.FACING.value:
        kind = look.attributes[Attribute.KIND.value]
        turn = facings[kind] if 0 <= kind < len(facings) and facings[kind] >= 0 else look.turn
        return (turn - way) & 3 if turn >= 0 else NONE
    if attribute == Attribute.HOME.value:
        return thing.home
    return thing.y if attribute == Attribute.ROW.value else thing.x


@inner
def has_aspect(tape: Tape, frame: Frame, row: int, way: int, aspect: int) -> bool:
    """Whether a row has an aspect. After the moves, `GOING` is asked of the frames of the ticks,
    and `WAS` of the first. Asking for `BARE` spoils `tape.seen`."""
    thing, is_tick = tape.things[row], frame.stage == Verb.MOVE.value
    if aspect == Aspect.IS.value or aspect == Aspect.WAS.value:
        return not thing.is_gone
    if aspect == Aspect.HEADS.value:
        return thing.heading == way
    look = tape.looks[thing.look]
    if aspect == Aspect.CLICKED.value:
        v, u = frame.click_y - thing.y, frame.click_x - thing.x
        return frame.click_y >= 0 and covers(tape.pixels, look, v, u)
    if aspect == Aspect.BARE.value:
        y, x, is_bare = thing.y + look.height // 2, thing.x + look.width // 2, True
        for place in range(at_point(tape, frame, y, x, 0)):
            is_bare &= tape.looks[tape.things[tape.seen[place]].look].layer <= look.layer
        return is_bare
    if aspect == Aspect.CAME.value or aspect == Aspect.CAME_ANY_WAY.value:
        ways = (1 << thing.came + 1) >> 1 if is_tick else thing.moved
    else:
        ways = (1 << (thing.going if is_tick else thing.went) + 1) >> 1
    return (ways >> way & 1 if aspect <= Aspect.CAME.value else ways) != 0


@inner
def frames_asked(frame: Frame, number: int, aspect: int) -> tuple[int, int]:
    """The first frame in which to look for an aspect, and the one after the last."""
    leaves = aspect == Aspect.GOING.value or aspect == Aspect.GOING_ANY_WAY.value
    if leaves and frame.stage != Verb.MOVE.value:
        return frame.first, number - (2 if frame.stage == Verb.PAY.value else 1)
    return (frame.first, frame.first + 1) if aspect == Aspect.WAS.value else (number, number + 1)
