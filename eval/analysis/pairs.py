"""The paper's analyses of one pair."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...envs.errors import MissingExtraError, require_extra
from ...envs.referential import Library
from .language import spell
from .measures import explain_undefined, measure
from .mechanism import encoder_identity, lesions, serial_execution
from .naming import name_reuse
from .study import Study

STRUCTURE = (
    "topographic_similarity",
    "positional_disentanglement",
    "bag_of_symbols_disentanglement",
)
NO_SYMBOLS = "The channel is continuous, so the measures of symbols do not apply."
NO_STATES = (
    "Serial execution was not probed: that needs rules of two steps, and an executor with a state "
    "after each symbol."
)
NO_ENCODER = "Rule identity was not measured: the speaker has no method perceive."


def analyze_pair(
    study: Study, listener_steps: int, trained: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Run every analysis of a pair.

    The results' `notes` say which do not apply, and `trained` holds its run's settings.
    """
    naming, compounds, test = study.splits
    speaker, executor = study.pair.speaker, study.pair.executor
    rng = np.random.default_rng(study.seed)
    results = _code(study) if study.discrete else {"summary": {}, "notes": [NO_SYMBOLS]}
    results["lesions"] = lesions(study.played(compounds), executor, study.game.vocabulary, rng)

    if isinstance(study.source, Library) and compounds.endswith("pairs"):
        serial = serial_execution(study.played(compounds), executor, study.source)
        results["serial_execution"] = serial
    if not results.get("serial_execution"):
        results["notes"].append(NO_STATES)

    identity = encoder_identity(study.played(naming), speaker)
    if not identity:
        results["notes"].append(NO_ENCODER)
    exact = float(study.played(test).scores.exact_match.mean())
    results["summary"] = {f"{test}_exact_match": exact, **results["summary"], **identity}

    if study.discrete and listener_steps:
        try:
            require_extra("neural", "torch", "safetensors")
        except MissingExtraError as missing:
            results["notes"].append(f"Transmission was not tested. {missing}")
        else:
            from .transmission import transmission

            results |= transmission(study, listener_steps, trained)
    return results | {"source": study.source.name, "roles": study.splits._asdict()}


def _code(study: Study) -> dict[str, Any]:
    """Measure each split's language. The summary takes each figure from where the paper does."""
    naming, compounds, test = study.splits
    measured = {
        split: measure(study.language(split), "edit", seed=study.seed)
        for split in dict.fromkeys(study.splits)
    }
    summaries = {split: results["summary"] for split, results in measured.items()}
    summary = {
        **summaries[naming],
        **{name: summaries[compounds][name] for name in STRUCTURE},
        **name_reuse(study.language(naming) + study.language(compounds)),
        f"{test}_identified": summaries[test]["nearest_neighbour"],
    }
    return {
        "summary": summary,
        "notes": explain_undefined(summary),
        "dictionary": measured[naming]["dictionary"],
        "decoding": {
            f"{split}: {decoder}": row
            for split, results in measured.items()
            for decoder, row in results["decoding"].items()
        },
        "splits": {
            split: {
                **{k: v for k, v in summaries[split].items() if not k.startswith("name_reuse")},
                "programs": _programs(study, split, results["dictionary"]),
            }
            for split, results in measured.items()
        },
    }


def _programs(study: Study, split: str, dictionary: dict[str, Any]) -> dict[str, Any]:
    """The rows that `rulegym compare` resamples, named as `rulegym eval referential` names them."""
    played = study.played(split)
    rows = {}
    for number in study.source.split(split):
        rule = study.source.rules[number]
        exact = played.scores.exact_match[played.episodes.rules == number]
        scores = {"exact_match": float(exact.mean()) if len(exact) else None}
        rows[", ".join(rule)] = scores | dictionary.get(spell(rule), {})
    return rows
