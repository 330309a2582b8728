"""Freezing processes that a test has started, and waiting for them to end."""

import time
from contextlib import suppress

import psutil
import trio.testing

from tests.support.processes import TIMEOUT


def freeze(pid):
    """Stop a process, as SIGSTOP does, and wait until it has stopped."""
    process = psutil.Process(pid)
    process.suspend()
    if psutil.POSIX:
        _wait_until(lambda: process.status() == psutil.STATUS_STOPPED, f"{pid} did not stop")


def wait_for_end(*pids):
    for pid in pids:
        _wait_until(lambda pid=pid: not is_running(pid), f"{pid} is still running")


def is_running(pid):
    """A zombie does not count, since a container may have nobody who reaps orphans."""
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def running_module(ancestor, module):
    """Return the ids of the processes below `ancestor` that run this module."""
    pids = []
    for process in psutil.Process(ancestor).children(recursive=True):
        with suppress(psutil.Error, OSError):  # Wine gives the second for a process that is ending.
            if process.cmdline()[1:4] == ["-P", "-m", module]:
                pids.append(process.pid)
    return pids


async def run_clock_until(clock, condition):
    """Move a mock clock on by seconds, and stop it as soon as `condition()` holds."""
    while True:
        await trio.testing.wait_all_tasks_blocked(0.001)
        if condition():
            return
        clock.jump(1)


def _wait_until(condition, problem):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, problem
        time.sleep(0.005)
