"""The figure of return against real steps and against CPU time, for any runs that have episodes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter, StrMethodFormatter
from numpy.typing import NDArray

from ....envs.errors import InputError
from ...runs.pictures import colour

NAME = "returns"
STEPS, SECONDS = "real steps", "CPU seconds"
MOST_WORLDS = 12
POINTS = 80
LABEL_WIDTH = 24
WINDOW = 1 / 3
"""The last share of a run's time so far over which its return at any moment is averaged."""
EARLIEST_SECONDS = 0.01
WIDE_RANGE = 30
"""How many times the size of the best return the worst may be before the axis is logarithmic."""

type Series = NDArray[np.float64]


@dataclass(frozen=True)
class EpisodeHistory:
    """One run in one world: each episode's return and, for each clock, when the episode ended."""

    returns: Series
    ends: dict[str, Series]


class Band(NamedTuple):
    """A mean over runs with its 95% interval, whose ends are NaN for one run."""

    times: Series
    mean: Series
    low: Series
    high: Series


type Histories = dict[str, dict[str, list[EpisodeHistory]]]
"""A history for each seed, by world and then by condition."""


def has_episodes(results: Mapping[str, Any]) -> bool:
    return any("episode_rewards" in row for row in results.get("games", {}).values())


def histories_of(conditions: Mapping[str, Sequence[Mapping[str, Any]]]) -> Histories:
    """The episodes in the results of each condition's runs. Worlds with none are left out."""
    found: Histories = defaultdict(lambda: defaultdict(list))
    for condition, runs in conditions.items():
        for results in runs:
            for world, row in results.get("games", {}).items():
                if "episode_rewards" in row:
                    found[world][condition].append(_history(world, row))
    return {
        world: groups
        for world, groups in found.items()
        if any(len(run.returns) for runs in groups.values() for run in runs)
    }


def band(runs: Sequence[EpisodeHistory], clock: str) -> Band:
    """Return the mean over runs with Student's interval.

    It starts when all have ended an episode, and ends when the first of them stops.
    """
    from scipy import stats

    first = max(run.ends[clock][0] for run in runs)
    last = min(run.ends[clock][-1] for run in runs)
    times = np.geomspace(first, last, POINTS) if last > first else np.array([first])
    values = np.array([_recent_returns(run, clock, times) for run in runs])
    mean, reach = values.mean(axis=0), np.nan
    if len(runs) > 1:
        error = values.std(axis=0, ddof=1) / np.sqrt(len(runs))
        reach = stats.t.ppf(0.975, len(runs) - 1) * error
    return Band(times, mean, mean - reach, mean + reach)


def inches_for(histories: Histories) -> tuple[float, float]:
    """The size of the figure that `draw_returns` fills."""
    return 9, 0.3 + 2.9 * min(len(histories), MOST_WORLDS)


def draw_returns(figure: Figure, histories: Histories) -> None:
    """Draw a row of panels for each world, with a colour for each condition."""
    worlds = list(histories.items())[:MOST_WORLDS]
    conditions = list(dict.fromkeys(name for _, groups in worlds for name in groups))
    every = [run for _, groups in worlds for runs in groups.values() for run in runs]
    clocks = [clock for clock in (STEPS, SECONDS) if any(clock in run.ends for run in every)]
    rows = figure.subplots(len(worlds), len(clocks), sharey="row", squeeze=False)
    for row, (world, groups) in zip(rows, worlds, strict=True):
        colours = {name: colour(conditions.index(name)) for name in groups}
        for axes, clock in zip(row, clocks, strict=True):
            _draw_panel(axes, groups, clock, colours)
        row[0].set_title(world, loc="left", fontsize="medium")
        row[0].set_ylabel("return")
        _scale_returns(row[0], groups)
        labels = [_label(name, runs) for name, runs in groups.items()]
        row[-1].legend(row[0].lines, labels, loc="upper left", bbox_to_anchor=(1, 1))
    caption = "Lines are means over runs, and bands are their 95% intervals."
    if len(histories) > len(worlds):
        caption += f" These are the first {len(worlds)} of {len(histories)} worlds."
    figure.supxlabel(caption, fontsize="small")


