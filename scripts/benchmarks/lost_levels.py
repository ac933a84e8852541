"""Why the `worldmodel` player loses levels of PuzzleScript games.

python -m rulegym.scripts.benchmarks.lost_levels [GAME ...] [--every N] [--seed N]

The player meets each game as in `rulegym benchmark puzzlescript`. When it runs out of actions on a
level, a copy of it is given the game's real win condition and a long search from the level's start.
Any plan that it finds is tried in the real engine. The player itself is told nothing.
"""

import json
from collections import Counter
from contextlib import closing
from copy import deepcopy
from enum import StrEnum
from typing import Annotated

import typer

from ...agents.players.settings import SETTINGS
from ...agents.players.worldmodel import WorldModelPlayer
from ...envs.puzzlescript import PuzzleScriptEnv
from ...envs.puzzlescript.engine import ScriptEngine, find_engine
from ...envs.puzzlescript.files import find_game, read_game
from ...eval.benchmarks.definitions import load_suite
from ...eval.benchmarks.protocols.courses import CourseWrapper
from ...eval.players.playing import Tally, play
from ...eval.runs.tables import print_table
from ...worldmodel.grids import Action
from ...worldmodel.language.goals import Clause, Goal, Quantifier
from ...worldmodel.language.laws import Test, naming
from ...worldmodel.language.pictures import Picture
from ...worldmodel.planning.queries import Query
from ...worldmodel.planning.tree import FIRST_GOAL

LEVELS, ACTIONS, KEYS, SECONDS = 5, 200, 5, 20
WORK = 100_000_000
"""For the search with the real win condition. It takes a few seconds."""
_WIN_CONDITIONS = """JSON.stringify(state.winconditions.map(([sort, ...masks]) => [
  sort, ...masks.slice(0, 2).map(mask => state.idDict.flatMap((_, id) => mask.get(id) ? [id] : []))
]))"""


class Fate(StrEnum):
    """What has become of a level."""

    WON = "won"
    WRONG_LAWS = "the laws were wrong"
    NOT_PROPOSED = "the goal was never proposed"
    NOT_TRIED = "it was proposed and not tried"
    NOT_REACHED = "search did not reach it"
    OUT_OF_ACTIONS = "the budget ran out"


class Referee(ScriptEngine):
    """An engine that tells its game's win condition."""

    def goal(self) -> Goal:
        """The win condition, which is empty if the game is won only by a rule."""
        clauses = []
        for sort, subject, other in json.loads(str(self._context.eval(_WIN_CONDITIONS))):
            names_other = any(thing.layer and thing.bit not in other for thing in self.game.objects)
            others = self._kind(other) if names_other and self._is_above_ground(other) else None
            clauses.append(Clause(Quantifier(sort + 1), self._kind(subject), others))
        return (*clauses,)

    def _is_above_ground(self, bits: list[int]) -> bool:
        return any(
            thing.bit in bits and thing.name.lower() != "background" for thing in self.game.objects
        )

    def _kind(self, bits: list[int]) -> Test:
        layers = self.game.layers
        cells = (
            tuple(number * (channel == layer) for channel in range(len(layers)))
            for layer, things in enumerate(layers)
            for number, thing in enumerate(things, 1)
            if thing.bit in bits
        )
        return naming(True, frozenset(map(Picture.dot, cells)))

    def is_won_by(self, level: int, actions: tuple[Action, ...]) -> bool:
        """Whether some actions win a level from its start."""
        self.start(self.game.levels[level], 0)
        return any(self.press(action.key).won for action in actions)


def cause_of_loss(player: WorldModelPlayer, referee: Referee, level: int) -> Fate:
    """Why a player has not won the level that it is on."""
    twin = deepcopy(player)
    planner, goal = twin.planner, referee.goal()
    twin.model.reset(planner.searcher.first.grid)
    if not goal:
        return Fate.WRONG_LAWS if planner.standing.is_unreliable else Fate.NOT_PROPOSED
    offers = dict.fromkeys(map(Action, range(KEYS)), 1.0)
    found = planner.searcher.search(
        Query(offers, WORK, [goal], SETTINGS.greed, SETTINGS.haste, 1.0, ends=FIRST_GOAL)
    )
    if (trail := found.trails.get(goal)) is None:
        is_wrong = found.is_exhausted or planner.standing.is_unreliable
        return Fate.WRONG_LAWS if is_wrong else Fate.NOT_REACHED
    if not referee.is_won_by(level, trail.actions):
        return Fate.WRONG_LAWS
    beliefs, guesses = planner.hypotheses.ranked(is_map=False)
    ways = planner.searcher.search(Query(trail.actions, WORK, [goal, *beliefs, *guesses])).trails
    right = [g for g in (*beliefs, *guesses) if g in ways and ways[g].actions == trail.actions]
    pursuits = [
        planner.pursuer.pursuits[each] for each in right if planner.pursuer.pursuits[each].searches
    ]
    if not pursuits:
        return Fate.NOT_TRIED if right else Fate.NOT_PROPOSED
    return Fate.OUT_OF_ACTIONS if any(each.was_reached for each in pursuits) else Fate.NOT_REACHED


def fates_of(game: str, seed: int = 0, actions: int = ACTIONS) -> list[Fate]:
    """Play a game, and say what has become of each of its first levels."""
    clone, player, fates = find_engine(None), WorldModelPlayer(), list[Fate]()
    referee = Referee(clone, read_game(find_game(game, clone)), game, SECONDS)
    env = PuzzleScriptEnv(game, advance=False, levels=LEVELS, must_settle=False)
    player.seed(seed)
    with closing(referee), closing(CourseWrapper(env, LEVELS, actions)) as course:

        def note_fate(_: Tally) -> bool:
            if course.passed > len(fates):
                has_won = course.wins > fates.count(Fate.WON)
                fates.append(Fate.WON if has_won else cause_of_loss(player, referee, len(fates)))
            return course.passed >= course.count

        play(course, player, course.count * actions, seed, until=note_fate)
    return fates


def main(
    games: Annotated[list[str] | None, typer.Argument()] = None, every: int = 1, seed: int = 0
) -> None:
    counts = Counter[Fate]()
    for game in games or load_suite("puzzlescript").splits["design"][::every]:
        counts.update(fates := fates_of(game, seed))
        print(f"{game}: {'; '.join(fates)}", flush=True)
    rows = {
        f"{fate}": {"levels": counts[fate], "share": counts[fate] / counts.total()} for fate in Fate
    }
    print_table(rows, label="fate")


if __name__ == "__main__":
    typer.run(main)
