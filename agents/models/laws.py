"""The `laws` model, which shows how much of the symbolic model's score is due to its laws."""

from ...worldmodel import SymbolicWorldModel


def laws_alone() -> SymbolicWorldModel:
    """The symbolic world model with its memory switched off."""
    return SymbolicWorldModel(memory=False)
