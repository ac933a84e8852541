"""Opens the theories of versions 1 to 4, whose language was another.

Each sentence is translated where today's language can say much the same. Every other line stays in
`kept`, as does a law that has lost a condition.
"""

import re
import warnings
from pathlib import Path
from typing import Any

from ..language.contents import Contents
from ..text.document import Lines
from .lines import Migration
from .version_1 import from_version_1

OLDER_SECTIONS = "names", "keys", "laws", "gauges", "legend", "kept"
"""Those of a JSON file of versions 2 to 4."""
_OLDER = re.compile(
    r"^\s*(when\s|kept from version 1|the floor is\s)|\[held \d|\sup stand for\s|: drawn in\s"
    r"|\s(along the arrow|wins the level|loses the level)",
    re.IGNORECASE,
)
_NEWER = re.compile(r"\s(forwards|is a sprite|is drawn in|in the backdrop)\b", re.IGNORECASE)


class KeptLinesWarning(UserWarning):
    """Some lines of an older theory could not be translated, and are in `theory.kept`."""


def is_older(lines: Lines) -> bool:
    """Whether a text with no title is in the older language.

    It is if it has words that only that language had, and none that only today's has.
    """
    older, newer = (any(words.search(line) for _, line in lines) for words in (_OLDER, _NEWER))
    return older and not newer


def _announced(theory: Contents) -> Contents:
    if theory.kept:
        warnings.warn(
            f"This theory is of an older version, and {len(theory.kept)} of its lines could not be "
            "translated in full. They are in `theory.kept`, and are saved with the theory. The "
            f"first is: {theory.kept[0][:200]}",
            KeptLinesWarning,
            skip_file_prefixes=(str(Path(__file__).parents[1]),),
        )
    return theory


def migrate(lines: Lines) -> Contents:
    """Translate the lines of a theory of versions 2 to 4, and warn of any that are kept."""
    return _announced(Migration(lines).theory)


def migrate_version_1(data: dict[str, Any]) -> Contents:
    """Translate the data of a version 1 file, and warn of any lines that are kept."""
    return _announced(from_version_1(data))
