"""What each control has moved, and what can be pushed: the memory on which drift draws."""

from collections.abc import Iterator

from ..scenery import Scenery
from ..view import View
from .guess import ARROWS, control
from .habits import Found, Habit, find_all, presume
from .sprite import Sprite

REMEMBERED = 6


class Repertoire:
    """A precedent is the habits of the bodies that one control has moved together."""

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._precedents: dict[int, list[list[Habit]]] = {}
        self._loads: dict[int, Sprite] = {}

    def begin_level(self) -> None:
        """Keep the loads and what the arrows do. A larger grid is drawn to a smaller scale."""
        self._precedents = {key: was for key, was in self._precedents.items() if key in ARROWS}
        latest = [habit for was in self._precedents.values() for habit in was[0]]
        surest = max(latest, key=lambda habit: habit.confirmed, default=None)
        if surest is not None and (scale := surest.sprite.scale_in(self._scenery.first)) != 1:
            self._loads = {colours: load.scaled(scale) for colours, load in self._loads.items()}
            for was in self._precedents.values():
                was[:] = [[habit.scaled(scale) for habit in habits] for habits in was]
        for load in self._loads.values():
            self._scenery.expect_pushing(load.lead, load.colours)

    def remember(self, name: int, habits: list[Habit]) -> None:
        others = [was for was in self._precedents.pop(name, []) if _cast(was) != _cast(habits)]
        self._precedents[name] = [habits, *others][:REMEMBERED]

    def remember_load(self, load: Sprite) -> None:
        self._loads[load.colours] = load
        self._scenery.expect_pushing(load.lead, load.colours)

    def forget_load(self, load: Sprite) -> None:
        self._loads.pop(load.colours, None)

    def expected(self, view: View, action: int) -> list[Found]:
        """The bodies of the first precedent whose bodies are here."""
        fixtures = None
        for habits in self._candidates(view, action):
            fixtures = self._scenery.fixtures(view) if fixtures is None else fixtures
            if found := find_all(view, habits, fixtures):
                return [body.laden(view, list(self._loads.values())) for body in found]
        return []

    def _candidates(self, view: View, action: int) -> Iterator[list[Habit]]:
        """A control's precedents, latest first, and then those presumed from the other arrows."""
        yield from self._precedents.get(control(view, action), [])
        for key in reversed(self._precedents) if action in ARROWS else ():
            if key in ARROWS and key != action:
                for habits in self._precedents[key][:2]:
                    yield presume(habits, ARROWS[key], ARROWS[action])


def _cast(habits: list[Habit]) -> list[tuple[int, int]]:
    """Who takes part, roughly."""
    return sorted((habit.sprite.colours, len(habit.sprite.cells) // 8) for habit in habits)
