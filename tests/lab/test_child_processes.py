"""What becomes of a run's processes when one of them is killed."""

import re
import shlex
import sys

import psutil
import pytest

from tests.support.processes import TIMEOUT
from tests.support.trees import running_module, wait_for_end

# It starts a process, says so, and then holds the GIL for good. So it cannot end itself.
STUCK = """
import os, subprocess, sys

helper = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
print(f"stuck: {os.getpid()} {helper.pid}", file=sys.stderr, flush=True)
10**10**10
"""
PROGRAM = f"cmd:{shlex.quote(sys.executable)} stuck.py"


def start_stuck_arena(nlk, entrant):
    """Return the arena, and the ids of all the processes below it."""
    (nlk.folder / "stuck.py").write_text(STUCK)
    (nlk.folder / "temporary").mkdir()
    options = ["--games", 4, "--jobs", 1, "--move-seconds", TIMEOUT]
    arena = nlk.start("arena", entrant, *options, TMPDIR=str(nlk.folder / "temporary"))
    output, pids = "", None
    while not pids:
        line = arena.stderr.readline()
        assert line, output
        output += line
        pids = re.search(r"stuck: (\d+) (\d+)", line)
    below = {process.pid for process in psutil.Process(arena.pid).children(recursive=True)}
    assert below >= set(map(int, pids.groups()))
    return arena, below


@pytest.mark.parametrize("entrant", ["stuck.py", PROGRAM], ids=["file", "program"])
def test_a_killed_run_leaves_no_process_and_no_file(nlk, entrant):
    arena, below = start_stuck_arena(nlk, entrant)
    arena.kill()
    wait_for_end(*below)
    assert not list((nlk.folder / "temporary").iterdir())


def test_a_killed_worker_ends_the_run_and_its_entrants(nlk):
    arena, below = start_stuck_arena(nlk, "stuck.py")
    psutil.Process(running_module(arena.pid, "nlk_lab.runner.worker")[-1]).kill()
    arena.finish(1)
    assert "A worker process" in arena.err
    wait_for_end(*below)
