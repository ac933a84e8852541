"""The episodes on which a pair is analysed, played once and kept."""

from typing import NamedTuple

import numpy as np

from ...envs.errors import InputError
from ...envs.referential import Episodes, Source
from ..referential import Interactions, SeatedPair, interact, split_rng
from .language import Language


class Splits(NamedTuple):
    """The split that serves each purpose of an analysis. Real rules have one that serves all."""

    naming: str
    """The split whose rules have names, which is the single operations."""
    compounds: str
    """The split on which structure and lesions are measured, which is the held-out pairs."""
    test: str
    """The split on which accuracy is set against decoding, which is the new triples."""

    @classmethod
    def of(cls, source: Source) -> "Splits":
        def first(*names: str) -> str:
            listed = (*names, "singles", "train", *source.scored_splits)
            return next(n for n in listed if n in source.split_names and len(source.split(n)))

        return cls(
            first(),
            first("heldout_pairs", "train_pairs"),
            first("new_triples", "heldout_triples", "heldout_pairs", "train_pairs"),
        )


class Study:
    """A pair that is being analysed, with its episodes.

    They are those of `rulegym eval referential` at the same seed.
    """

    def __init__(
        self,
        match: SeatedPair,
        episodes: int | None = None,
        demonstrations: int | None = None,
        seed: int = 0,
    ) -> None:
        self.pair, self.source, self.game = match
        self.episodes, self.demonstrations, self.seed = episodes, demonstrations, seed
        self.splits = Splits.of(self.source)
        self.discrete = not getattr(self.pair.speaker, "continuous", False)
        self._played: dict[str, Interactions] = {}

    def played(self, split: str) -> Interactions:
        if split not in self._played:
            rng = split_rng(self.seed, split)
            exam = self.source.exam(split, rng, self.episodes, self.demonstrations)
            self._played[split] = self._play(exam)
        return self._played[split]

    def language(self, split: str) -> Language:
        played, rules = self.played(split), self.source.split(split)
        # RE-ARC's exam leaves out a family whose queries are all trivial, but it has a name too.
        unexamined = np.setdiff1d(rules, played.episodes.rules)
        language = self._language_of(played)
        if len(unexamined):
            repeated = np.repeat(unexamined, np.bincount(played.episodes.rules).max())
            episodes = self.source.pose(repeated, split_rng(self.seed, split), self.demonstrations)
            language += self._language_of(self._play(episodes))
        return language

    def _play(self, episodes: Episodes) -> Interactions:
        played = interact(self.pair, episodes, self.game)
        if not played.held.any():
            raise InputError(f"Every episode of {self.source.name} is too large for this pair.")
        return played

    def _language_of(self, played: Interactions) -> Language:
        """The rules and the messages of the episodes that the pair could hold."""
        rules, messages = played.episodes.rules[played.held], played.messages[played.held].tolist()
        lengths = played.lengths(self.pair.speaker)
        # An empty message keeps its end symbol, so that a table can hold it.
        said = (
            message[: max(length, 1)] for message, length in zip(messages, lengths, strict=True)
        )
        return Language.of((self.source.rules[rule] for rule in rules), said)
