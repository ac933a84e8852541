"""Compiled code runs where its cache cannot be written."""

import os
import subprocess
import sys

PROGRAM = """
from numba import njit
from rulegym.envs.caching import cached
from rulegym.worldmodel.compiled import kernel

print(cached(njit)(lambda: 1)() + kernel(lambda: 2)())
"""


def test_with_nowhere_to_keep_a_cache_code_runs_and_says_so_once(tmp_path):
    # Not even root can make a folder where a file stands.
    (blocked := tmp_path / "__pycache__").touch()
    (tmp_path / "program.py").write_text(PROGRAM)
    env = {k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "RULEGYM_UNCACHED")}
    env |= dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(blocked))
    command = [sys.executable, tmp_path / "program.py"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (done.stdout, done.stderr.count("NUMBA_CACHE_DIR")) == ("3\n", 1), done.stderr
