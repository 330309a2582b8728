"""How long whole commands take, in elapsed time."""

import os
import subprocess
import tempfile
import time
from statistics import median

import pexpect

from benchmarks.processes import NLK

# Bytecode is cached, as it is for an installed nlk.
_ENVIRONMENT = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "LANGUAGE": "en"}


def arena() -> None:
    games = 20_000
    command = ["arena", "normal", "--games", str(games), "--seed", "bench"]
    with_one_job, with_two_jobs = [], []
    for _ in range(3):
        with_one_job.append(_seconds(*command, "--jobs", "1"))
        with_two_jobs.append(_seconds(*command, "--jobs", "2"))
    one, two = median(with_one_job), median(with_two_jobs)
    print(f"Arena: {games / one:,.0f} games a second with one job; two give {one / two:.2f} times")


def start() -> None:
    print(f"nlk --help: {median(_seconds('--help') for _ in range(11)):.2f} s")
    print(f"nlk play to its first screen: {median(_first_screen() for _ in range(5)):.2f} s")


def _seconds(*arguments: str) -> float:
    begun = time.perf_counter()
    subprocess.run([NLK, *arguments], check=True, capture_output=True, env=_ENVIRONMENT)
    return time.perf_counter() - begun


def _first_screen() -> float:
    """Return the seconds until `nlk play` has drawn the name of a bot."""
    with tempfile.TemporaryDirectory() as home:
        terminal = {"NLK_HOME": home, "TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"}
        begun = time.perf_counter()
        with pexpect.spawn(NLK, ["play"], env=_ENVIRONMENT | terminal) as play:
            play.expect("Badger")
            return time.perf_counter() - begun
