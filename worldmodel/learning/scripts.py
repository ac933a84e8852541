"""Finds a real step's *script*: the moves that are taken to have happened, as rows (tick, thing,
way). The laws' own are kept wherever they fit."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ..boards.board import HEADING, LOOK, Board
from ..grids import Ending
from ..language.words import Attribute
from ..running.engine import Engine, Guess
from ..running.outcomes import MOST_COURSES, Courses, differences
from ..running.reel import Moment
from ..running.tape import Small
from .alignment import Aligner, Leanings, Routes
from .families import Families


class Forecast(NamedTuple):
    """What the laws make of a step."""

    guess: Guess
    script: Small
    is_luck: bool = False
    """Whether it is just what has happened, although the laws thought something else likelier."""


def closest_forecast(
    engine: Engine, before: Board, moment: Moment, after: Board, outcome: tuple[Ending, int]
) -> Forecast:
    """The step that the laws allow which is most like a real one, with its ending and reward."""
    if not engine.has_chance:
        return Forecast(engine.imagine(before, moment), engine.script())
    found = list[int]()

    def misses(guess: Guess) -> int:
        found.append(differences(guess.board, after) + ((guess.ending, guess.reward) != outcome))
        return found[-1]

    course = Courses(engine, before, moment, misses).closest(MOST_COURSES)
    return Forecast(course.guess, engine.script(), found[0] > course.misses == 0)


def _aligner(engine: Engine, families: Families, before: Board, moment: Moment) -> Aligner:
    looks, has_chance, leanings = engine.compiler.catalogue.rows, engine.has_chance, None
    far_ways = range(4) if moment.is_layered or has_chance else [moment.pointed]
    if moment.is_layered:
        # Where there is chance, a thing may be put anywhere.
        steppers, kinds = families.habits.steppers(), looks["attributes"][:, Attribute.KIND]
        fleeting = steppers if has_chance else families.habits.fleeting()
        usual = (np.isin(kinds, [*some]) for some in (steppers, fleeting))
        leanings = Leanings(before.backdrop.pixels.shape, *usual)
    strides = moment.stride or 1, moment.pointed, far_ways
    return Aligner(looks, families.of_looks, *strides, leanings, has_chance)


def script_of(
    engine: Engine,
    families: Families,
    still: Collection[int],
    step: tuple[Board, Moment, Board],
    forecast: Forecast,
) -> Small:
    """The script of a step from one board to another. The kinds that are `still` never move."""
    (before, moment, after), guessed = step, forecast.guess.board.things
    looks, foreseen = engine.compiler.catalogue.rows, dict[int, list[int]]()
    for _, thing, way in forecast.script.tolist():
        foreseen.setdefault(thing, []).append(way)
    aligner = _aligner(engine, families, before, moment)
    routes: Routes = {}
    was, now, expected = (
        looks["layer"][t[:, LOOK]] for t in (before.things, after.things, guessed)
    )
    may_move = ~np.isin(looks["attributes"][before.things[:, LOOK], Attribute.KIND], [*still])
    for layer in np.unique(was[may_move]).tolist():
        own, new = np.flatnonzero(was == layer).tolist(), after.things[now == layer]
        found = {place: foreseen[thing] for place, thing in enumerate(own) if thing in foreseen}
        if not np.array_equal(new[:, :HEADING], guessed[expected == layer, :HEADING]):
            found = aligner.routes(before.things[own], new, found) if moment.stride else {}
        routes |= {own[place]: route for place, route in found.items() if may_move[own[place]]}
    moves = [(tick, thing, way) for thing, r in routes.items() for tick, way in enumerate(r)]
    return np.array(sorted(moves), np.int32).reshape(-1, 3)
