"""Variations on the bundled PuzzleScript game, and a stand-in for the engine."""

import os
from pathlib import Path

import pytest

from rulegym.envs import puzzlescript
from rulegym.envs.puzzlescript import environment
from rulegym.envs.puzzlescript.engine import EngineReply
from rulegym.envs.puzzlescript.game import CompiledGame, GameObject, PlayableLevel

FORD = (Path(puzzlescript.__file__).parent / "ford.txt").read_text()
UP, LEFT, DOWN, RIGHT, ACTION, RESTART = range(6)

needs_engine = pytest.mark.skipif(
    not os.environ.get("PUZZLESCRIPT"), reason="set PUZZLESCRIPT to a clone of the engine"
)


def ford_with(rules):
    """The bundled game's source, with more rules."""
    return FORD.replace("late [ Log Water ]", f"{rules}\nlate [ Log Water ]")


def plain(colour):
    return [[colour] * 5] * 5


DOT = [["#f00" if (y, x) == (2, 2) else "transparent" for x in range(5)] for y in range(5)]
CORRIDORS = CompiledGame(
    levels=(PlayableLevel(0, 1, 3), PlayableLevel(2, 2, 4)),
    objects=(GameObject("Floor", 0, 0, plain("#00ff00")), GameObject("Hero", 1, 2, DOT)),
    background="#000080",
    takes_action=False,
)


class CorridorEngine:
    """Plays `CORRIDORS`: the right end of the top row wins, down loses, and up never settles."""

    def __init__(self, clone, source, name, seconds):
        self.game, self.running = CORRIDORS, True

    def start(self, level, seed):
        self.level, self.column = level, 0
        return self.press(None)

    def press(self, key):
        assert key not in (ACTION, RESTART)
        self.column = max(self.column + (key == RIGHT) - (key == LEFT), 0)
        words = [1] * self.level.rows * self.level.columns
        words[self.column * self.level.rows] |= 2
        return EngineReply(self.column == self.level.columns - 1, key == DOWN, key == UP, [], words)

    def close(self):
        self.running = False


def use_corridors(monkeypatch):
    """Let every PuzzleScript game be `CORRIDORS`, so that no engine is needed."""
    monkeypatch.setattr(environment, "ScriptEngine", CorridorEngine)
    monkeypatch.setattr(environment, "find_engine", lambda _: Path("no-engine"))
