"""Run named jobs in this process, on local processes or on a Dask cluster.

    jobs = [Job(game, score_game, (game, settings)) for game in games]
    for outcome in run_jobs(jobs, workers=4, description="Playing"):
        ...  # save `outcome.result`, or report `outcome.error`

A job that raises, or whose process dies, gives an outcome with an error; the rest go on.
"""

import multiprocessing
import os
import re
import signal
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from rich import progress
from rich.console import Console

from ...envs.errors import InputError, require_extra

CLUSTER_TIMEOUT_SECONDS = 10
ADDRESS = re.compile(r"((tcp|tls|wss?)://)?[^/\s]+:\d{1,5}")

_inside_job = ContextVar("inside_job", default=False)


@dataclass(frozen=True)
class Job:
    """A call to a module-level function. Its arguments and result travel between processes."""

    name: str
    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class JobOutcome:
    """How a job ended: with a `result`, or an `error` of one line.

    `details` is the traceback. It is empty where the error is an `InputError`, or a crash.
    """

    name: str
    result: Any = None
    error: str | None = None
    details: str = ""


def run_jobs(
    jobs: Sequence[Job],
    workers: int | None = None,
    description: str = "Running",
    cluster: str | None = None,
) -> Generator[JobOutcome]:
    """Yield each job's outcome as it ends, under a progress bar.

    `workers` is the number of processes, by default one for each core. With 1, or inside another
    job, the jobs run in this process. `cluster` is the address of a Dask scheduler.
    """
    if cluster is not None:
        outcomes = _on_cluster(jobs, cluster)
    elif workers == 1 or _inside_job.get() or (workers is None and len(jobs) == 1):
        outcomes = (_attempt(job) for job in jobs)
    else:
        outcomes = _on_processes(jobs, workers or _cores())
    with progress_bar() as bar, closing(outcomes):
        task = bar.add_task(description, total=len(jobs))
        for outcome in outcomes:
            bar.advance(task)
            yield outcome


def progress_bar() -> progress.Progress:
    """The harness's progress bar, on stderr. It is silent inside a job and off a terminal."""
    console = Console(stderr=True)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=_inside_job.get() or not console.is_terminal,
    )


def _attempt(job: Job) -> JobOutcome:
    token = _inside_job.set(True)
    try:
        return JobOutcome(job.name, job.function(*job.arguments))
    except InputError as error:
        return JobOutcome(job.name, error=str(error))
    except (Exception, SystemExit) as error:
        return JobOutcome(
            job.name, None, f"{type(error).__name__}: {error}", traceback.format_exc()
        )
    finally:
        _inside_job.reset(token)


def _collect(job: Job, future: Any) -> JobOutcome:
    try:
        return future.result()
    except Exception as error:
        return JobOutcome(job.name, error=f"Its process was lost: {type(error).__name__}: {error}")


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _on_processes(jobs: Sequence[Job], workers: int) -> Generator[JobOutcome]:
    # A crash breaks a whole pool, so each worker is a pool of its own.
    waiting = deque(jobs)
    idle: list[ProcessPoolExecutor] = []
    running: dict[Future[JobOutcome], tuple[Job, ProcessPoolExecutor]] = {}
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                job = waiting.popleft()
                pool = idle.pop() if idle else ProcessPoolExecutor(1, context, _serve, (lifeline,))
                with _interrupts_held():
                    running[pool.submit(_attempt, job)] = job, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, pool = running.pop(future)
                if future.exception() is None:
                    idle.append(pool)
                else:
                    pool.shutdown()
                yield _collect(job, future)
    finally:
        for pool in idle:
            pool.shutdown()
        held_end.close()
        for _, pool in running.values():
            pool.shutdown()
        lifeline.close()


@contextmanager
def _interrupts_held() -> Generator[None]:
    """Hold Ctrl+C back inside a block.

    A worker that starts there inherits this, and so prints no traceback during its imports.
    """
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(lifeline: Any) -> None:
    """Keep a worker to one core, and end it when its parent lets go or is killed."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.

    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


def _on_cluster(jobs: Sequence[Job], address: str) -> Generator[JobOutcome]:
    require_extra("cluster", "distributed")
    from distributed import Client, as_completed

    if not ADDRESS.fullmatch(address):
        raise InputError(
            f"{address!r} is not a scheduler's address. One looks like tcp://127.0.0.1:8786."
        )
    try:
        client = Client(address, timeout=CLUSTER_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        running = {client.submit(_attempt, job, pure=False): job for job in jobs}
        for future in as_completed(running, loop=client.loop):
            # Dropping the future lets Dask forget the result, which it would otherwise
            # compute again on losing the worker that holds it.
            yield _collect(running.pop(future), future)
