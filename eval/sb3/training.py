"""Train, log and save as the run goes, then score what was saved."""

import time
from typing import Any

from ..jobs import progress_bar
from ..runs import Run
from ..tables import format_value
from .settings import Sb3Settings


def train(settings: Sb3Settings, run: Run) -> dict[str, Any]:
    """The policy is saved at every report, so a run that is broken off leaves its latest."""
    from ...agents.sb3.saved import save_policy
    from ...agents.sb3.training import Progress, train_policy
    from .seats import SEATS

    seat = SEATS[settings.seat](settings)
    started = time.process_time()
    with progress_bar() as bar:
        task = bar.add_task("Training", total=settings.steps)

        def report(progress: Progress) -> None:
            episode = {"episode_reward": progress.reward, "episode_length": progress.length}
            run.log({"step": progress.step, **episode})
            save_policy(run.folder, seat.blueprint, progress.policy)
            reward = format_value(progress.reward)
            bar.update(task, completed=progress.step, description=f"Reward an episode: {reward}")

        rate = settings.learning_rate or seat.learning_rate
        environments = seat.environments()
        train_policy(seat.blueprint, environments, settings.steps, rate, settings.seed, report)
    seconds = time.process_time() - started
    results = seat.score(run.folder)
    return results | {"summary": results["summary"] | {"training_cpu_seconds": seconds}}
