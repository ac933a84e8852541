"""What training settings require of one another, and how a preset is changed to meet that."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...envs.errors import InputError
from ...envs.referential.distractors import NEEDS_LIBRARY
from ...envs.referential.episodes import MOST_DEMONSTRATIONS
from ...envs.referential.grids import COLOURS
from ...envs.referential.sources import DEFAULT_LIBRARY, load_source
from .recipe import Recipe

LARGEST_POINTED_INPUT = 16
"""The longest side that the pointer design takes. Its memory grows as the fourth power."""
NEEDS_SYMBOLS = "length_cost and noise act on symbols, and this channel is continuous."


class Conflict(NamedTuple):
    """A requirement that is not met."""

    fault: str
    concessions: Sequence[dict[str, Any]] = ()
    """Changes to the preset that may meet it, best first."""


def conflicts(settings: Recipe) -> Iterator[Conflict]:
    if settings.tasks is not None and settings.library != DEFAULT_LIBRARY:
        yield Conflict("Give a library or tasks, not both.", [{"library": DEFAULT_LIBRARY}])
    if settings.stage_shares is not None and not sum(settings.stage_shares):
        yield Conflict("stage_shares cannot all be 0.")
    if settings.channel == "continuous" and settings.varies_symbols:
        yield Conflict(NEEDS_SYMBOLS)
    if settings.channel == "differences" and not settings.gumbel.rivals:
        yield Conflict(
            "The differences channel needs gumbel.rivals above 0.", [{"gumbel": {"rivals": 3}}]
        )
    if settings.distractors and settings.tasks is not None:
        yield Conflict(NEEDS_LIBRARY)
    if settings.reward.credit == "symbol" and settings.length_cost:
        yield Conflict(
            'length_cost applies to a whole message, so reward.credit must be "message".'
        )
    for name in ("replace_speaker_every", "replace_executor_every"):
        if 2 * (getattr(settings, name) or 0) > settings.steps:
            yield Conflict(
                f"{name} can be at most half of the game's {settings.steps} steps, so that a "
                "newcomer has as long to learn."
            )
    yield from _of_perception(settings)
    yield from _of_rehearsal(settings)
    yield from _of_batches(settings)
    yield from _of_phrases(settings)
    yield from _of_networks(settings)


def refuse_ignored_order(settings: Any) -> None:
    """Refuse an order that a user gave, of either trainer, if the game would be joint all the same.

    This is no conflict, since stored runs hold the default order whether or not it applied.
    """
    shares = getattr(settings, "stage_shares", None)
    if settings.order == "joint":
        return
    if settings.tasks is not None:
        cause = "real rules have no stages"
    elif shares is not None and not any(shares[:-1]) and not getattr(settings, "lessons", ()):
        cause = "stage_shares leaves only the last stage, which is joint"
    elif getattr(settings, "perception", None) == "predictive":
        cause = (
            "after predictive pretraining it is always joint. To order the game, set perception "
            "to contrastive or end-to-end"
        )
    else:
        return
    raise InputError(f"The game would not follow the order {settings.order}: {cause}.")


def _of_perception(settings: Recipe) -> Iterator[Conflict]:
    if (settings.perception == "copied") != (settings.perception_from is not None):
        yield Conflict(
            'perception = "copied" and perception_from, the run to copy, must be given together.',
            [{"perception": "copied"}],
        )
    if settings.pretrains and not settings.pretraining_steps:
        yield Conflict(
            f"{settings.perception} perception needs pretraining_steps above 0.",
            [{"pretraining_steps": settings.steps}, {"perception": "end-to-end"}],
        )


def _of_rehearsal(settings: Recipe) -> Iterator[Conflict]:
    if settings.drafts > 1 and settings.channel not in ("reward", "gumbel", "differences"):
        yield Conflict(
            "drafts work only with the channels reward, gumbel and differences.", [{"drafts": 1}]
        )
    if settings.drafts > 1 and not settings.rehearsal_steps:
        yield Conflict(
            "drafts need rehearsal_steps above 0, in which the speaker's own decoder learns.",
            [{"drafts": 1}, {"rehearsal_steps": settings.steps}],
        )


def _of_batches(settings: Recipe) -> Iterator[Conflict]:
    fewest, most = settings.demonstrations
    if fewest > most:
        yield Conflict("demonstrations must be [fewest, most], in that order.")
    if settings.queries > most + 1:
        enough = min(settings.queries - 1, MOST_DEMONSTRATIONS)
        yield Conflict(
            f"A rule has {most + 1} pairs, so queries cannot be more than that.",
            [{"queries": most + 1}, {"demonstrations": (fewest, enough)}],
        )
    contrasted = settings.pretrains_by_contrast or settings.contrast > 0
    if contrasted and most == settings.queries == 1:
        yield Conflict(
            "The contrastive loss needs two pairs of each rule. Show more demonstrations.",
            [{"queries": 2}, {"contrast": 0}, {"perception": "end-to-end"}],
        )


def _of_phrases(settings: Recipe) -> Iterator[Conflict]:
    general, head = settings.networks.design == "general", settings.networks.head
    stepwise = {"networks": {"design": "stepwise"}}
    words, phrases = ({"networks": {"head": name}} for name in ("words", "phrases"))
    if head == "phrases" and not (general and settings.speaker is None):
        yield Conflict(
            "The phrases head needs the speaker of the general design.",
            [words, {"networks": {"design": "general"}}],
        )
    if general and settings.symbol_width < COLOURS:
        yield Conflict("The general design needs a vocabulary of 10, to name colours.", [stepwise])
    if general and head == "words":
        yield Conflict(
            'In the general design words take arguments. Set networks.head = "phrases".',
            [phrases, stepwise] if settings.speaker is None else [stepwise],
        )


def _of_networks(settings: Recipe) -> Iterator[Conflict]:
    pointer, pointing = settings.networks.design == "pointer", settings.networks.head == "pointing"
    normalised = {"networks": {"head": "normalised"}}
    headless = settings.networks.head == "none"
    if headless and settings.speaker is None:
        yield Conflict('networks.head = "none" is for a speaker of your own, which gives logits.')
    if headless and settings.frozen_perception:
        yield Conflict(
            f"{settings.perception} perception is frozen, so a speaker with no head cannot learn.",
            [{"perception": "end-to-end"}],
        )
    if pointing and settings.speaker is not None:
        yield Conflict("The pointing head cannot serve a speaker of your own.", [normalised])
    if pointing and not pointer:
        yield Conflict(
            "The pointing head needs the pointer design.",
            [normalised, {"networks": {"design": "pointer"}}],
        )
    if pointing and (settings.message_length < 2 or settings.symbol_width < COLOURS):
        yield Conflict(
            "The pointing head needs at least 2 symbols and a vocabulary of 10. "
            'Set networks.head = "normalised".',
            [normalised],
        )
    if settings.uses_pointer:
        source = load_source(settings.library, settings.tasks, settings.families)
        if source.largest_input > LARGEST_POINTED_INPUT:
            yield Conflict(
                f"The pointer design takes inputs of up to {LARGEST_POINTED_INPUT} cells a side, "
                f"and {source.name} has {source.largest_input}. Set networks.design=compact and "
                "networks.head=normalised.",
                [{"networks": {"design": "compact"}}],
            )
