"""What an imagined step risks, or does to the budget, going by the real steps that were like it."""

from ..compiled import inner
from .kit import (
    CONTACTS,
    FAR,
    SurveyKit,
    Synopsis,
    lowest_bit,
    mix,
)
from .notebook import (
    BESIDE,
    CONTACT,
    ENTER,
    LOST,
    PASSED,
    PRESS,
    Notebook,
    Outcomes,
    mark,
    marks_of,
    outcomes_of,
)

# What risks cost, in actions
LAST_RESORT, LIKELY_LOSS, CONTACT_LOSS, SITE_LOSS = 300.0, 20.0, 60.0, 12.0
STRANGE = 3.0
"""For a way that leads through a rare kind of thing that has never been entered."""


@inner
def always_loses(notebook: Notebook, key: int) -> bool:
    """Whether a key has lost each time, whatever it has met."""
    known = outcomes_of(notebook, mix(PRESS, key))
    return known.losses >= max(known.tries, 1)


@inner
def refills(notebook: Notebook) -> bool:
    """Whether the action that has just been met is likely to fill the budget up again."""
    for place in range(notebook.encounter[0].count):
        known = outcomes_of(notebook, notebook.meetings[place].name)
        if 2 * known.refills > known.tries:
            return True
    return False


@inner
def note_refill(notebook: Notebook) -> None:
    """Count that the real step which has just been met has filled the budget up again."""
    for place in range(notebook.encounter[0].count):
        outcomes_of(notebook, notebook.meetings[place].name).refills += 1


@inner
def _site_of(before: Synopsis, after: Synopsis) -> int:
    """A fingerprint of where a step takes the avatar from, and to."""
    return mix(before.y * FAR + before.x, after.y * FAR + after.x)


@inner
def _beside(notebook: Notebook, after: Synopsis, way: int) -> Outcomes:
    """How it has turned out to end a step with the look that now lies some way from the avatar."""
    return outcomes_of(notebook, mix(BESIDE, mix(after.beside[way], way)))


@inner
def danger_of(notebook: Notebook, kit: SurveyKit, before: Synopsis, after: Synopsis) -> float:
    """How many actions a step is worth going round by, since its like has lost."""
    site = _site_of(before, after)
    losses = marks_of(notebook, LOST, site) * (before.avatar >= 0)
    danger = SITE_LOSS * losses / (losses + marks_of(notebook, PASSED, site) + 1)
    for way in range(4):
        known = _beside(notebook, after, way)
        if known.losses and known.losses == known.tries:
            danger = max(danger, CONTACT_LOSS if known.losses == 1 else LAST_RESORT)
    for place in range(notebook.encounter[0].count):
        name = notebook.meetings[place].name
        known = outcomes_of(notebook, name)
        if known.losses and known.losses == known.tries:
            danger = max(danger, LAST_RESORT)
        elif known.losses:
            known = outcomes_of(notebook, mix(name, before.present))
            danger = max(danger, LIKELY_LOSS * (known.losses / (known.tries + 1)) ** 2)
    for steps in range(CONTACTS):
        kinds = after.contacts[steps]
        while kinds:
            kind, kinds = kit.kinds[lowest_bit(kinds)], kinds & kinds - 1
            known = outcomes_of(notebook, mix(CONTACT, mix(kind.name, steps)))
            danger = max(danger, CONTACT_LOSS * known.losses / (known.tries + 1))
    return danger


@inner
def strangeness_of(notebook: Notebook) -> float:
    """How many actions a step is worth going round by, since it enters something unknown."""
    most = 0.0
    for place in range(notebook.encounter[0].count):
        meeting = notebook.meetings[place]
        if meeting.sort == ENTER and not outcomes_of(notebook, meeting.name).tries:
            most = max(most, meeting.weight)
    return STRANGE * most


@inner
def _note_contacts(notebook: Notebook, kit: SurveyKit, guess: Synopsis, lost: bool) -> None:
    """Count the moving things that a step was to end near. The nearest are blamed for a loss."""
    for steps in range(CONTACTS):
        kinds = guess.contacts[steps]
        while kinds:
            kind, kinds = kit.kinds[lowest_bit(kinds)], kinds & kinds - 1
            known = outcomes_of(notebook, mix(CONTACT, mix(kind.name, steps)))
            known.tries, known.losses = known.tries + 1, known.losses + lost
        if guess.contacts[steps] and lost:
            break


@inner
def _note_neighbours(notebook: Notebook, board: Synopsis, lost: bool) -> None:
    """Count the looks that a step has ended beside. They are blamed only for a loss that neither a
    collision nor a meeting explains."""
    is_explained = board.contacts[0] != 0
    for place in range(notebook.encounter[0].count - 1):
        known = outcomes_of(notebook, notebook.meetings[place].name)
        is_explained |= known.losses == known.tries
    for way in range(4):
        if board.beside[way] and not (lost and is_explained):
            known = _beside(notebook, board, way)
            known.tries, known.losses = known.tries + 1, known.losses + lost


@inner
def note_risks(
    notebook: Notebook, kit: SurveyKit, synopses: tuple[Synopsis, Synopsis, Synopsis], lost: bool
) -> None:
    """Count what a real step has ended near, given the boards before it, as it was expected to
    leave it, and after it."""
    _note_contacts(notebook, kit, synopses[1], lost)
    _note_neighbours(notebook, synopses[1] if lost else synopses[2], lost)


@inner
def note_site(notebook: Notebook, before: Synopsis, guess: Synopsis, lost: bool) -> None:
    """Count where a real step was to take the avatar."""
    mark(notebook, LOST if lost else PASSED, _site_of(before, guess))
