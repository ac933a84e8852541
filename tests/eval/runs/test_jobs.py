import operator
import os
import socket
import sys
import time

import pytest

from rulegym.envs.errors import InputError
from rulegym.eval.runs.jobs import Job, run_jobs


def test_a_job_that_raises_or_crashes_does_not_lose_the_others():
    jobs = [
        Job("crash", os._exit, (3,)),
        Job("raise", operator.truediv, (1, 0)),
        *(Job(f"square {n}", operator.mul, (n, n)) for n in range(3)),
    ]
    outcomes = {outcome.name: outcome for outcome in run_jobs(jobs, workers=2)}
    assert [outcomes[f"square {n}"].result for n in range(3)] == [0, 1, 4]
    assert "process was lost" in outcomes["crash"].error
    assert outcomes["raise"].error == "ZeroDivisionError: division by zero"
    assert "Traceback" in outcomes["raise"].details


def test_one_worker_is_this_process_and_outlives_a_job_that_exits():
    exited, process = run_jobs([Job("exit", sys.exit), Job("process", os.getpid)], workers=1)
    assert "SystemExit" in exited.error
    assert process.result == os.getpid()


def test_stopping_early_ends_the_workers():
    outcomes = run_jobs([Job("endless", time.sleep, (1e6,)), Job("quick", os.getpid)], workers=2)
    worker = next(outcomes).result
    outcomes.close()
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_cluster_that_is_not_there_is_a_fault_in_the_input(monkeypatch):
    monkeypatch.setattr("rulegym.eval.runs.jobs.CLUSTER_TIMEOUT_SECONDS", 0.2)
    with pytest.raises(InputError, match="not a scheduler's address"):
        list(run_jobs([], cluster="8786"))
    with socket.socket() as deaf, pytest.raises(InputError, match="Cannot reach"):
        deaf.bind(("127.0.0.1", 0))
        list(run_jobs([], cluster=f"tcp://127.0.0.1:{deaf.getsockname()[1]}"))
