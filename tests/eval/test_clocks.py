import subprocess
import sys
import time

from numba import njit

from rulegym.eval.clocks import cpu_time


def spent_on(work):
    """The seconds that `work` takes on our clock, and on the process's."""
    ours, whole = cpu_time(), time.process_time()
    work()
    return cpu_time() - ours, time.process_time() - whole


def test_the_clock_stops_while_numba_compiles_and_runs_for_other_work():
    ours, whole = spent_on(lambda: njit(lambda n: sum([i * i for i in range(n)]))(3))
    assert 0 <= ours < whole / 4
    ours, whole = spent_on(lambda: sum(range(10**6)))
    assert ours > whole / 2


def test_numba_is_imported_by_the_first_reading_which_is_in_time_for_the_first_compile():
    program = """
import sys, time
from rulegym.eval.clocks import cpu_time
assert "numba" not in sys.modules
ours, whole = cpu_time(), time.process_time()
import numba
numba.njit(lambda n: n + 1)(3)
assert cpu_time() - ours < (time.process_time() - whole) / 4
"""
    subprocess.run([sys.executable, "-c", program], check=True)
