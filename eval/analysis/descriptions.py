"""Test whether the tasks that a code names alike are those that people describe alike."""

from collections.abc import Sequence
from itertools import chain, product
from statistics import fmean
from typing import Any

import numpy as np
from scipy import sparse

from ...envs.errors import InputError
from .language import Language, number
from .larc import Larc, task_id
from .mantel import PERMUTATIONS, mantel

FEWEST_TASKS = 5


def compare_with_larc(
    language: Language, larc: Larc, seed: int = 0, permutations: int = PERMUTATIONS
) -> dict[str, dict[str, Any]]:
    """Mantel correlations of a language, whose meanings are ARC-1 task ids, with people's words.

    There is one row for each human similarity, each similarity of the code, and with and without
    residualising on build success and description length. An undefined `r` is None.
    """
    rng = np.random.default_rng(seed)
    spoken = [task_id(" ".join(meaning)) for meaning in language.meanings]
    tasks = sorted(set(spoken) & larc.descriptions.keys())
    if len(tasks) < FEWEST_TASKS:
        raise InputError(
            f"Only {len(tasks)} of the meanings are tasks of LARC, and {FEWEST_TASKS} are needed. "
            f"A meaning must be the id of an ARC-1 training task, such as 007bbfb7, "
            f"not {spoken[0]!r}."
        )
    code = _code_similarities(language, spoken, tasks)
    covariates = _covariates(larc, tasks)
    rows = {}
    for human, (known, similarity) in _human_similarities(larc, tasks).items():
        for name, residualised in product(code, (False, True)):
            test = None
            if len(known) >= FEWEST_TASKS:
                controls = covariates[known] if residualised else None
                ours = code[name][np.ix_(known, known)]
                test = mantel(ours, similarity, rng, controls, permutations)
            label = f"{human}, {name}" + (", residualised" if residualised else "")
            rows[label] = (test or dict.fromkeys(("r", "p", "null_95"))) | {"tasks": len(known)}
    return rows


def tf_idf_similarity(documents: Sequence[Sequence[str]]) -> np.ndarray:
    """Return the cosine between each two documents' TF-IDF vectors, (documents, documents)."""
    owners = np.repeat(np.arange(len(documents)), [len(words) for words in documents])
    counts = _counts(owners, number(w for words in documents for w in words), len(documents))
    counts = counts.toarray()
    return _cosines(counts * np.log(len(documents) / (counts > 0).sum(axis=0)))


def _human_similarities(larc: Larc, tasks: list[str]) -> dict[str, tuple[list[int], np.ndarray]]:
    """For each source, the positions in `tasks` that it covers, and their similarities."""
    # Word rarity comes from the whole corpus, so two tasks are as alike in every comparison.
    corpus = list(larc.descriptions)
    words = tf_idf_similarity([list(chain(*larc.descriptions[task])) for task in corpus])
    rows = [corpus.index(task) for task in tasks]
    tagged = [row for row, task in enumerate(tasks) if task in larc.tags]
    profiles = np.array([larc.tags[tasks[row]] for row in tagged], ndmin=2)
    return {
        "descriptions": (list(range(len(tasks))), words[np.ix_(rows, rows)]),
        "concept tags": (tagged, _cosines(profiles)),
    }


def _code_similarities(
    language: Language, spoken: list[str], tasks: list[str]
) -> dict[str, np.ndarray]:
    """Return how often two tasks' messages agree, and their symbols, for an episode of each."""
    position = {task: row for row, task in enumerate(tasks)}
    rows = [row for row, task in enumerate(spoken) if task in position]
    owners = np.array([position[spoken[row]] for row in rows])
    episodes = np.bincount(owners)

    def agreement(values: np.ndarray) -> np.ndarray:
        counts = _counts(owners, number(values[rows].tolist()), len(tasks))
        return (counts @ counts.T).toarray() / np.outer(episodes, episodes)

    return {
        "same message": agreement(language.message_ids),
        "Hamming": np.mean([agreement(column) for column in language.symbols.T], axis=0),
    }


def _covariates(larc: Larc, tasks: list[str]) -> np.ndarray:
    """Return each task's build success and its words per description, as (tasks, 2).

    A task that nobody tried to build gets the mean success.
    """
    usual = fmean(larc.build_success.values() or [0])
    return np.array(
        [
            (larc.build_success.get(task, usual), fmean(map(len, larc.descriptions[task])))
            for task in tasks
        ]
    )


def _counts(owners: np.ndarray, values: np.ndarray, rows: int) -> sparse.csr_array:
    shape = (rows, values.max(initial=0) + 1)
    return sparse.csr_array((np.ones(len(owners)), (owners, values)), shape=shape)


def _cosines(vectors: np.ndarray) -> np.ndarray:
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
    return unit @ unit.T
