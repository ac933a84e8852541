"""How each kind of game is found, played and predicted. A new kind is one line of `PROTOCOLS`."""

from .arc3 import Arc3Games
from .base import GameProtocol
from .courses import PuzzleScriptCourses, VGDLCourses
from .episodes import ScoredWorlds
from .sokoban import SokobanLevels

PROTOCOLS: dict[str, GameProtocol] = {
    "arc3": Arc3Games(),
    "puzzlescript": PuzzleScriptCourses(),
    "vgdl": VGDLCourses(),
    "episodes": ScoredWorlds(),
    "sokoban": SokobanLevels(),
}
