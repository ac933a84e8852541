"""Measures imagined environments: what they teach PPO, what they pay, and how fast they are.

python -m rulegym.scripts.benchmarks.imagined [minigrid] [--task DoorKey-5x5]
python -m rulegym.scripts.benchmarks.imagined minatar --theory FILE [--task Breakout]
python -m rulegym.scripts.benchmarks.imagined returns [--task Taxi-v4] [--learning 1500]
python -m rulegym.scripts.benchmarks.imagined speed [--task DoorKey-8x8]
"""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import gymnasium
import numpy as np
import torch
import typer
from gymnasium.wrappers import TimeLimit, TransformObservation
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from ...agents.players import load_player
from ...agents.sb3.vectors import GymnasiumVecEnv
from ...envs import ImaginedEnv, ImaginedVectorEnv
from ...envs.gridworlds import GridWorld, World
from ...envs.rollout import Rollout
from ...eval.players import play
from ...eval.runs.tables import Rows, print_table
from ...worldmodel import Theory

type Env = gymnasium.Env[Any, Any]

STARTS = 100
"""How many first observations the imagined environment is given."""
TEST_EPISODES, LONGEST_EPISODE = 100, 2500
VALUES = (11, 6, 4)
"""How many objects, colours, and states or directions MiniGrid has."""
ENVIRONMENTS = 8
SETTINGS: dict[str, Any] = {
    "n_steps": 128,
    "batch_size": 256,
    "n_epochs": 4,
    "learning_rate": 1e-3,
    "ent_coef": 0.01,
}
"""PPO's settings: few passes at a high rate, with a bonus for entropy, as rewards are rare."""
SIZES, TIMED_CALLS = (8, 64, 256, 1024), 2000
WATCHED_STEPS, LONGEST_TRIAL = 3000, 200
"""How long a player is watched for its habits, and where an episode by those habits is cut."""


class Measure(StrEnum):
    MINIGRID = "minigrid"
    MINATAR = "minatar"
    RETURNS = "returns"
    SPEED = "speed"


def minigrid_world(task: str, full: bool = True) -> World:
    wrappers = ("minigrid.wrappers:FullyObsWrapper",) if full else ()
    return World(f"minigrid:MiniGrid-{task}-v0", wrappers=wrappers)


def learned(world: World, steps: int, seed: int) -> Any:
    """Return the player `worldmodel`, after it has played so many real steps."""
    with closing(world.make()) as real:
        play(real, player := load_player("worldmodel", seed), steps, seed)
    return player


def first_observations(real: Env, seed: int) -> list[Any]:
    real.reset(seed=seed)
    return [real.reset()[0] for _ in range(STARTS)]


def one_hot(env: Any) -> Env:
    """Make observations one-hot, since a network would read the numbers of objects as amounts."""
    width, height, _ = env.observation_space["image"].shape
    size = width * height * sum(VALUES)
    offsets = np.arange(0, size, sum(VALUES))[:, None] + np.cumsum((0, *VALUES[:-1]))

    def encode(observation: dict[str, Any]) -> np.ndarray:
        code = np.zeros(size, np.float32)
        code[offsets + observation["image"].reshape(-1, len(VALUES))] = 1
        return code

    return TransformObservation(env, encode, gymnasium.spaces.Box(0, 1, (size,)))


def trial_of_ppo(envs: VecEnv, make_real: Callable[[], Env], steps: int, seed: int) -> np.ndarray:
    """The real returns of a policy before it trains in some environments, and after. Its actions
    are drawn from it."""
    torch.set_num_threads(1)
    policy = PPO("MlpPolicy", envs, seed=seed, device="cpu", **SETTINGS)

    def returns() -> Any:
        with closing(
            DummyVecEnv([lambda: Monitor(TimeLimit(make_real(), LONGEST_EPISODE))])
        ) as env:
            env.seed(seed + ENVIRONMENTS)
            return evaluate_policy(policy, env, TEST_EPISODES, False, return_episode_rewards=True)[
                0
            ]

    untrained = returns()
    policy.learn(steps, callback=lambda *_: policy.num_timesteps < steps)
    return np.array([untrained, returns()])


def minigrid(task: str, seed: int, learning: int, steps: int) -> Rows:
    """Real wins of a policy that has trained only in a player's theory."""
    model = learned(world := minigrid_world(task), learning, seed).model
    with closing(world.make()) as real:
        imagine = partial(ImaginedEnv, model, first_observations(real, seed), like=real)
        envs = DummyVecEnv([lambda: one_hot(imagine())] * ENVIRONMENTS)
    returns = trial_of_ppo(envs, lambda: one_hot(world.make()), steps, seed)
    untrained, trained = np.count_nonzero(returns, axis=1)
    wins = {"untrained wins": untrained, "trained wins": trained, "of": TEST_EPISODES}
    return {task: {"real steps": learning, "imagined steps": steps} | wins}


def minatar(task: str, seed: int, theory: Theory, steps: int) -> Rows:
    """Real returns of a policy that has trained only in a theory, and of one that has trained for
    as many steps in the real game."""
    world, rows = World(f"minatar:MinAtar/{task}-v1"), {}
    with closing(world.make()) as real:
        starts = first_observations(real, seed)
        imagined = ImaginedVectorEnv(theory, starts, like=real, num_envs=ENVIRONMENTS)
    schools = {
        "real": DummyVecEnv([world.make] * ENVIRONMENTS),
        "imagined": GymnasiumVecEnv(imagined),
    }
    for name, envs in schools.items():
        untrained, trained = trial_of_ppo(envs, world.make, steps, seed).mean(axis=1)
        rows[name] = {"steps": steps, "untrained return": untrained, "trained return": trained}
        rows[name]["share of real"] = trained / rows["real"]["trained return"]
    return rows


