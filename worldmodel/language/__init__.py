"""The law language: its words, the conditions and laws made of them, and their compiled form."""

from . import channels, effects, facing, fingerprints, relations, rewriting, terms, vectors

__all__ = [
    "channels",
    "effects",
    "facing",
    "fingerprints",
    "relations",
    "rewriting",
    "terms",
    "vectors",
]
