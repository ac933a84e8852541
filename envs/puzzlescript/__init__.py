"""PuzzleScript games as Gymnasium environments, run by the original engine.

`files` finds and reads a game, `engine` runs it in an embedded V8, `game` turns the engine's
boards into grids and pictures, and `environment` is the Gymnasium side.
"""

from .environment import PuzzleScriptEnv

__all__ = ["PuzzleScriptEnv"]
