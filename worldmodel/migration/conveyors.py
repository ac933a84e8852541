"""Translates conveyors. They shifted the pixels in a box, and today's laws shift whole things."""

from ..language.laws import EDGE_LAYER, Effect
from ..language.words import BACKDROP_LAYER, WAYS, Attribute, Fact, LookSource, Site, Verb, View
from ..reading.parsing import SPRITE_LAYER
from .formulas import all_of, denied, fact, seen
from .nouns import Place
from .places import EVERY, in_box
from .subjects import OlderThings
from .translator import Case


def conveyed(step: Place, first: Place, last: Place, older: OlderThings) -> list[Case]:
    """Translate a conveyor that shifts the box between two corners by one step.

    A law knows only a patch's top left corner. So a patch that may reach beyond the end of the belt
    at which things come on is copied without being erased, and grows.
    """
    (y, x), (top, left), (bottom, right) = step, first, last
    heading = (y > 0) - (y < 0), (x > 0) - (x < 0)
    if heading not in WAYS:
        raise ValueError("it is not along an axis")
    rows, columns = range(top - y, bottom - y), range(left - x, right - x)
    is_on, is_in = (
        in_box(View.SELF, rows, columns),
        in_box(View.SELF, range(top, bottom), range(left, right)),
    )
    is_small = seen(View.AROUND, Attribute.ANY)  # Scenery sees nothing around it.
    if older.ground is None:
        is_figure, erased = (
            is_small,
            Effect(Verb.PUT, BACKDROP_LAYER, LookSource.TINTED_LIKE, View.AROUND),
        )
    else:
        is_figure = denied(older.coloured(View.SELF, [older.ground]))
        erased = Effect(Verb.PUT, BACKDROP_LAYER, LookSource.TINTED, (BACKDROP_LAYER, older.ground))
    kept = Effect(Verb.PUT, BACKDROP_LAYER, LookSource.OWN, None, Site.CORNER)
    copied = kept._replace(offset=step)
    if min(step) < 0:
        at_edge = seen(View.BEHIND, Attribute.LAYER, EDGE_LAYER)
        ends = all_of([fact(Fact.WAY, WAYS.index(heading)), is_small, denied(at_edge)])
        changes = (kept, is_on), (erased, all_of([is_in, ends])), (copied, is_on)
    else:
        in_lane = in_box(View.SELF, EVERY if y else rows, EVERY if x else columns)
        not_past = in_box(View.SELF, range(rows.stop), range(columns.stop))
        is_off = all_of([in_lane, denied(is_on)])
        changes = (erased, is_in), (copied, all_of([in_lane, not_past])), (kept, is_off)
    cases = [Case(effect, all_of([where, is_figure])) for effect, where in changes]
    return [*cases, Case(copied._replace(verb=Verb.BECOME, layer=SPRITE_LAYER), is_on)]
