"""The symbolic world model as it starts an ARC-AGI-3 game, with and without its exceptions."""

from ...worldmodel import Controls, SymbolicWorldModel, Theory

USUAL_CONTROLS = Controls(arrows=((1, (0, -1)), (2, (0, 1)), (3, (-1, 0)), (4, (1, 0))), undo=(7,))
"""Up, down, left, right and undo, as most games have them. Evidence overrules this prior."""


def symbolic(
    usual_controls: bool = True, exceptions: bool = True, templates: bool = True
) -> SymbolicWorldModel:
    """A model that knows only the usual controls. Each argument switches one of its parts off."""
    prior = Theory(controls=USUAL_CONTROLS) if usual_controls else None
    if templates:
        return SymbolicWorldModel(prior, exceptions=exceptions)
    return SymbolicWorldModel(prior, templates=None, exceptions=exceptions)


def laws_alone(usual_controls: bool = True, templates: bool = True) -> SymbolicWorldModel:
    """The `symbolic` model with no exceptions, which shows how much of its score is its laws'."""
    return symbolic(usual_controls, exceptions=False, templates=templates)