def _history(world: str, row: Mapping[str, Any]) -> EpisodeHistory:
    """Read the episodes of one row. Older results lack `episode_ends` and `episode_seconds`.

    Among copies of a world that play at once, the short episodes end first, which would flatter an
    untrained agent. So an episode counts only once all those that began before it have ended.
    """
    try:
        returns = np.array(row["episode_rewards"], float)
        steps = row.get("episode_ends") or np.cumsum(row["episode_actions"])
        ends = {STEPS: np.maximum(np.array(steps, float), 1)}
        starts = np.array(row.get("episode_starts", steps), float)
        if "episode_seconds" in row:
            ends[SECONDS] = np.maximum(np.array(row["episode_seconds"], float), EARLIEST_SECONDS)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"The episodes of {world} are malformed: {error!r}.") from error
    lists = returns, starts, *ends.values()
    if not all(each.shape == (returns.size,) and np.isfinite(each).all() for each in lists):
        raise InputError(f"The episodes of {world} are malformed: each needs a return and an end.")
    order = np.argsort(starts, kind="stable")
    counted = {clock: np.maximum.accumulate(times[order]) for clock, times in ends.items()}
    return EpisodeHistory(returns[order], counted)


def _recent_returns(run: EpisodeHistory, clock: str, times: Series) -> Series:
    """Return the mean return in the window before each time, or the latest if none ended in it."""
    ended = np.searchsorted(run.ends[clock], times, side="right")
    earlier = np.searchsorted(run.ends[clock], (1 - WINDOW) * times, side="right")
    earlier = np.minimum(earlier, ended - 1)
    totals = np.concatenate([[0], np.cumsum(run.returns)])
    return (totals[ended] - totals[earlier]) / (ended - earlier)


def _draw_panel(
    axes: Axes,
    groups: Mapping[str, Sequence[EpisodeHistory]],
    clock: str,
    colours: Mapping[str, str],
) -> None:
    for name, runs in groups.items():
        timed = [run for run in runs if len(run.ends.get(clock, ()))]
        if not timed:
            axes.plot([], [], color=colours[name])
            continue
        times, mean, low, high = band(timed, clock)
        axes.plot(times, mean, color=colours[name], marker="o", markevery=[-1], markersize=3)
        # No mean can lie beyond every episode's return, though Student's interval may.
        returns = np.concatenate([run.returns for run in timed])
        low, high = np.clip([low, high], returns.min(), returns.max())
        axes.fill_between(times, low, high, color=colours[name], alpha=0.15, linewidth=0)
    axes.set(xscale="log", xlabel=clock)
    ticks = EngFormatter(sep="") if clock == STEPS else StrMethodFormatter("{x:g}")
    axes.xaxis.set(major_formatter=ticks, minor_formatter=NullFormatter())
    left, right = np.log10(axes.get_xlim())
    if np.floor(right) - np.ceil(left) < 1:
        axes.set_xlim(10 ** np.floor(left), 10 ** np.ceil(right))  # So that two ticks have labels.


def _scale_returns(axes: Axes, groups: Mapping[str, Sequence[EpisodeHistory]]) -> None:
    """Make the axis logarithmic if a few very bad episodes would flatten all the rest."""
    returns = np.concatenate([run.returns for runs in groups.values() for run in runs])
    best = max(abs(returns.max()), 1)
    if returns.min() < -WIDE_RANGE * best:
        axes.set_yscale("symlog", linthresh=best)
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))


def _label(condition: str, runs: Sequence[EpisodeHistory]) -> str:
    drawn = sum(len(run.returns) > 0 for run in runs)
    count = f"{len(runs)} run{'s' * (len(runs) > 1)}"
    if drawn < len(runs):
        count = f"{drawn} of {count} ended an episode"
    lines = [part for line in condition.splitlines() for part in wrap(line, LABEL_WIDTH)]
    return "\n".join([*lines, count])
