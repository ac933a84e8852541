"""The symbolic world model as it starts an ARC-AGI-3 game, with and without its memory."""

from ...worldmodel import Controls, SymbolicWorldModel, Theory, core

USUAL_CONTROLS = Controls(arrows=((1, (0, -1)), (2, (0, 1)), (3, (-1, 0)), (4, (1, 0))), undo=(7,))
"""Up, down, left, right and undo, as most games have them. Evidence overrules this prior."""


def symbolic(usual_controls: bool = True, **ingredients: bool) -> SymbolicWorldModel:
    """A model that knows only the usual controls. Keyword arguments switch `Ingredients` off."""
    prior = Theory(controls=USUAL_CONTROLS) if usual_controls else None
    return SymbolicWorldModel(prior, spec=None, **ingredients)


def laws_alone(**ingredients: bool) -> SymbolicWorldModel:
    """The `symbolic` model with no memory, which shows how much of its score is due to its laws."""
    return symbolic(**{"memory": False} | ingredients)


def next_core(exceptions: bool = True) -> core.CoreModel:
    """The model that is to replace `symbolic`, with the same prior on ARC-AGI-3's keys."""
    prior = core.Theory(arrows=((1, 0), (2, 2), (3, 1), (4, 3)), undo=USUAL_CONTROLS.undo)
    return core.CoreModel(prior, exceptions=exceptions)
