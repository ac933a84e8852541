"""Chooses the quickest form of batch that can do all that a theory says."""

from collections.abc import Sequence

from ..modelling.model import SymbolicWorldModel
from ..worlds.state import State
from .batch import Batch, ModelBatch
from .packed import PackedBatch, can_pack


def batch_of(
    model: SymbolicWorldModel, starts: Sequence[State], size: int, trusts_laws: bool, clicks: bool
) -> Batch:
    """A batch with the arguments of `Batch`. With `clicks`, its actions are rows (number, x, y)."""
    form = PackedBatch if not clicks and can_pack(model.theory) else ModelBatch
    return form(model, starts, size, trusts_laws)
