"""The settings in which conditions differ, and whether their budgets let them be compared."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

from ....envs.errors import InputError
from .conditions import COMMAND, ComparedCondition, is_replicate, level_of, setting_named

BUDGETS = ("actions", "steps")
"""The endings of the names of settings that say how long a run plays or trains."""

type Differing = dict[str, dict[str, str]]
"""The values that the runs have, by setting and then by condition."""


def differing_settings(conditions: Sequence[ComparedCondition]) -> Differing:
    """Every setting whose values, or their shares of the runs, are not alike in all conditions."""
    differing = {}
    for key in _keys(conditions):
        shares = {c.name: found for c in conditions if (found := _shares(c, key))}
        lacking = any(c.name not in shares and any(r.whole for r in c.runs) for c in conditions)
        if lacking or len({frozenset(found.items()) for found in shares.values()}) > 1:
            differing[key] = {name: _spell(found) for name, found in shares.items()}
    return differing


def refuse_unequal_budgets(conditions: Sequence[ComparedCondition], by: Sequence[str]) -> None:
    """Refuse conditions whose budgets differ, unless the budget is what is being compared.

    That is so if `by` names it, or if conditions that are otherwise alike span its values.

    Commands mean different things by their budgets, so each is held only to its own runs.
    """
    named = [setting_named(name, _keys(conditions)) for name in by]
    commands = differing_settings(conditions).get(COMMAND, {})
    groups = defaultdict(list)
    for condition in conditions:
        groups[commands.get(condition.name)].append(condition)
    for group in groups.values():
        _refuse_among(group, named)


def _refuse_among(conditions: Sequence[ComparedCondition], named: Sequence[str]) -> None:
    differing = differing_settings(conditions)
    others = [key for key in differing if not (_is_budget(key) or is_replicate(key))]
    alike = defaultdict(list)
    for condition in conditions:
        # Nobody knows what else a condition with no record of its settings differs in.
        if all(run.whole for run in condition.runs):
            alike[tuple(differing[key].get(condition.name) for key in others)].append(
                condition.name
            )
    unequal = [
        key
        for key, values in differing.items()
        if _is_budget(key)
        and key not in named
        and len(levels := set(values.values())) > 1
        and not any(levels <= set(map(values.get, names)) for names in alike.values())
    ]
    if unequal:
        shown = ". ".join(describe(key, differing[key]) for key in unequal)
        raise InputError(
            f"These conditions had unequal budgets. {shown}. Run them with one budget or, to "
            f"compare the budgets too, pass --by {','.join([*(named or others[:1]), *unequal])}."
        )


def describe(key: str, values: Mapping[str, str]) -> str:
    """Describe one setting's values, each with the conditions that have it."""
    holders = defaultdict(list)
    for name, value in values.items():
        holders[value].append(name)
    return f"{key}: " + "; ".join(f"{v} in {', '.join(names)}" for v, names in holders.items())


def _is_budget(key: str) -> bool:
    return key.replace(".", "_").rpartition("_")[2] in BUDGETS


def _keys(conditions: Sequence[ComparedCondition]) -> list[str]:
    return list(dict.fromkeys(key for c in conditions for run in c.runs for key in run.settings))


def _shares(condition: ComparedCondition, key: str) -> dict[str, Fraction]:
    counts = Counter(level_of(run, key) for run in condition.runs if key in run.settings)
    return {level: Fraction(count, counts.total()) for level, count in sorted(counts.items())}


def _spell(shares: Mapping[str, Fraction]) -> str:
    even = len(set(shares.values())) == 1
    return ", ".join(level if even else f"{level} ({share})" for level, share in shares.items())
