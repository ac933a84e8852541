"""The law language: its words, the conditions and laws made of them, and their compiled form."""

from . import effects, relations, rewriting, terms, vectors

__all__ = ["effects", "relations", "rewriting", "terms", "vectors"]
