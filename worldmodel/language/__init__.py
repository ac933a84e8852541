"""The law language: its words, the conditions and laws made of them, and their compiled form."""

from . import effects, fingerprints, relations, rewriting, terms, vectors

__all__ = ["effects", "fingerprints", "relations", "rewriting", "terms", "vectors"]
