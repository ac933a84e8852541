"""The law language: its words, the conditions and laws made of them, and their compiled form."""

from . import channels, effects, facing, fingerprints, relations, rewriting, terms, vectors

# isort: split
# Selector search breaks ties by the order of definition, so a thing's own terms come first.
from . import step_terms

__all__ = [
    "channels",
    "effects",
    "facing",
    "fingerprints",
    "relations",
    "rewriting",
    "step_terms",
    "terms",
    "vectors",
]
