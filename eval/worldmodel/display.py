"""Print a world model's results in the terminal: its laws, learning curves and tables."""

import shutil
import textwrap
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from ...worldmodel.text.document import HEADINGS
from ..runs.tables import format_value, print_table, say
from .metrics import mean, part_means

HEADLINES = {
    "exact_changes": "exact changes",
    "exact_changes_q1": "Q1",
    "exact_changes_q4": "Q4",
    "change_f1": "change F1",
    "change_f1_q1": "Q1",
    "change_f1_q4": "Q4",
}
ACCURACY = {
    "exact_stills": "exact stills",
    "exact_frames": "exact frames",
    "exact_frames_q4": "Q4",
    "pixel_f1": "pixel F1",
    "win_f1": "win F1",
    "loss_f1": "loss F1",
    "exact_rewards": "exact rewards",
}
CHANCE = {
    "log_likelihood": "log-likelihood",
    "log_likelihood_q4": "Q4",
    "ruled_out": "ruled out",
    "calibration_error": "calibration error",
}
CHARTS = {
    "exact_changes": "Share of changed boards that were predicted exactly",
    "change_f1": "Change F1 of each prediction, made before the model saw the answer",
}
THEORY = {
    "law_count": "laws",
    "revisions": "revisions",
    "regressions": "regressions",
    "coverage": "coverage",
    "compression": "compression",
}
BLOCKS = " ▁▂▃▄▅▆▇█"
CHART_ROWS = 8
CHART_WIDTH = 60
CHART_BARS = 20


def print_results(results: Mapping[str, Any], most_laws: int) -> None:
    games, summary = results["games"], results["summary"]
    if not games:
        return
    for name, game in games.items():
        print_laws(name, game["laws"], most_laws)
    for metric, title in CHARTS.items():
        if summary.get(metric) is not None:
            print_curve(title, [game["curves"][metric] for game in games.values()])
    for columns in (THEORY, CHANCE, ACCURACY, HEADLINES):
        if known := {key: title for key, title in columns.items() if summary.get(key) is not None}:
            print_table(games, known, label="game", footer={"mean": summary})
    if summary["regression_rate"] is not None:
        regressions, revisions = summary["total_regressions"], summary["total_revisions"]
        rate = summary["regression_rate"]
        say(f"Regressions: {regressions:,} in {revisions:,} revisions ({rate:.1%})")
    say(f"The model took {format_value(summary['total_cpu_seconds'])} CPU seconds in all.")
    for note in results["notes"]:
        say(note, "yellow", stderr=True)


def print_laws(name: str, lines: Sequence[str], most: int) -> None:
    """Print up to `most` lines of a theory.

    Of a longer one, only the laws and the budget bars are shown.
    """
    if not lines or not most:
        return
    say(f"The laws of {name}", "bold")
    shown = lines
    if len(lines) > most and (heading := f"# {HEADINGS['laws']}") in lines:
        rest = takewhile(f"# {HEADINGS['figures']}".__ne__, lines[lines.index(heading) :])
        shown = [line for line in rest if line and not line.startswith("#")]
    width = max(shutil.get_terminal_size().columns, CHART_WIDTH)
    for line in shown[:most]:
        rows = textwrap.wrap(f"  {line}", width, subsequent_indent=" " * 6, break_on_hyphens=False)
        if not rows:
            say("")
        for row in rows:
            say(row, "dim" if line.startswith("#") else None)
    if len(lines) > most:
        say(f"  and {len(lines) - len(shown[:most])} more lines", "dim")
    say("")


def print_curve(
    title: str, curves: Sequence[Sequence[float | None]], most_bars: int = CHART_BARS
) -> None:
    """Print a bar chart of a metric from the first transition to the last, averaged over curves."""
    longest = max(sum(point is not None for point in curve) for curve in curves)
    if not (count := min(longest, most_bars)):
        return
    bars = [mean(part) or 0 for part in zip(*(part_means(c, count) for c in curves), strict=True)]
    width = CHART_WIDTH // count
    say(title, "bold")
    for row in reversed(range(CHART_ROWS)):
        fills = (min(max(bar * CHART_ROWS - row, 0), 1) for bar in bars)
        blocks = "".join(BLOCKS[round(fill * (len(BLOCKS) - 1))] * width for fill in fills)
        label = f"{(row + 1) / CHART_ROWS:.2f} ┤" if row % 2 else "     │"
        say(label + blocks)
    say("0.00 └" + "─" * (count * width))
    say("      first" + "last transition".rjust(count * width - len("first")))
