"""Anti-unification: what a law's transform and a new change's explanation have in common."""

from collections.abc import Iterable, Iterator

from ..language import vectors
from ..language.expressions import Argument, Expression
from .abduction import Explanation

_SETS = {vectors.only.name, vectors.also.name}


def anti_unify(a: Argument, b: Argument) -> Argument | None:
    """Keep the shared structure, and lift sets that clash into their union.

    Other constants that clash give None. They are lifted into computed expressions by abduction,
    whose sets for the two changes both hold any small expression that covers both.
    """
    if a == b:
        return a
    if not (isinstance(a, Expression) and isinstance(b, Expression)):
        return None
    if {a.name, b.name} <= _SETS:
        return vectors.colour_set(n for n in (*a.walk(), *b.walk()) if isinstance(n, int))
    if a.name != b.name:
        return None
    shared = [anti_unify(x, y) for x, y in zip(a.arguments, b.arguments, strict=True)]
    arguments = tuple(argument for argument in shared if argument is not None)
    return Expression(a.name, arguments) if len(arguments) == len(shared) else None


def _has_sets(transform: Expression) -> bool:
    return any(isinstance(node, Expression) and node.name in _SETS for node in transform.walk())


def widened(
    explanations: Iterable[Explanation], known: Iterable[Expression]
) -> Iterator[Explanation]:
    """The explanations, and for their rows the known transforms that hold sets, as they are and
    joined with each explanation. Abduction cannot find those from one change alone."""
    general = [transform for transform in dict.fromkeys(known) if _has_sets(transform)]
    for row, transform in explanations:
        yield Explanation(row, transform)
        for other in general:
            yield Explanation(row, other)
            if isinstance(joined := anti_unify(transform, other), Expression):
                yield Explanation(row, joined)
