"""The symbolic world model as it starts an ARC-AGI-3 game, with and without its exceptions."""

from ...worldmodel import Controls, SymbolicWorldModel, Theory
from ...worldmodel.text.templates import SHIPPED

USUAL_CONTROLS = Controls(arrows=((1, (0, -1)), (2, (0, 1)), (3, (-1, 0)), (4, (1, 0))), undo=(7,))
"""The keys for up, left, down, right and undo in most games. Evidence overrules this prior."""


def symbolic(
    usual_controls: bool = True,
    exceptions: bool = True,
    templates: bool | str = True,
    chance: bool = True,
    counts: bool = True,
    maps: bool = True,
) -> SymbolicWorldModel:
    """Build the `symbolic` model. Each argument can switch one of its parts off.

    `templates` may also be the path of a file, which takes the place of the shipped templates.
    """
    prior = Theory(controls=USUAL_CONTROLS) if usual_controls else None
    file = SHIPPED if templates is True else templates or None
    return SymbolicWorldModel(
        prior, templates=file, exceptions=exceptions, chance=chance, counts=counts, maps=maps
    )


def laws_alone(usual_controls: bool = True, templates: bool | str = True) -> SymbolicWorldModel:
    """Build the `laws` model, which is `symbolic` without its stored exceptions."""
    return symbolic(usual_controls, exceptions=False, templates=templates)
