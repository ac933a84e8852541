"""Train, log and save as the run goes, then score what was saved."""

from typing import TYPE_CHECKING, Any

from ....runs import Run
from ....runs.jobs import progress_bar
from ....runs.tables import format_value, say
from .settings import Sb3Settings

if TYPE_CHECKING:
    from .seats import SeatTraining


def train(settings: Sb3Settings, run: Run) -> dict[str, Any]:
    """Train to the end, from the run's policy if it has one. The policy is saved at each report.

    A network has the size of its canvas, so a board that is larger starts the training again.
    """
    from .....agents.sb3.boards import LargerBoardError
    from .....agents.sb3.saved import discard_policy
    from .seats import seat_for

    seat = seat_for(settings)
    while True:
        try:
            _train_in(seat, settings, run)
            seconds, results = run.cpu_seconds, seat.score(run)
        except LargerBoardError as error:
            canvas = error.larger_canvas()
            say(f"A larger board came up. Making room for {canvas.height}×{canvas.width}.", "dim")
            seat.blueprint = seat.blueprint.model_copy(update={"canvas": canvas})
            discard_policy(run.folder)
        else:
            return results | {"summary": results["summary"] | {"training_cpu_seconds": seconds}}


def _train_in(seat: "SeatTraining", settings: Sb3Settings, run: Run) -> None:
    from .....agents.sb3.saved import holds_policy, load_policy, save_policy
    from .....agents.sb3.training import TrainingProgress, train_policy

    start = None
    if holds_policy(run.folder):
        seat.blueprint, policy, step = load_policy(run.folder)
        logged = max((line["step"] for line in run.metrics()), default=0)
        start = TrainingProgress(logged if step is None else step, policy)
    done = start.step if start else 0
    run.rewind(done)
    say(f"Training from step {done:,} to {settings.steps:,}, in {run.folder}", "dim")
    with progress_bar() as bar:
        task = bar.add_task("Training", total=settings.steps, completed=done)

        def report(progress: TrainingProgress) -> None:
            episode = {"episode_reward": progress.reward, "episode_length": progress.length}
            run.log({"step": progress.step, **episode, **seat.news()})
            save_policy(run.folder, seat.blueprint, progress.policy, progress.step)
            reward = format_value(progress.reward)
            bar.update(task, completed=progress.step, description=f"Reward an episode: {reward}")

        rate = settings.learning_rate or seat.learning_rate
        environments = seat.environments(run)
        train_policy(
            seat.blueprint, environments, settings.steps, rate, settings.seed, report, start
        )
