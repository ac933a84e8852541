"""Every measure of a language at once, in the shape that a run's results have."""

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
    """The `summary` of a language, its `decoding` and its `dictionary`.

    A measure that has no value is None, and `undefined` says why.
    """
    meaning_distance = meaning_distance or natural_distance(language.parts)
    message_distance = message_distance or natural_distance(language.symbols)
    decoding = decode(language, seed)
    summary = {
        **naming_summary(language),
        **structure_summary(language, meaning_distance, message_distance, seed),
        **reuse_summary(name_reuse(language)),
        **decoding_summary(decoding),
    }
    return {
        "summary": summary,
        "undefined": undefined(summary),
        "distances": {"meanings": meaning_distance, "messages": message_distance},
        "decoding": decoding,
        "dictionary": dictionary_table(language),
    }


def naming_summary(language: Language) -> dict[str, Any]:
    """Counts of messages and names, purity, collapse, and entropies in bits."""
    return {
        "episodes": len(language),
        "meanings": len(set(language.meanings)),
        "distinct_messages": len(set(language.messages)),
        "messages_per_meaning": messages_per_meaning(language),
        "purity": purity(language),
        **collapse(language),
        "message_entropy": entropy(language.message_ids),
        "symbol_entropy": float(np.mean([entropy(column) for column in language.symbols.T])),
    }


def structure_summary(
    language: Language, meaning_distance: Distance, message_distance: Distance, seed: int
) -> dict[str, float | None]:
    return {
        "topographic_similarity": topographic_similarity(
            language, meaning_distance, message_distance, seed
        ),
        "positional_disentanglement": positional_disentanglement(language),
        "bag_of_symbols_disentanglement": bag_of_symbols_disentanglement(language),
    }


def reuse_summary(reuse: dict[str, float] | None) -> dict[str, float | None]:
    rate, chance = (reuse["rate"], reuse["chance"]) if reuse else (None, None)
    return {"name_reuse": rate, "name_reuse_chance": chance}


def decoding_summary(decoding: dict[str, dict[str, float]]) -> dict[str, float | None]:
    return {name: decoding[name]["accuracy"] if decoding else None for name in DECODERS}


def undefined(summary: dict[str, Any]) -> dict[str, dict[str, str]]:
    """The reason for each None in `summary`."""
    return {
        name: {"because": why}
        for name, why in UNDEFINED_WHEN.items()
        if summary.get(name, 0) is None
    }


def dictionary_table(language: Language) -> dict[str, dict[str, Any]]:
    return {
        spell(meaning): {
            "name": spell(name.message),
            "purity": name.purity,
            "episodes": name.episodes,
            "distinct_messages": name.distinct_messages,
        }
        for meaning, name in dictionary(language).items()
    }
