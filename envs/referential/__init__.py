"""The referential game: libraries of rules, episodes of them, and environments."""

from .episodes import MESSAGE_LENGTH, VOCABULARY, Episode, Episodes, Source
from .experience import ORDERS, Mixture, Stage, stage_at
from .grids import CLASSES, PAD, Canvases, Demonstration, Grid, pad, sizes_of, tidy, unpad
from .library import Library
from .library_files import load_library
from .operations import Operation, Rule, operation
from .sources import load_source

__all__ = [
    "CLASSES",
    "MESSAGE_LENGTH",
    "ORDERS",
    "PAD",
    "VOCABULARY",
    "Canvases",
    "Demonstration",
    "Episode",
    "Episodes",
    "Grid",
    "Library",
    "Mixture",
    "Operation",
    "Rule",
    "Source",
    "Stage",
    "load_library",
    "load_source",
    "operation",
    "pad",
    "sizes_of",
    "stage_at",
    "tidy",
    "unpad",
]
