"""Test whether a fresh executor can learn a frozen speaker's code. This needs torch.

A blind twin always hears another episode's message, and so shows what the query alone gives away.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from ...agents.neural.hardware import Hardware
from ...agents.neural.interfaces import Dimensions
from ...agents.neural.layers import one_hot
from ...agents.neural.losses import cross_entropy, tolerant
from ...agents.neural.networks import build_executor, seeded
from ...agents.neural.optimisers import Updater, descend
from ...agents.neural.pair import NeuralExecutor, NeuralPair
from ...agents.neural.recipe import Recipe
from ...agents.neural.requirements import LARGEST_POINTED_INPUT
from ...agents.neural.settings import TrainingSettings
from ...agents.neural.training import schedule
from ...agents.neural.weights import Blueprint
from ...envs.referential import Episodes, Library, Mixture, Stage
from ...envs.referential.experience import UP_TO_PAIRS
from ...envs.referential.seats import holds, speak_all
from ..referential import Interactions
from ..runs.jobs import progress_bar
from ..runs.settings import parse_settings
from .intervals import with_interval
from .study import Study

BATCH = 32
PAPER_WARMUP = 200
POINTS_ON_CURVE = 8


class Listener:
    """An executor in training, with the design of the pair's own if that is a trained network."""

    def __init__(self, study: Study, recipe: Recipe, device: str) -> None:
        blueprint, self.tolerance = _blueprint(study, recipe), recipe.tolerance
        warmup = min(recipe.optimiser.warmup, PAPER_WARMUP)
        optimiser = recipe.optimiser.model_copy(update={"warmup": warmup})
        with seeded(study.seed + 1):  # Not the original's first weights.
            self.network = build_executor(blueprint).to(device)
        self.executor = NeuralExecutor(self.network, blueprint)
        self.learner = Updater(self.network, optimiser, self.network.pace)
        self.device, self.vocabulary = device, study.game.vocabulary

    def learn(self, messages: np.ndarray, episodes: Episodes) -> None:
        symbols, queries, targets = (
            torch.tensor(array.astype(np.int64), device=self.device)
            for array in (messages, episodes.queries, episodes.targets)
        )
        answers = self.network(one_hot(symbols, self.vocabulary), queries)
        descend(tolerant(cross_entropy(answers, targets), self.tolerance).mean(), [self.learner])


def transmission(
    study: Study, steps: int, trained: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Train both listeners, and return their exact match by step, and the original executor's."""
    device, recipe = Hardware.choose().device, _recipe(study, trained)
    fresh, blind = Listener(study, recipe, device), Listener(study, recipe, device)
    played = {split: study.played(split) for split in (study.splits.naming, study.splits.test)}
    rng = np.random.default_rng([study.seed, steps])
    marks = {-(-steps * point // POINTS_ON_CURVE) for point in range(1, POINTS_ON_CURVE + 1)}
    curves: dict[str, dict[int, dict[str, float]]] = {"fresh executor": {}, "blind control": {}}
    # Without triples, as in the paper.
    mixture = UP_TO_PAIRS if isinstance(study.source, Library) else {"train": 1.0}
    batches = _batches(study, mixture, recipe.augment, rng)
    scheduled = schedule([fresh.learner, blind.learner], [Stage(1.0, mixture)], steps)
    with progress_bar() as bar, seeded(study.seed):
        for step, _ in bar.track(scheduled, steps, description="Teaching a fresh executor"):
            episodes, messages = next(batches)
            fresh.learn(messages, episodes)
            # A random permutation would leave some episodes their own message, and leak the code.
            blind.learn(np.roll(messages, 1, axis=0), episodes)
            if step + 1 in marks:
                curves["fresh executor"][step + 1] = _exact(
                    {
                        split: one.answered_again(fresh.executor, one.messages)
                        for split, one in played.items()
                    }
                )
                curves["blind control"][step + 1] = _exact(
                    {split: one.shuffled(blind.executor, rng) for split, one in played.items()}
                )
    original = _exact(played)
    final = {name: curve[steps] for name, curve in curves.items()}
    return {"co_adaptation": {"original executor": original, **final}, "transmission": curves}


def _exact(played: dict[str, Interactions]) -> dict[str, float]:
    row = {}
    for split, one in played.items():
        row |= with_interval(split, one.scores.exact_match, one.episodes.rules)
    return row


def _batches(
    study: Study, mixture: Mixture, augment: bool, rng: np.random.Generator
) -> Iterator[tuple[Episodes, np.ndarray]]:
    """Training episodes, and the speaker's messages for them."""
    source, speaker = study.source, study.pair.speaker
    pairs = (study.demonstrations or source.demonstrations) + 1
    while True:
        episodes = source.sample(mixture, rng, BATCH, pairs, augment)
        episodes = episodes.take(holds(speaker, episodes.inputs[:, :-1], episodes.outputs[:, :-1]))
        if len(episodes):
            yield episodes, speak_all(speaker, episodes, study.game)


def _recipe(study: Study, trained: Mapping[str, Any] | None) -> Recipe:
    """Return a listener's settings: those of the pair's executor, or else the default preset's."""
    if isinstance(study.pair, NeuralPair) and (own := trained or study.pair.settings):
        return parse_settings(Recipe, own)
    return TrainingSettings.model_validate({"augment": False})


def _blueprint(study: Study, recipe: Recipe) -> Blueprint:
    source, game = study.source, study.game
    sizes = Dimensions(source.canvas, source.canvas, game.length, game.vocabulary)
    own = study.pair.blueprint if isinstance(study.pair, NeuralPair) else None
    original = own or Blueprint(recipe.networks, sizes, "reward")
    networks = original.networks
    if networks.design == "pointer" and original.executor is None:
        if source.largest_input > LARGEST_POINTED_INPUT:
            networks = networks.model_copy(update={"design": "compact"})
        else:
            sizes = replace(sizes, largest_input=source.largest_input)
    return replace(original, networks=networks, dimensions=sizes)
