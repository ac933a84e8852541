"""The work of `rulegym analyze` and `rulegym chains`, from settings to results and figures."""

from pathlib import Path
from typing import Any

from ...agents.pairs.loading import BUILT, TRAINED
from ...envs.errors import InputError
from ...envs.storage import is_run
from ..referential import ReferentialSettings, set_up
from ..runs import Run, find_runs
from ..runs.jobs import Job, run_jobs
from .across import correlate, survey
from .descriptions import compare_with_larc
from .figures import draw_figures
from .iterated import measure_chains
from .language import Language
from .larc import read_larc
from .learners import simulate_chains
from .measures import measure
from .pairs import analyze_pair
from .predictors import across_libraries, predictors
from .reading import read_chains, read_language, write_chains, write_language
from .settings import AnalysisSettings, ChainSettings
from .study import Study

TRAINING_KINDS = ("train referential", "train llm")
FOR_PAIRS = {"library", "tasks", "families", "episodes", "demonstrations", "drafts"}
FOR_TABLES = {"symbols", "meaning_distance", "message_distance"}


def analyze(settings: AnalysisSettings, run: Run, workers: int | None = None) -> dict[str, Any]:
    """Analyse one table, one pair, or several pairs side by side."""
    if any(map(_is_table, settings.sources)):
        results = _of_table(settings)
    else:
        _refuse_settings(settings, FOR_TABLES, "a pair")
        pairs = list(dict.fromkeys(pair for name in settings.sources for pair in _pairs_at(name)))
        if len(pairs) == 1:
            results = _of_pair(settings, pairs[0], run)
        else:
            results = _across(settings, pairs, workers)
    draw_figures(results, run.folder)
    return results


def analyze_chains(settings: ChainSettings, run: Run) -> dict[str, Any]:
    """Analyse a table of chains, or run our own learners and keep their table in the run."""
    if settings.table is None:
        generations = simulate_chains(settings.chains, settings.generations, settings.seed)
        write_chains(run.folder / "chains.csv", generations)
    else:
        generations = read_chains(Path(settings.table).expanduser(), settings.symbols)
    results = measure_chains(generations, settings.seed)
    draw_figures(results, run.folder)
    return results


def _of_table(settings: AnalysisSettings) -> dict[str, Any]:
    if len(settings.sources) > 1:
        raise InputError("A table is analysed on its own. Give one table, or only pairs.")
    _refuse_settings(settings, FOR_PAIRS, "a table")
    language = read_language(Path(settings.sources[0]).expanduser(), settings.symbols)
    human = _with_people(settings, language)
    distances = settings.meaning_distance, settings.message_distance
    return measure(language, *distances, settings.seed) | human


def _of_pair(settings: AnalysisSettings, name: str, run: Run) -> dict[str, Any]:
    study = _study(settings, name)
    if settings.larc and not study.discrete:
        raise InputError(f"LARC is compared with symbols, and the channel of {name} is continuous.")
    human = _with_people(settings, study.language(study.splits.naming)) if study.discrete else {}
    trained = Run(name).settings if is_run(Path(name)) else None
    results = analyze_pair(study, settings.listener_steps, trained)
    if study.discrete:
        first, *others = map(study.language, dict.fromkeys(study.splits))
        write_language(run.folder / "language.csv", sum(others, first))
    return results | human


def _across(settings: AnalysisSettings, pairs: list[str], workers: int | None) -> dict[str, Any]:
    _refuse_settings(settings, {"larc"}, "several pairs at once")
    jobs = [Job(name, _survey, (settings, name)) for name in pairs]
    outcomes = {outcome.name: outcome for outcome in run_jobs(jobs, workers, "Analysing runs")}
    done = {name: outcomes[name].result for name in pairs if outcomes[name].error is None}
    rows = {name: row for name, (row, _) in done.items()}
    failures = {name: outcomes[name].error for name in pairs if name not in rows}
    if not rows:
        raise InputError(f"{pairs[0]}: {failures[pairs[0]]}")
    correlations = correlate(rows, settings.seed)
    return {
        "summary": {"runs": len(rows)},
        "notes": [] if correlations else ["A correlation needs three runs on the same rules."],
        "runs": rows,
        "correlations": correlations,
        **across_libraries((found for _, found in done.values()), settings.seed),
        "failures": failures,
    }


def _survey(settings: AnalysisSettings, name: str) -> tuple[dict[str, Any], dict[str, Any]]:
    study = _study(settings, name)
    return survey(study), predictors(study)


def _study(settings: AnalysisSettings, name: str) -> Study:
    source = settings.model_dump(include={"library", "tasks", "families", "drafts"})
    match = set_up(ReferentialSettings(pair=name, **source))
    return Study(match, settings.episodes, settings.demonstrations, settings.seed)


def _with_people(settings: AnalysisSettings, language: Language) -> dict[str, Any]:
    if settings.larc is None:
        return {}
    larc = read_larc(Path(settings.larc).expanduser())
    return {"larc": compare_with_larc(language, larc, settings.seed)}


def _is_table(name: str) -> bool:
    path = Path(name).expanduser()
    if path.suffix.lower() in (".csv", ".tsv"):
        return True
    return name not in (*BUILT, *TRAINED) and path.is_file() and path.suffix != ".safetensors"


def _pairs_at(name: str) -> list[str]:
    """The training runs in a sweep or any folder of runs, or else the one pair that is named."""
    path = Path(name).expanduser()
    if name in (*BUILT, *TRAINED) or not path.is_dir():
        return [name]
    runs = find_runs(path)
    trained = [str(run.folder) for run in runs if run.kind in TRAINING_KINDS]
    if not trained and runs and runs[0].kind != "train sb3":
        raise InputError(f"{name} holds no run of `rulegym train`, only of `{runs[0].kind}`.")
    return trained or [name]


def _refuse_settings(settings: AnalysisSettings, names: set[str], subject: str) -> None:
    for name in sorted(names):
        if getattr(settings, name) is not None:
            raise InputError(f"--{name.replace('_', '-')} does not apply to {subject}.")
