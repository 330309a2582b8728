"""Keeping a child together with all that it starts, so that they can be ended together.

On Linux and macOS the child leads a process group. A guard, which is a sleeping shell, reads a pipe
that only the parent can write to. However the parent dies, the system closes that pipe, and the
guard then ends the tree. A process escapes only if it has left the group and lost its own parent
too, as a daemon does on purpose.

On Windows the child is put in a job object before it runs. The system ends a job's processes when
the last handle to it is closed, and only the parent has one.

Ctrl-C reaches a tree on neither system. The parent gets it, and decides what to end.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any


def python_command(module: str, *arguments: str) -> list[str]:
    """Return the command that runs a module with this Python."""
    # -P keeps files in the current folder from being imported.
    return [sys.executable, "-P", "-m", module, *arguments]


if sys.platform == "win32":
    from nlk_net.io.processes.windows_job import Job

    _CREATE_SUSPENDED = 0x4

    class Tree:
        """Start a process with `popen_options`, then `adopt` it, and in any case `kill` at last."""

        def __init__(self, *, low_priority: bool = False) -> None:
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | _CREATE_SUSPENDED
            if low_priority:
                flags |= subprocess.BELOW_NORMAL_PRIORITY_CLASS
            self.popen_options: dict[str, Any] = {"creationflags": flags}
            self._lock = threading.Lock()
            self._job = Job()

        def adopt(self, root: int) -> None:
            self._job.add_and_resume(root)

        def kill(self) -> None:
            """Kill every process of the tree. Any thread may call this, any number of times."""
            with self._lock:
                self._job.close()

else:
    _LOW_PRIORITY_NICENESS = 10

    # The first line of its input is the root's id, and the second never comes. The group is stopped
    # at once, so that the tree keeps its shape while Python starts. The arguments run this module,
    # which also finds those who have left the group. The last line is for when that fails.
    _GUARD_SCRIPT = """
        read root || exit
        read never
        kill -s STOP -- "-$root"
        "$@" "$root"
        kill -s KILL -- "-$root"
    """

    class Tree:
        """Start a process with `popen_options`, then `adopt` it, and in any case `kill` at last."""

        def __init__(self, *, low_priority: bool = False) -> None:
            self.popen_options: dict[str, Any] = {"start_new_session": True}
            if low_priority:
                # Linux shares the CPU equally between sessions, whatever their niceness.
                self.popen_options = {"process_group": 0}
            self._low_priority = low_priority
            self._lock = threading.Lock()
            self._root: int | None = None
            self._guard = _start_guard()

        def adopt(self, root: int) -> None:
            self._root = root
            if self._guard:
                assert self._guard.stdin
                self._guard.stdin.write(f"{root}\n".encode())
            if self._low_priority:
                niceness = os.getpriority(os.PRIO_PROCESS, 0) + _LOW_PRIORITY_NICENESS
                with suppress(OSError):  # It may have ended already.
                    os.setpriority(os.PRIO_PROCESS, root, niceness)

        def kill(self) -> None:
            """Kill every process of the tree. Any thread may call this, any number of times."""
            with self._lock:
                if self._root is not None:
                    _kill_tree(self._root)
                    self._root = None
                if self._guard:
                    with self._guard:  # This closes its pipe afterwards, and waits for it.
                        self._guard.kill()
                    self._guard = None

    def _start_guard() -> subprocess.Popen[bytes] | None:
        """Return a new guard, or None on a system with no shell, such as a minimal container."""
        try:
            return subprocess.Popen(
                ["/bin/sh", "-c", _GUARD_SCRIPT, "nlk-guard", *python_command(__name__)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,
            )
        except FileNotFoundError:
            return None

    def _kill_tree(root: int) -> None:
        """Kill the root's group, and the group of each of its descendants."""
        # A stopped root cannot start anything new while its descendants are being listed.
        _signal_group(root, signal.SIGSTOP)
        try:
            for group in _groups_below(root):
                _signal_group(group, signal.SIGKILL)
        finally:
            _signal_group(root, signal.SIGKILL)

    def _groups_below(root: int) -> set[int]:
        # It is slow to import, and most hosts never get here until they stop.
        import psutil

        try:
            descendants = psutil.Process(root).children(recursive=True)
        except (psutil.Error, OSError):  # The root has ended, or we are out of file descriptors.
            return set()
        groups = set()
        for process in descendants:
            with suppress(OSError):
                groups.add(os.getpgid(process.pid))
        return groups - {root, os.getpgrp()}

    def _signal_group(group: int, number: signal.Signals) -> None:
        with suppress(OSError):  # All of its processes have ended.
            os.killpg(group, number)

    if __name__ == "__main__":
        _kill_tree(int(sys.argv[1]))
