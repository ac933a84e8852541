"""A world model's results in the terminal: laws, the learning curve and the table."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..tables import format_value, print_table, say
from .metrics import mean, part_means

ACCURACY = {
    "change_f1": "change F1",
    **{f"change_f1_q{n}": f"Q{n}" for n in (1, 2, 3, 4)},
    "pixel_f1": "pixel F1",
    "exact_frames": "exact",
    "exact_frames_q4": "Q4",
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
    print_curve([game["curves"]["change_f1"] for game in games.values()])
    if theory := {key: title for key, title in THEORY.items() if summary[key] is not None}:
        print_table(games, theory, label="game", footer={"mean": summary})
    print_table(games, ACCURACY, label="game", footer={"mean": summary})
    if misses := sorted(results["misses"].items(), key=lambda item: -item[1]):
        say("Misses, by what blocked them: " + ", ".join(f"{part} {n:,}" for part, n in misses))
    if summary["regression_rate"] is not None:
        regressions, revisions = summary["total_regressions"], summary["total_revisions"]
        rate = summary["regression_rate"]
        say(f"Regressions: {regressions:,} in {revisions:,} revisions ({rate:.1%})")
    say(f"The model took {format_value(summary['total_cpu_seconds'])} CPU seconds in all.")
    for note in results["notes"]:
        say(note, "yellow", stderr=True)


def print_laws(name: str, lines: Sequence[str], most: int) -> None:
    if not lines or not most:
        return
    say(f"The laws of {name}", "bold")
    for line in lines[:most]:
        say(f"  {line}")
    if len(lines) > most:
        say(f"  and {len(lines) - most} more lines", "dim")
    say("")


def print_curve(curves: Sequence[Sequence[float | None]], most_bars: int = CHART_BARS) -> None:
    """A bar chart of change F1 from the first transition to the last, averaged over the curves."""
    longest = max(sum(point is not None for point in curve) for curve in curves)
    if not (count := min(longest, most_bars)):
        return
    bars = [mean(part) or 0 for part in zip(*(part_means(c, count) for c in curves), strict=True)]
    width = CHART_WIDTH // count
    say("Change F1 of each prediction, made before the model saw the answer", "bold")
    for row in reversed(range(CHART_ROWS)):
        fills = (min(max(bar * CHART_ROWS - row, 0), 1) for bar in bars)
        blocks = "".join(BLOCKS[round(fill * (len(BLOCKS) - 1))] * width for fill in fills)
        label = f"{(row + 1) / CHART_ROWS:.2f} ┤" if row % 2 else "     │"
        say(label + blocks)
    say("0.00 └" + "─" * (count * width))
    say("      first" + "last transition".rjust(count * width - len("first")))