def habits_of(player: Any, world: GridWorld, seed: int) -> dict[bytes, list[int]]:
    """Record the keys that a player presses on each grid of a real world."""
    habits = defaultdict(list)
    rollout = Rollout(world)
    player.reset(*rollout.reset(seed))
    grid = world.last_step.frame
    for _ in rollout.run(player.act, WATCHED_STEPS):
        habits[grid.astype(np.int32).tobytes()].append(world.last_step.key)
        grid = world.last_step.frame
    return habits


def return_by(habits: dict[bytes, list[int]], grid: Any, step: Any, seed: int) -> float:
    """Play an episode by keys that are drawn from some habits, and give its return.

    It stops at a grid that the habits lack. `step` takes a key, and gives a grid, a reward, and
    whether it terminates and truncates.
    """
    rng, total = np.random.default_rng(seed), 0.0
    for _ in range(LONGEST_TRIAL):
        if not (keys := habits.get(grid.astype(np.int32).tobytes())):
            break
        grid, reward, terminated, truncated, *_ = step(keys[rng.integers(len(keys))])
        total += reward
        if terminated or truncated:
            break
    return total


def returns(task: str, seed: int, learning: int, episodes: int) -> Rows:
    """The mean return of one policy in a world that is read from text, and in its theory. The two
    have the same starts and the same draws of keys, so without chance they should be equal."""
    player, rows = learned(World(task), learning, seed), {}

    def real_step(key: int) -> tuple[Any, ...]:
        world.step(key)
        step = world.last_step
        return step.frames[0], step.reward, step.terminated, step.truncated

    with closing(World(task).open()) as world:
        seeds = range(seed + 1, seed + 1 + episodes)
        starts = [world.reset(seed=n)[1]["grid_step"].frame for n in seeds]
        imagined = ImaginedEnv(player.model, starts, like=world.env)
        for name, teacher in (
            ("worldmodel", player.frozen()),
            ("random", load_player("random", seed)),
        ):
            habits, pairs = habits_of(teacher, world, seed + 1), []
            for level, n in enumerate(seeds):
                world.reset(seed=n)
                imagined.reset(seed=n, options={"level": level})
                pairs.append(
                    [return_by(habits, starts[level], s, n) for s in (real_step, imagined.step)]
                )
            real, dreamt = np.array(pairs).T
            equal = {"equal": np.count_nonzero(real == dreamt), "of": episodes}
            rows[name] = {"real return": real.mean(), "imagined return": dreamt.mean()} | equal
    return rows


def steps_a_second(env: Any, seed: int) -> float:
    """Count random steps for each CPU second. Resets are timed, and compiling is not."""
    size, is_single = getattr(env, "num_envs", 1), isinstance(env, gymnasium.Env)
    env.reset(seed=seed)
    env.action_space.seed(seed)
    actions = [env.action_space.sample() for _ in range(TIMED_CALLS)]
    env.step(actions[0])
    started = time.process_time()
    for action in actions:
        ended = env.step(action)[2:4]
        if is_single and any(ended):
            env.reset()
    return size * TIMED_CALLS / (time.process_time() - started)


def speed(task: str, seed: int, learning: int) -> Rows:
    """The steps a second of a MiniGrid task and of its theory, in full view and in partial view."""
    rows = {}
    for view, sizes in ("full", SIZES), ("partial", ()):
        model = learned(world := minigrid_world(task, view == "full"), learning, seed).model
        with closing(world.make()) as real:
            starts = None if model.theory.window else first_observations(real, seed)
            envs = {"MiniGrid": real, "ImaginedEnv": ImaginedEnv(model, starts, like=real)}
            for size in sizes:
                envs[f"vector of {size}"] = ImaginedVectorEnv(
                    model, starts, like=real, num_envs=size
                )
            rates = {name: steps_a_second(env, seed) for name, env in envs.items()}
        for name, rate in rates.items():
            times = rate / rates["MiniGrid"]
            rows[f"{name}, {view} view"] = {"steps a second": round(rate), "times MiniGrid": times}
    return rows


def main(
    measure: Annotated[Measure, typer.Argument()] = Measure.MINIGRID,
    task: str = "",
    seed: int = 0,
    learning: Annotated[int, typer.Option(help="The player's real steps.")] = 1000,
    steps: Annotated[int, typer.Option(help="PPO's steps of training.")] = 50_000,
    episodes: Annotated[int, typer.Option(help="For `returns`.")] = TEST_EPISODES,
    theory: Annotated[Path | None, typer.Option(exists=True, help="For `minatar`.")] = None,
) -> None:
    """Measure imagined environments."""
    if measure == Measure.MINIGRID:
        rows = minigrid(task := task or "DoorKey-5x5", seed, learning, steps)
    elif measure == Measure.RETURNS:
        rows = returns(task := task or "Taxi-v4", seed, learning, episodes)
    elif measure == Measure.SPEED:
        rows = speed(task := task or "DoorKey-8x8", seed, learning)
    elif theory:
        rows = minatar(task := task or "Breakout", seed, Theory.load(theory), steps)
    else:
        raise typer.BadParameter("`minatar` needs the file of a theory.", param_hint="--theory")
    print_table(rows, title=f"{task}, seed {seed}")


if __name__ == "__main__":
    typer.run(main)
