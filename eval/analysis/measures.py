"""Take every measure of a language at once, in the shape that a run's results have."""

from typing import Any

import numpy as np

from .decoding import DECODERS, decode
from .language import Language, spell
from .naming import collapse, dictionary, entropy, messages_per_meaning, name_reuse, purity
from .structure import (
    Distance,
    bag_of_symbols_disentanglement,
    natural_distance,
    positional_disentanglement,
    topographic_similarity,
)

UNDEFINED_WHEN = {
    "name_reuse": "no compound meaning has all of its parts named alone",
    "topographic_similarity": "all names, or all meanings, are equally far apart",
    "positional_disentanglement": "no position varies, or the meanings have one part",
    "bag_of_symbols_disentanglement": "no symbol's count varies, or the meanings have one part",
    **dict.fromkeys(DECODERS, "no meaning has two episodes"),
}


def measure(
    language: Language,
    meaning_distance: Distance | None = None,
    message_distance: Distance | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Measure a language, and return its `summary`, its `decoding` and its `dictionary`.

    A measure that has no value is None, and one of the `notes` says why.
    """
    distances = (
        meaning_distance or natural_distance(language.parts),
        message_distance or natural_distance(language.symbols),
    )
    decoders, decoded = decode(language, seed)
    names = dictionary(language)
    summary = {
        "purity": purity(language),
        "messages_per_meaning": messages_per_meaning(language),
        "topographic_similarity": topographic_similarity(language, *distances, seed),
        "positional_disentanglement": positional_disentanglement(language),
        "bag_of_symbols_disentanglement": bag_of_symbols_disentanglement(language),
        **{name: decoders[name]["accuracy"] if decoders else None for name in DECODERS},
        **name_reuse(language),
        **collapse(language),
        "message_entropy": entropy(language.message_ids),
        "symbol_entropy": float(np.mean([entropy(column) for column in language.symbols.T])),
        "distinct_messages": len(set(language.messages)),
        "meanings": len(names),
        "episodes": len(language),
    }
    return {
        "summary": summary,
        "notes": explain_undefined(summary),
        "distances": dict(zip(("meanings", "messages"), distances, strict=True)),
        "decoding": decoders,
        "dictionary": {
            spell(meaning): vars(name) | {"message": spell(name.message)} | decoded.get(meaning, {})
            for meaning, name in names.items()
        },
    }


def explain_undefined(summary: dict[str, Any]) -> list[str]:
    """A sentence for each measure that is None in `summary`."""
    return [
        f"{name.replace('_', ' ').capitalize()} is undefined: {why}."
        for name, why in UNDEFINED_WHEN.items()
        if name in summary and summary[name] is None
    ]
