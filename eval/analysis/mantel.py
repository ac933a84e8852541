"""Mantel's test: whether two matrices of similarities between the same items agree."""

import numpy as np
from scipy.spatial.distance import squareform

from .decoding import permutation_p

PERMUTATIONS = 2000
FLAT = 1e-9


def mantel(
    first: np.ndarray,
    second: np.ndarray,
    rng: np.random.Generator,
    covariates: np.ndarray | None = None,
    permutations: int = PERMUTATIONS,
) -> dict[str, float] | None:
    """Pearson's `r` over the pairs of items, and its one-sided `p` under relabelling the items.

    The matrices are symmetric, `(items, items)`. With `covariates`, `(items, k)`, both are first
    residualised on each covariate's difference and sum within a pair: the sum matters because,
    for one, a long description resembles every other. None if either matrix is then constant.
    """
    rows, columns = np.triu_indices(len(first), k=1)
    design = np.ones((len(rows), 1))
    if covariates is not None:
        one, other = covariates[rows], covariates[columns]
        design = np.hstack([design, np.abs(one - other), one + other])
    values = np.column_stack([first[rows, columns], second[rows, columns]])
    residuals = values - design @ np.linalg.lstsq(design, values)[0]
    norms = np.linalg.norm(residuals, axis=0)
    if norms.min() < FLAT:
        return None
    moved, fixed = (squareform(column) for column in (residuals / norms).T)

    def correlation(order: np.ndarray) -> float:
        return float(np.vdot(moved[order][:, order], fixed) / 2)

    observed = correlation(np.arange(len(first)))
    null = np.array([correlation(rng.permutation(len(first))) for _ in range(permutations)])
    return {
        "r": observed,
        "p": permutation_p(null, observed),
        "null_95": float(np.quantile(null, 0.95)),
    }
